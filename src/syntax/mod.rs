//! Small spanned trees. Nothing here knows about services or retries.

pub mod directives;
mod document;
pub mod dotenv;
pub mod duration;
pub mod interpolate;
pub mod shell;
pub mod template;
pub mod toml;
pub mod yaml;

pub use document::Document;
