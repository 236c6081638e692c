//! YAML, JSON, Base64, digests and URLs, and stand-ins for what is random, secret or the time.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use sha2::{Digest, Sha256};

use super::super::budget::check_parsable;
use super::super::to_yaml::to_yaml;
use super::{Answer, Args, Data, Engine, Value};
use crate::model::HOLE;
use crate::syntax::yaml;

/// Functions whose result differs from one install to the next, or only ever fills a secret or a checksum.
const UNKNOWABLE: &[&str] = &[
    "randAlphaNum",
    "randAlpha",
    "randNumeric",
    "randAscii",
    "randBytes",
    "randInt",
    "shuffle",
    "uuidv4",
    "now",
    "date",
    "dateInZone",
    "dateModify",
    "date_modify",
    "htmlDate",
    "unixEpoch",
    "toDate",
    "ago",
    "bcrypt",
    "derivePassword",
    "genPrivateKey",
    "encryptAES",
    "decryptAES",
    "sha1sum",
    "sha512sum",
    "adler32sum",
    "b32enc",
    "getHostByName",
];

pub fn call(engine: &mut Engine, name: &str, args: Args) -> Answer {
    let first = args.get(0);
    Ok(Some(match name {
        "toYaml" | "toYamlPretty" => to_yaml(first).into(),
        "toJson" | "toRawJson" => to_json(first).to_string().into(),
        "toPrettyJson" => format!("{:#}", to_json(first)).into(),
        "toToml" => toml::to_string(&to_json(first)).unwrap_or_default().into(),
        "fromYaml" | "fromJson" => match from_yaml(engine, first)? {
            Some(value) if value.is_map() || name == "fromJson" && !value.is_nil() => value,
            Some(value) if value.is_nil() => Value::empty_map(),
            _ => Value::map([("Error", "the text is not a mapping".into())]),
        },
        "fromYamlArray" | "fromJsonArray" => {
            Value::list(from_yaml(engine, first)?.unwrap_or_default().items().to_vec())
        }
        "b64enc" | "b64dec" | "sha256sum" if first.is_unknown() => Value::unknown(),
        "b64enc" => BASE64_STANDARD.encode(&*args.text(0)).into(),
        "b64dec" => BASE64_STANDARD
            .decode(&*args.text(0))
            .map_or_else(|_| Value::unknown(), |bytes| String::from_utf8_lossy(&bytes).into_owned().into()),
        "sha256sum" => {
            Sha256::digest(args.text(0).as_bytes()).iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
        }
        "urlquery" => gotmpl::url_encode(&args.text(0)).replace("%20", "+").into(),
        "html" => gotmpl::html_escape(&args.text(0)).into(),
        "js" => gotmpl::js_escape(&args.text(0)).into(),
        "urlParse" => parse_url(&args.text(0)),
        "urlJoin" => join_url(first).into(),
        "genCA"
        | "genCAWithKey"
        | "genSelfSignedCert"
        | "genSelfSignedCertWithKey"
        | "genSignedCert"
        | "genSignedCertWithKey"
        | "buildCustomCert" => Value::map([("Cert", Value::unknown()), ("Key", Value::unknown())]),
        "htpasswd" => format!("{}:{HOLE}", args.text(0)).into(),
        _ if UNKNOWABLE.contains(&name) => Value::unknown(),
        _ => return Ok(None),
    }))
}

/// The first document; `None` if it is invalid.
fn from_yaml(engine: &mut Engine, value: &Value) -> Result<Option<Value>, String> {
    let Data::Str(text) = &value.data else { return Ok(Some(Value::default())) };
    check_parsable(text.as_str())?;
    // With no marks of its own, each part of the text leads to where the whole is written.
    let document = text.to_document(value.via.unwrap_or(engine.at));
    let first = yaml::parse(&document).into_iter().next();
    let parsed = first.map_or(Some(Value::default()), |node| node.ok().as_ref().map(Value::of_yaml));
    parsed.iter().try_for_each(|value| engine.budget.spend_on_all(value))?;
    Ok(parsed)
}

fn to_json(value: &Value) -> serde_json::Value {
    match &value.data {
        Data::Nil => serde_json::Value::Null,
        Data::Bool(value) => (*value).into(),
        Data::Int(number) => (*number).into(),
        Data::Float(number) if *number as i64 as f64 == *number => (*number as i64).into(),
        Data::Float(number) => (*number).into(),
        Data::Str(text) => text.as_str().into(),
        Data::List(list) => list.0.iter().map(to_json).collect(),
        Data::Map(_) => value.entries().iter().map(|(key, item)| (key.to_string(), to_json(item))).collect(),
    }
}

fn parse_url(url: &str) -> Value {
    let (rest, fragment) = url.split_once('#').unwrap_or((url, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (scheme, (authority, path)) = match rest.split_once("://") {
        Some((scheme, rest)) => (scheme, rest.split_at(rest.find('/').unwrap_or(rest.len()))),
        None => ("", ("", rest)),
    };
    let (userinfo, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let hostname = host.rsplit_once(':').map_or(host, |(name, _)| name);
    let parts = [
        ("scheme", scheme),
        ("userinfo", userinfo),
        ("host", host),
        ("hostname", hostname),
        ("path", path),
        ("query", query),
        ("fragment", fragment),
        ("opaque", ""),
    ];
    Value::map(parts.map(|(name, part)| (name, part.into())))
}

fn join_url(parts: &Value) -> String {
    let layout = [
        ("", "scheme", "://"),
        ("", "userinfo", "@"),
        ("", "host", ""),
        ("", "path", ""),
        ("?", "query", ""),
        ("#", "fragment", ""),
    ];
    let written =
        |(before, name, after)| Some(format!("{before}{}{after}", parts.get(name).filter(Value::is_true)?.text()));
    layout.into_iter().filter_map(written).collect()
}
