//! Lints a small repository in which one file is the fuzzer's input. `FORMAT` chooses the file: see `docs/limits.md`.

#![no_main]

use std::sync::LazyLock;

#[cfg(fuzzing)]
use stormlint::lint_in_memory;

#[cfg(not(fuzzing))]
fn lint_in_memory(_: &[(&str, &[u8])]) -> Result<String, String> {
    panic!("build this with `cargo fuzz`")
}

/// A repository as paths and texts. The input takes the place of each [`INPUT`].
type Tree = &'static [(&'static str, &'static str)];

const INPUT: &str = "<input>";

macro_rules! proxy {
    ($image:literal, $path:literal, $text:expr) => {
        &[
            (
                "compose.yaml",
                concat!(
                    "services:\n  api: {image: api, scale: 3}\n  gateway:\n    ports: ['80:80']\n    image: ",
                    $image,
                    "\n    volumes: ['./proxy.conf:",
                    $path,
                    "']\n"
                ),
            ),
            ("proxy.conf", $text),
        ]
    };
}

const BUILT: (&str, &str) = ("compose.yaml", "services: {api: {build: ., environment: {MODE: web}}}");
const USES_VARIABLES: (&str, &str) =
    ("compose.yaml", "services: {api: {image: api, env_file: .env, command: '${COMMAND}', scale: '${COUNT:-2}'}}");

const FORMATS: &[(&str, Tree)] = &[
    ("nginx", proxy!("nginx", "/etc/nginx/nginx.conf", INPUT)),
    ("haproxy", proxy!("haproxy", "/usr/local/etc/haproxy/haproxy.cfg", INPUT)),
    ("caddy", proxy!("caddy", "/etc/caddy/Caddyfile", INPUT)),
    ("apache", proxy!("httpd", "/usr/local/apache2/conf/httpd.conf", INPUT)),
    ("envoy", proxy!("envoyproxy/envoy", "/etc/envoy/envoy.yaml", INPUT)),
    (
        "duration",
        proxy!(
            "nginx",
            "/etc/nginx/nginx.conf",
            "http { server { location / { proxy_pass http://api; proxy_read_timeout '<input>'; } } }"
        ),
    ),
    ("compose", &[("compose.yaml", INPUT)]),
    ("manifests", &[("k8s/all.yaml", INPUT)]),
    ("dotenv", &[USES_VARIABLES, (".env", INPUT)]),
    ("interpolation", &[USES_VARIABLES, (".env", "A=a\nEMPTY=\nCOMMAND=<input>")]),
    ("address", &[USES_VARIABLES, (".env", "DATABASE_URL='<input>'\nAPI_HOST='<input>'")]),
    ("dockerfile", &[BUILT, ("Dockerfile", INPUT), ("app/start.sh", "exec \"$@\"")]),
    ("shell", &[BUILT, ("Dockerfile", "FROM alpine\nCOPY . /\nCMD [\"/start.sh\", \"web\"]"), ("start.sh", INPUT)]),
    (
        "template",
        &[
            ("Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0"),
            ("values.yaml", "replicas: 2\nimage: {repository: api, tag: '1'}\nenv: [{name: A, value: é}]\nempty: ''"),
            ("templates/all.yaml", INPUT),
        ],
    ),
    ("suppression", &[("compose.yaml", "services:\n  api: {image: api}\n# <input>")]),
];

static TREE: LazyLock<Tree> = LazyLock::new(|| {
    let wanted = std::env::var("FORMAT").unwrap_or_default();
    let names: Vec<_> = FORMATS.iter().map(|(name, _)| name).collect();
    FORMATS.iter().find(|(name, _)| *name == wanted).unwrap_or_else(|| panic!("set FORMAT to one of {names:?}")).1
});

/// One thread, so that an input always takes the same path, with the stack that the command gives its workers.
static WORKER: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(64 << 20).build().expect("a thread starts")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let fill = |text: &str| text.split(INPUT).map(str::as_bytes).collect::<Vec<_>>().join(input);
    let contents: Vec<_> = TREE.iter().map(|(path, text)| (*path, fill(text))).collect();
    let tree: Vec<_> = contents.iter().map(|(path, bytes)| (*path, bytes.as_slice())).collect();
    let report = WORKER.install(|| lint_in_memory(&tree)).expect("a broken file never ends a run");
    assert!(!report.contains('\x1b'), "the report holds a terminal escape");
});
