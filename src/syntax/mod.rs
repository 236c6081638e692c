//! Small spanned trees. Nothing here knows about services or retries.

pub mod directives;
mod document;
pub mod duration;
pub mod yaml;

pub use document::Document;
