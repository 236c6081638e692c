//! An error goes to the handler that its language gives it to, and the code that cleans up after it is read.

use crate::common::programs::{csharp, go, java, javascript, python};

const PYTHON_TRIES: &str = "for _ in range(3):\n    try: return get()\n    except requests.RequestException: pass";

fn java_tries(top: &str, handlers: &str) -> Option<u64> {
    java(top, &format!("for (int i = 0; i < 3; i++) {{ try {{ get(); return; }} {handlers} }}")).attempts("reset")
}

#[test]
fn a_call_in_finally_is_made_on_the_way_out() {
    assert_eq!(python("", "try: return 1\nfinally: GET").attempts("reset"), Some(1));
    assert_eq!(javascript("", "try { throw new Error(); } finally { await GET; }").attempts("reset"), Some(1));
    assert!(python("", "try: return 1\nfinally: requests.post('http://stock/done')").reports("missing-timeout"));
}

#[test]
fn a_return_in_finally_swallows_the_error() {
    assert_eq!(python("def get():\n    try: GET\n    finally: return None", PYTHON_TRIES).attempts("reset"), Some(1));
}

#[test]
fn a_resource_swallows_the_errors_for_which_its_exit_is_true() {
    for (verdict, attempts) in [("kind is not None", 1), ("False", 3), ("kind is None", 3)] {
        let top = format!(
            "class Quiet:\n    def __enter__(self): return self\n    def __exit__(self, kind, error, trace): return {verdict}\n\
             def get():\n    with Quiet():\n        return GET"
        );
        assert_eq!(python(&top, PYTHON_TRIES).attempts("reset"), Some(attempts), "{verdict}");
    }
}

#[test]
fn an_error_that_a_library_raises_again_is_retried() {
    let top = "import six, sys\ndef get():\n    try: return GET\n    except Exception: six.reraise(*sys.exc_info())";
    assert_eq!(python(top, PYTHON_TRIES).attempts("reset"), Some(3));
    let handler =
        "async Task Get() { try { await GET; } catch (Exception e) { ExceptionDispatchInfo.Capture(e).Throw(); } }
        for (var i = 0; i < 3; i++) { try { await Get(); return; } catch (HttpRequestException) { } }";
    assert_eq!(csharp(handler).attempts("reset"), Some(3));
}

#[test]
fn a_checked_error_is_no_runtime_exception() {
    let plain = "static void get() throws Exception { GET; }";
    assert_eq!(java_tries(plain, "catch (RuntimeException e) { }"), Some(1));
    assert_eq!(java_tries(plain, "catch (RuntimeException e) { throw e; } catch (Exception e) { }"), Some(3));
    for (base, caught, attempts) in [
        ("Exception", "RuntimeException", 1),
        ("IllegalStateException", "RuntimeException", 3),
        ("SocketException", "IOException", 3),
    ] {
        let top = format!(
            "static class Failed extends {base} {{ }}
             static void get() throws Exception {{ try {{ GET; }} catch (Exception e) {{ throw new Failed(); }} }}"
        );
        assert_eq!(java_tries(&top, &format!("catch ({caught} e) {{ }}")), Some(attempts), "{base}");
    }
}

#[test]
fn a_failure_that_is_got_over_is_not_taken_for_that_of_an_earlier_call() {
    let check = "answer, err := client.Get(\"http://other/\"); if err != nil { return err }
        if answer.StatusCode >= 500 { return &Failed{} }";
    for (rest, fault, attempts) in [
        ("if _, err := GET; err != nil { println(err) }; return nil", "reset", 1),
        ("_, err = GET; return err", "503", 1),
        ("_, err = GET; return err", "reset", 3),
    ] {
        let top = format!("type Failed struct{{ error }}\nfunc work() error {{ {check}\n{rest} }}");
        let repo = go(&top, "for i := 0; i < 3; i++ { if work() == nil { return } }");
        assert_eq!(repo.attempts(fault), Some(attempts), "{rest} {fault}");
    }
    let top =
        "def work():\n    if not requests.get('http://other/', timeout=2).ok: return False\n    GET\n    return True";
    assert_eq!(python(top, "for _ in range(3):\n    if work(): break").attempts("503"), Some(1));
}

#[test]
fn an_answer_that_is_tested_after_another_call_is_still_its_own_calls() {
    let other = "requests.get('http://other/', timeout=2)";
    for (first, second, attempts) in [("GET", other, 3), (other, "GET", 1)] {
        let tested = format!("for _ in range(3):\n    answer = {first}\n    {second}\n    if answer.ok: break");
        assert_eq!(python("", &tested).attempts("503"), Some(attempts), "{tested}");
        let checked = format!("def get():\n    answer = {first}\n    {second}\n    answer.raise_for_status()");
        assert_eq!(python(&checked, PYTHON_TRIES).attempts("503"), Some(attempts), "{checked}");
    }
    let top = "func work() error { _, first := GET; _, second := client.Get(\"http://other/\")
        if first != nil { return first }; return second }";
    assert_eq!(go(top, "for i := 0; i < 3; i++ { if work() == nil { return } }").attempts("reset"), Some(3));
}

#[test]
fn a_poll_ends_on_an_error_and_goes_on_without_one() {
    let top = "import (\n\"example.org/cluster\"\n\"k8s.io/apimachinery/pkg/util/wait\"\n)\nvar stock cluster.Client";
    for (error, is_retried) in [("err", false), ("nil", true)] {
        let handler = format!(
            "wait.PollUntilContextTimeout(r.Context(), time.Second, time.Minute, true, func(ctx any) (bool, error) {{
                if err := stock.Get(ctx); err != nil {{ return false, {error} }}; return true, nil }})"
        );
        assert_eq!(go(top, &handler).reports("backoff-without-jitter"), is_retried, "{error}");
    }
}
