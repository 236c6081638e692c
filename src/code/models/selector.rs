//! Says where in a call's arguments a setting is: `timeout`, `0|url`, `last.retry.limit`, `1 ms`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::syntax::duration;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Selector {
    /// Alternatives. The first step of each is a position, `last`, `*`, `1..`, `self`, `type`, `called` or a name.
    pub paths: Vec<Vec<String>>,
    /// What a bare number is multiplied by.
    pub scale: f64,
    pub has_time_unit: bool,
    /// The argument says the opposite of the setting.
    pub inverted: bool,
    /// Of the alternatives that are given, the smallest number holds.
    pub takes_least: bool,
    /// It picks nothing else.
    pub only: Option<Only>,
    /// Each value is one more segment of the path that the setting holds.
    pub appends: bool,
    /// Nothing is left of an earlier value: for `retries`, of the whole policy.
    pub is_whole: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
pub enum Only {
    /// A function, which may be a method of an argument.
    Function,
    Duration,
    NoDuration,
}

impl TryFrom<String> for Selector {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut words = text.split(' ');
        // An empty selector picks nothing, and so takes away an option that the type would inherit.
        let paths = match words.next().unwrap_or("") {
            "" => vec![vec![String::new()]],
            paths => paths.split('|').map(steps).collect::<Result<_, _>>()?,
        };
        let mut selector = Self { paths, scale: 1.0, ..Self::default() };
        for word in words {
            match word {
                "not" => selector.inverted = true,
                "whole" => selector.is_whole = true,
                "least" => selector.takes_least = true,
                "append" => selector.appends = true,
                "function" => selector.only = Some(Only::Function),
                "duration" => selector.only = Some(Only::Duration),
                "plain" => selector.only = Some(Only::NoDuration),
                "%" => selector.scale = 0.01,
                _ => {
                    let words = "`%`, `not`, `least`, `whole`, `append`, `function`, `duration` or `plain`";
                    let unknown = || format!("`{word}` is not a unit of time, {words}");
                    (selector.scale, selector.has_time_unit) = (time_unit(word).ok_or_else(unknown)?, true);
                }
            }
        }
        Ok(selector)
    }
}

fn time_unit(word: &str) -> Option<f64> {
    let seconds = duration::unit(word).or_else(|| duration::parse(word, 1.0));
    seconds.filter(|seconds| *seconds > 0.0 && word.ends_with(char::is_alphabetic))
}

impl Selector {
    pub(super) fn has_position(&self) -> bool {
        self.paths.iter().any(|path| path[0] == "*" || path[0].trim_end_matches('.').parse::<usize>().is_ok())
    }
}

fn steps(path: &str) -> Result<Vec<String>, String> {
    if path.strip_suffix("..").is_some_and(|position| position.parse::<usize>().is_ok()) {
        return Ok(vec![path.to_string()]);
    }
    if path.split('.').any(|step| step.is_empty() || step.contains([',', '{', '}'])) {
        return Err(format!(
            "`{path}` is not a position or a name, with `.` before each field and `|` between choices"
        ));
    }
    Ok(path.split('.').map(String::from).collect())
}
