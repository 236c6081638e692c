//! Lowers imports and exports. Every top-level name is a member of its module, so an export only renames.

use oxc_ast::ast::{
    self, ExportDefaultDeclarationKind as Exported, ImportDeclarationSpecifier as Imported, ModuleDeclaration,
    TSModuleReference,
};

use super::{Lower, place};
use crate::code::ir::{EXPORTS, Expr, Kind, Stmt};

impl Lower<'_> {
    pub(super) fn import_or_export(&mut self, node: &ModuleDeclaration, body: &mut Vec<Stmt>) {
        match node {
            ModuleDeclaration::ImportDeclaration(import) => {
                body.extend(import.specifiers.iter().flatten().map(|item| self.import(item, &import.source)));
            }
            ModuleDeclaration::ExportDeclaration(export) => self.declaration(&export.declaration, body),
            ModuleDeclaration::ExportDefaultDeclaration(export) => self.export_default(export, body),
            ModuleDeclaration::ExportNamedDeclaration(export) => {
                for item in export.specifiers.iter().filter(|item| item.local.name() != item.exported.name()) {
                    body.push(self.exported(&item.exported).declared_as(self.base.name(place(&item.local)).lazy()));
                }
            }
            ModuleDeclaration::ExportFromDeclaration(export) => {
                for item in &export.specifiers {
                    let value = self.source(&export.source).member(&item.local.name(), self.base.span(place(item)));
                    body.push(self.exported(&item.exported).declared_as(value.lazy()));
                }
            }
            ModuleDeclaration::ExportAllDeclaration(export) => match &export.exported {
                Some(name) => body.push(self.exported(name).declared_as(self.source(&export.source).lazy())),
                None => self.base.module.wildcards.push(export.source.value.as_str().into()),
            },
            ModuleDeclaration::TSExportAssignment(export) => {
                let exports = self.base.at(place(node), Kind::Name(EXPORTS.into()));
                body.push(exports.declared_as(self.expression(&export.expression)));
            }
            ModuleDeclaration::TSNamespaceExportDeclaration(_) => {}
        }
    }

    fn source(&self, source: &ast::StringLiteral) -> Expr {
        self.base.at(place(source), Kind::Import(source.value.as_str().into()))
    }

    fn exported(&self, name: &ast::ModuleExportName) -> Expr {
        self.base.at(place(name), Kind::Name(name.name().as_str().into()))
    }

    fn import(&self, item: &Imported, source: &ast::StringLiteral) -> Stmt {
        let (module, span) = (self.source(source), self.base.span(place(source)));
        let value = match item {
            Imported::ImportSpecifier(named) => module.member(&named.imported.name(), self.base.span(place(item))),
            Imported::ImportDefaultSpecifier(_) => module.member("default", span),
            Imported::ImportNamespaceSpecifier(_) => module,
        };
        self.base.name(place(item.local())).declared_as(value.lazy())
    }

    /// `import a = require("b")`, or `import a = b.c`.
    pub(super) fn import_alias(&mut self, node: &ast::TSImportEqualsDeclaration) -> Stmt {
        let span = self.base.span(place(&node.module_reference));
        let value = match &node.module_reference {
            TSModuleReference::ExternalModuleReference(own) => self.source(&own.expression).member("default", span),
            TSModuleReference::IdentifierReference(name) => self.base.name(place(&**name)),
            TSModuleReference::QualifiedName(name) => self.type_name(&name.left).member(&name.right.name, span),
        };
        self.base.name(place(&node.id)).declared_as(value.lazy())
    }

    fn export_default(&mut self, node: &ast::ExportDefaultDeclaration, body: &mut Vec<Stmt>) {
        let (name, mut value) = match &node.declaration {
            Exported::FunctionDeclaration(own) if own.body.is_some() => (own.id.as_ref(), self.function(own)),
            Exported::ClassDeclaration(own) => (own.id.as_ref(), self.class(own)),
            other if let Some(value) = other.as_expression() => (None, self.expression(value)),
            _ => return,
        };
        if let Some(name) = name.map(|name| self.base.name(place(name))) {
            body.push(name.clone().declared_as(std::mem::replace(&mut value, name)));
        }
        body.push(self.base.at(place(node), Kind::Name("default".into())).declared_as(value));
    }
}
