//! .NET Aspire: the resources that an AppHost adds, as far as its statements name them outright.

use std::collections::BTreeMap;

use tree_sitter::{Node, Parser};

use super::{Plans, running, service};
use crate::deploy::{Build, Container, Plan};
use crate::files::path;
use crate::model::{FileId, GapKind, Gaps, HOLE, Host, ServiceId, Setting, Span, Text};
use crate::packages::{Ecosystem, Packages};
use crate::platform::catalogue::CATALOGUE;

/// The methods whose second argument is a folder of code.
const FOLDER_METHODS: &[&str] =
    &["AddNpmApp", "AddNodeApp", "AddJavaScriptApp", "AddViteApp", "AddPythonApp", "AddUvicornApp", "AddGolangApp"];

/// These add nothing that runs.
const VALUE_METHODS: &[&str] = &["AddParameter", "AddConnectionString", "AddJsonFile", "AddEnvironmentVariables"];

pub fn read(project: FileId, packages: &Packages, gaps: &Gaps, plans: &mut Plans) {
    let (files, folder) = (packages.files, path::parent(packages.files.path(project)));
    if !["Aspire.AppHost.Sdk", "IsAspireHost"].iter().any(|mark| files.text(project).contains(mark)) {
        return;
    }
    let starts = |(file, name): &(FileId, &str)| {
        name.ends_with(".cs") && files.text(*file).contains("DistributedApplication.CreateBuilder")
    };
    let Some((file, _)) = files.under(folder).find(starts) else { return };
    let mut parser = Parser::new();
    let tree = parser
        .set_language(&tree_sitter_c_sharp::LANGUAGE.into())
        .ok()
        .and_then(|()| parser.parse(files.text(file), None));
    let Some(tree) = tree else { return };
    let name = if plans.0.contains_key("aspire") { format!("aspire:{folder}") } else { "aspire".into() };
    let plan = plans.named(&name, file);
    let mut host = AppHost { packages, gaps, file, folder, plan, variables: BTreeMap::new() };
    let mut waiting = vec![tree.root_node()];
    while let Some(node) = waiting.pop() {
        let children: Vec<Node> = node.named_children(&mut node.walk()).collect();
        match (node.kind(), &children[..]) {
            ("variable_declarator" | "assignment_expression", [name, value]) => {
                let resource = host.resource(*value);
                host.variables.extend(resource.map(|resource| (host_text(packages, file, *name), resource)));
            }
            ("invocation_expression", _) => drop(host.resource(node)),
            _ => waiting.extend(children.into_iter().rev()),
        }
    }
}

fn host_text<'a>(packages: &Packages<'a>, file: FileId, node: Node) -> &'a str {
    packages.files.text(file).get(node.byte_range()).unwrap_or("")
}

/// A service, and the name by which it is referred to: its own, or that of a database in it.
type Resource = (ServiceId, String);

struct AppHost<'a> {
    packages: &'a Packages<'a>,
    gaps: &'a Gaps,
    file: FileId,
    folder: &'a str,
    plan: &'a mut Plan,
    variables: BTreeMap<&'a str, Resource>,
}

impl<'a> AppHost<'a> {
    fn text(&self, node: Node) -> &'a str {
        host_text(self.packages, self.file, node)
    }

    fn literal(&self, node: Option<&Node>) -> Option<&'a str> {
        self.text(*node?).strip_prefix('"')?.strip_suffix('"')
    }

    /// Follows a chain of calls from its start, and gives the resource that it ends on.
    fn resource(&mut self, mut node: Node) -> Option<Resource> {
        let mut calls = Vec::new();
        while let Some((function, arguments)) =
            node.child_by_field_name("function").zip(node.child_by_field_name("arguments"))
        {
            let arguments = arguments
                .named_children(&mut arguments.walk())
                .filter_map(|argument| argument.named_children(&mut argument.walk()).last())
                .collect::<Vec<_>>();
            calls.push((function.child_by_field_name("name")?, arguments));
            node = function.child_by_field_name("expression")?;
        }
        let mut resource = self.variables.get(self.text(node)).cloned();
        for (method, arguments) in calls.into_iter().rev() {
            let span = Span::new(self.file, method.byte_range());
            resource = match (resource, self.text(method)) {
                (None, method) => {
                    let added = self.add(method, &arguments, span);
                    let is_resource = method.starts_with("Add") && !VALUE_METHODS.contains(&method);
                    if let (None, Some(name)) = (&added, self.literal(arguments.first()).filter(|_| is_resource)) {
                        let message =
                            format!("the resource `{name}` is left out, since this `{method}` is not understood");
                        self.gaps.add(GapKind::Deployment, span, message);
                    }
                    added
                }
                (Some((id, _)), "AddDatabase") => Some((id, self.literal(arguments.first())?.into())),
                (Some(resource), method) => {
                    self.amend(resource.0, method, &arguments, span);
                    Some(resource)
                }
            };
        }
        resource
    }

    fn add(&mut self, method: &str, arguments: &[Node], span: Span) -> Option<Resource> {
        let (name, second) = (self.literal(arguments.first())?, self.literal(arguments.get(1)));
        let (mut service, place) = (service(name, span), second.and_then(|written| path::join(self.folder, written)));
        let container = match method
            .split_once('<')
            .map_or((method, ""), |(method, project)| (method, project.trim_end_matches('>')))
        {
            ("AddProject", "") => running(path::parent(&place?), None),
            ("AddProject", project) => running(self.project(project.rsplit('.').next()?)?, None),
            ("AddDockerfile", _) => Container {
                build: Some(Build::new(place?, self.literal(arguments.get(2)), self.packages.files)),
                ..Container::default()
            },
            (method, _) if FOLDER_METHODS.contains(&method) => {
                running(&place.filter(|folder| self.packages.files.is_folder(folder))?, None)
            }
            (method, _) => {
                service.image =
                    Some(if method == "AddContainer" { second? } else { CATALOGUE.aspire.get(method)? }.into());
                Container::default()
            }
        };
        // It is how the system runs on a developer's machine. How many copies run elsewhere is not said.
        service.replicas = Setting::Unknown(span.into());
        let id = self.plan.services.len();
        self.plan.hosts.push(Host { name: name.to_lowercase(), services: vec![id], ..Host::default() });
        self.plan.services.push((service, container));
        Some((id, name.into()))
    }

    /// `Projects.Basket_API` is Basket.API.csproj.
    fn project(&self, class: &str) -> Option<&'a str> {
        let stem = |file: FileId| {
            path::file_name(self.packages.files.path(file)).trim_end_matches(".csproj").replace(['.', '-', ' '], "_")
        };
        let projects =
            self.packages.all().filter(|package| package.ecosystem == Ecosystem::DotNet && stem(package.file) == class);
        let nearness =
            |folder: &&str| folder.split('/').zip(self.folder.split('/')).take_while(|(a, b)| a == b).count();
        projects.map(|package| package.folder).max_by_key(nearness)
    }

    /// A gateway's routes are set up in code that isn't run here. It forwards to each resource which that code is given.
    fn forward(&mut self, id: ServiceId, arguments: &[Node], span: Span) {
        for word in
            arguments.iter().flat_map(|given| self.text(*given).split(['(', ')', ',', ' ', '\n'])).collect::<Vec<_>>()
        {
            let Some((other, _)) = self.variables.get(word) else { continue };
            let name = self.plan.services[*other].0.name.clone();
            let address = Text::new(format!("http://{name}"), span);
            self.plan.services[id].0.environment.values.insert(format!("services__{name}__http__0"), address);
        }
    }

    fn amend(&mut self, id: ServiceId, method: &str, arguments: &[Node], span: Span) {
        let referred = |node: &Node| self.variables.get(self.text(*node).split('.').next()?);
        let host = |(other, _): &Resource| self.plan.services[*other].0.name.clone();
        let variable = match (method, arguments) {
            ("WithReference", [other, ..]) => {
                referred(other).map(|other| (format!("ConnectionStrings__{}", other.1), host(other)))
            }
            ("WithEnvironment", [_, value]) => {
                let value = self
                    .literal(Some(value))
                    .map(String::from)
                    .or(referred(value).map(|other| format!("http://{}", host(other))));
                self.literal(arguments.first()).map(|name| (name.into(), value.unwrap_or(HOLE.into())))
            }
            ("WithReplicas", [count]) => {
                return self.plan.services[id].0.replicas = Setting::read(self.text(*count).parse().ok(), span);
            }
            _ if self.plan.services[id].0.image.as_ref() == CATALOGUE.aspire.get("AddYarp")
                && !method.starts_with("Wait") =>
            {
                return self.forward(id, arguments, span);
            }
            _ => None,
        };
        self.plan.services[id]
            .0
            .environment
            .values
            .extend(variable.map(|(name, value)| (name, Text::new(value, span))));
    }
}
