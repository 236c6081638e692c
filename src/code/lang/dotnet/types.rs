//! How types are written in the lowered form.

use crate::code::ir::{Expr, Kind};

/// Before a type's name, asks for the part of a partial class that the next file declares.
pub const NEXT_PART: &str = "next part of ";
/// Stands for any namespace of .NET's own, whose types are never the repository's.
pub const PLATFORM: &str = "the platform";

/// The name of a written type, without its arguments.
pub fn type_name(written: &Expr) -> &str {
    match &written.kind {
        Kind::Import(name) | Kind::Member(_, name) => name,
        Kind::Index(parts) => type_name(&parts[0]),
        _ => "",
    }
}

pub fn type_argument(written: &Expr) -> Option<&Expr> {
    match &written.kind {
        Kind::Index(parts) => Some(&parts[1]),
        _ => None,
    }
}
