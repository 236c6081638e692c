//! Leaves out the parts of `#if` that a service's release build doesn't compile.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::code::ir::mending::{blank, whole_lines};

/// Directives that change nothing that runs.
const INERT: &[&str] = &["pragma", "nullable", "region", "endregion", "line", "warning", "error", "r", "load"];
const DEEPEST_CONDITION: u32 = 32;

pub struct Preprocessed<'t> {
    /// With directives and the parts that aren't read blanked, so every offset holds.
    pub text: Cow<'t, str>,
    /// The directives of the parts that are left out though the build may compile them.
    pub guessed_off: Vec<Range<usize>>,
}

/// How far an `#if` has come. Only its first part that may be compiled is read.
#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Ahead,
    Here { is_sure: bool },
    Behind { is_sure: bool },
}

pub fn preprocessed(text: &str) -> Preprocessed<'_> {
    let (mut kept, mut guessed_off) = (Cow::from(text), Vec::new());
    let (mut open, mut hidden, mut done, mut symbols) = (Vec::new(), 0, 0, Symbols::default());
    let is_hidden = |choice: Choice| usize::from(!matches!(choice, Choice::Here { .. }));
    while let Some(mark) = text[done..].find('#').map(|distance| done + distance) {
        let line = whole_lines(text, &(mark..mark));
        let start = if hidden > 0 { done } else { line.start };
        done = line.end;
        let (keyword, rest) = directive(&text[line.clone()]).unwrap_or_default();
        let holds = if matches!(keyword, "if" | "elif") { symbols.holds(rest, 0) } else { Some(true) };
        let is_sure = || {
            holds.is_some()
                && rest
                    .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                    .all(|symbol| on_current_dotnet(symbol).is_none())
        };
        let first_choice = || if holds == Some(false) { Choice::Ahead } else { Choice::Here { is_sure: is_sure() } };
        let choice = match keyword {
            "if" => Some(first_choice()),
            "elif" | "else" | "endif" => {
                let before = open.pop();
                hidden -= before.map_or(0, is_hidden);
                before.filter(|_| keyword != "endif").map(|before| match before {
                    Choice::Ahead => first_choice(),
                    Choice::Here { is_sure } | Choice::Behind { is_sure } => Choice::Behind { is_sure },
                })
            }
            _ if hidden > 0 || INERT.contains(&keyword) => None,
            "define" | "undef" => None,
            _ => continue,
        };
        let is_guessed_off =
            choice == Some(Choice::Behind { is_sure: false }) || (choice == Some(Choice::Ahead) && !is_sure());
        guessed_off.extend((is_guessed_off && hidden == 0).then_some(line));
        if hidden == 0 && matches!(keyword, "define" | "undef") {
            symbols.0.insert(rest, keyword == "define");
        }
        open.extend(choice);
        hidden += choice.map_or(0, is_hidden);
        kept.to_mut().replace_range(start..done, &blank(&text[start..done]));
    }
    if hidden > 0 {
        kept.to_mut().replace_range(done.., &blank(&text[done..]));
    }
    Preprocessed { text: kept, guessed_off }
}

/// The word after a line's `#`, and the rest up to any comment.
fn directive(line: &str) -> Option<(&str, &str)> {
    let written = line.trim_start_matches('\u{feff}').trim().strip_prefix('#')?;
    // A heading or a script's comment may be the last line of a string.
    if written.starts_with(' ') && written.matches('"').count() % 2 == 1 {
        return None;
    }
    let written = written.split("//").next()?.trim();
    let (keyword, rest) = written.split_at(written.bytes().take_while(u8::is_ascii_alphabetic).count());
    Some((keyword, rest.trim_start()))
}

/// Those that the file itself turns on or off.
#[derive(Default)]
struct Symbols<'t>(FxHashMap<&'t str, bool>);

impl Symbols<'_> {
    /// `None` where it depends on a symbol that only the build knows.
    fn holds(&self, condition: &str, depth: u32) -> Option<bool> {
        let (condition, inner) = (condition.trim(), |part: &str| self.holds(part, depth + 1));
        if depth > DEEPEST_CONDITION {
            return None;
        }
        for (operator, decisive) in [("||", true), ("&&", false)] {
            if let Some((left, right)) = split_outside_brackets(condition, operator) {
                let sides = [inner(left), inner(right)];
                return if sides.contains(&Some(decisive)) { Some(decisive) } else { sides[0].and(sides[1]) };
            }
        }
        for (operator, when_alike) in [("==", true), ("!=", false)] {
            if let Some((left, right)) = split_outside_brackets(condition, operator) {
                return Some((inner(left)? == inner(right)?) == when_alike);
            }
        }
        match (condition.strip_prefix('!'), condition.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'))) {
            (Some(negated), _) => Some(!inner(negated)?),
            (_, Some(enclosed)) => inner(enclosed),
            _ => self.is_defined(condition),
        }
    }

    fn is_defined(&self, symbol: &str) -> Option<bool> {
        self.0.get(symbol).copied().or(match symbol {
            "true" | "RELEASE" | "TRACE" => Some(true),
            "false" | "DEBUG" => Some(false),
            _ => on_current_dotnet(symbol),
        })
    }
}

/// What the symbol of a target framework most likely is. A file is read once, for all the projects that hold it.
fn on_current_dotnet(symbol: &str) -> Option<bool> {
    let target = symbol.strip_prefix("NET")?;
    let is_old = target.starts_with(['2', '3', '4']) || target.starts_with("STANDARD") || target == "FRAMEWORK";
    let is_new = matches!(target, "" | "COREAPP") || target.ends_with("_OR_GREATER");
    (is_old || is_new).then_some(!is_old)
}

fn split_outside_brackets<'c>(condition: &'c str, operator: &str) -> Option<(&'c str, &'c str)> {
    let mut depth = 0;
    let (at, _) = condition.char_indices().find(|(at, letter)| {
        depth += i32::from(*letter == '(') - i32::from(*letter == ')');
        depth == 0 && condition[*at..].starts_with(operator)
    })?;
    Some((&condition[..at], &condition[at + operator.len()..]))
}
