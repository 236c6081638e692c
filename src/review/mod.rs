//! The report for an architecture review. Every figure is worked out here; the page only draws them.

mod faults;
mod layers;
mod markdown;

use serde::Serialize;
use serde_json::json;

use crate::gate::Verdict;
use crate::model::Span;
use crate::overview::Overview;
use crate::project::Project;
use crate::report::simulation::Simulation;
use crate::report::{Report, Reviewed, clean, graph};

const MOST_FIRST: usize = 5;

pub struct Review {
    name: String,
    overview: Overview,
    findings: Vec<Reviewed>,
    faults: faults::Faults,
    budgets: Vec<layers::Budget>,
    tables: Vec<Table>,
    simulation: Option<Simulation>,
}

/// The worst finding of a rule.
#[derive(Serialize)]
struct First {
    index: usize,
    /// How many others the rule has.
    more: usize,
}

#[derive(Serialize)]
struct Table {
    title: &'static str,
    /// The first is the heading.
    rows: Vec<Vec<String>>,
}

impl Table {
    fn new(title: &'static str, heading: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let rows = rows.into_iter().map(|row| row.iter().map(|cell| clean(cell)).collect());
        Self { title, rows: [heading.iter().map(|cell| cell.to_string()).collect()].into_iter().chain(rows).collect() }
    }
}

fn place(project: &Project, span: Span) -> String {
    format!("{}:{}", project.files.path(span.file), project.files.position(span).line)
}

impl Review {
    pub fn of(project: &Project, mut verdict: Verdict, simulation: Option<Simulation>) -> Self {
        let mut report = Report::default();
        report.add(project, &verdict, String::new());
        let overview = Overview::of(&verdict.graphs);
        let (faults, chains) = faults::trace_all(project, &mut verdict.graphs);
        let gaps = verdict.gaps.iter().map(|gap| vec![place(project, gap.span), gap.message.clone()]);
        let gaps = Table::new("Not read or not resolved", &["Where", "What"], gaps);
        let calls = overview.calls.iter().map(|((from, to), edge)| {
            let label = Some(graph::label(edge)).filter(|label| !label.is_empty());
            vec![from.clone(), to.clone(), label.unwrap_or("not known".into())]
        });
        let calls = Table::new("Calls", &["From", "To", "Attempts and timeout"], calls);
        Self {
            name: clean(&project.scope.root.file_name().unwrap_or_default().to_string_lossy()),
            overview,
            findings: report.by_harm(),
            faults,
            budgets: layers::budgets(&verdict.graphs),
            tables: vec![chains, layers::inventory(project, &verdict.graphs), calls, gaps],
            simulation,
        }
    }

    /// One finding a rule, so that a mistake made fifty times doesn't hide the next.
    fn first(&self) -> Vec<First> {
        let mut first: Vec<First> = Vec::new();
        for (index, finding) in self.findings.iter().enumerate() {
            match first.iter_mut().find(|first| self.findings[first.index].rule == finding.rule) {
                Some(first) => first.more += 1,
                None => first.push(First { index, more: 0 }),
            }
        }
        first.truncate(MOST_FIRST);
        first
    }

    pub fn html(&self) -> String {
        let services =
            self.overview.services.iter().map(|(name, node)| json!({"name": clean(name), "kind": node.kind.name()}));
        let calls = self
            .overview
            .calls
            .iter()
            .map(|((from, to), edge)| json!({"from": clean(from), "to": clean(to), "label": graph::label(edge)}));
        let data = json!({
            "name": self.name,
            "services": services.collect::<Vec<_>>(),
            "calls": calls.collect::<Vec<_>>(),
            "findings": self.findings,
            "first": self.first(),
            "faults": self.faults,
            "budgets": self.budgets,
            "tables": self.tables,
            "simulation": self.simulation.as_ref().map(Simulation::json),
            "outcomes": self.simulation.as_ref().map(Simulation::figures),
        });
        // With no `<` in it, nothing in the data can end its element.
        let data = data.to_string().replace('<', "\\u003c");
        include_str!("page.html")
            .replacen("/*style*/", include_str!("page.css"), 1)
            .replacen("/*script*/", include_str!("page.js"), 1)
            .replacen("/*data*/", &data, 1)
    }
}
