//! Helm charts and Kustomize overlays: what they render to, which lines a finding leads to, and what is reported.

use crate::common::{self, Repo, rows};
use serde_json::{Value, json};

const CHART: &str = "apiVersion: v2\nname: shop\nversion: 1.0.0\n";

/// A chart whose one workload has `expression` as the value of its variable `RESULT`.
fn chart_printing(expression: &str, values: &str) -> Repo {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n    - name: web\n      env:\n";
    let template = format!("{pod}        - name: RESULT\n          value: {{{{ include \"result\" . | quote }}}}\n");
    Repo::with(&[
        ("Chart.yaml", CHART),
        ("values.yaml", values),
        ("templates/pod.yaml", &template),
        ("templates/_result.tpl", &format!("{{{{ define \"result\" }}}}{expression}{{{{ end }}}}")),
    ])
}

fn variants(repo: &Repo) -> Value {
    repo.json(&["variants"])
}

fn names<'a>(parent: &'a Value, key: &str) -> Vec<&'a str> {
    let mut names: Vec<&str> = rows(parent, key).iter().map(|row| row["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    names
}

fn named<'a>(parent: &'a Value, key: &str, name: &str) -> &'a Value {
    rows(parent, key).iter().find(|row| row["name"] == name).unwrap_or_else(|| panic!("no {name} in {parent:#}"))
}

fn service<'a>(report: &'a Value, variant: &str, name: &str) -> &'a Value {
    named(named(report, "variants", variant), "services", name)
}

fn only_problem(report: &Value) -> String {
    let [problem] = rows(report, "problems") else { panic!("not one problem: {report:#}") };
    format!("{}:{}: {}", problem["file"].as_str().unwrap(), problem["line"], problem["message"].as_str().unwrap())
}

fn place(location: &Value) -> String {
    format!("{}:{}", location["file"].as_str().unwrap(), location["line"])
}

/// Each result is what Helm 4.2.0 prints.
#[test]
fn expressions_give_what_helm_gives() {
    let values = "big: 10000000\nzero: 0\nflag: yes\nport: 80\nmap: {b: 2, a: 1}\ntext: '{{ .Release.Name }}-db'\n";
    let cases = [
        ("{{ .Values.big }} {{ int .Values.big }} {{ toYaml .Values.big }}", "1e+07 10000000 10000000"),
        ("{{ .Values.zero | default 3 }} {{ .Values.flag }} [{{ .Values.absent }}]", "3 true []"),
        ("{{ range $k, $v := .Values.map }}{{ $k }}={{ $v }},{{ end }}", "a=1,b=2,"),
        (
            "{{ range until 5 }}{{ if eq . 1 }}{{ continue }}{{ else if eq . 3 }}{{ break }}{{ end }}{{ . }}{{ end }}",
            "02",
        ),
        ("{{ $x := 1 }}{{ with .Values.map }}{{ $x = .b }}{{ end }}{{ $x }}", "2"),
        ("{{ tpl .Values.text . }}", "shop-db"),
        ("{{ printf \"%s:%v %03d %d\" \"db\" .Values.port 7 .Values.port }}", "db:80 007 %!d(float64=80)"),
        ("{{ printf \"a%*s|%-*d|%.*s\" 3 \"b\" 2 7 1 \"cd\" }}", "a  b|7 |c"),
        ("{{ $_ := set .Values.map \"c\" 3 }}{{ toJson .Values.map }}", r#"{"a":1,"b":2,"c":3}"#),
        ("{{ merge (dict \"a\" 0 \"b\" 5) .Values.map | toJson }}", r#"{"a":1,"b":5}"#),
        ("{{ mergeOverwrite (dict \"b\" 5 \"z\" 1) .Values.map | toJson }}", r#"{"a":1,"b":2,"z":1}"#),
        (
            "{{ toYaml (dict \"l\" (list \"1\" \"a: b\") \"m\" \"x\\nz\") | replace \"\\n\" \"~\" }}",
            "l:~- \"1\"~- 'a: b'~m: |-~  x~  z",
        ),
        ("{{ and false .Values.absent.deeper }} {{ (.Values.absent).deeper | empty }}", "false true"),
        ("a {{- /* only the left is trimmed */}} b {{`{{/* text */}}`}}", "a b {{/* text */}}"),
        (
            "{{ semverCompare \">=1.19-0\" .Capabilities.KubeVersion.Version }} {{ semverCompare \"~1.2\" \"1.3.0\" }}",
            "true false",
        ),
        ("{{ regexReplaceAll \"(\\\\d+)ms\" \"250ms\" \"${1}\" | add 1 }}", "251"),
        (
            "{{ lookup \"v1\" \"Secret\" \"a\" \"b\" | len }} {{ \"aGk=\" | b64dec }} {{ sha256sum \"\" | trunc 6 }}",
            "0 hi e3b0c4",
        ),
    ];
    for (expression, expected) in cases {
        let report = variants(&chart_printing(expression, values));
        assert_eq!(service(&report, "helm:shop", "web")["environment"]["RESULT"], expected, "{expression}");
    }
}

#[test]
fn what_is_random_is_unknown() {
    let report = variants(&chart_printing("id-{{ randAlphaNum 8 | b64enc }}", ""));
    assert_eq!(service(&report, "helm:shop", "web")["environment"]["RESULT"], "id-?");
}

#[test]
fn a_chart_that_cannot_be_rendered_is_one_problem() {
    let cases = [
        ("{{ include \"absent\" . }}", "the template `absent` is not defined"),
        ("{{ frobnicate 1 }}", "the function `frobnicate` is not supported"),
        ("{{ if true }}", "an `end` is missing or spare"),
        ("{{ end }}", "an `end` is missing or spare"),
        ("{{ include \"result\" . }}", "templates nest over"),
        ("{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}", "steps"),
        ("{{ $s := \"ab\" }}{{ range until 60 }}{{ $s = print $s $s }}{{ end }}", "limit"),
        ("{{ repeat 99999999999 \"ab\" }}", "limit"),
        ("{{ repeat 9000000 \"a\" | splitList \"\" | len }}", "steps"),
        ("{{ regexSplit \"\" (repeat 9000000 \"a\") -1 | len }}", "steps"),
        ("{{ tpl (repeat 900000 \"{{1}}\") . }}", "limit of 4 MiB"),
        ("{{ repeat 3000000 \"a,\" | fromYaml }}", "limit of 4 MiB"),
        (r#"{{ range until 30 }}{{ regexMatch (print `\pL{9}` .) "a" }}{{ end }}"#, "steps"),
        ("{{ $d := dict }}{{ $_ := set $d \"self\" $d }}{{ toYaml $d }}", "holds itself"),
        ("{{ $l := list }}{{ range until 200000 }}{{ $l = list $l }}{{ end }}{{ $l }}", "nests over"),
    ];
    for (expression, cause) in cases {
        let repo = chart_printing(expression, "");
        repo.write("values-prod.yaml", "replicas: 2\n");
        let report = variants(&repo);
        let problem = only_problem(&report);
        assert!(problem.starts_with("templates/_result.tpl:1: helm:shop can't be rendered"), "{problem}");
        assert!(problem.contains(cause), "{problem}");
        assert_eq!(repo.findings(&["--select", "unreadable-file"]).len(), 1, "{expression}");
    }
}

#[test]
fn a_template_that_fails_costs_only_its_own_objects() {
    let cases = [
        ("{{ if true }}", true),
        ("{{ include \"absent\" . }}", true),
        ("a: [{{ .Release.Name }}", true),
        ("a: {{ .Values.database.host }}", false),
        ("a: {{ printf \"%s-tls\" .Values.host }}", false),
        ("{{ range required \"list the hosts\" .Values.hosts }}a: b{{ end }}", false),
        ("a: b\n{{ required \"give more\" .Values.more }}\nc: d", false),
    ];
    for (template, is_broken) in cases {
        let repo = chart_printing("kept", "");
        repo.write("templates/other.yaml", template);
        let report = variants(&repo);
        assert_eq!(service(&report, "helm:shop", "web")["environment"]["RESULT"], "kept", "{template}");
        assert_eq!(report["problems"][0]["file"], "templates/other.yaml", "{template}");
        assert_eq!(repo.findings(&["--select", "unreadable-file"]).len(), usize::from(is_broken), "{template}");
    }
}

#[test]
fn a_required_value_is_unknown_until_a_values_file_gives_it() {
    let repo = chart_printing("{{ required \"set a host\" .Values.host }}:80", "");
    let report = variants(&repo);
    assert!(only_problem(&report).ends_with("set a host"));
    assert_eq!(service(&report, "helm:shop", "web")["environment"]["RESULT"], "?:80");

    repo.write("values-prod.yaml", "host: db\n");
    let report = variants(&repo);
    assert_eq!((names(&report, "variants"), &report["problems"]), (vec!["helm:shop:prod"], &json!([])));
}

#[test]
fn a_missing_subchart_is_reported_and_the_rest_is_read() {
    let repo = chart_printing("{{ include \"redis.fullname\" . }}:6379", "");
    repo.write(
        "Chart.yaml",
        format!("{CHART}dependencies:\n  - {{name: redis, repository: 'oci://registry.example'}}\n"),
    );
    let report = variants(&repo);
    assert!(only_problem(&report).starts_with("Chart.yaml:5: the subchart `redis` is not read"));
    assert_eq!(service(&report, "helm:shop", "web")["environment"]["RESULT"], "?:6379");
}

#[test]
fn subcharts_follow_aliases_conditions_and_globals() {
    let report = variants(&Repo::copy_of("testdata/charts/helm-umbrella"));
    assert_eq!(names(&report, "variants"), ["helm:shop", "helm:shop:production"]);
    assert_eq!(names(named(&report, "variants", "helm:shop"), "services"), ["orders", "stock"]);
    assert_eq!(names(named(&report, "variants", "helm:shop:production"), "services"), ["orders", "reports", "stock"]);
    assert_eq!(
        service(&report, "helm:shop", "orders")["environment"],
        json!({"LOG": "info", "REGION": "local", "STOCK_URL": "http://stock:8080"})
    );
    let orders = service(&report, "helm:shop:production", "orders");
    assert_eq!(orders["environment"], json!({"REGION": "europe", "STOCK_URL": "http://stock:8080"}));
    assert_eq!(orders["replicas"], 4);
}

#[test]
fn a_finding_leads_to_the_named_template_its_caller_and_the_value() {
    let findings = Repo::copy_of("testdata/charts/helm-umbrella").findings(&["--select", "liveness-checks-dependency"]);
    let [finding] = &findings[..] else { panic!("{findings:#?}") };
    assert_eq!(place(&finding["location"]), "library/templates/_probe.tpl:3");
    let related: Vec<String> = rows(finding, "related").iter().map(place).collect();
    for line in ["service/templates/deployment.yaml:21", "shop/values.yaml:9"] {
        assert!(related.iter().any(|place| place == line), "{line} is not in {related:?}");
    }
}

#[test]
fn files_saved_on_windows_render_the_same() {
    for case in ["testdata/charts/helm-umbrella", "testdata/charts/kustomize-everything"] {
        let repo = Repo::copy_of(case);
        let clean = variants(&repo);
        for file in common::files_in(&repo.root) {
            repo.write(&file, format!("\u{feff}{}", std::fs::read_to_string(&file).unwrap().replace('\n', "\r\n")));
        }
        assert_eq!(variants(&repo), clean, "{case}");
    }
}

#[test]
fn an_overlay_patches_generates_and_renames() {
    let report = variants(&Repo::copy_of("testdata/charts/kustomize-everything"));
    assert_eq!((names(&report, "variants"), &report["problems"]), (vec!["kustomize:overlays/prod"], &json!([])));
    assert_eq!(names(named(&report, "variants", "kustomize:overlays/prod"), "services"), ["prod-api", "prod-stock"]);
    let api = service(&report, "kustomize:overlays/prod", "prod-api");
    let environment = json!({"EMPTY": "", "LOG": "warn", "MODE": "\"fast\"", "STOCK_HOST": "prod-stock:8080", "STOCK_URL": "http://prod-stock:8080", "TRACING": "on"});
    assert_eq!((&api["environment"], &api["namespace"], &api["replicas"]), (&environment, &json!("shop"), &json!(9)));
    assert_eq!(api["probes"], json!([{"kind": "liveness", "contacts": ["localhost:8000/live"]}]));
    assert_eq!(api["source"], "backend");
    assert_eq!(service(&report, "kustomize:overlays/prod", "prod-stock")["replicas"], 3);
}

#[test]
fn a_remote_base_is_reported_and_the_rest_is_read() {
    let repo = Repo::copy_of("testdata/charts/kustomize-everything");
    repo.replace("base/kustomization.yaml", "resources:\n", "resources:\n  - https://git.example/base?ref=v1\n");
    let report = variants(&repo);
    assert_eq!(only_problem(&report), "base/kustomization.yaml:2: this remote resource is not read");
    assert_eq!(service(&report, "kustomize:overlays/prod", "prod-stock")["replicas"], 3);
}

#[test]
fn a_kustomization_that_cannot_be_built_is_one_problem() {
    let cases = [
        ("overlays/prod/probe.yaml", "name: api\nspec", "name: absent\nspec", "a patch is for the Deployment `absent`"),
        ("overlays/prod/kustomization.yaml", "containers/0/env", "containers/7/env", "`add` doesn't apply"),
        ("base/kustomization.yaml", "resources:\n", "resources:\n  - .\n", "leads back"),
    ];
    for (file, old, new, cause) in cases {
        let repo = Repo::copy_of("testdata/charts/kustomize-everything");
        repo.replace(file, old, new);
        let report = variants(&repo);
        assert!(only_problem(&report).contains(cause), "{report:#}");
        assert!(!names(&report, "variants").contains(&"kustomize:overlays/prod"));
    }
}
