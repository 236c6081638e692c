//! Finds what a name stands for: an import, a class of the same package, or a library's.

use rustc_hash::FxHashMap;

use crate::code::eval::{Evaluator, Handle, Value};
use crate::code::ir::NameHash;
use crate::code::lang::jvm::names::qualified;
use crate::model::{FileId, Span};

/// What each file's imports make of a name, where that is a class, a library's or nothing, and so can't change.
#[derive(Default)]
struct FreeNames<'a>(FxHashMap<(FileId, NameHash), Option<Value<'a>>>);
better_any::tid!(FreeNames<'a>);

/// The repository's own declaration with this qualified name.
pub fn declared<'a>(evaluator: &mut Evaluator<'a>, name: &str) -> Option<Value<'a>> {
    let (file, rest) = super::project(evaluator).names.locate(name)?;
    let module = evaluator.load(file)?;
    Some(rest.split('.').fold(module.value(), |outer, part| evaluator.member(&outer, part, module.span())))
}

/// A name that no scope of its file has.
pub fn free<'a>(evaluator: &mut Evaluator<'a>, name: &str, span: Span) -> Option<Value<'a>> {
    let imports = super::project(evaluator).names.imports.get(&span.file).filter(|_| !name.contains('.'))?;
    let key = (span.file, NameHash::of(name));
    if let Some(known) = evaluator.state::<FreeNames>().0.get(&key) {
        return known.clone().or_else(|| outer_field(evaluator, name, span));
    }
    let mut is_settled = true;
    let mut own = |evaluator: &mut Evaluator<'a>, full: &str| {
        let value = declared(evaluator, full)?;
        is_settled &= value.object().is_some_and(|class| class.definition().is_some());
        Some(value)
    };
    let imported = match imports.by_name.get(name) {
        Some(full) => Some(own(evaluator, full).unwrap_or_else(|| evaluator.library_value(full))),
        None => imports.packages.iter().find_map(|package| {
            let full = qualified(package, name);
            own(evaluator, &full).filter(|value| !value.is_opaque() && !value.is_nothing()).or_else(|| {
                let is_known = evaluator.catalog.knows_start(&full) || evaluator.catalog.instance(&full).is_some();
                (!package.is_empty() && is_known).then(|| evaluator.library_value(&full))
            })
        }),
    };
    if is_settled {
        evaluator.state::<FreeNames>().0.insert(key, imported.clone());
    }
    imported.or_else(|| outer_field(evaluator, name, span))
}

/// An inner class reads the fields of the instance around it.
fn outer_field<'a>(evaluator: &mut Evaluator<'a>, name: &str, span: Span) -> Option<Value<'a>> {
    let declares =
        |scope: &Handle| scope.definition().is_some_and(|class| class.fields.iter().any(|field| field.name() == name));
    let class = std::iter::successors(Some(evaluator.scope()), Handle::parent).find(declares)?;
    let instance = evaluator.instance_of(&class.value(), span);
    Some(evaluator.member(&instance, name, span))
}

pub fn is_imported(evaluator: &Evaluator, qualified: &str, file: FileId) -> bool {
    let Some(imports) = super::project(evaluator).names.imports.get(&file) else { return false };
    let (package, name) = qualified.rsplit_once('.').unwrap_or_default();
    match imports.by_name.get(name) {
        Some(imported) => imported == qualified,
        None => imports.packages.iter().any(|imported| imported == package),
    }
}
