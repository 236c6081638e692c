//! .NET Aspire: the resources that an AppHost adds, as far as its statements name them outright.

use std::collections::BTreeMap;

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
    let name = if plans.0.contains_key("aspire") { format!("aspire:{folder}") } else { "aspire".into() };
    let plan = plans.named(&name, file);
    let mut host = AppHost { packages, gaps, folder, plan, variables: BTreeMap::new() };
    for chain in crate::code::call_chains(files, file, gaps) {
        let resource = host.resource(chain.start, chain.calls);
        host.variables.extend(chain.variable.zip(resource));
    }
}

fn literal<'a>(argument: Option<&&'a str>) -> Option<&'a str> {
    argument?.strip_prefix('"')?.strip_suffix('"')
}

/// A service, and the name by which it is referred to: its own, or that of a database in it.
type Resource = (ServiceId, String);

struct AppHost<'a> {
    packages: &'a Packages<'a>,
    gaps: &'a Gaps,
    folder: &'a str,
    plan: &'a mut Plan,
    variables: BTreeMap<&'a str, Resource>,
}

impl<'a> AppHost<'a> {
    /// Follows a chain of calls from its start, and gives the resource that it ends on.
    fn resource(&mut self, start: &str, calls: Vec<(Span, Vec<&str>)>) -> Option<Resource> {
        let mut resource = self.variables.get(start).cloned();
        for (span, arguments) in calls {
            resource = match (resource, self.packages.files.text(span.file).get(span.range())?) {
                (None, method) => {
                    let added = self.add(method, &arguments, span);
                    let is_resource = method.starts_with("Add") && !VALUE_METHODS.contains(&method);
                    if let (None, Some(name)) = (&added, literal(arguments.first()).filter(|_| is_resource)) {
                        let message =
                            format!("the resource `{name}` is left out, since this `{method}` is not understood");
                        self.gaps.add(GapKind::Deployment, span, message);
                    }
                    added
                }
                (Some((id, _)), "AddDatabase") => Some((id, literal(arguments.first())?.into())),
                (Some(resource), method) => {
                    self.amend(resource.0, method, &arguments, span);
                    Some(resource)
                }
            };
        }
        resource
    }

    fn add(&mut self, method: &str, arguments: &[&str], span: Span) -> Option<Resource> {
        let (name, second) = (literal(arguments.first())?, literal(arguments.get(1)));
        let (mut service, place) = (service(name, span), second.and_then(|written| path::join(self.folder, written)));
        let container = match method
            .split_once('<')
            .map_or((method, ""), |(method, project)| (method, project.trim_end_matches('>')))
        {
            ("AddProject", "") => running(path::parent(&place?), None),
            ("AddProject", project) => running(self.project(project.rsplit('.').next()?)?, None),
            ("AddDockerfile", _) => Container {
                build: Some(Build::new(place?, literal(arguments.get(2)), self.packages.files)),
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
    fn forward(&mut self, id: ServiceId, arguments: &[&str], span: Span) {
        for word in arguments.iter().flat_map(|given| given.split(['(', ')', ',', ' ', '\n'])) {
            let Some((other, _)) = self.variables.get(word) else { continue };
            let name = self.plan.services[*other].0.name.clone();
            let address = Text::new(format!("http://{name}"), span);
            self.plan.services[id].0.environment.values.insert(format!("services__{name}__http__0"), address);
        }
    }

    fn amend(&mut self, id: ServiceId, method: &str, arguments: &[&str], span: Span) {
        let referred = |given: &&str| self.variables.get(given.split('.').next()?);
        let host = |(other, _): &Resource| self.plan.services[*other].0.name.clone();
        let variable = match (method, arguments) {
            ("WithReference", [other, ..]) => {
                referred(other).map(|other| (format!("ConnectionStrings__{}", other.1), host(other)))
            }
            ("WithEnvironment", [_, value]) => {
                let value = literal(Some(value))
                    .map(String::from)
                    .or(referred(value).map(|other| format!("http://{}", host(other))));
                literal(arguments.first()).map(|name| (name.into(), value.unwrap_or(HOLE.into())))
            }
            ("WithReplicas", [count]) => {
                return self.plan.services[id].0.replicas = Setting::read(count.parse().ok(), span);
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
