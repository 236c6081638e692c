//! `stormlint graph`

use super::{Failure, System};
use crate::overview::Overview;
use crate::report::graph;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    system: System,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Dot,
    Mermaid,
}

pub fn run(arguments: &Arguments) -> Result<String, Failure> {
    let overview = Overview::of(&arguments.system.read()?.1);
    Ok(match arguments.format {
        Format::Text => graph::text(&overview),
        Format::Json => graph::json(&overview),
        Format::Dot => graph::dot(&overview),
        Format::Mermaid => graph::mermaid(&overview),
    })
}
