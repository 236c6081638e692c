//! `stormlint simulate` against known results, and against `trace`.

mod common;

use common::{Repo, rows};
use serde_json::Value;

fn simulate(repo: &Repo, flags: &str) -> Value {
    repo.json(&format!("simulate --to payments {flags}").split(' ').collect::<Vec<_>>())
}

#[test]
fn two_layers_of_three_make_nine_of_each_request() {
    let got = simulate(&common::amplified_stack(), "--from edge --clients 50 --capacity 100 --fault 503");
    assert_eq!(got["configured"]["requests"], 450);
}

#[test]
fn a_budget_of_a_tenth_adds_a_tenth() {
    let repo = common::stack();
    let budget = "circuit_breakers: {thresholds: [{retry_budget: {budget_percent: {value: 10}}}]}\n      type:";
    repo.replace("edge/envoy.yaml", "type: STRICT_DNS", &format!("{budget} STRICT_DNS"));
    let got = simulate(&repo, "--from edge --rate 100 --capacity 500 --fault 503 --outage 30s --after 0s");
    assert_eq!(got["configured"]["final_load"], 110.0);
}

#[test]
fn one_retry_keeps_a_busy_store_down() {
    let repo = common::stack();
    repo.replace("edge/envoy.yaml", "num_retries: 2", "num_retries: 1");
    let busy = simulate(&repo, "--from edge --rate 280 --capacity 300")["configured"].take();
    assert!((555.0..565.0).contains(&busy["final_load"].as_f64().unwrap()));
    assert_eq!((&busy["final_useful"], &busy["recovers_after"]), (&0.0.into(), &Value::Null));
    let quiet = simulate(&repo, "--from edge --rate 100 --capacity 300")["configured"].take();
    assert!(quiet["recovers_after"].as_f64().unwrap() < 20.0);
    assert_eq!(quiet["final_useful"], 100.0);
}

#[test]
fn jitter_flattens_retries_that_would_arrive_together() {
    let repo = common::amplified_stack();
    repo.replace("inner/nginx.conf", "error http_503", "timeout");
    let got = simulate(&repo, "--from inner --clients 200 --capacity 100 --step 10ms --after 0s");
    assert!(rows(&got["configured"], "steps")[550..].iter().any(|step| step["load"] == 200));
    assert!(rows(&got["advised"], "steps")[550..].iter().all(|step| step["load"].as_u64() < Some(10)));
}

#[test]
fn one_request_agrees_with_trace() {
    common::check_each_case(|repo, expect| {
        let differs = |row: &Value| {
            let traced = repo.traced(row).ok()?;
            let simulated = match repo.asked(&["simulate", "--once"], row) {
                Ok(answer) => answer["configured"]["requests"].clone(),
                Err(error) if error.contains("no such request") => 0.into(),
                Err(error) if error.contains("events") && traced.as_u64().is_none_or(|count| count > 100_000) => {
                    return None;
                }
                Err(error) => error.into(),
            };
            let endless = traced == "unbounded" && simulated.as_u64() > Some(1000);
            (simulated != traced && !endless).then(|| format!("{simulated}, not {traced}, for {row}"))
        };
        Ok(rows(expect, "trace").iter().filter_map(differs).collect())
    });
}
