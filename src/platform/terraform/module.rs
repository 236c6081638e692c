//! A folder of Terraform files, parsed once for all its uses.

use std::collections::BTreeMap;

use hcl_edit::expr::Expression;
use hcl_edit::structure::{Block, Body};

use crate::files::{Files, path};
use crate::model::{FileId, Gaps, Span};
use crate::platform::catalogue::CATALOGUE;

pub type Modules<'a> = BTreeMap<&'a str, Module<'a>>;

pub struct Module<'a> {
    pub folder: &'a str,
    /// By the name that refers to them, such as `var.region`. Overrides follow the block that they amend.
    pub blocks: indexmap::IndexMap<String, Vec<(FileId, Block)>>,
    pub locals: BTreeMap<String, (FileId, Expression)>,
}

pub fn span(node: &impl hcl_edit::Span, file: FileId) -> Span {
    Span::new(file, node.span().unwrap_or(0..0))
}

pub fn parse(file: FileId, files: &Files, gaps: &Gaps) -> Option<Body> {
    let report = |error: hcl_edit::parser::Error| {
        let offset = files.text(file).floor_char_boundary(error.location().offset());
        gaps.broken(Span::new(file, offset..offset), format!("invalid HCL: {}", error.message()));
    };
    hcl_edit::parser::parse_body(files.read(file, gaps)?).map_err(report).ok()
}

impl<'a> Module<'a> {
    pub fn read(folder: &'a str, mut own: Vec<FileId>, files: &Files, gaps: &Gaps) -> Self {
        let mut module = Self { folder, blocks: indexmap::IndexMap::new(), locals: BTreeMap::new() };
        own.sort_by_key(|file| {
            files.path(*file).rsplit(['/', '_']).next().is_some_and(|name| name.starts_with("override."))
        });
        // What is wrong in a module that defines no service, and calls no module, keeps nothing from being judged.
        let is_known = |line: &str| {
            let mut words = line.split(['"', ' ', '\t']).filter(|word| !word.is_empty());
            match (words.next(), words.next()) {
                (Some("resource"), Some(kind)) => CATALOGUE.types.contains_key(kind),
                (first, _) => first == Some("module"),
            }
        };
        let unreported = Gaps::default();
        let gaps = if own.iter().any(|file| files.text(*file).lines().any(is_known)) { gaps } else { &unreported };
        for file in own {
            parse(file, files, gaps).into_iter().flat_map(Body::into_blocks).for_each(|block| module.add(file, block));
        }
        module
    }

    fn add(&mut self, file: FileId, block: Block) {
        let labels = block.labels.iter().map(|label| label.as_str()).collect::<Vec<_>>().join(".");
        let name = match block.ident.as_str() {
            "locals" => {
                return self.locals.extend(
                    block.body.into_attributes().map(|local| (local.key.as_str().into(), (file, local.value))),
                );
            }
            "resource" => labels,
            "variable" => format!("var.{labels}"),
            kind @ ("data" | "module" | "output") => format!("{kind}.{labels}"),
            _ => return,
        };
        self.blocks.entry(name).or_default().push((file, block));
    }

    /// An attribute of a block, as its last override leaves it.
    pub fn attribute(&self, block: &str, key: &str) -> Option<(FileId, &Expression)> {
        self.blocks
            .get(block)?
            .iter()
            .rev()
            .find_map(|(file, block)| Some((*file, &block.body.get_attribute(key)?.value)))
    }

    /// The folder of the module that a block calls, unless that comes from a registry or another repository.
    pub fn source(&self, block: &str) -> Option<String> {
        let source = self.attribute(block, "source")?.1.as_str().filter(|source| source.starts_with('.'))?;
        path::join(self.folder, source)
    }

    pub fn local_calls(&self) -> impl Iterator<Item = String> {
        self.blocks
            .keys()
            .filter(|name| name.starts_with("module."))
            .filter_map(|name| self.source(name))
            .filter(|folder| folder != self.folder)
    }
}
