//! Which class implements an interface, where nothing registers one.

use rustc_hash::FxHashMap;

use crate::code::eval::{Evaluator, Handle};
use crate::code::ir::{Expr, Function, Kind, Name, Stmt};

#[derive(Default)]
struct Implementations<'a> {
    /// By the interface's moment of birth.
    by_methods: FxHashMap<u32, Option<Handle<'a>>>,
}
better_any::tid!(Implementations<'a>);

/// The methods that a class's own definition declares, each overload by itself.
pub fn declared_methods<'a>(class: &Handle<'a>) -> impl Iterator<Item = &'a Function> + use<'a> {
    class.definition().into_iter().flat_map(|definition| &definition.body).filter_map(|statement| {
        let Stmt::Expr(Expr { kind: Kind::Declare(parts), .. }) = statement else { return None };
        if let Kind::Function(function) = &parts[1].kind { Some(&**function) } else { None }
    })
}

pub fn is_abstract(class: &Handle) -> bool {
    declared_methods(class).any(|method| method.body.is_none())
}

/// The first of `classes` that names the interface among its bases, or theirs.
pub fn first_derived<'a>(
    evaluator: &Evaluator<'a>,
    interface: &Handle<'a>,
    classes: Vec<Handle<'a>>,
) -> Option<Handle<'a>> {
    classes.into_iter().find(|class| class != interface && evaluator.own_classes(class).contains(interface))
}

/// The one class that has every method which the interface lists as its fields.
pub fn only_one_with_methods<'a>(evaluator: &mut Evaluator<'a>, interface: &Handle<'a>) -> Option<Handle<'a>> {
    if let Some(known) = evaluator.state::<Implementations>().by_methods.get(&interface.born()) {
        return known.clone();
    }
    let embedded = evaluator.ancestry(interface);
    let definitions = embedded.iter().filter_map(|one| one.object()?.definition());
    let methods: Vec<Name> =
        definitions.flat_map(|definition| &definition.fields).map(|own| own.name().into()).collect();
    let implements = |class: &Handle| !methods.is_empty() && methods.iter().all(|method| class.has(method));
    let mut found = evaluator.classes().into_iter().filter(implements);
    let only = match (found.next(), found.next()) {
        (first, None) => first,
        _ => None,
    };
    evaluator.state::<Implementations>().by_methods.insert(interface.born(), only.clone());
    only
}
