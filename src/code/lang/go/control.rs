//! Lowers loops, switches, selects and jumps.

use thin_vec::{ThinVec, thin_vec};

use super::Lower;
use super::scopes::fields;
use super::statements::listed;
use crate::code::ir::jumps::Enclosing;
use crate::code::ir::lowering::{Lowers, chained, children, if_chain};
use crate::code::ir::tree::Node;
use crate::code::ir::walk::Walk;
use crate::code::ir::{Expr, Kind, Loop, Name, Operator, Stmt};

impl<'t> Lower<'t> {
    pub(super) fn control(&mut self, node: Node<'t>, body: &mut Vec<Stmt>) {
        let label = node.parent().map_or("", |parent| self.base.field_text(parent, "label"));
        let named = node.named_child(0).map_or("", |label| self.base.text(label));
        let lower: fn(&mut Self, Node<'t>) -> Vec<Stmt> = match node.kind() {
            "break_statement" => return body.extend(self.base.jump(node, named, true)),
            "continue_statement" => return body.extend(self.base.jump(node, named, false)),
            "goto_statement" => return body.extend(self.base.goto(node, named)),
            "for_statement" if self.is_consumer(node) => return body.push(self.consumer(node, label)),
            "for_statement" => Self::looping,
            "expression_switch_statement" | "type_switch_statement" => Self::switch,
            "select_statement" => Self::select,
            "fallthrough_statement" => return,
            _ => return self.base.leave_out(node),
        };
        self.base.open_target(label, if node.kind() == "for_statement" { Enclosing::Loop } else { Enclosing::Switch });
        let inner = self.in_block(false, |this| lower(this, node));
        body.extend(self.base.close_target(node, inner));
    }

    pub(super) fn looping(&mut self, node: Node<'t>) -> Vec<Stmt> {
        let (mut looping, mut before) = (Loop::new(self.base.first_line(node), Vec::new()), Vec::new());
        let mut only_if = None;
        match children(node).first().filter(|head| head.kind() != "block") {
            Some(head) if head.kind() == "range_clause" => {
                let is_variadic =
                    self.local(self.base.field_text(*head, "right")).is_some_and(|local| local.is_variadic);
                let over = self.field(*head, "right");
                only_if = is_variadic.then(|| self.intrinsic(*head, "any", vec![over.clone()]));
                looping.each = Some(self.range(*head, over, &mut looping.body));
            }
            Some(head) if head.kind() == "for_clause" => self.clause(*head, &mut looping, &mut before),
            Some(condition) => looping.condition = Some(self.expression(*condition)),
            None => {}
        }
        looping.body.extend(node.child_by_field_name("body").map_or(Vec::new(), |body| self.block(body)));
        if let Some([target, Expr { kind: Kind::Call(over), .. }]) = &mut looping.each
            && over.callee.name() == Some("go.keys")
            && only_counts_with(target, &looping.body)
        {
            over.callee.kind = Kind::Name("go.count".into());
        }
        let looping = Stmt::Loop(Box::new(looping));
        before.push(match only_if {
            Some(any) => Stmt::If(any, thin_vec![looping], ThinVec::new()),
            None => looping,
        });
        before
    }

    fn range(&mut self, head: Node<'t>, over: Expr, body: &mut Vec<Stmt>) -> [Expr; 2] {
        let names = head.child_by_field_name("left").map_or(Vec::new(), children);
        let mut targets: Vec<Expr> = names.into_iter().map(|name| self.declare(name, None)).collect();
        let last = targets.pop().unwrap_or(self.base.at(head, Kind::Missing));
        let Some(key) = targets.pop() else { return [last, self.intrinsic(head, "keys", vec![over])] };
        body.push(key.declared_as(self.base.unknown(head)));
        [last, over]
    }

    fn clause(&mut self, head: Node<'t>, looping: &mut Loop, before: &mut Vec<Stmt>) {
        self.initialiser(head, before);
        let condition = head.child_by_field_name("condition");
        // `i < len(items)` takes each item in turn, as `range` does.
        let length = condition.filter(|condition| self.base.text(*condition).contains(" < len("));
        let items =
            length.and_then(|test| test.child_by_field_name("right")?.child_by_field_name("arguments")?.named_child(0));
        if let (Some(test), Some(items)) = (length, items) {
            let items = self.expression(items);
            looping.each = Some([self.field(test, "left"), self.intrinsic(head, "keys", vec![items])]);
            return;
        }
        looping.condition = condition.map(|condition| self.expression(condition));
        looping.step = self.sequence(head.child_by_field_name("update").as_slice());
    }

    fn switch(&mut self, node: Node<'t>) -> Vec<Stmt> {
        let mut body = Vec::new();
        self.initialiser(node, &mut body);
        let subject = node.child_by_field_name("value").map(|written| {
            let value = self.expression(written);
            let held = match node.child_by_field_name("alias").and_then(|alias| alias.named_child(0)) {
                Some(alias) => self.declare(alias, None),
                None => self.base.at(written, Kind::Name(Name::from(format!("switch'{}", node.start_byte())))),
            };
            body.push(held.clone().declared_as(value));
            held
        });
        let clauses: Vec<Node> = children(node).into_iter().filter(|child| child.kind().ends_with("_case")).collect();
        let falls = |clause: &Node| listed(*clause).last().is_some_and(|last| last.kind() == "fallthrough_statement");
        let cases = clauses.chunk_by(|before, _| falls(before)).map(|run| self.case(run, subject.as_ref())).collect();
        body.extend(if_chain(cases));
        body
    }

    /// Clauses that fall through to each other are one case, in which a flag says that an earlier one has run.
    fn case(&mut self, run: &[Node<'t>], subject: Option<&Expr>) -> (Option<Expr>, Vec<Stmt>) {
        let mut tests: Vec<_> = run.iter().map(|clause| self.case_test(*clause, subject)).collect();
        if let [only] = run {
            return (tests.remove(0), self.block(*only));
        }
        let fell = self.base.at(run[0], Kind::Name(format!("fell'{}", run[0].start_byte()).into()));
        let set = |to| fell.clone().declared_as(Expr { kind: Kind::Bool(to), span: fell.span });
        let mut body = vec![set(false)];
        for (clause, test) in run.iter().zip(&tests) {
            let test = fell.clone().binary(Operator::Or, test.clone().unwrap_or(self.base.unknown(*clause)));
            let own = self.block(*clause);
            match run.last() == Some(clause) {
                true => body.extend(own),
                false => body.push(Stmt::If(test, [set(true)].into_iter().chain(own).collect(), ThinVec::new())),
            }
        }
        (tests.into_iter().collect::<Option<_>>().and_then(|tests| chained(tests, Operator::Or)), body)
    }

    fn case_test(&mut self, clause: Node<'t>, subject: Option<&Expr>) -> Option<Expr> {
        let values = clause.child_by_field_name("value").map_or(Vec::new(), children);
        let values: Vec<Expr> = values.into_iter().map(|value| self.expression(value)).collect();
        match (clause.kind(), subject.cloned()) {
            ("default_case", _) => None,
            ("type_case", Some(subject)) if self.base.field_text(clause, "type") == "nil" => {
                Some(subject.binary(Operator::Equal, self.base.at(clause, Kind::Null)))
            }
            ("type_case", Some(subject)) => {
                let types = fields(clause, "type").into_iter().map(|kind| self.type_of(kind)).collect();
                Some(subject.binary(Operator::Is, self.list(clause, types)))
            }
            (_, Some(subject)) => Some(subject.binary(Operator::In, self.list(clause, values))),
            (_, None) => chained(values, Operator::Or),
        }
    }

    /// A case that waits for cancellation, or that only leaves while another goes on, is taken not to be chosen.
    fn select(&mut self, node: Node<'t>) -> Vec<Stmt> {
        let clauses = children(node);
        let cancels = |clause: &Node| self.base.field_text(*clause, "communication").ends_with(".Done()");
        let one_goes_on = clauses.iter().any(|clause| !cancels(clause) && !self.ends_in_jump(*clause));
        let only_leaves = |clause: &Node| {
            let received = self.base.field_text(*clause, "communication");
            one_goes_on && received.starts_with("<-") && !received.ends_with(".C") && self.ends_in_jump(*clause)
        };
        let unlikely: Vec<bool> = clauses.iter().map(|clause| cancels(clause) || only_leaves(clause)).collect();
        let last = unlikely.iter().rposition(|unlikely| !unlikely).unwrap_or(0);
        let mut body = Vec::new();
        for (clause, _) in clauses.iter().zip(&unlikely).filter(|(_, unlikely)| **unlikely) {
            body.push(Stmt::Expr(match clause.child_by_field_name("communication") {
                Some(received) if self.base.text(received).ends_with(".Done()") => self.field(received, "right"),
                _ => self.intrinsic(*clause, "may_end", Vec::new()),
            }));
        }
        let blocks = clauses.iter().all(|clause| clause.kind() != "default_case");
        let case = |(index, clause): (usize, Node<'t>)| {
            let test = if unlikely[index] { Kind::Bool(false) } else { Kind::Unknown(ThinVec::new()) };
            let statements = [clause.child_by_field_name("communication").as_slice(), &listed(clause)].concat();
            let mut body = self.in_block(false, |this| this.sequence(&statements));
            if blocks && !unlikely[index] {
                body.splice(..0, self.wait_for_signal(clause));
            }
            ((index != last).then(|| self.base.at(clause, test)), body)
        };
        body.extend(if_chain(clauses.into_iter().enumerate().map(case).collect()));
        body
    }

    /// A case that only waits for a plain channel, as for a wake-up that other code sends.
    fn wait_for_signal(&mut self, clause: Node<'t>) -> Option<Stmt> {
        let received = clause
            .child_by_field_name("communication")
            .filter(|received| self.base.text(*received).starts_with("<-"))?;
        let channel = received.child_by_field_name("right")?.child_by_field_name("operand")?;
        let is_plain = channel.kind() != "call_expression" && !self.base.text(channel).ends_with(".C");
        let channel = is_plain.then(|| self.expression(channel))?;
        Some(Stmt::Expr(self.intrinsic(clause, "await", vec![channel])))
    }
}

/// `range` takes a number as well as a collection. With no type to go by, sums that pick no item say it is a number.
fn only_counts_with(variable: &Expr, body: &[Stmt]) -> bool {
    use Operator::*;
    let is_it = |part: &Expr| part.name().is_some() && part.name() == variable.name();
    let is_number = |part: &Expr| matches!(part.kind, Kind::Number(_));
    let counts = |expr: &Expr| match &expr.kind {
        Kind::Binary(Less | LessOrEqual | Greater | GreaterOrEqual | ShiftLeft | Multiply, parts) => {
            parts.iter().any(is_it)
        }
        Kind::Binary(Add | Equal | NotEqual, parts) => parts.iter().any(is_it) && parts.iter().any(is_number),
        _ => false,
    };
    let picks = |expr: &Expr| matches!(&expr.kind, Kind::Index(parts) if Walk::of_expr(&parts[1]).exprs().any(is_it));
    Walk::of_block(body).exprs().any(counts) && !Walk::of_block(body).exprs().any(picks)
}
