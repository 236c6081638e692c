//! Labelled jumps and `goto`. The IR's jumps leave only the innermost statement, so one that goes further sets a flag
//! and is repeated outside.

use std::ops::Range;

use thin_vec::ThinVec;

use super::lowering::{Lowering, Written};
use super::tree::Node;
use super::{Expr, Kind, Loop, Name, Stmt};

#[derive(Clone, Copy, PartialEq)]
pub enum Enclosing {
    Loop,
    Switch,
    /// Only a jump that names its label leaves it.
    Block,
    /// The statements after a label that a `goto` goes back to. Only that repeats them.
    Repeated,
}

/// A statement that a jump can leave or repeat.
pub(super) struct Target {
    label: Name,
    kind: Enclosing,
    /// Some `Break` leaves it.
    is_left: bool,
    /// Jumps that pass through it on their way further out: the label, and whether each is a `break`.
    passing: Vec<(Name, bool)>,
}

/// Some statements of a list, and the target to open around them.
pub struct GotoPart {
    pub range: Range<usize>,
    pub label: String,
    pub kind: Enclosing,
}

impl Enclosing {
    fn loops(self) -> bool {
        matches!(self, Self::Loop | Self::Repeated)
    }
}

impl Lowering<'_> {
    /// Pair it with [`Self::close_target`].
    pub fn open_target(&mut self, label: &str, kind: Enclosing) {
        self.targets.push(Target { label: label.into(), kind, is_left: false, passing: Vec::new() });
    }

    /// `inner` is the loop, or the statements of a target of any other kind.
    pub fn close_target(&mut self, node: impl Written, mut inner: Vec<Stmt>) -> Vec<Stmt> {
        let Some(target) = self.targets.pop() else { return inner };
        let mut body = match target.kind {
            Enclosing::Repeated => {
                inner.push(Stmt::Break);
                vec![Stmt::Loop(Box::new(Loop::new(self.first_line(node.bytes()), inner)))]
            }
            Enclosing::Switch | Enclosing::Block if target.is_left => vec![Stmt::Breakable(inner.into())],
            _ => inner,
        };
        for (label, breaks) in target.passing {
            let flag = self.flag(node.bytes(), &label, breaks);
            body.insert(0, flag.clone().declared_as(self.at(node.bytes(), Kind::Bool(false))));
            body.push(Stmt::If(flag, self.jump(node.bytes(), &label, breaks).into(), ThinVec::new()));
        }
        body
    }

    /// A `break`, or else a `continue`. The label may be empty.
    pub fn jump(&mut self, node: impl Written, label: &str, breaks: bool) -> Vec<Stmt> {
        let is_meant = |target: &Target| match label {
            "" => target.kind == Enclosing::Loop || (breaks && target.kind == Enclosing::Switch),
            _ => *target.label == *label && (breaks || target.kind.loops()),
        };
        let Some(meant) = self.targets.iter().rposition(is_meant) else {
            self.leave_out_as("jump", node);
            return Vec::new();
        };
        if self.targets[meant + 1..].iter().all(|inner| !breaks && !inner.kind.loops()) {
            self.targets[meant].is_left |= breaks;
            return vec![if breaks { Stmt::Break } else { Stmt::Continue }];
        }
        let Some(inner) = self.targets.last_mut() else { return Vec::new() };
        inner.is_left = true;
        if !inner.passing.contains(&(label.into(), breaks)) {
            inner.passing.push((label.into(), breaks));
        }
        vec![self.flag(node.bytes(), label, breaks).declared_as(self.at(node, Kind::Bool(true))), Stmt::Break]
    }

    pub fn goto(&mut self, node: impl Written, label: &str) -> Vec<Stmt> {
        let label = goto_label(label);
        let goes_back = self.targets.iter().any(|target| *target.label == label && target.kind == Enclosing::Repeated);
        self.jump(node, &label, !goes_back)
    }

    /// The part of a list of statements that a `goto` leaves or repeats, if there is one that isn't open yet.
    pub fn goto_part(&self, nodes: &[Node]) -> Option<GotoPart> {
        let (start, end) = (nodes.first()?.start_byte(), nodes.last()?.end_byte());
        let labelled = || nodes.iter().enumerate().filter(|(_, node)| node.kind() == "labeled_statement");
        let label = |node: &Node| node.named_child(0).map_or("", |label| self.text(label));
        let is_new = |node: &Node, kind, text: Range<usize>| {
            let jump = goto_label(label(node));
            !self.targets.iter().any(|target| target.kind == kind && *target.label == jump)
                && self.text(text).contains(&jump)
        };
        let ahead = labelled().rfind(|(_, node)| is_new(node, Enclosing::Block, start..node.start_byte()));
        let (node, kind, range) = match ahead {
            Some((index, node)) => (node, Enclosing::Block, 0..index),
            None => {
                let (index, node) =
                    labelled().find(|(_, node)| is_new(node, Enclosing::Repeated, node.start_byte()..end))?;
                (node, Enclosing::Repeated, index..nodes.len())
            }
        };
        Some(GotoPart { range, label: goto_label(label(node)), kind })
    }

    fn flag(&self, node: impl Written, label: &str, breaks: bool) -> Expr {
        self.at(node, Kind::Name(format!("{label}'{breaks}").into()))
    }
}

/// A label may name a loop for `break` as well as a place for `goto`.
fn goto_label(label: &str) -> String {
    format!("goto {label}")
}
