//! `stormlint inspect`

use std::path::{Path, PathBuf};

use super::{Failure, System, TextOrJson};
use crate::analysis;
use crate::inventory::Inventory;
use crate::model::Gaps;
use crate::project::Project;
use crate::report::inspection::{Focus, Inspection};

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.help("Folders, which are read as one system; or FILE or FILE:LINE, to see only that")))]
pub struct Arguments {
    #[command(flatten)]
    system: System,
    #[arg(long, value_enum, default_value_t = TextOrJson::Text)]
    format: TextOrJson,
}

pub fn run(arguments: &Arguments) -> Result<String, Failure> {
    let (paths, lines): (Vec<PathBuf>, Vec<_>) = arguments.system.paths.iter().map(|path| without_line(path)).unzip();
    let (project, gaps) = (Project::open(&paths, &arguments.system.shared)?, Gaps::default());
    let given = paths.iter().zip(lines).filter(|(path, _)| !path.is_dir() && *path != Path::new("-"));
    let focus = given.map(|(path, line)| focus_on(&project, path, line)).collect::<Result<Vec<_>, _>>()?;
    let system = analysis::System::read(&project, &gaps);
    let (graphs, ledger) = (system.link(&project, arguments.system.variant.as_deref(), &gaps)?, system.ledger);
    let inspection = Inspection::new(&Inventory::of(&graphs), &ledger, &gaps.sorted(), &project.files, &focus);
    Ok(match arguments.format {
        TextOrJson::Text => inspection.text(),
        TextOrJson::Json => inspection.json(),
    })
}

fn without_line(path: &Path) -> (PathBuf, Option<usize>) {
    match path.to_str().and_then(|text| text.rsplit_once(':')) {
        Some((file, line)) if !path.exists() && line.parse::<usize>().is_ok() => (file.into(), line.parse().ok()),
        _ => (path.into(), None),
    }
}

fn focus_on(project: &Project, path: &Path, line: Option<usize>) -> Result<Focus, Failure> {
    let whole = std::fs::canonicalize(path).map_err(|error| format!("can't open {}: {error}", path.display()))?;
    let inside = whole.strip_prefix(&project.scope.root).unwrap_or(&whole).to_string_lossy().replace('\\', "/");
    let file = project.files.find(&inside);
    Ok((
        file.ok_or_else(|| format!("{} is not read: it is ignored, or excluded in stormlint.toml", path.display()))?,
        line,
    ))
}
