//! `stormlint review`

use std::path::PathBuf;

use super::output::{self, Kind, Output};
use super::simulate::Storm;
use super::{Failure, System};
use crate::gate::Policy;
use crate::project::Project;
use crate::review::Review;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    system: System,
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Html)]
    format: Format,
    #[command(flatten)]
    storm: Storm,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Html,
    Markdown,
}

pub fn run(arguments: &Arguments) -> Result<String, Failure> {
    let project = Project::open(&arguments.system.paths, &arguments.system.shared)?;
    let verdict = Policy::new(&project.config, &[], &[], arguments.system.variant.as_deref()).judge(&project)?;
    let mut graphs = verdict.graphs(&project);
    let simulation = arguments.storm.run(&mut graphs, project.config.prefer)?;
    let review = Review::of(&project, &verdict, &graphs, simulation);
    let text = match arguments.format {
        Format::Html => review.html(),
        Format::Markdown => review.markdown(),
    };
    let Some(file) = &arguments.output else { return Ok(text) };
    output::write(&[Output { file, kind: Kind::Review, text }], &[project]).map(|()| String::new())
}
