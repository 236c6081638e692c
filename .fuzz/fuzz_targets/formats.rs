//! For each format, a small repository that makes the linter read it.

/// Paths and texts. The fuzzer's input takes the place of each [`INPUT`].
pub type Tree = &'static [(&'static str, &'static str)];

pub const INPUT: &str = "<input>";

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

type File = (&'static str, &'static str);

const BUILT: File = ("compose.yaml", "services: {api: {build: ., environment: {MODE: web}}}");
const USES_VARIABLES: File =
    ("compose.yaml", "services: {api: {image: api, env_file: .env, command: '${COMMAND}', scale: '${COUNT:-2}'}}");
const CHART: File = ("Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0");
const VALUES: File =
    ("values.yaml", "replicas: 2\nimage: {repository: api, tag: '1'}\nenv: [{name: A, value: é}]\nempty: ''");
const OBJECTS: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: api, labels: {app: api}}\n\
    spec: {template: {spec: {containers: [{name: api, image: 'api:1', env: [{name: A, value: $(B)}]}]}}}\n---\n\
    apiVersion: v1\nkind: Service\nmetadata: {name: api}\nspec: {ports: [{port: 80}]}\n";
const POM: File = (
    "pom.xml",
    "<project><artifactId>api</artifactId><dependencies><dependency><artifactId>spring-cloud-starter-gateway\
     </artifactId></dependency></dependencies></project>",
);
const JAVA: File = (
    "src/main/java/Api.java",
    "import org.springframework.cloud.openfeign.FeignClient;\nimport org.springframework.web.bind.annotation.*;\n\
     @FeignClient(name = \"stock\", url = \"${stock.url}\") interface Api { @GetMapping(\"/a\") String get(); }",
);
const GO: File =
    ("main.go", "package main\nimport \"github.com/redis/go-redis/v9\"\nfunc main() { redis.NewClient(nil) }");
const PYTHON: File = ("app.py", "import httpx, redis\nhttpx.get('http://stock/a')\nredis.Redis().get('a')");
const JAVASCRIPT: File = ("index.js", "import got from 'got';\nimport a from '@/a';\ngot('http://stock/a');");
const PROJECT: File = ("Api.csproj", "<Project Sdk=\"Microsoft.NET.Sdk.Web\"></Project>");
const CSHARP: File = (
    "Program.cs",
    "var builder = WebApplication.CreateBuilder(args);\n\
     builder.Services.AddReverseProxy().LoadFromConfig(builder.Configuration.GetSection(\"ReverseProxy\"));\n\
     await new HttpClient { Timeout = builder.Configuration.GetValue<TimeSpan>(\"A:B\") }.GetAsync(builder.Configuration[\"Url\"]);",
);

pub const FORMATS: &[(&str, Tree)] = &[
    ("nginx", proxy!("nginx", "/etc/nginx/nginx.conf", INPUT)),
    ("haproxy", proxy!("haproxy", "/usr/local/etc/haproxy/haproxy.cfg", INPUT)),
    ("caddy", proxy!("caddy", "/etc/caddy/Caddyfile", INPUT)),
    ("apache", proxy!("httpd", "/usr/local/apache2/conf/httpd.conf", INPUT)),
    ("envoy", proxy!("envoyproxy/envoy", "/etc/envoy/envoy.yaml", INPUT)),
    ("kong", proxy!("kong", "/kong/kong.yml", "_format_version: '3.0'\n<input>")),
    ("traefik", proxy!("traefik", "/etc/traefik/traefik.toml", INPUT)),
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
    (
        "kustomize",
        &[("kustomization.yaml", "resources: [all.yaml]\n<input>"), ("all.yaml", OBJECTS), ("a.env", "A=é\nB")],
    ),
    ("dotenv", &[USES_VARIABLES, (".env", INPUT)]),
    ("interpolation", &[USES_VARIABLES, (".env", "A=a\nEMPTY=\nCOMMAND=<input>")]),
    ("address", &[USES_VARIABLES, (".env", "DATABASE_URL='<input>'\nAPI_HOST='<input>'")]),
    ("dockerfile", &[BUILT, ("Dockerfile", INPUT), ("app/start.sh", "exec \"$@\"")]),
    ("shell", &[BUILT, ("Dockerfile", "FROM alpine\nCOPY . /\nCMD [\"/start.sh\", \"web\"]"), ("start.sh", INPUT)]),
    ("builds", &[USES_VARIABLES, ("api/Dockerfile", "FROM alpine"), ("Makefile", INPUT), ("Tiltfile", INPUT)]),
    ("template", &[CHART, VALUES, ("templates/all.yaml", INPUT)]),
    (
        "chart",
        &[
            ("Chart.yaml", INPUT),
            VALUES,
            ("templates/all.yaml", "{{ toYaml .Values }}\n---\n{{ toYaml .Chart }}"),
            ("charts/part/Chart.yaml", "name: part"),
            ("charts/part/values.yaml", INPUT),
        ],
    ),
    ("releases", &[("all.yaml", INPUT), ("shop/Chart.yaml", CHART.1), ("shop/templates/all.yaml", OBJECTS)]),
    (
        "helmfile",
        &[("helmfile.yaml.gotmpl", INPUT), ("shop/Chart.yaml", CHART.1), ("shop/templates/all.yaml", OBJECTS)],
    ),
    ("archive", &[CHART, ("charts/part-1.0.0.tgz", INPUT)]),
    ("terraform", &[("main.tf", INPUT), ("part/main.tf", INPUT), PYTHON]),
    ("cloudformation", &[("template.yaml", INPUT), PYTHON]),
    ("serverless", &[("serverless.yml", INPUT), PYTHON]),
    ("suppression", &[("compose.yaml", "services:\n  api: {image: api}\n# <input>")]),
    ("properties", &[POM, JAVA, ("src/main/resources/application.properties", INPUT)]),
    ("spring", &[POM, JAVA, ("src/main/resources/application.yml", INPUT)]),
    ("maven", &[JAVA, ("pom.xml", INPUT)]),
    ("gradle", &[JAVA, ("build.gradle", INPUT), ("gradle.properties", INPUT), ("gradle/libs.versions.toml", INPUT)]),
    ("go", &[("go.mod", "module api"), ("main.go", INPUT)]),
    ("java", &[POM, ("src/main/java/Api.java", INPUT)]),
    ("go.mod", &[GO, ("go.mod", INPUT)]),
    ("requirements", &[PYTHON, ("requirements.txt", INPUT), ("pyproject.toml", INPUT), ("uv.lock", INPUT)]),
    ("package.json", &[JAVASCRIPT, ("package.json", INPUT), ("package-lock.json", INPUT), ("tsconfig.json", INPUT)]),
    ("csproj", &[CSHARP, ("Api.csproj", INPUT)]),
    ("appsettings", &[PROJECT, CSHARP, ("appsettings.json", INPUT)]),
];
