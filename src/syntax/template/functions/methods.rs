//! The methods of `.Files`, `.Capabilities` and versions.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use globset::GlobBuilder;

use super::super::to_yaml::to_yaml;
use super::super::value::Class;
use super::{Args, Data, Engine, Value, versions};
use crate::files::{Files, path};
use crate::model::{FileId, Span};

pub fn call_method(
    engine: &mut Engine,
    object: &Value,
    class: Class,
    name: &str,
    arguments: &[Value],
) -> Result<Value, String> {
    let (args, files) = (Args(arguments), engine.files);
    let file = || object.get(args.key(0)).map_or_else(|| "".into(), |entry| contents(entry, files));
    let by_name = |change: fn(Value) -> Value| {
        Value::map(
            object
                .entries()
                .into_iter()
                .map(|(name, entry)| (path::file_name(&name).to_owned(), change(contents(entry, files)))),
        )
    };
    let value = match (class, name) {
        (Class::Files, "Get" | "GetBytes" | "GetString") => file(),
        (Class::Files, "Lines") => Value::list(file().text().lines()),
        (Class::Files, "Glob") => {
            engine.budget.spend(1_000 + object.len())?;
            let glob = GlobBuilder::new(&any_depth(args.key(0))).literal_separator(true).build();
            let glob = glob.map_err(|error| error.to_string())?.compile_matcher();
            let matching = object.entries().into_iter().filter(|(name, _)| glob.is_match(&**name));
            Value::object(Class::Files, matching.map(|(name, entry)| (name, contents(entry, files))))
        }
        (Class::Files, "AsConfig" | "AsSecrets") => {
            engine.budget.spend_on_all(object)?;
            let encode = |file: Value| BASE64_STANDARD.encode(&*file.text()).into();
            to_yaml(&by_name(if name == "AsConfig" { |file| file } else { encode })).into()
        }
        // A cluster also answers for `group/version/Kind`.
        (Class::ApiVersions, "Has") => {
            let has_kind = path::file_name(args.key(0)).starts_with(char::is_uppercase);
            object.get(if has_kind { path::parent(args.key(0)) } else { args.key(0) }).is_some().into()
        }
        (Class::Version, "String") => object.get("Version").unwrap_or_default(),
        (Class::Version, "Compare") => {
            let version =
                |value: &Value| versions::parse(value.get("Version").unwrap_or_default().as_str().unwrap_or(""));
            (version(object)?.0.cmp(&version(args.get(0))?.0) as i64).into()
        }
        _ => return object.get(name).ok_or_else(|| format!("the method `{name}` is not supported")),
    };
    engine.budget.spend_on_all(&value)?;
    Ok(value)
}

/// In Helm `**` crosses folders even beside other text, as in `**.yaml`.
fn any_depth(pattern: &str) -> String {
    match pattern.split_once("**") {
        Some((before, after)) if !after.is_empty() && !after.starts_with('/') => format!("{before}**/*{after}"),
        _ => pattern.into(),
    }
}

fn contents(entry: Value, files: &Files) -> Value {
    let Data::Int(number) = entry.data else { return entry };
    let file = FileId(number as u32);
    files.try_text(file).map_or_else(
        |_| Value::unknown(),
        |text| Value { via: Some(Span::new(file, 0..text.len())), ..Value::from(&**text) },
    )
}
