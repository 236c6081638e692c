//! A router's rule, such as ``Host(`a`) && PathPrefix(`/api`)``.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{Matcher, Methods};
use crate::proxy::{routes, values};

static TEST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(!?)\s*(\w+)\(((?:\s*(?:`[^`]*`|"[^"]*")\s*,?)*)\)"#).expect("the pattern is valid")
});

/// The hosts that it names, and the requests that it takes there. Its paths are taken as alternatives.
pub fn parse(rule: &str) -> (String, Vec<Matcher>) {
    let (mut host, mut paths, mut methods, mut conditional) = (String::new(), Vec::new(), None, false);
    for (_, [negated, test, arguments]) in TEST.captures_iter(rule).map(|found| found.extract()) {
        let arguments = arguments.split(['`', '"']).skip(1).step_by(2);
        match (negated, test) {
            ("", "Host" | "HostRegexp") => host.extend(arguments),
            ("", "Method") => methods = Some(methods.unwrap_or(Methods::NONE) | values::methods(arguments)),
            (_, "Method") => methods = Some(methods.unwrap_or(Methods::ALL) - values::methods(arguments)),
            ("", "Path") => paths.extend(arguments.map(routes::exact)),
            ("", "PathPrefix") => paths.extend(arguments.map(routes::prefix)),
            ("", "PathRegexp") => paths.extend(arguments.map(routes::regex)),
            _ => conditional = true,
        }
    }
    let common = Matcher { conditional, ..routes::of_methods(methods.unwrap_or(Methods::ALL)) };
    (host, if paths.is_empty() { vec![common] } else { paths.iter().map(|path| routes::both(&common, path)).collect() })
}
