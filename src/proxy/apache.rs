//! Apache httpd's `ProxyPass`, and rewrite rules that proxy.

use std::sync::Arc;

use super::container::Container;
use super::includes::{Includes, Syntax};
use super::routes::{self, Forward, Rewrite, Upstream, VirtualHost, clause};
use super::variables::Style;
use super::{Format, addresses, values};
use crate::model::{
    Advice, Behaviour, Body, Filter, Layer, Matcher, Mount, Outcome, Outcomes, Retry, Route, Seconds, Setting,
};
use crate::syntax::directives::{self, Directive};

pub(super) const FORMAT: Format = Format {
    name: "httpd",
    programs: &["httpd", "httpd-foreground", "apache2", "apache2ctl", "apachectl"],
    homes: &["/usr/local/apache2/conf/", "/etc/apache2/", "/etc/httpd/"],
    recognises: |_, text| text.lines().any(|line| line.trim_start().starts_with("ProxyPass")),
    read,
};

const SYNTAX: Syntax =
    Syntax { parse: directives::apache, variables: Style::Shell, keywords: &["include", "includeoptional"] };

const SITE_FILES: &[&str] = &["/etc/apache2/{sites,conf}-{enabled,available}/*.conf", "/etc/httpd/conf.d/*.conf"];

/// A virtual host, and the server that it inherits from.
struct Site<'a> {
    blocks: [&'a Directive; 2],
    /// `Timeout`, where the repository doesn't set it.
    stock_timeout: Seconds,
}

/// A rule that passes requests on.
struct Rule<'a> {
    line: &'a Directive,
    matcher: Matcher,
    /// The prefix or pattern that the target's path replaces.
    matched: &'a str,
    target: &'a str,
}

fn read(container: &Container) -> Option<Behaviour> {
    let main = container.named_file(&["-f"], &["/usr/local/apache2/conf/httpd.conf", "/etc/apache2/apache2.conf"]);
    let mut mounts: Vec<Mount> = main.into_iter().cloned().collect();
    if mounts.is_empty() {
        mounts.extend(SITE_FILES.iter().flat_map(|sites| container.matching(sites)).cloned());
    }
    if mounts.is_empty() {
        mounts.extend(container.recognised());
    }
    let is_debian = mounts.first()?.path.starts_with("/etc/apache2/");
    let root = if is_debian { "/etc/apache2" } else { "/usr/local/apache2" };
    let config = unconditional(Includes::new(container, &SYNTAX, root).read(&mounts)?);
    let stock_timeout = if is_debian && main.is_none() { 300.0 } else { 60.0 };
    let mut hosts: Vec<&Directive> = config.all("virtualhost").collect();
    if hosts.is_empty() {
        hosts.push(&config);
    }
    let hosts = hosts.into_iter().map(|host| VirtualHost {
        ports: host.words().filter_map(values::port).collect(),
        routes: Site { blocks: [host, &config], stock_timeout }.routes(),
    });
    Some(Behaviour { routes: routes::merge(hosts.collect()), ..Behaviour::default() })
}

/// Takes every module to be loaded.
fn unconditional(mut block: Directive) -> Directive {
    let opened = |child: Directive| match child.name.as_str() {
        "ifmodule" if child.arg(0).starts_with('!') => Vec::new(),
        "ifmodule" | "ifdefine" | "ifversion" => child.block.unwrap_or_default(),
        _ => vec![child],
    };
    block.block = block.block.map(|children| children.into_iter().map(unconditional).flat_map(opened).collect());
    block
}

impl<'a> Site<'a> {
    /// The server's lines, then the virtual host's.
    fn lines(&self) -> impl DoubleEndedIterator<Item = &'a Directive> + use<'a> {
        let [host, server] = self.blocks;
        let inherited = if std::ptr::eq(host, server) { &[] } else { server.children() };
        inherited.iter().chain(host.children())
    }

    /// Rewrite rules come first, then the last `<Location>` that matches, then the first `ProxyPass`.
    fn routes(&self) -> Vec<Route> {
        let rules = self.lines().filter_map(rewrite_rule).chain(self.lines().rev().filter_map(located));
        let name = self.blocks[0].get("servername").map_or("", |name| name.arg(0));
        let route = |rule: Rule| {
            let symbol = routes::symbol(name, &rule.matcher);
            let body = if rule.target == "!" { Body::EMPTY } else { self.body(&rule, &symbol) };
            Route { stops_with_caller: false, ..routes::route(rule.matcher, rule.line.span, &symbol, body) }
        };
        rules.chain(self.lines().filter_map(|line| passed(line, line.arg(0), line.arg(1)))).map(route).collect()
    }

    fn body(&self, rule: &Rule, symbol: &str) -> Body {
        let target = Upstream::new(
            rule.target.rsplit('|').next().unwrap_or(rule.target).split('$').next().unwrap_or(""),
            rule.line.span,
        );
        let is_its_section =
            |it: &&Directive| it.name == "proxy" && rule.target.starts_with(it.arg(0).trim_end_matches('/'));
        let section: Vec<&Directive> = self.lines().filter(is_its_section).flat_map(Directive::children).collect();
        let members = section.iter().filter(|line| line.name == "balancermember");
        let mut upstreams: Vec<Upstream> = members.map(|member| Upstream::new(member.arg(0), member.span)).collect();
        let parameter = |key: &str| std::iter::once(&rule.line).chain(&section).find_map(|line| line.parameter(key));
        let attempts =
            parameter("maxattempts").map_or(Setting::Default(upstreams.len() as u32), |it| it.setting(values::retries));
        let retry = addresses::several(upstreams.len() as u32)
            .map(|servers| Retry { servers: Some(servers), ..Retry::new(attempts, Filter::on(Outcomes::REFUSED)) });
        let directive =
            |name: &str| self.lines().rfind(|line| line.name == name).map(|line| line.setting(values::seconds));
        let timeout = parameter("timeout").map(|text| text.setting(values::seconds));
        let timeout = timeout.or_else(|| directive("proxytimeout")).or_else(|| directive("timeout"));
        let rewrite = match rule.line.name.as_str() {
            "proxypass" => Rewrite::new(rule.matched, &target.address.path),
            _ => Rewrite::of_regex(rule.matched, &format!("{}$1", target.address.path)).unwrap_or_default(),
        };
        if upstreams.is_empty() {
            upstreams.push(target);
        }
        let mut layer = routes::layer("Apache httpd", rule.line.span, symbol, 503, 502);
        layer.hands_up.insert(0, (Outcomes::HANG, Outcome::Status(502)));
        Forward::new(rule.line.span, &upstreams, rewrite).within(Layer {
            retry,
            timeout: timeout.unwrap_or(Setting::Default(self.stock_timeout)),
            advice: Arc::new(Advice {
                set_timeout: clause("set `ProxyTimeout`, or `timeout=` on the rule"),
                ..Advice::default()
            }),
            ..layer
        })
    }
}

fn passed<'a>(line: &'a Directive, matched: &'a str, target: &'a str) -> Option<Rule<'a>> {
    let matcher = match line.name.as_str() {
        "proxypass" => routes::prefix(matched),
        "proxypassmatch" => routes::regex(matched),
        _ => return None,
    };
    Some(Rule { line, matcher, matched, target })
}

fn located(location: &Directive) -> Option<Rule<'_>> {
    let pattern = location.words().last().filter(|_| location.name.starts_with("location"))?;
    let rule = location.children().iter().find_map(|line| passed(line, pattern, line.arg(0)))?;
    let is_regex = location.name == "locationmatch" || location.arg(0) == "~";
    Some(if is_regex { Rule { matcher: routes::regex(pattern), ..rule } } else { rule })
}

/// A `RewriteCond` may stand before it, so it hides no later rule.
fn rewrite_rule(line: &Directive) -> Option<Rule<'_>> {
    let mut flags = values::list(line.arg(2).trim_matches(['[', ']']));
    let proxies = line.name == "rewriterule" && flags.any(|flag| matches!(flag, "P" | "proxy"));
    let matcher = || Matcher { conditional: true, ..routes::regex(line.arg(0)) };
    proxies.then(|| Rule { line, matcher: matcher(), matched: line.arg(0), target: line.arg(1) })
}
