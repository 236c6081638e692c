//! Services as they are deployed. Compose and Kubernetes come to the same shape.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Address, Behaviour, FileId, Ineffective, Layer, Limiter, Matcher, Origin, Route, Setting, Span, Text};

/// An index into [`Variant::services`].
pub type ServiceId = usize;

/// One way to deploy the repository. Each is judged alone.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    pub name: String,
    pub services: Vec<Service>,
    /// The first entry that a caller can see holds.
    pub hosts: Vec<Host>,
    /// The first entry that matches a call holds.
    pub sidecars: Vec<SidecarRoute>,
    pub invocations: Vec<Invocation>,
    /// Mesh settings that do nothing, each with the service that it was written for.
    pub ineffective: Vec<(ServiceId, Ineffective)>,
    /// Rate limits that a service's own sidecar applies.
    pub limiters: Vec<(ServiceId, Limiter)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ServiceKind {
    #[default]
    Service,
    Proxy,
    Database,
    Cache,
    Broker,
    /// A host that the repository doesn't deploy.
    External,
}

impl ServiceKind {
    pub fn name(self) -> &'static str {
        ["service", "proxy", "database", "cache", "broker", "external"][self as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Service {
    pub name: String,
    pub kind: ServiceKind,
    /// Its name in the deployment file, or its package manifest.
    pub span: Option<Span>,
    pub image: Option<String>,
    /// For an image that the repository builds, the one that its last stage starts from.
    pub base_image: Option<String>,
    /// `None` outside Kubernetes.
    pub namespace: Option<String>,
    /// Of the container in Compose, and of the pod template in Kubernetes.
    pub labels: BTreeMap<String, Text>,
    pub annotations: BTreeMap<String, Text>,
    /// The most copies that can run: the written count or the autoscaler's maximum.
    pub replicas: Setting<u32>,
    /// Worker processes in each copy, as its command or environment says.
    pub processes: Setting<u32>,
    /// Says where a count of copies or processes comes from when no number is written: `one on each node`.
    pub scale_reason: Option<String>,
    pub environment: Environment,
    /// What finally runs: entrypoint and command, with shells, start scripts and `npm start` looked through.
    pub command: Vec<Text>,
    /// Where that is a proxy, the commands by which the same start script runs the repository's code, end to end.
    pub beside_proxy: Vec<Text>,
    /// The other containers of its pod that run a proxy.
    pub sidecars: Vec<Sidecar>,
    /// For a job, the commands of its script that may call a service.
    pub steps: Vec<Step>,
    /// The ports on which its code listens, of those that some code calls on `localhost`.
    pub listens: Vec<u16>,
    pub serving: Serving,
    /// Requests can come from outside the deployment.
    pub exposed: bool,
    pub source: Option<Source>,
    pub dockerfile: Option<FileId>,
    pub mounts: Vec<Mount>,
    pub probes: Vec<Probe>,
    pub hosting: Hosting,
    /// `None` when its code or configuration was not read.
    pub behaviour: Option<Arc<Behaviour>>,
    /// The URLs in its source, where that is in a language that isn't read.
    pub mentioned: Vec<Text>,
    /// Routes that the user describes, beside those that are read or guessed.
    pub declared: Vec<Arc<Route>>,
}

impl Service {
    /// A package that no deployment runs.
    pub fn undeployed(name: &str, span: Span, source: Source, is_taken: impl Fn(&str) -> bool) -> Self {
        let usual = [name.into(), format!("package/{name}"), format!("package/{}", source.folder)];
        let mut names = usual.into_iter().chain((2..).map(|number| format!("package/{name}-{number}")));
        Self {
            name: names.find(|name| !name.ends_with('/') && !is_taken(name)).unwrap_or_default(),
            span: Some(span),
            replicas: Setting::Default(1),
            environment: Environment::open(),
            source: Some(source),
            ..Self::default()
        }
    }

    pub fn worker_processes(&self) -> &Setting<u32> {
        match &self.behaviour {
            Some(behaviour) if self.processes.origin().is_none() && !behaviour.processes.is_unset() => {
                &behaviour.processes
            }
            _ => &self.processes,
        }
    }

    /// The processes of all replicas. What isn't known counts as one.
    pub fn copies(&self) -> u32 {
        self.replicas.get().unwrap_or(1).saturating_mul(self.worker_processes().get().unwrap_or(1)).max(1)
    }
}

#[derive(Clone, Debug)]
pub struct Sidecar {
    pub image: String,
    pub command: Vec<Text>,
    pub environment: Environment,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub words: Vec<Text>,
    /// If it fails, so does the job.
    pub is_decisive: bool,
}

/// The program that a function's command starts. Its argument is the handler.
pub const FUNCTION_RUNTIME: &str = "aws-lambda-ric";
/// The scheme of an address whose path names a job of the service, by which a queue reaches its consumer.
pub const JOB_SCHEME: &str = "job";

/// What the platform that runs a service puts around its code.
#[derive(Clone, Debug, Default)]
pub struct Serving {
    /// Of those that cover a route, the first holds.
    pub limits: Vec<Limit>,
    /// Runs a function again for an event, or a job's program again, when it fails.
    pub reruns: Option<Arc<Layer>>,
    /// The queues that the platform feeds to a function.
    pub queues: Vec<String>,
    /// Events or queues start the function, and nothing is known to call it.
    pub is_only_triggered: bool,
    /// For a queue that code can receive from: what stands for it in a variable, and its redelivery.
    pub polled_as: Option<(String, Arc<Layer>)>,
}

/// A platform's limit on the time for one request.
#[derive(Clone, Debug)]
pub struct Limit {
    /// The file whose handlers it covers, unless it covers all.
    pub file: Option<FileId>,
    pub layer: Arc<Layer>,
    /// The status with which the platform then answers.
    pub answers: Option<u16>,
}

impl Environment {
    /// Variables may be set elsewhere, as in a dashboard, and the code's own defaults are all there is to go by.
    pub fn open() -> Self {
        Self { incomplete: true, is_undeployed: true, ..Self::default() }
    }
}

impl Hosting {
    /// Nothing is known of how it is hosted, so there is nothing to find fault with.
    pub fn managed() -> Self {
        Self { spread: true, disruption_budget: true, memory_limited: true, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Environment {
    /// A value from a Secret, or one that the repository doesn't hold, is a hole.
    pub values: BTreeMap<String, Text>,
    /// A missing `env_file`, ConfigMap or Secret may set any other name.
    pub incomplete: bool,
    /// Nothing in the repository runs the code, so where it has a default for a variable, that is all there is to go by.
    pub is_undeployed: bool,
}

impl Environment {
    /// Each name and value, wherever it is written.
    pub fn written(&self) -> impl Iterator<Item = (&String, &String)> {
        self.values.iter().map(|(name, text)| (name, &text.value))
    }
}

/// The code that a service runs. Paths are relative to the scanned root, which is `""`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Source {
    /// The folder of its package manifest, else of its Dockerfile.
    pub folder: String,
    /// Files and folders from outside `folder` that its image also holds.
    pub shared: Vec<String>,
    /// The packages that its image compiles, as paths in the container. They tell one module's programs apart.
    pub compiled: Vec<String>,
    /// The parts of `folder` that its image copies, where that is not all of it.
    pub copied: Vec<String>,
    /// No deployment runs it.
    pub is_undeployed: bool,
}

/// A file in the container that the repository holds: mounted, copied into the image, or from a ConfigMap.
#[derive(Clone, Debug)]
pub struct Mount {
    /// The absolute path in the container.
    pub path: String,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    File(FileId),
    /// A string in a manifest.
    Inline(Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProbeKind {
    /// Something restarts the container when it fails.
    Liveness,
    /// It holds back traffic or a dependant's start.
    Readiness,
    /// A Compose health check that nothing acts on.
    Unused,
}

#[derive(Clone, Debug)]
pub struct Probe {
    pub kind: ProbeKind,
    /// Its path or command.
    pub origin: Origin,
    /// What it contacts. An address on `localhost` is the service's own; a TCP probe of its own port has none.
    pub contacts: Vec<Address>,
}

/// Where copies run, and what they may take.
#[derive(Clone, Debug, Default)]
pub struct Hosting {
    /// All copies share one machine, as under Compose.
    pub single_host: bool,
    /// A binding rule spreads the copies over nodes.
    pub spread: bool,
    pub disruption_budget: bool,
    pub memory_limited: bool,
    /// For a database server, the connections that it accepts.
    pub max_connections: Setting<u32>,
    /// The ports that its container is said to listen on.
    pub ports: Vec<u16>,
    /// Under Compose, the files that are given with `-f`, its networks, and a profile that starts it if it needs one.
    pub compose_files: Vec<FileId>,
    pub networks: Vec<String>,
    pub profile: Option<String>,
    /// In Kubernetes, the kind of the object that runs its pods.
    pub workload_kind: Option<String>,
}

/// A name that callers can use.
#[derive(Clone, Debug, Default)]
pub struct Host {
    /// In lower case, with no last dot.
    pub name: String,
    pub visible: Visibility,
    pub services: Vec<ServiceId>,
    /// The outside host that it stands for, when it leads to no service.
    pub alias_of: Option<String>,
    /// The name gives one address for each replica, rather than one for all.
    pub address_per_replica: bool,
    /// The port that callers write, and the port that the service listens on.
    pub ports: Vec<(u16, u16)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Visibility {
    #[default]
    Everywhere,
    Namespace(String),
    Callers(Vec<ServiceId>),
}

/// Layers that a caller's sidecar puts around its calls.
#[derive(Clone, Debug)]
pub struct SidecarRoute {
    pub callers: Vec<ServiceId>,
    pub callees: Vec<ServiceId>,
    pub matcher: Matcher,
    /// The ports that callers write and that pass it by, or that it takes for plain TCP.
    pub spared_ports: Vec<u16>,
    /// Outermost first.
    pub layers: Vec<Arc<Layer>>,
}

/// A service that callers reach by asking their own sidecar, as with Dapr, under a path that names it.
#[derive(Clone, Debug)]
pub struct Invocation {
    /// What a path on `localhost` starts with. The rest of it is passed on.
    pub prefix: String,
    pub route: SidecarRoute,
}

impl Variant {
    /// The name of the variant that holds the code which no deployment runs.
    pub const UNDEPLOYED: &str = "source";

    pub fn is_undeployed(&self) -> bool {
        self.services.iter().any(|service| service.source.as_ref().is_some_and(|source| source.is_undeployed))
    }

    /// What `name` means to `caller`.
    pub fn resolve(&self, caller: ServiceId, name: &str) -> Option<&Host> {
        self.hosts.iter().find(|host| host.name == name && self.can_see(caller, host))
    }

    pub fn can_see(&self, caller: ServiceId, host: &Host) -> bool {
        match &host.visible {
            Visibility::Everywhere => true,
            Visibility::Namespace(namespace) => self.services[caller].namespace.as_ref() == Some(namespace),
            Visibility::Callers(callers) => callers.contains(&caller),
        }
    }
}
