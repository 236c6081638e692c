//! `let` and `const` belong to blocks and the IR's variables to functions, so one that hides another gets a name of its own.

use oxc_ast::ast::{self, BindingPattern, Declaration, Statement, VariableDeclarationKind};
use rustc_hash::FxHashMap;

use super::Lower;
use crate::code::ir::Name;

#[derive(Default)]
pub(super) struct Scopes {
    /// How many of the open scopes declare each name.
    declared: FxHashMap<Name, u32>,
    /// As it is written and as it is lowered, innermost last.
    renamed: Vec<(Name, Name)>,
}

impl Scopes {
    pub fn lowered(&self, written: Name) -> Name {
        self.renamed.iter().rfind(|(known, _)| *known == written).map_or(written, |(_, lowered)| *lowered)
    }
}

impl Lower<'_> {
    /// Lowers the code that sees `names`. `block` is where their block starts, unless they are a function's or a file's.
    pub(super) fn seeing<T>(&mut self, names: &[Name], block: Option<u32>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scopes.renamed.len();
        for name in names {
            let count = self.scopes.declared.entry(*name).or_default();
            *count += 1;
            if let Some(start) = block.filter(|_| *count > 1) {
                self.scopes.renamed.push((*name, format!("{name}'{start}").into()));
            }
        }
        let result = work(self);
        self.scopes.renamed.truncate(outer);
        names.iter().for_each(|name| *self.scopes.declared.entry(*name).or_default() -= 1);
        result
    }
}

pub(super) fn bound_by(pattern: &BindingPattern) -> Vec<Name> {
    match pattern {
        BindingPattern::BindingIdentifier(own) => vec![own.name.as_str().into()],
        _ => pattern.get_binding_identifiers().into_iter().map(|own| own.name.as_str().into()).collect(),
    }
}

pub(super) fn of_parameters(parameters: &ast::FormalParameters) -> Vec<Name> {
    parameters.items.iter().flat_map(|one| bound_by(&one.pattern)).collect()
}

/// A `var` belongs to its function wherever it stands.
pub(super) fn of_variables(variables: &ast::VariableDeclaration, in_block: bool) -> Vec<Name> {
    let is_own = !in_block || variables.kind != VariableDeclarationKind::Var;
    variables.declarations.iter().filter(|_| is_own).flat_map(|one| bound_by(&one.id)).collect()
}

/// The variables that the statements themselves declare or import.
pub(super) fn of_statements(nodes: &[Statement], in_block: bool) -> Vec<Name> {
    let declared = |node: &Statement| match node {
        Statement::VariableDeclaration(variables) => of_variables(variables, in_block),
        Statement::ExportDeclaration(export)
            if let Declaration::VariableDeclaration(variables) = &export.declaration =>
        {
            of_variables(variables, in_block)
        }
        Statement::ImportDeclaration(import) => {
            import.specifiers.iter().flatten().map(|item| item.local().name.as_str().into()).collect()
        }
        _ => Vec::new(),
    };
    nodes.iter().flat_map(declared).collect()
}
