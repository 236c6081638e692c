//! The arguments that say which system a command is about.

use std::path::PathBuf;

use super::Failure;
use crate::analysis;
use crate::graph::Graph;
use crate::model::{GapKind, Gaps};
use crate::project::{Project, Shared};
use crate::report::counted;

#[derive(clap::Args)]
pub struct System {
    /// Folders, which are read as one system, and `-` for rendered manifests on standard input; or files, which stand for the project around them
    #[arg(default_value = ".", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Take only this way to deploy, as `stormlint variants` names it
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    #[command(flatten)]
    pub shared: Shared,
}

impl System {
    pub fn read(&self) -> Result<(Project, Vec<Graph>), Failure> {
        let (project, gaps) = (Project::open(&self.paths, &self.shared)?, Gaps::default());
        let graphs = analysis::System::read(&project, &gaps).link(&project, self.variant.as_deref(), &gaps)?;
        let problems = gaps.sorted().iter().filter(|gap| gap.kind == GapKind::Unreadable).count();
        if problems > 0 {
            super::say(&format!(
                "warning: {} could not be read; `stormlint check` says where\n",
                counted(problems, "place")
            ));
        }
        if graphs.is_empty() {
            super::say("warning: no services were found\n");
        }
        Ok((project, graphs))
    }
}
