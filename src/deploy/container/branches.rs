//! Follows a script's `if` and `case`, so that a branch which can't be taken is left out.

use crate::model::Text;

#[derive(Default)]
pub struct Branches(Vec<Block>);

#[derive(Default)]
struct Block {
    /// What a `case` looks at, if that is known.
    subject: Option<String>,
    /// `None` when it can't be told whether the current branch runs.
    runs: Option<bool>,
    /// An earlier branch surely ran.
    settled: bool,
    /// The commands since `if` or `elif`, until `then`.
    conditions: Option<u32>,
}

impl Block {
    fn enter(&mut self, runs: Option<bool>) {
        self.settled |= self.runs == Some(true);
        self.runs = if self.settled { Some(false) } else { runs };
    }
}

impl Branches {
    /// Takes the next command's words, and gives how many are keywords; `None` if the rest doesn't run.
    pub fn follow(&mut self, words: &[Text]) -> Option<usize> {
        if words.last()?.value == ")" {
            let block = self.0.last_mut()?;
            let fits = |subject: &String| words.iter().any(|pattern| matches(&pattern.value, subject));
            block.enter(block.subject.as_ref().map(fits));
            return None;
        }
        let mut keywords = 0;
        for (index, word) in words.iter().enumerate() {
            match (word.value.as_str(), self.0.last_mut()) {
                ("case", _) => {
                    let subject = words.get(index + 1).and_then(Text::known).map(String::from);
                    self.0.push(Block { subject, ..Block::default() });
                    return None;
                }
                ("if", _) => {
                    self.0.push(Block { runs: test(&words[index + 1..]), conditions: Some(0), ..Block::default() })
                }
                ("elif", Some(block)) => {
                    block.enter(test(&words[index + 1..]));
                    block.conditions = Some(0);
                }
                ("else", Some(block)) => block.enter(Some(true)),
                ("then", Some(block)) => {
                    // Tests joined by `&&` or `||` aren't worked out.
                    if block.conditions.take() > Some(1) && !block.settled {
                        block.runs = None;
                    }
                }
                ("fi" | "esac", _) => drop(self.0.pop()),
                ("do" | "done" | "while" | "until" | "!" | "{" | "}", _) => {}
                _ => break,
            }
            keywords += 1;
        }
        if let Some(conditions) = self.0.last_mut().and_then(|block| block.conditions.as_mut()) {
            *conditions += 1;
        }
        self.0.iter().all(|block| block.runs != Some(false)).then_some(keywords)
    }

    /// The current command runs whenever the script gets this far.
    pub fn is_certain(&self) -> bool {
        self.0.iter().all(|block| block.runs == Some(true))
    }
}

fn matches(pattern: &str, subject: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == subject, |start| subject.starts_with(start))
}

fn test(words: &[Text]) -> Option<bool> {
    let words: Vec<&str> = words.iter().map(Text::known).collect::<Option<_>>()?;
    match words[..] {
        ["[" | "[[", left, "=" | "==", right, _] => Some(matches(right, left)),
        ["[" | "[[", left, "!=", right, _] => Some(!matches(right, left)),
        ["[" | "[[", "-z", value, _] => Some(value.is_empty()),
        ["[" | "[[", "-n", value, _] => Some(!value.is_empty()),
        _ => None,
    }
}
