//! The report for an architecture review. Every figure is worked out here; the page only draws them.

mod budget;
mod faults;
mod markdown;
mod routes;
mod tables;
mod variant;

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::config::Level;
use crate::files::Files;
use crate::gate::Verdict;
use crate::graph::Graph;
use crate::lint::{RULES, Rule};
use crate::model::Span;
use crate::overview::Overview;
use crate::project::Project;
use crate::report::simulation::Simulation;
use crate::report::{First, Report, Reviewed, clean};
use variant::Variant;

/// Each may use those before it.
const SCRIPTS: [&str; 7] = [
    include_str!("page/data.js"),
    include_str!("page/elements.js"),
    include_str!("page/address.js"),
    include_str!("page/graph.js"),
    include_str!("page/lists.js"),
    include_str!("page/storm.js"),
    include_str!("page/main.js"),
];

pub struct Review {
    name: String,
    /// What was read, and what was found.
    scope: Vec<String>,
    /// What the settings and comments keep out of it.
    withheld: Vec<String>,
    overview: Overview,
    findings: Vec<Reviewed>,
    first: Vec<First>,
    faults: faults::Faults,
    routes: Vec<routes::Routes>,
    tables: Vec<tables::Table>,
    simulation: Option<Simulation>,
}

fn place(files: &Files, span: Span) -> String {
    format!("{}:{}", files.path(span.file), files.position(span).line)
}

impl Review {
    pub fn of(project: &Project, verdict: &Verdict, graphs: &[Graph], simulation: Option<Simulation>) -> Self {
        let (mut report, files) = (Report::default(), &project.files);
        report.add(project, verdict, String::new());
        let variants: Vec<Variant> = graphs.par_iter().map(Variant::of).collect();
        let tables = vec![
            tables::layers_to_keep(project, &variants, &verdict.findings),
            tables::inventory(files, graphs),
            tables::gaps(files, &verdict.gaps),
        ];
        Self {
            name: clean(&project.scope.root.file_name().unwrap_or_default().to_string_lossy()),
            scope: report.scope(),
            withheld: withheld(project, verdict),
            overview: Overview::of(graphs),
            findings: report.reviewed(),
            first: report.first(),
            faults: faults::Faults::of(files, &variants, &verdict.findings),
            routes: routes::all(files, &variants),
            tables,
            simulation,
        }
    }

    pub fn html(&self) -> String {
        let simulation = self.simulation.as_ref();
        let data = json!({
            "name": self.name,
            "scope": self.scope,
            "withheld": self.withheld,
            "findings": self.findings,
            "first": self.first,
            "graphs": self.faults,
            "routes": self.routes,
            "tables": self.tables,
            "simulation": simulation.map(page_of_simulation),
        });
        // With no `<` in it, nothing in the data can end its element.
        let data = data.to_string().replace('<', "\\u003c");
        // The modules become one, so that the page is one file.
        let lines = SCRIPTS.iter().flat_map(|script| script.split_inclusive('\n'));
        let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
        include_str!("page/page.html")
            .replacen("/*style*/", include_str!("page/page.css"), 1)
            .replacen("/*layout*/", include_str!("vendor/dagre.min.js"), 1)
            .replacen("/*script*/", &script, 1)
            .replacen("/*data*/", &data, 1)
    }
}

fn page_of_simulation(simulation: &Simulation) -> Value {
    let mut page = simulation.json();
    page["figures"] = json!(simulation.figures());
    page["once"] = simulation.scenario.once.into();
    page
}

fn withheld(project: &Project, verdict: &Verdict) -> Vec<String> {
    let config = &project.config;
    let is_off =
        |rule: &&Rule| rule.on_by_default && config.level(rule.name, &project.scope.home()) == Some(Level::Off);
    let off: Vec<&str> = RULES.iter().filter(is_off).map(|rule| rule.name).collect();
    let counts = [
        (verdict.left_out.suppressed, "Findings that comments or stormlint.toml suppress"),
        (project.excluded, "Files that stormlint.toml excludes"),
    ];
    let counted = counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{what}: {count}."));
    counted
        .chain((!off.is_empty()).then(|| format!("Rules that stormlint.toml turns off: {}.", off.join(", "))))
        .collect()
}
