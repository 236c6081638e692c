//! A retry has its count in each of the ways in which people write one.

use crate::common::programs::{csharp, go, javascript, python};

/// A pass of a Python loop, with `handler` for its failure.
fn pass(handler: &str) -> String {
    let handler: String = handler.lines().map(|line| format!("        {line}\n")).collect();
    format!("    try:\n        return GET.text\n    except requests.ConnectionError:\n{handler}")
}

#[test]
fn a_loop_makes_a_pass_for_each_number() {
    for over in ["range(0, 6, 2)", "reversed(range(3))", "range(3, 0, -1)", "[1] * 3"] {
        let handler = format!("for attempt in {over}:\n{}", pass("time.sleep(1)"));
        assert_eq!(python("", &handler).attempts("reset"), Some(3), "{over}");
    }
    let counts_down = format!("for left in range(2, -1, -1):\n{}", pass("if left == 0:\n    raise"));
    assert_eq!(python("", &counts_down).attempts("reset"), Some(3));
    let some_waits =
        "for (const wait of [1, 2, 4, 8, 16].slice(0, 3)) { try { return await GET; } catch { await sleep(wait); } }";
    assert_eq!(javascript("", some_waits).attempts("reset"), Some(3));
}

#[test]
fn a_count_that_is_tested_alone_ends_its_loop() {
    let handler = format!("left = 10\nwhile left:\n{}", pass("left -= 1"));
    assert_eq!(python("", &handler).attempts("reset"), Some(10));
    let handler = "let left = 10; while (left--) { try { return await GET; } catch { await sleep(1000); } }";
    assert_eq!(javascript("", handler).attempts("reset"), Some(10));
}

#[test]
fn a_count_in_finally_rises_on_the_way_round() {
    let handler = format!("tries = 0\nwhile tries < 3:\n{}    finally:\n        tries += 1", pass("continue"));
    assert_eq!(python("", &handler).attempts("reset"), Some(3));
}

#[test]
fn a_list_of_waits_that_is_used_up_ends_its_loop() {
    let handler =
        format!("waits = [1, 2, 4]\nwhile True:\n{}", pass("if not waits:\n    raise\ntime.sleep(waits.pop(0))"));
    assert_eq!(python("", &handler).attempts("reset"), Some(4));
    let handler = "const waits = [1, 2, 4, 8, 8, 8];
        while (true) { try { return await GET; } catch (e) { if (waits.length === 0) throw e; await sleep(waits.shift()); } }";
    assert_eq!(javascript("", handler).attempts("reset"), Some(7));
    let handler = "waits := []time.Duration{time.Second, 2 * time.Second}
        for { if _, err := GET; err == nil || len(waits) == 0 { return }; time.Sleep(waits[0]); waits = waits[1:] }";
    assert!(!go("", handler).reports("unbounded-retry"));
}

#[test]
fn a_promise_that_is_returned_fails_after_its_try() {
    let tries =
        |returned| format!("for (let i = 0; i < 3; i++) {{ try {{ {returned}; }} catch {{ await sleep(1000); }} }}");
    assert_eq!(javascript("", &tries("return GET")).attempts("reset"), Some(1));
    assert_eq!(javascript("", &tries("return await GET")).attempts("reset"), Some(3));
    let check = "function check(answer) { if (answer.status >= 500) throw new Error('down'); return answer; }";
    let checked = tries("const answer = await fetch('http://stock/level'); return check(answer)");
    assert_eq!(javascript(check, &checked).attempts("503"), Some(3));
}

#[test]
fn a_generator_that_is_returned_fails_after_its_try() {
    let tries = |returned| format!("for attempt in range(3):\n{}", pass("time.sleep(1)").replace("GET.text", returned));
    let top = "def pages():\n    yield GET";
    assert_eq!(python(top, &tries("pages()")).attempts("reset"), Some(1));
    assert_eq!(python(top, &tries("list(pages())")).attempts("reset"), Some(3));
}

#[test]
fn a_call_that_is_written_again_for_its_failure_is_a_retry() {
    let post = "requests.post('http://stock/orders', timeout=2)";
    let again_after = |between| {
        format!("try:\n    return {post}\nexcept requests.ConnectionError:\n    {between}\n    return {post}")
    };
    let repeated = python("", &again_after("time.sleep(1)"));
    assert_eq!(repeated.attempts("reset"), Some(2));
    assert!(repeated.reports("non-idempotent-retry") && repeated.reports("backoff-without-jitter"));
    let mended_first = python("", &again_after("flask.g.create_queue()"));
    assert_eq!(mended_first.attempts("reset"), Some(2));
    assert!(!mended_first.reports("retry-without-backoff"));
    let next_host = "requests.get(next(flask.g.hosts), timeout=2)";
    let fails_over = format!("try:\n    return {next_host}\nexcept requests.ConnectionError:\n    return {next_host}");
    assert!(!python("", &fails_over).reports("retry-without-backoff"));
    assert_eq!(go("", "_, err := GET\nif err == nil { _, err = GET }").attempts("503"), Some(2));

    let repeated = go("func get() error { _, err := GET; return err }", "err := get()\nif err != nil { err = get() }");
    assert_eq!(repeated.attempts("reset"), Some(2));
    assert!(repeated.reports("retry-without-backoff"));
}

#[test]
fn a_generator_that_is_a_resource_changes_the_errors_of_its_body() {
    let top = "class Down(Exception): pass\n@contextlib.contextmanager\ndef translated():\n    try:\n        yield\n    \
               except requests.RequestException as error:\n        raise Down() from error";
    let catching = |kind| {
        format!(
            "for attempt in range(3):\n    try:\n        with translated():\n            return GET.text\n    except {kind}:\n        time.sleep(1)"
        )
    };
    assert_eq!(python(top, &catching("Down")).attempts("reset"), Some(3));
    assert_eq!(python(top, &catching("requests.RequestException")).attempts("reset"), Some(1));
    let of_a_class = "class Down(Exception): pass\nclass Errors:\n    def fail(self): raise Down()\n    @contextlib.contextmanager\n    \
                      def translated(self, strict=True):\n        try:\n            yield\n        except Exception:\n            \
                      if strict: self.fail()\nerrors = Errors()";
    assert_eq!(
        python(of_a_class, &catching("Down").replace("translated", "errors.translated")).attempts("reset"),
        Some(3)
    );
}

#[test]
fn handlers_that_a_resource_may_not_reach_are_not_run() {
    for body in [
        "if not quiet:\n        yield\n        return\n    try:\n        yield\n    except Exception: pass",
        "kinds = (KeyError,)\n    try:\n        yield\n    except kinds: pass",
    ] {
        let top = format!("@contextlib.contextmanager\ndef guarded(quiet=False):\n    {body}");
        let handler = "for attempt in range(3):\n    with guarded():\n        return GET.text";
        assert_eq!(python(&top, handler).attempts("reset"), Some(1), "{body}");
    }
}

#[test]
fn a_resource_gives_what_it_returns_when_it_is_entered() {
    let top = "class Pooled:\n    def __enter__(self):\n        return requests.Session()\n    def __exit__(self, *error): pass";
    let repo = python(top, "with Pooled() as session:\n    return session.get('http://stock/level').text");
    assert!(repo.reports("missing-timeout"));
}

#[test]
fn a_call_in_a_loops_condition_is_made_on_each_pass() {
    let top = "def is_sent():\n    try: return GET.ok\n    except requests.RequestException: return False";
    let handler = "tries = 0\nwhile tries < 3 and not is_sent():\n    tries += 1\n    time.sleep(1)";
    assert_eq!(python(top, handler).attempts("reset"), Some(3));
    assert!(python(top, handler).reports("backoff-without-jitter"));
    let top = "const isSent = () => GET.then(() => true, () => false);";
    for handler in [
        "let tries = 0; while (!(await isSent())) { if (++tries === 3) break; await sleep(10); }",
        "let tries = 0; do { await sleep(10); } while (!(await isSent()) && ++tries < 3);",
    ] {
        assert_eq!(javascript(top, handler).attempts("reset"), Some(3), "{handler}");
    }
    let top = "func ping() error { _, err := GET; return err }";
    assert_eq!(
        go(top, "for n := 1; ping() != nil && n < 3; n++ { time.Sleep(time.Second) }").attempts("reset"),
        Some(3)
    );
}

#[test]
fn a_loop_that_ignores_its_unknown_items_is_a_retry_with_an_unknown_count() {
    let repo = python("from tqdm import tqdm", &format!("for _ in tqdm(range(3)):\n{}", pass("pass")));
    assert_eq!(repo.attempts("reset"), None);
    assert_eq!(repo.json(&["inspect"])["layers"].as_array().map(Vec::len), Some(1));
    let for_each = "for item in flask.request.json:\n    try: return requests.get('http://stock/' + item, timeout=2)\n    \
                    except requests.ConnectionError: time.sleep(1)";
    assert!(!python("", for_each).reports("backoff-without-jitter"));
}

#[test]
fn a_loop_that_is_run_once_is_exact_only_if_a_failure_ends_it() {
    assert_eq!(python("", "for item in flask.request.json:\n    GET.raise_for_status()").attempts("reset"), Some(1));
    let goes_on = "for item in flask.request.json:\n    try: GET\n    except requests.ConnectionError: pass";
    assert_eq!(python("", goes_on).attempts("reset"), None);
    let by_channel = "for i := 0; i < 3; i++ {
        done := make(chan error, 1); go func() { _, err := GET; done <- err }(); if <-done == nil { return } }";
    assert_eq!(go("", by_channel).attempts("reset"), None);
}

#[test]
fn one_retry_that_is_used_inside_itself_multiplies() {
    let decorator = "def retry(work):\n    def wrapper():\n        for last in (0, 1):\n            try: return work()\n            \
                     except requests.RequestException:\n                if last: raise\n    return wrapper";
    let stacked = format!("{decorator}\n@retry\n@retry\ndef get(): return GET");
    assert_eq!(python(&stacked, "return get()").attempts("reset"), Some(4));
    let nested =
        format!("{decorator}\n@retry\ndef a(): return GET\n@retry\ndef b(): return a()\n@retry\ndef c(): return b()");
    assert_eq!(python(&nested, "return c()").attempts("reset"), Some(8));
    let helper = "async function retry(work) { for (let i = 1; ; i++) { try { return await work(); } catch (e) { if (i === 2) throw e; } } }
        const a = () => retry(() => GET); const b = () => retry(a);";
    assert_eq!(javascript(helper, "return retry(b);").attempts("reset"), Some(8));
}

#[test]
fn a_mixin_retries_the_base_beside_it() {
    let top = "class Base:\n    def get(self): return GET\nclass Retrying:\n    def get(self):\n        for _ in range(3):\n            \
               try: return super().get()\n            except requests.RequestException: pass\nclass Client(Retrying, Base): pass";
    assert_eq!(python(top, "return Client().get()").attempts("reset"), Some(3));
}

#[test]
fn a_function_may_be_called_again_by_its_helper() {
    let top = "def get(left):\n    try: return GET\n    except requests.RequestException: return again(left)\n\
               def again(left):\n    if left == 0: raise RuntimeError()\n    return get(left - 1)";
    assert_eq!(python(top, "return get(2)").attempts("reset"), Some(3));
}

#[test]
fn an_answer_of_requests_is_false_for_an_error() {
    let handler = "for _ in range(3):\n    answer = GET\n    if answer: return answer.text";
    assert_eq!(python("", handler).attempts("503"), Some(3));
}

#[test]
fn a_count_that_is_passed_by_reference_may_end_its_loop() {
    let handler = "bool More(ref int tries) => ++tries < 3;
        var tries = 0; while (true) { try { await GET; return; } catch (Exception) { if (!More(ref tries)) throw; } }";
    assert!(!csharp(handler).reports("unbounded-retry"));
    assert!(csharp(handler).reports("retry-without-backoff"));
}
