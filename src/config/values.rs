//! Values that are checked as they are read, so that a mistake is reported at its own line.

use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::str::FromStr;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::files::path;
use crate::lint::RULES;
use crate::model::Seconds;

// A value and where it is written.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct At<T>(#[schemars(with = "T")] toml::Spanned<T>);

impl<T> At<T> {
    pub fn range(&self) -> Range<usize> {
        self.0.span()
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

pub struct Parsed<T>(pub T);

impl<'de, T: FromStr<Err = String>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?.parse().map(Self).map_err(D::Error::custom)
    }
}

impl<T> JsonSchema for Parsed<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

pub struct Duration(pub Seconds);

impl FromStr for Duration {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let duration = humantime::parse_duration(text).ok().filter(|duration| !duration.is_zero());
        let duration = duration.ok_or_else(|| format!("`{text}` is not a duration such as `500ms` or `2s`"))?;
        Ok(Self(duration.as_secs_f64()))
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(try_from = "u32")]
#[schemars(inline, extend("const" = 1))]
pub struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        (version == 1).then_some(Self).ok_or_else(|| format!("this stormlint reads version 1, not {version}"))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(inline, extend("exclusiveMinimum" = 1, "maximum" = 100))]
pub struct Percent(f64);

impl Percent {
    pub fn share(&self) -> f64 {
        self.0 / 100.0
    }
}

impl TryFrom<f64> for Percent {
    type Error = String;

    fn try_from(percent: f64) -> Result<Self, String> {
        (percent > 1.0 && percent <= 100.0)
            .then_some(Self(percent))
            .ok_or_else(|| format!("{percent} is not a percentage such as 99.9"))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string, a number or a boolean")]
pub enum Scalar {
    Text(String),
    Number(f64),
    Switch(bool),
}

impl Scalar {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            Self::Switch(switch) => switch.to_string(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct RuleName(usize);

impl JsonSchema for RuleName {
    fn schema_name() -> Cow<'static, str> {
        "Rule".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "enum": RULES.iter().map(|rule| rule.name).collect::<Vec<_>>()})
    }
}

impl RuleName {
    pub fn as_str(self) -> &'static str {
        RULES[self.0].name
    }
}

impl TryFrom<String> for RuleName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let index = RULES.iter().position(|rule| rule.name == name);
        index.map(Self).ok_or_else(|| format!("there is no rule `{name}`; `stormlint rules` lists them"))
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
#[schemars(inline)]
pub struct Globs(#[schemars(with = "Vec<String>")] GlobSet);

impl Globs {
    /// Whether a glob matches the file or a folder above it.
    pub fn cover(&self, file: &str) -> bool {
        !self.0.is_empty() && path::ancestors(file).any(|path| !path.is_empty() && self.0.is_match(path))
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = globset::Error;

    /// As in `.gitignore`, a pattern with no `/` before its end matches at any depth.
    fn try_from(patterns: Vec<String>) -> Result<Self, globset::Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in &patterns {
            let pattern = pattern.trim_end_matches('/');
            let depth = if pattern.contains('/') { "" } else { "**/" };
            let pattern = format!("{depth}{}", pattern.trim_start_matches("./").trim_start_matches('/'));
            set.add(GlobBuilder::new(&pattern).literal_separator(true).build()?);
        }
        set.build().map(Self)
    }
}
