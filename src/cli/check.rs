use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};

use super::Failure;
use crate::lint::{self, RULES};
use crate::model::{GapKind, Gaps};
use crate::project::Project;
use crate::{analysis, report};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    #[arg(long, value_parser = ["json"])]
    format: Option<String>,
    #[arg(long, value_delimiter = ',')]
    select: Vec<String>,
    #[arg(long, value_delimiter = ',')]
    ignore: Vec<String>,
    #[arg(long, default_value = "warning")]
    fail_on: FailOn,
    #[arg(long)]
    strict: bool,
    #[arg(long)]
    variant: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Note,
    Warning,
    Error,
    Never,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let (Project { files }, gaps) = (Project::open(&arguments.paths)?, Gaps::default());
    let named = |names: &[String], rule: &lint::Rule| names.iter().any(|name| name == "all" || name == rule.name);
    let rules: Vec<_> = RULES
        .iter()
        .filter(|rule| if arguments.select.is_empty() { rule.on_by_default } else { named(&arguments.select, rule) })
        .filter(|rule| !named(&arguments.ignore, rule))
        .collect();
    let graphs = analysis::only(analysis::graphs(&files, &gaps), arguments.variant.as_deref())?;
    let findings = lint::check(&graphs, &rules, &files);
    let gaps = gaps.sorted();
    super::print(&report::json::check(&findings, &gaps, &files))?;
    if arguments.strict && (graphs.is_empty() || gaps.iter().any(|gap| gap.kind == GapKind::Unreadable)) {
        return Err("there is nothing to lint, or a file could not be read".into());
    }
    Ok(u8::from(findings.iter().any(|finding| finding.severity as u8 >= arguments.fail_on as u8)).into())
}
