//! Addresses, in the many forms that people write them.

use super::HOLE;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address {
    /// In lower case: `http`, `postgresql`, `lb`.
    pub scheme: Option<String>,
    /// In lower case; `None` when it can't be worked out.
    pub host: Option<String>,
    pub port: Option<u16>,
    /// Without the query. It may hold holes.
    pub path: String,
}

impl Address {
    /// Reads a URL, `host:port`, a bare host, a JDBC URL or a `Host=…;` connection string. Credentials are dropped.
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let text = text.strip_prefix("jdbc:").or(text.strip_prefix("r2dbc:")).unwrap_or(text);
        let (scheme, rest) = match text.split_once("://") {
            Some((scheme, rest)) if !scheme.contains(['/', '=', ' ']) => (Some(scheme), rest),
            _ => (None, connection_string_host(text).unwrap_or(text)),
        };
        // gRPC writes `dns:///host:port`.
        let names_file = |scheme: &str| ["file", "sqlite", "unix"].iter().any(|local| scheme.starts_with(local));
        let rest = if scheme.is_some_and(|scheme| !names_file(scheme)) { rest.trim_start_matches('/') } else { rest };
        let rest = rest.split(['?', '#']).next().unwrap_or(rest);
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let server = authority.rsplit('@').next().unwrap_or(authority);
        let server = server.strip_prefix("tcp(").unwrap_or(server);
        let server = server.split([',', ';', ')']).next().unwrap_or(server);
        let (host, port) = server.split_once(':').unwrap_or((server, ""));
        // A hole straight after the server starts a path that can't be read.
        let open_ended = scheme.is_some() && server.ends_with(HOLE) && server.len() > HOLE.len_utf8();
        let is_whole_name = open_ended
            && host.trim_end_matches(HOLE).ends_with(char::is_alphanumeric)
            && (path.is_empty() || !host.contains('.') || !port.is_empty());
        let host = if is_whole_name { host.trim_end_matches(HOLE) } else { host }.trim_end_matches('.');
        let is_name = |letter: char| letter.is_ascii_alphanumeric() || "-._".contains(letter);
        Self {
            scheme: scheme.filter(|scheme| !scheme.contains(HOLE)).map(str::to_ascii_lowercase),
            host: (host.starts_with(char::is_alphanumeric) && host.chars().all(is_name))
                .then(|| host.to_ascii_lowercase()),
            port: port.trim_end_matches(HOLE).parse().ok(),
            path: if open_ended && path.is_empty() { HOLE.to_string() } else { path.to_string() },
        }
    }

    pub fn host(host: &str, port: Option<u16>) -> Self {
        Self { port, ..Self::parse(host) }
    }

    pub fn usual_port(&self) -> Option<u16> {
        match self.scheme.as_deref()? {
            "http" => Some(80),
            "https" => Some(443),
            _ => None,
        }
    }

    pub fn is_local(&self) -> bool {
        self.host.as_deref().is_some_and(|host| matches!(host, "localhost" | "0.0.0.0") || host.starts_with("127."))
    }
}

fn connection_string_host(text: &str) -> Option<&str> {
    let separator = if text.contains(';') { ';' } else { ' ' };
    text.split(separator).filter_map(|pair| pair.split_once('=')).find_map(|(key, value)| {
        let key = key.rsplit(':').next().unwrap_or(key).trim().to_ascii_lowercase();
        let value = value.trim();
        matches!(key.as_str(), "host" | "server" | "data source" | "address")
            .then(|| value.strip_prefix("tcp:").unwrap_or(value))
    })
}
