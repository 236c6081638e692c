//! Small spanned trees. Nothing here knows about services or retries.

mod document;
pub mod duration;
pub mod yaml;

pub use document::Document;
