//! Functions and types that nothing in a program names. No run of it can reach them, so they are not its code.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::modules::Modules;
use super::{Program, words};
use crate::code::ir::{Expr, Kind, Module, NameHash, Stmt};
use crate::model::{FileId, Span};

/// A top-level function, or a class with its methods.
struct Definition<'m> {
    name: &'m str,
    spans: Vec<Span>,
}

/// The places of the dead definitions, in order.
pub fn find<'m>(program: &Program, modules: &'m Modules) -> Vec<Span> {
    if program.entries.is_empty() || program.scan.is_remainder {
        return Vec::new();
    }
    let closed: FxHashSet<FileId> = program.language.used_only_by_name(program, modules).into_iter().collect();
    let in_closed = program.swept.par_iter().filter(|file| closed.contains(file));
    let lowered: Vec<&Module> = in_closed.filter_map(|file| modules.get(program.language, *file)).collect();
    let mut alive = definitions(&lowered);
    if alive.is_empty() {
        return Vec::new();
    }
    let mut mentions: FxHashMap<NameHash, usize> = alive.iter().map(|own| (NameHash::of(own.name), 0)).collect();
    modules.add_mentions(&program.members, &mut mentions);
    let texts = |own: &Definition| Vec::from_iter(own.spans.iter().map(|span| whole_lines(program, *span)));
    let count_own = |own: Definition<'m>| {
        let lines = texts(&own).into_iter().filter(|text| text.contains(own.name)).flat_map(words::code_lines);
        let naming = lines.filter(|line| line.contains(own.name)).flat_map(words::all);
        (naming.filter(|word| *word == own.name).count(), NameHash::of(own.name), own)
    };
    let mut alive: Vec<_> = alive.par_drain(..).map(count_own).collect();
    let mut dead = Vec::new();
    // What only dead code names is dead too.
    for _ in 0..LONGEST_CHAIN {
        let found: Vec<_> = alive.extract_if(.., |(own_mentions, name, _)| mentions[name] <= *own_mentions).collect();
        if found.is_empty() {
            break;
        }
        for (.., definition) in found {
            for word in texts(&definition).into_iter().flat_map(words::of_code) {
                mentions.entry(NameHash::of(word)).and_modify(|count| *count = count.saturating_sub(1));
            }
            dead.extend(definition.spans);
        }
    }
    dead.sort();
    dead
}

/// Past this many dead callers in a row, a definition is taken to be alive.
const LONGEST_CHAIN: usize = 32;

fn definitions<'m>(modules: &[&'m Module]) -> Vec<Definition<'m>> {
    let mut all: FxHashMap<&str, Vec<Span>> = FxHashMap::default();
    for statement in modules.iter().flat_map(|module| &module.body) {
        if let Stmt::Expr(Expr { kind: Kind::Declare(pair), .. }) = statement
            && let (Some(name), Some(spans)) = (pair[0].name(), extent(&pair[1]))
            && !matches!(name, "main" | "init" | "default" | "_")
            && !name.starts_with("__")
            && !name.contains('$')
        {
            all.entry(name).or_default().extend(spans);
        }
    }
    for (class, method) in modules.iter().flat_map(|module| &module.methods) {
        all.entry(class).and_modify(|spans| spans.push(method.span));
    }
    all.into_iter().map(|(name, spans)| Definition { name, spans }).collect()
}

/// Nothing for other values, and for what a decorator or a base class may register.
fn extent(value: &Expr) -> Option<Vec<Span>> {
    match &value.kind {
        Kind::Lazy(inner) => extent(inner),
        Kind::Function(function) if function.decorators.is_empty() => Some(vec![function.span]),
        Kind::Class(class) if class.decorators.is_empty() && class.bases.is_empty() => {
            let methods = class.body.iter().filter_map(|member| match member {
                Stmt::Expr(Expr { kind: Kind::Declare(pair), .. }) => extent(&pair[1]),
                _ => None,
            });
            Some(methods.flatten().chain([class.head]).collect())
        }
        _ => None,
    }
}

/// A definition's text, from the start of its first line, where its name may stand.
fn whole_lines<'a>(program: &Program<'a>, span: Span) -> &'a str {
    let text = program.scan.files.text(span.file);
    let line_start = text.get(..span.start as usize).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
    text.get(line_start..span.end as usize).unwrap_or("")
}
