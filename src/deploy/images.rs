//! Image names, and what `rules/images.toml` knows about them.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::files::path;
use crate::model::ServiceKind;

#[derive(Deserialize)]
struct Catalogue {
    proxy: Vec<String>,
    database: Vec<String>,
    cache: Vec<String>,
    broker: Vec<String>,
    tool: Vec<String>,
    runtime: Vec<String>,
    connection_limit: Vec<ConnectionLimit>,
}

#[derive(Deserialize)]
pub struct ConnectionLimit {
    images: Vec<String>,
    pub default: u32,
    pub variables: Vec<String>,
}

static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| toml::from_str(include_str!("../../rules/images.toml")).expect("rules/images.toml is valid"));

/// The image in lower case, without its tag or digest.
pub fn repository(image: &str) -> String {
    let image = image.split('@').next().unwrap_or(image);
    let tag = path::file_name(image).split_once(':').map_or(0, |(_, tag)| tag.len() + 1);
    image[..image.len() - tag].to_lowercase()
}

/// The last part of the image's name.
pub fn short_name(image: &str) -> String {
    path::file_name(&repository(image)).into()
}

/// What a ready-made program's image holds.
pub fn kind(image: &str) -> Option<ServiceKind> {
    let kinds = [
        (&CATALOGUE.tool, ServiceKind::Service),
        (&CATALOGUE.proxy, ServiceKind::Proxy),
        (&CATALOGUE.database, ServiceKind::Database),
        (&CATALOGUE.cache, ServiceKind::Cache),
        (&CATALOGUE.broker, ServiceKind::Broker),
    ];
    kinds.into_iter().find(|(names, _)| is_among(image, names)).map(|(_, kind)| kind)
}

pub fn is_well_known(image: &str) -> bool {
    kind(image).is_some() || is_among(image, &CATALOGUE.runtime)
}

pub fn connection_limit(image: &str) -> Option<&'static ConnectionLimit> {
    CATALOGUE.connection_limit.iter().find(|limit| is_among(image, &limit.images))
}

fn is_among(image: &str, names: &[String]) -> bool {
    let repository = repository(image);
    let starts = repository.rmatch_indices('/').map(|(offset, _)| offset + 1).chain([0]);
    let endings: Vec<&str> = starts.take(2).map(|start| &repository[start..]).collect();
    names.iter().any(|name| match name.strip_suffix('*') {
        Some(start) => endings.get(usize::from(name.contains('/'))).is_some_and(|ending| ending.starts_with(start)),
        None => endings.contains(&name.as_str()),
    })
}
