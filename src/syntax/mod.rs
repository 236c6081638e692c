//! Small spanned trees. Nothing here knows about services or retries.

mod allowance;
pub mod directives;
mod document;
pub mod dotenv;
pub mod duration;
pub mod interpolate;
pub mod shell;
pub mod template;
pub mod toml;
pub mod yaml;

pub use allowance::Allowance;
pub use document::Document;
