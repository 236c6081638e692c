//! A setting has the value that the language gives it, however it was copied, changed or hidden on the way.

use crate::common::Repo;
use crate::common::programs::{csharp, go, java, javascript, python};

fn python_tries(top: &str, count: &str) -> Option<u64> {
    let tries = "    try:\n        return GET.text\n    except requests.ConnectionError:\n        time.sleep(1)";
    python(top, &format!("for attempt in range({count}):\n{tries}")).attempts("reset")
}

fn javascript_tries(top: &str, count: &str) -> Option<u64> {
    let tries =
        format!("for (let i = 0; i < {count}; i++) {{ try {{ return await GET; }} catch {{ await sleep(1000); }} }}");
    javascript(top, &tries).attempts("reset")
}

/// `policy.Attempts` is the count once `before` has run.
fn go_tries(top: &str, before: &str) -> Option<u64> {
    let tries =
        "for i := 0; i < policy.Attempts; i++ { if _, err := GET; err == nil { return }; time.Sleep(time.Second) }";
    go(&format!("type Policy struct{{ Attempts int }}\n{top}"), &format!("{before}\n{tries}")).attempts("reset")
}

fn session_for(statuses: &str) -> Repo {
    let top = format!(
        "from requests.adapters import HTTPAdapter, Retry\n{statuses}\nsession = requests.Session()\n\
         session.mount('http://', HTTPAdapter(max_retries=Retry(total=2, status_forcelist=statuses)))"
    );
    python(&top, "return session.get('http://stock/level', timeout=2).text")
}

#[test]
fn a_status_counts_only_while_its_list_holds_it() {
    for (statuses, attempts) in [
        ("statuses = [500, 503]\nstatuses.remove(503)", 1),
        ("statuses = {500, 503}\nstatuses.discard(503)", 1),
        ("statuses = {500, 503} - {503}", 1),
        ("statuses = {500, 503} & {500}", 1),
        ("statuses = [503]\nstatuses[0] = 500", 1),
        ("statuses = [500]\nstatuses.insert(0, 503)", 3),
        ("statuses = {500}\nstatuses.update([503])", 3),
    ] {
        let trace = session_for(statuses).json(&["trace", "--from", "api", "--to", "stock", "--fault", "503"]);
        assert_eq!(trace["attempts"], attempts, "{statuses}");
    }
}

#[test]
fn a_timeout_that_is_taken_out_of_the_options_is_missing() {
    for removal in ["options.pop('timeout')", "del options['timeout']", "options.clear()"] {
        let handler =
            format!("options = {{'timeout': 2}}\n{removal}\nreturn requests.get('http://stock/level', **options)");
        assert!(python("", &handler).reports("missing-timeout"), "{removal}");
    }
    let handler =
        "const options = { timeout: 2000 }; delete options.timeout; return axios.get('http://stock/level', options);";
    assert!(javascript("", handler).reports("missing-timeout"));
}

#[test]
fn an_option_that_a_wrapper_takes_is_not_passed_on() {
    let top = "def inner(tries=1):\n    return tries\ndef outer(**options):\n    return options.pop('tries') * inner(**options)";
    assert_eq!(python_tries(top, "outer(tries=3)"), Some(3));
}

#[test]
fn a_deep_copy_shares_nothing() {
    let top = "base = {'retry': {'tries': 3}}\npatient = copy.deepcopy(base)\npatient['retry']['tries'] = 5";
    assert_eq!(python_tries(top, "base['retry']['tries']"), Some(3));
    assert_eq!(python_tries(top, "patient['retry']['tries']"), Some(5));
    assert_eq!(javascript_tries("const base = { tries: 3 }; structuredClone(base).tries = 5;", "base.tries"), Some(3));
}

#[test]
fn merged_options_replace_the_defaults() {
    let top = "class Policy:\n    retries = 3\n    def __init__(self, **given):\n        for name, value in given.items():\n            setattr(self, name, value)";
    assert_eq!(python_tries(top, "Policy(retries=5).retries"), Some(5));
    for merge in [
        "Object.assign(policy, given);",
        "for (const name in given) policy[name] = given[name];",
        "Object.keys(given).forEach((name) => { policy[name] = given[name]; });",
    ] {
        let top = format!("const policy = {{ retries: 3 }}, given = {{ retries: 5 }}; {merge}");
        assert_eq!(javascript_tries(&top, "policy.retries"), Some(5), "{merge}");
    }
}

#[test]
fn a_loop_over_settings_makes_no_more_passes_than_they_are() {
    let handler = "for name in {'timeout': 2, 'retries': 3}:\n    GET";
    assert_eq!(python("", handler).attempts("503"), Some(2));
}

#[test]
fn an_address_that_is_taken_apart_keeps_its_host() {
    let handler = "_, separator, rest = 'https://stock/level'.partition('://')\nreturn requests.get(f'http{separator}{rest}', timeout=2)";
    assert_eq!(python("", handler).attempts("reset"), Some(1));
}

#[test]
fn a_class_gives_its_fields_as_python_does() {
    let top = "@dataclasses.dataclass\nclass Policy:\n    tries: int = 3\n    def __post_init__(self):\n        self.tries += 1";
    assert_eq!(python_tries(top, "Policy().tries"), Some(4));
    let top = "class Base:\n    tries = 3\nclass Logged(Base): pass\nclass Patient(Base):\n    tries = 5\nclass Both(Logged, Patient): pass";
    assert_eq!(python_tries(top, "Both().tries"), Some(5));
}

#[test]
fn a_quotient_is_rounded_as_written() {
    assert_eq!(python_tries("", "int(7 / 2)"), Some(3));
    assert_eq!(python_tries("", "math.ceil(7 / 2)"), Some(4));
    assert_eq!(javascript_tries("", "Math.floor(7 / 2)"), Some(3));
    assert_eq!(go_tries("", "policy := Policy{Attempts: int(7 * time.Second / (2 * time.Second))}"), Some(3));
}

#[test]
fn a_variable_of_a_block_leaves_the_one_that_it_hides_alone() {
    for hiding in
        ["if (true) { let tries = 5; }", "for (const tries of [7, 8]) {}", "{ const { tries } = { tries: 5 }; }"]
    {
        let top = format!("function count() {{ let tries = 3; {hiding} return tries; }}");
        assert_eq!(javascript_tries(&top, "count()"), Some(3), "{hiding}");
    }
    assert_eq!(
        javascript_tries("function count() { var tries = 3; { var tries = 5; } return tries; }", "count()"),
        Some(5)
    );
}

#[test]
fn a_struct_is_copied_and_a_pointer_is_not() {
    let with = "func (p Policy) With(n int) Policy { p.Attempts = n; return p }";
    for (top, before, attempts) in [
        ("", "policy := Policy{Attempts: 3}; other := policy; other.Attempts = 5", 3),
        ("", "policy := &Policy{Attempts: 3}; other := *policy; other.Attempts = 5", 3),
        (
            "var base = Policy{Attempts: 3}\nfunc raise(p *Policy) { p.Attempts = 5 }",
            "other := base; raise(&other); policy := base",
            3,
        ),
        (with, "policy := Policy{Attempts: 3}; policy.With(5)", 3),
        (
            "type Config struct{ Retry Policy }",
            "c := Config{Retry: Policy{3}}; d := c; d.Retry.Attempts = 5; policy := c.Retry",
            3,
        ),
        ("", "policy := &Policy{Attempts: 3}; other := policy; other.Attempts = 5", 5),
        ("", "all := []*Policy{{Attempts: 3}}; other := all[0]; other.Attempts = 5; policy := all[0]", 5),
        (
            "func (p *Policy) Self() *Policy { return p }",
            "policy := Policy{3}; other := policy.Self(); other.Attempts = 5",
            5,
        ),
        ("func set(p *Policy) { *p = Policy{Attempts: 5} }", "policy := Policy{Attempts: 3}; set(&policy)", 5),
    ] {
        assert_eq!(go_tries(top, before), Some(attempts), "{before}");
    }
}

#[test]
fn a_list_that_holds_itself_is_read_to_the_end() {
    let top = "items = [1]\nif flask.g.flag:\n".to_string()
        + &(2..12).map(|n| format!("    items[0] = {n}\n    items[0] = items\n")).collect::<String>();
    assert_eq!(python_tries(&top, "3"), Some(3));
}

fn csharp_tries(head: &str) -> Repo {
    csharp(&format!("{head} {{ try {{ await GET; return; }} catch (HttpRequestException) {{ }} }}"))
}

#[test]
fn each_language_rounds_in_its_own_way() {
    assert_eq!(python_tries("", "round(2.5)"), Some(2));
    assert_eq!(python_tries("", "round(2.6)"), Some(3));
    assert_eq!(go_tries("", "share := 2.5; policy := Policy{int(int64(share) * 2)}"), Some(4));
    assert_eq!(csharp_tries("for (var i = 0; i < Math.Round(2.5); i++)").attempts("reset"), Some(2));
    let handler = "for (int i = 0; i < Math.round(2.5); i++) { try { GET; return; } catch (IOException e) { } }";
    assert_eq!(java("", handler).attempts("reset"), Some(3));
}

#[test]
fn a_range_of_dotnet_is_given_its_length() {
    assert_eq!(csharp_tries("foreach (var i in Enumerable.Range(2, 3))").attempts("reset"), Some(3));
}

#[test]
fn a_comprehension_leaves_the_variable_of_that_name_alone() {
    assert_eq!(python_tries("tries = 3\nothers = [tries for tries in (7, 8)]", "tries"), Some(3));
}

#[test]
fn an_assignment_runs_the_setter() {
    let top = "class Policy:\n    @property\n    def tries(self): return self._tries\n    @tries.setter\n    \
               def tries(self, given): self._tries = min(given, 2)\npolicy = Policy()\npolicy.tries = 4";
    assert_eq!(python_tries(top, "policy.tries"), Some(2));
    let top = "class Policy { get tries() { return this.own; } set tries(given) { this.own = Math.min(given, 2); } }
        const policy = new Policy(); policy.tries = 4;";
    assert_eq!(javascript_tries(top, "policy.tries"), Some(2));
}

#[test]
fn conditional_code_is_that_of_a_release_build_and_a_guess_is_listed() {
    for (condition, attempts, is_guess) in [
        ("DEBUG", 3, false),
        ("!DEBUG && (RELEASE || OTHER) // always", 2, false),
        ("NET48", 3, true),
        ("NET8_0_OR_GREATER", 2, true),
        ("OTHER", 2, true),
    ] {
        let repo = csharp_tries(&format!(
            "#if {condition}\nvar tries = 2;\n#else\nvar tries = 3;\n#endif\nfor (var i = 0; i < tries; i++)"
        ));
        assert_eq!(repo.attempts("reset"), Some(attempts), "{condition}");
        assert_eq!(
            repo.json(&["inspect"])["unresolved"].to_string().contains("symbol of the build"),
            is_guess,
            "{condition}"
        );
    }
}
