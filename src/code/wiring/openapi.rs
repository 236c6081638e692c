//! The operations of a program's OpenAPI documents, for servers whose routes are generated from them in the build.

use rustc_hash::FxHashMap;

use crate::code::eval::Evaluator;
use crate::files::{self, path};
use crate::model::Method;
use crate::syntax::{Document, yaml};

/// By the letters and digits of each one's id, in lower case.
#[derive(Default)]
struct Operations(Option<FxHashMap<String, (Method, String)>>);
better_any::tid!(Operations);

fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase()
}

/// The method and path of the operation that a generator names a function after.
pub fn operation(evaluator: &mut Evaluator, function: &str) -> Option<(Method, String)> {
    let (scan, gaps) = (&evaluator.program.scan, evaluator.gaps());
    let read = || {
        let is_document = |name: &str| matches!(path::extension(name), "yaml" | "yml" | "json") && files::is_own(name);
        let folders = std::iter::once(&scan.source.folder).chain(&scan.source.shared);
        let named = folders.flat_map(|folder| scan.files.under(folder)).filter(|(_, name)| is_document(name));
        let texts =
            named.map(|(file, _)| (file, scan.files.text(file))).filter(|(_, text)| text.contains("operationId"));
        let mut operations = FxHashMap::default();
        let parsed = texts.flat_map(|(file, text)| yaml::parse(&Document::of_file(file, text)));
        let say = |error: &yaml::SyntaxError| gaps.broken(error.span, &error.message);
        for document in parsed.filter_map(|parsed| parsed.inspect_err(say).ok()) {
            for (route, item) in document.entries_at("paths") {
                for (verb, operation) in item.entries() {
                    let method = verb.str().and_then(|verb| verb.to_ascii_uppercase().parse().ok());
                    let request = method.zip(route.str().map(String::from));
                    if let Some((id, request)) = operation.str_at("operationId").zip(request) {
                        operations.entry(letters(id)).or_insert(request);
                    }
                }
            }
        }
        operations
    };
    evaluator.state::<Operations>().0.get_or_insert_with(read).get(&letters(function)).cloned()
}
