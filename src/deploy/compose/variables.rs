//! Where Compose takes variables from: `.env`, other environment files, and their templates.

use std::rc::Rc;

use super::normalise;
use super::project::Loader;
use crate::files::path;
use crate::model::{Address, GapKind, Gaps, Span, Text};
use crate::syntax::interpolate::{self, Variables};
use crate::syntax::yaml::Node;
use crate::syntax::{Allowance, dotenv};

const EXAMPLE_ENDINGS: &[&str] = &[".example", ".sample", ".template", ".dist", ".default", ".defaults"];

/// The variables that a project's files can use.
pub struct Scope {
    pub variables: Variables,
    /// From `.env.example`, where there is no `.env`.
    examples: Variables,
}

impl Scope {
    /// A value for a variable that nothing sets; if there is none, that is recorded.
    pub fn missing(&self, name: &str, span: Span, gaps: &Gaps) -> Option<Text> {
        let example = if name == "PWD" { Some(Text::new(".", span)) } else { self.examples.get(name).cloned() };
        if example.is_none() {
            gaps.add(GapKind::Variable, span, format!("the repository gives no value for {name}"));
        }
        example
    }

    pub fn interpolate(&self, node: &Node, allowance: &Allowance) -> Node {
        normalise::interpolate(node, &|text| {
            interpolate::expand(
                text,
                &self.variables,
                &|name| self.missing(name, text.origin.span, allowance.gaps),
                allowance,
            )
        })
    }
}

impl Loader<'_> {
    /// The variables in an environment file, if the repository holds it.
    pub fn env_file(&self, file: &str, outer: &Variables) -> Option<Variables> {
        let file = self.files.find(file)?;
        Some(dotenv::parse(file, self.files.read(file, self.gaps)?, outer, self.gaps))
    }

    /// What the template of a missing environment file suggests, apart from values for a developer's machine.
    pub fn example(&self, file: &str, outer: &Variables) -> Variables {
        let undotted =
            path::join(path::parent(file), path::file_name(file).trim_start_matches('.')).unwrap_or_default();
        let mut names = [file, &undotted]
            .into_iter()
            .flat_map(|name| EXAMPLE_ENDINGS.iter().map(move |end| format!("{name}{end}")));
        let mut variables = names.find_map(|name| self.env_file(&name, outer)).unwrap_or_default();
        variables.retain(|_, text| !text.value.is_empty() && !Address::parse(&text.value).is_local());
        variables
    }

    pub fn scope(&self, folder: &str, env_files: &[String], outer: &Variables) -> Rc<Scope> {
        let default = [path::join(folder, ".env").unwrap_or_default()];
        let mut scope = Scope { variables: Variables::new(), examples: Variables::new() };
        for file in if env_files.is_empty() { &default } else { env_files } {
            match self.env_file(file, outer) {
                Some(variables) => scope.variables.extend(variables),
                None => scope.examples.extend(self.example(file, outer)),
            }
        }
        scope.variables.extend(outer.clone());
        Rc::new(scope)
    }
}
