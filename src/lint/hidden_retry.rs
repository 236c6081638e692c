use super::context::Context;
use super::retrying::Retrying;
use crate::model::{Finding, LayerKind, Outcomes, Severity, UNLIMITED};
use crate::wording;

pub fn check(context: &Context) -> Vec<Finding> {
    context.retrying_layers().filter_map(|uses| hidden(context, uses)).collect()
}

fn hidden(context: &Context, mut uses: Vec<&Retrying>) -> Option<Finding> {
    uses.retain(|retrying| retrying.retry.attempts.is_default() && !retrying.retry.reconnects);
    let Retrying { layer, retry, .. } = uses.iter().max_by_key(|retrying| retrying.retry.attempts.get())?;
    if !matches!(layer.kind, LayerKind::Client | LayerKind::Wrapper | LayerKind::Job) {
        return None;
    }
    let attempts = retry.attempts.get().filter(|attempts| *attempts != UNLIMITED);
    let faults = uses.iter().fold(Outcomes::NONE, |faults, retrying| faults | retrying.faults);
    let mut finding = context.layer_finding(&uses, layer.span, wording::attempts(layer));
    finding.severity = Severity::Note;
    finding.attempts = attempts.map(u64::from);
    finding.message = format!(
        "{} tries {} after {}, and the count is written nowhere",
        layer.name,
        attempts.map_or("without limit".into(), |attempts| format!("{attempts} times")),
        wording::failures(faults)
    );
    let clause = layer.advice.set_attempts.as_deref().unwrap_or("set it");
    finding.help = format!("write the count where readers will see it: {clause}");
    finding.fix = layer.advice.count_edit.clone();
    Some(finding)
}
