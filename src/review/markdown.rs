//! The review for a pull request or a design record.

use super::Review;
use crate::report::simulation::NOTE;
use crate::report::{graph, joined};

impl Review {
    pub fn markdown(&self) -> String {
        let mut parts = vec![format!("# Resilience review of {}\n\n## Fix first\n", escaped(&self.name))];
        parts.push(joined(self.first().iter().map(|first| {
            let finding = &self.findings[first.index];
            let more = if first.more > 0 { format!(", and {} more like it", first.more) } else { String::new() };
            format!("1. {} ({}{more})", escaped(&finding.message), escaped(&finding.place))
        })));
        parts.push(format!("## Call graph\n\n```mermaid\n{}```\n", graph::mermaid(&self.overview)));
        if let Some(simulation) = &self.simulation {
            parts.push(format!(
                "## Simulation\n\n{} {}\n\n{}",
                escaped(&simulation.about()),
                NOTE,
                table(&simulation.rows())
            ));
            parts.extend(simulation.conclusions().iter().map(|conclusion| escaped(conclusion) + "\n"));
        }
        parts.push("## Timeout budgets\n".into());
        for budget in &self.budgets {
            let bars = budget.bars.iter().enumerate().map(|(depth, bar)| {
                let mark = if bar.inverted { " **outlasts its caller**" } else { "" };
                format!("{}- {}{mark}", "  ".repeat(depth + 1), escaped(&bar.label))
            });
            parts.push(format!("- {}\n{}", escaped(&budget.route), joined(bars)));
        }
        parts.extend(self.tables.iter().map(|it| format!("## {}\n\n{}", it.title, table(&it.rows))));
        parts.push("## Findings\n".into());
        for finding in &self.findings {
            parts.push(format!("### {}: {}\n\n{}\n", finding.severity, finding.rule, escaped(&finding.message)));
            parts.push(joined(finding.source.lines().map(|line| format!("    {line}"))));
            parts.push(joined(finding.remarks.iter().map(|remark| format!("- {}", escaped(remark)))));
        }
        parts.join("\n")
    }
}

fn table(rows: &[Vec<String>]) -> String {
    let [heading, _, ..] = rows else { return "None.\n".into() };
    let line =
        |row: &Vec<String>| format!("| {} |", row.iter().map(|cell| escaped(cell)).collect::<Vec<_>>().join(" | "));
    joined([line(heading), "|---".repeat(heading.len()) + "|"].into_iter().chain(rows[1..].iter().map(line)))
}

fn escaped(text: &str) -> String {
    text.chars()
        .flat_map(|letter| r"\`*_[]<>|#&~$".contains(letter).then_some('\\').into_iter().chain([letter]))
        .collect()
}
