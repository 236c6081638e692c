//! The answer of `stormlint simulate`.

use serde::Serialize;
use serde_json::json;

use super::text;
use crate::model::{Seconds, spoken};
use crate::simulate::{Run, Step};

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
    pub configured: Run,
    pub advised: Run,
}

impl Simulation {
    pub fn json(&self) -> String {
        format!("{:#}\n", json!(self))
    }

    pub fn text(&self) -> String {
        format!("{}\n\n{}\n{}\n", self.about, text::joined(text::columns(&self.rows())), self.note)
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
        let recovery = |seconds| format!("{} after the outage", spoken(seconds));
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
