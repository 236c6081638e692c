//! Each part of `src/code` uses only the parts below it.

use std::path::Path;

/// From the bottom up.
const PARTS: [&str; 9] =
    ["ir", "models", "program", "lang", "eval/machine", "eval/effects", "wiring", "frameworks", "driver"];

/// The parts that a file's paths lead into. Outside `eval`, its exports count as its upper half.
fn parts_named(text: &str, is_in_eval: bool) -> Vec<usize> {
    let path = regex::Regex::new(r"crate::code::(\{[^;]*|\w+(::machine|::reuse)?)|super::(effects|machine)").unwrap();
    let mut named = Vec::new();
    for found in path.find_iter(&text.replace("pub(in crate::code::eval)", "")) {
        let words: Vec<&str> = found.as_str().split(|letter: char| !letter.is_alphanumeric()).collect();
        let is_upper_eval = words.contains(&"eval") && !(is_in_eval && words.last() != Some(&"eval"));
        let is_named = |part: &str| {
            let last = part.rsplit('/').next().unwrap();
            words.contains(&last) || (last == "effects" && is_upper_eval)
        };
        named.extend((0..PARTS.len()).filter(|part| is_named(PARTS[*part])));
    }
    named
}

#[test]
fn no_part_uses_one_above_it() {
    let code = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/code");
    let (mut faults, mut uses) = (Vec::new(), 0);
    for (level, part) in PARTS.iter().enumerate() {
        let entries = walkdir::WalkDir::new(code.join(part)).into_iter().flatten();
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            let named = parts_named(&std::fs::read_to_string(file.path()).unwrap(), part.starts_with("eval/"));
            uses += named.len();
            let above = named.into_iter().filter(|used| *used > level);
            faults.extend(above.map(|used| format!("{} uses {}", file.path().display(), PARTS[used])));
        }
    }
    assert!(uses > 100, "the paths were not recognised");
    assert_eq!(faults, Vec::<String>::new());
}

#[test]
fn no_framework_uses_another_languages() {
    let frameworks = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/code/frameworks");
    let entries = walkdir::WalkDir::new(frameworks).min_depth(2).into_iter().flatten();
    for file in entries.filter(|entry| entry.file_type().is_file()) {
        let text = std::fs::read_to_string(file.path()).unwrap();
        let own = file.path().components().skip_while(|part| part.as_os_str() != "frameworks").nth(1).unwrap();
        for other in text.split("code::frameworks::").skip(1) {
            assert!(other.starts_with(own.as_os_str().to_str().unwrap()), "{}", file.path().display());
        }
    }
}

#[test]
fn every_type_that_a_framework_names_is_in_a_model() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (literal, id) = (r#""[^"\n]*""#, r"^([a-z][a-z0-9-]*)/([a-z_]+)$");
    let [literal, id] = [literal, id].map(|pattern| regex::Regex::new(pattern).unwrap());
    let (mut missing, mut named) = (Vec::new(), 0);
    for file in walkdir::WalkDir::new(root.join("src/code/frameworks")).min_depth(2).into_iter().flatten() {
        let models = root.join("rules/libraries").join(file.path().parent().unwrap().file_name().unwrap());
        let text = std::fs::read_to_string(file.path()).unwrap();
        let words = literal.find_iter(&text).flat_map(|found| found.as_str().trim_matches('"').split(' '));
        for parts in words.filter_map(|word| id.captures(word)) {
            named += 1;
            let model = std::fs::read_to_string(models.join(format!("{}.toml", &parts[1]))).unwrap_or_default();
            let model: toml::Table = toml::from_str(&model).unwrap();
            if ["types", "error_sets"]
                .iter()
                .all(|table| model.get(*table).and_then(|all| all.get(&parts[2])).is_none())
            {
                missing.push(format!("{} names {}", file.path().display(), &parts[0]));
            }
        }
    }
    assert!(named > 100, "the ids were not recognised");
    assert_eq!(missing, Vec::<String>::new());
}
