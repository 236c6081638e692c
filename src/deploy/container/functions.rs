//! The functions that a shell script defines.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::model::Text;

pub type Command = Vec<Text>;

#[derive(Default)]
pub struct Functions(BTreeMap<String, Rc<[Command]>>);

impl Functions {
    pub fn get(&self, name: &str) -> Option<Rc<[Command]>> {
        self.0.get(name).cloned()
    }

    /// If `commands` start with a function, keeps it and gives how many of them it takes.
    pub fn define(&mut self, commands: &[Command]) -> Option<usize> {
        let ([name, mark], rest) = commands.split_first().map(|(head, rest)| (head.as_slice(), rest))? else {
            return None;
        };
        if mark.value != "()" {
            return None;
        }
        let mut depth = 0;
        let last = rest.iter().position(|words| {
            depth += depth_change(words);
            depth <= 0
        });
        let body = &rest[..last.map_or(rest.len(), |last| last + 1)];
        self.0.insert(name.value.clone(), body.into());
        Some(1 + body.len())
    }
}

/// A brace counts only where a command could start.
fn depth_change(words: &[Text]) -> i32 {
    let change = |word: &Text| match word.value.as_str() {
        "{" => Some(1),
        "}" => Some(-1),
        "if" | "then" | "else" | "elif" | "fi" | "do" | "done" | "esac" | "!" => Some(0),
        _ => None,
    };
    words.iter().map_while(change).sum()
}
