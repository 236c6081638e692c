//! The answer of `stormlint simulate`.

use serde::Serialize;
use serde_json::json;

use super::text;
use crate::model::{Seconds, spoken};
use crate::simulate::{Run, SHORT_QUEUE, Step};

const CHART_WIDTH: usize = 38;
const BARS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

#[derive(Serialize)]
pub struct Simulation {
    pub version: u32,
    pub about: String,
    pub note: &'static str,
    pub capacity: f64,
    pub step: Seconds,
    pub outage: [Seconds; 2],
    /// Why a run doesn't recover, and what would help.
    pub conclusions: Vec<String>,
    pub configured: Run,
    pub advised: Run,
    /// The advice and a short queue at the target, where the advice alone isn't enough.
    pub short_queue: Option<Run>,
}

impl Simulation {
    pub fn conclude(&mut self, target: &str) {
        let (capacity, before) = (self.capacity, &self.configured.steps[..(self.outage[0] / self.step) as usize]);
        let usual = (before.iter().map(|step| step.load).sum::<u64>() as f64 / self.outage[0]).round();
        if usual > capacity {
            let over = format!("{target} is overloaded before the outage: it gets {usual} requests a second.");
            return self.conclusions.push(over);
        }
        let runs = [("As configured", &self.configured), ("With the advice", &self.advised)];
        let failed = runs.into_iter().filter(|(_, run)| run.recovers_after.is_none());
        self.conclusions = failed.map(|(name, run)| format!("{name}, {}.", self.why_down(run, target))).collect();
        if let Some(seconds) = self.short_queue.as_ref().and_then(|run| run.recovers_after) {
            self.conclusions.push(format!(
                "Fewer retries are not enough here. If {target} also answers 503 at once when {} of work is waiting, \
                 it recovers {}.",
                spoken(SHORT_QUEUE),
                recovery(seconds)
            ));
        }
    }

    fn why_down(&self, run: &Run, target: &str) -> String {
        let (load, capacity) = (run.final_load, self.capacity);
        match run.steps.iter().rfind(|step| step.load > 0).is_some_and(|step| step.backed_up) {
            true if load >= capacity => {
                format!(
                    "{target} still gets {load} requests a second and serves {capacity}, so its queue doesn't drain"
                )
            }
            true => format!(
                "the queue of {target} drains by only {} a second; raise --after to see it end",
                capacity - load
            ),
            false => "requests still fail near the end of the run; raise --after to see whether that lasts".into(),
        }
    }

    pub fn json(&self) -> String {
        format!("{:#}\n", json!(self))
    }

    pub fn text(&self) -> String {
        let words = text::joined(self.conclusions.iter().cloned().chain([self.note.into()]));
        format!("{}\n\n{}\n{words}", self.about, text::joined(text::columns(&self.rows())))
    }

    /// The figures, with charts of load and useful work over time.
    pub fn rows(&self) -> Vec<Vec<String>> {
        let mut rows = self.figures();
        rows.insert(1, self.row("load", |run| self.chart(run, |step| step.load)));
        rows.insert(2, self.row("useful work", |run| self.chart(run, |step| step.useful)));
        rows
    }

    fn row(&self, name: &str, cell: impl Fn(&Run) -> String) -> Vec<String> {
        vec![name.into(), cell(&self.configured), cell(&self.advised)]
    }

    pub fn figures(&self) -> Vec<Vec<String>> {
        vec![
            vec![String::new(), "as configured".into(), "with stormlint's advice".into()],
            self.row("requests", |run| run.requests.to_string()),
            self.row("peak load", |run| format!("{}/s", run.peak_load)),
            self.row("final load", |run| format!("{}/s", run.final_load)),
            self.row("final useful", |run| format!("{}/s", run.final_useful)),
            self.row("recovers", |run| run.recovers_after.map_or("not within the run".into(), recovery)),
        ]
    }

    /// All charts share one scale.
    fn chart(&self, run: &Run, count: fn(&Step) -> u64) -> String {
        let top = (self.configured.peak_load.max(self.advised.peak_load) * self.step).max(1.0);
        let bar = |steps: &[Step]| {
            let height = steps.iter().map(count).max().unwrap_or(0) as f64 / top;
            BARS[((height * 8.0).ceil() as usize).min(8)]
        };
        run.steps.chunks(run.steps.len().div_ceil(CHART_WIDTH)).map(bar).collect()
    }
}

fn recovery(seconds: Seconds) -> String {
    if seconds > 0.0 { format!("{} after the outage", spoken(seconds)) } else { "as the outage ends".into() }
}
