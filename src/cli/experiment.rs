//! `stormlint experiment`

use std::cmp::Reverse;

use super::trace::Question;
use super::{Failure, System, say};
use crate::experiment::{Experiment, Tool};
use crate::files::Files;
use crate::gate::Policy;
use crate::graph::{EndpointId, Graph};
use crate::model::{Finding, Method, Outcome};
use crate::project::Project;
use crate::rank::Rank;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    system: System,
    /// The finding to test, by its FILE:LINE or its fingerprint [default: the first to fix]
    #[arg(long, conflicts_with = "from")]
    finding: Option<String>,
    /// The service at which one request arrives
    #[arg(long, value_name = "SERVICE", requires_all = ["to", "fault"])]
    from: Option<String>,
    /// The service that fails
    #[arg(long, value_name = "SERVICE", requires = "from")]
    to: Option<String>,
    /// How it fails: an HTTP status, reset, hang or refused [default: as in the finding]
    #[arg(long)]
    fault: Option<Outcome>,
    /// The request's method [default: the worst]
    #[arg(long, requires = "from")]
    method: Option<Method>,
    /// The request's path [default: the worst]
    #[arg(long, value_name = "PATH", requires = "from")]
    route: Option<String>,
    /// The tool that plays the fault
    #[arg(long, value_enum, default_value_t = Tool::Compose)]
    format: Tool,
}

pub fn run(arguments: &Arguments) -> Result<String, Failure> {
    let Arguments { from: Some(from), to: Some(to), fault: Some(fault), method, route, .. } = arguments else {
        return arguments.of_finding();
    };
    let (project, graphs) = arguments.system.read()?;
    let question = Question { from, to, fault: *fault, method: *method, route: route.as_deref(), entry: None };
    arguments.print(&question, None, &mut arguments.usable(graphs)?, &project.files)
}

impl Arguments {
    fn usable(&self, mut graphs: Vec<Graph>) -> Result<Vec<Graph>, Failure> {
        graphs.retain(|graph| self.format.can_run(graph));
        match self.format {
            _ if !graphs.is_empty() => Ok(graphs),
            Tool::Compose => Err("nothing here is deployed with Compose; for Kubernetes, give --format".into()),
            _ => Err("nothing here is deployed on Kubernetes; for Compose, give --format compose".into()),
        }
    }

    fn print(
        &self,
        question: &Question,
        claimed: Option<u64>,
        graphs: &mut [Graph],
        files: &Files,
    ) -> Result<String, Failure> {
        let printed = question.answer(graphs, |answer, target| {
            let mut experiment = Experiment::of(answer, target, files)?;
            (experiment.method, experiment.path, experiment.claimed) = (question.method, question.route, claimed);
            experiment.print(self.format)
        })??;
        say(&printed.aside);
        Ok(printed.manifest)
    }

    /// The experiment for the worst of the chosen findings that the tool can test.
    fn of_finding(&self) -> Result<String, Failure> {
        let project = Project::open(&self.system.paths, &self.system.shared)?;
        let verdict = Policy::new(&project.config, &[], &[], self.system.variant.as_deref()).judge(&project)?;
        let mut chosen: Vec<&Finding> = verdict.findings.iter().filter(|it| self.names(it, &project.files)).collect();
        if chosen.is_empty() {
            return Err(match &self.finding {
                Some(name) => format!("no finding is at `{name}` or has that fingerprint"),
                None => "there is no finding to test; name a chain with --from, --to and --fault".into(),
            });
        }
        chosen.sort_by_key(|finding| Reverse(Rank::of(finding)));
        let (mut graphs, mut first_failure) = (self.usable(verdict.graphs(&project))?, None);
        for finding in chosen {
            let mut forms: Vec<&Finding> = finding.in_variants.iter().collect();
            forms.sort_by_key(|form| Reverse(Rank::of(form)));
            for form in forms {
                match self.of_form(form, &mut graphs, &project.files) {
                    Some(Ok(text)) => return Ok(text),
                    Some(Err(failure)) => drop(first_failure.get_or_insert(failure)),
                    None => {}
                }
            }
        }
        Err(first_failure.unwrap_or_else(|| {
            "an experiment needs a finding about calls to a known target, in a variant that the tool can run; \
             name a chain with --from, --to and --fault"
                .into()
        }))
    }

    /// `form` is a finding in one variant. Nothing, if it gives the tool nothing to try.
    fn of_form(&self, form: &Finding, graphs: &mut [Graph], files: &Files) -> Option<Result<String, Failure>> {
        let (trial, to) = (form.trial.as_ref()?, form.target.as_ref()?);
        let graph = graphs.iter_mut().find(|graph| form.variants.contains(&graph.variant.name))?;
        let (fault, entry) = (self.fault.unwrap_or(trial.fault), EndpointId::new(trial.endpoint));
        let from = &graph.name(graph.endpoint(entry).service).to_string();
        let question = Question { from, to, fault, method: None, route: None, entry: Some(entry) };
        let claimed = form.attempts.filter(|_| form.chain.is_some() && fault == trial.fault);
        Some(self.print(&question, claimed, std::slice::from_mut(graph), files))
    }

    fn names(&self, finding: &Finding, files: &Files) -> bool {
        let Some(name) = &self.finding else { return true };
        let at = files.position(finding.location);
        let place = format!("{}:{}", files.path(finding.location.file), at.line);
        *name == finding.fingerprint || *name == place || *name == format!("{place}:{}", at.column)
    }
}
