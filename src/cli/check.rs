//! `stormlint check`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ColorChoice, ValueEnum};

use super::output::{self, Kind, Output};
use super::{Failure, System, print, rules, say};
use crate::config::FailOn;
use crate::files;
use crate::gate::{Baseline, Fixed, Known, Policy, Verdict};
use crate::project::Project;
use crate::report::{self, Format, Report, Style, counted};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    system: System,
    /// Read every source file, to test that the search for those that matter loses nothing
    #[arg(long, hide = true)]
    read_all_code: bool,
    /// The form of the results on standard output
    #[arg(long, value_enum, default_value_t = Format::Pretty, overrides_with = "format")]
    format: Format,
    /// Also write the results to a file, as in sarif=out.sarif; can be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = format_and_file)]
    output: Vec<(Format, PathBuf)>,
    /// Run only these rules; `all` is every rule
    #[arg(long, value_name = "RULE,…", value_delimiter = ',', value_parser = rules::names(&["all"]), hide_possible_values = true)]
    select: Vec<String>,
    /// Don't run these rules
    #[arg(long, value_name = "RULE,…", value_delimiter = ',', value_parser = rules::names(&[]), hide_possible_values = true)]
    ignore: Vec<String>,
    /// The lowest severity that fails the run [default: warning]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,
    /// Fail with status 2 if a file can't be read, or a folder has nothing to lint
    #[arg(long)]
    strict: bool,
    /// Report only what is not in this baseline, or has got worse
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record today's findings as the baseline
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "since", "fix", "diff", "output"])]
    write_baseline: Option<PathBuf>,
    /// Report only what was added or made worse since the work tree branched from this git revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Take the paths as all that a commit changes, as the pre-commit hook does; they may be submodules, or none
    #[arg(long)]
    changed: bool,
    /// Make the edits that are local and certain, and report what is left
    #[arg(long)]
    fix: bool,
    /// Print what --fix would change, and change nothing
    #[arg(long, conflicts_with_all = ["fix", "format", "output"])]
    diff: bool,
    /// `auto` follows the terminal and NO_COLOR
    #[arg(long, value_name = "WHEN", default_value_t = ColorChoice::Auto)]
    color: ColorChoice,
    /// Show every finding with its source lines, however many there are
    #[arg(long)]
    full: bool,
    /// Leave out the closing summary
    #[arg(long, short)]
    quiet: bool,
    /// List everything that could not be resolved
    #[arg(long, short, conflicts_with = "quiet")]
    verbose: bool,
}

fn format_and_file(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, file) = text.split_once('=').ok_or("write a format and a file, as in sarif=out.sarif")?;
    Ok((Format::from_str(format, true).map_err(|_| format!("`{format}` is not a format"))?, file.into()))
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    if let Some(file) = &arguments.write_baseline {
        return arguments.write_baseline(file).map(|()| ExitCode::SUCCESS);
    }
    let open = if arguments.changed { Project::open_changed } else { Project::open_all };
    let mut projects = open(&arguments.system.paths, &arguments.system.shared)?;
    projects.iter_mut().for_each(|project| project.unfiltered = arguments.read_all_code);
    let roots: Vec<_> = projects.iter().map(|project| project.scope.root.clone()).collect();
    let formats = arguments.output.iter().map(|(format, _)| *format).chain([arguments.format]);
    let (mut report, mut fails) = (Report::for_formats(formats), false);
    for project in &projects {
        fails |= arguments.check(project, project.scope.prefix_from(files::common_folder(&roots)), &mut report)?;
    }
    if !arguments.diff {
        print(&report.render(arguments.format, Style { colour: arguments.uses_colour(), in_full: arguments.full }))?;
    }
    let outputs = arguments.output.iter().map(|(format, file)| Output {
        file,
        kind: Kind::Report(*format),
        text: report.render(*format, Style { colour: false, in_full: arguments.full }),
    });
    output::write(&outputs.collect::<Vec<_>>(), &projects)?;
    leave_to_exit(projects);
    arguments.close(&report).map(|()| u8::from(fails).into())
}

/// The run is about to end, and freeing what was read from a large repository takes a while.
fn leave_to_exit<T>(large: T) {
    std::mem::forget(large);
}

impl Arguments {
    /// Adds a project to the report, and returns whether it fails the run.
    fn check(&self, project: &Project, prefix: String, report: &mut Report) -> Result<bool, Failure> {
        let policy = self.policy(project);
        let known = self.known(project, &policy)?;
        if !self.fix && !self.diff {
            let verdict = policy.news(project, &known)?;
            report.add(project, &verdict, prefix);
            let fails = self.fails(project, &verdict);
            leave_to_exit(verdict);
            return Ok(fails);
        }
        let fixed = Fixed::of(project, &policy, &known)?;
        let after = fixed.project.as_ref().unwrap_or(project);
        if self.diff {
            for file in &fixed.changed {
                print(&report::diff(project, &after.files, *file, &prefix)?)?;
            }
        } else {
            fixed.write(project)?;
        }
        if !self.quiet {
            let made = if self.diff { "--fix would make" } else { "Made" };
            say(&format!("{made} {} in {}.\n", counted(fixed.edits, "edit"), counted(fixed.changed.len(), "file")));
        }
        report.add(after, &fixed.verdict, prefix);
        Ok(if self.diff { fixed.edits > 0 } else { self.fails(project, &fixed.verdict) })
    }

    fn write_baseline(&self, file: &Path) -> Result<(), Failure> {
        let project = Project::open(&self.system.paths, &self.system.shared)?;
        let (verdict, mut report) = (self.policy(&project).judge(&project)?, Report::default());
        report.add(&project, &verdict, String::new());
        self.close(&report)?;
        let text = Baseline::of(&verdict.findings, &verdict.outlines, &project.files).text();
        output::write(&[Output { file, kind: Kind::Baseline, text }], &[project])?;
        say(&format!("Wrote {} to {}.\n", counted(verdict.findings.len(), "finding"), file.display()));
        Ok(())
    }

    fn policy<'a>(&'a self, project: &'a Project) -> Policy<'a> {
        Policy::new(&project.config, &self.select, &self.ignore, self.system.variant.as_deref())
    }

    fn known(&self, project: &Project, policy: &Policy) -> Result<Known, Failure> {
        let baseline = self.baseline.as_deref().or(project.config.baseline.as_deref());
        Known::of(project, policy, baseline, self.since.as_deref())
    }

    fn fails(&self, project: &Project, verdict: &Verdict) -> bool {
        let limit = self.fail_on.or(project.config.fail_on).unwrap_or(FailOn::Warning);
        verdict.findings.iter().any(|finding| limit.is_met_by(finding.severity))
    }

    fn close(&self, report: &Report) -> Result<(), Failure> {
        if !self.quiet && !self.diff {
            say(&report.closing_words(self.verbose));
        }
        if !self.strict {
            return Ok(());
        }
        if report.has_problems() {
            return Err("not everything could be read, and --strict is set".into());
        }
        if report.summary.found_nothing_to_lint() {
            return Err("there is nothing to lint, and --strict is set".into());
        }
        match report.idle_folders.first() {
            Some(folder) => Err(format!("there is nothing to lint in {folder}, and --strict is set")),
            None => Ok(()),
        }
    }

    fn uses_colour(&self) -> bool {
        let is = |name, test: fn(&str) -> bool| std::env::var(name).is_ok_and(|value| test(&value));
        let is_refused = is("NO_COLOR", |value| !value.is_empty()) || is("TERM", |name| name == "dumb");
        self.color == ColorChoice::Always
            || self.color == ColorChoice::Auto && std::io::stdout().is_terminal() && !is_refused
    }
}
