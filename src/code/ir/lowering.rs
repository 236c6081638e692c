//! What every front end needs to turn a syntax tree into the IR.

use std::ops::Range;

use thin_vec::ThinVec;

use super::jumps::Target;
use super::parsing::Parsed;
use super::tree::Node;
use super::{Expr, Function, Kind, Module, Name, Operator, Role, Stmt, SyntaxError};
use crate::model::{FileId, Span};

/// Syntax nested deeper than this is unknown.
pub const DEEPEST: u32 = 160;
/// Each link of a chain is a level of the IR, so a longer chain is built from halves.
const LONGEST_CHAIN: usize = 32;
/// How many later cases of a switch one case may fall through.
const LONGEST_FALL: usize = 4;

/// A stretch of the source.
pub trait Written {
    fn bytes(&self) -> Range<usize>;
}

impl Written for Node<'_> {
    fn bytes(&self) -> Range<usize> {
        self.byte_range()
    }
}

impl Written for &[Node<'_>] {
    fn bytes(&self) -> Range<usize> {
        self.first().map_or(0..0, |first| first.byte_range())
    }
}

impl Written for Range<usize> {
    fn bytes(&self) -> Range<usize> {
        self.clone()
    }
}

pub struct Lowering<'t> {
    file: FileId,
    source: &'t str,
    depth: u32,
    /// For each open function, the outer variables and fields that it assigns.
    assigns: Vec<Vec<Name>>,
    /// For each open function, whether it yields.
    yields: Vec<bool>,
    /// The statements around the open one that a jump can leave, innermost last.
    pub(super) targets: Vec<Target>,
    /// Those of the functions around the open one.
    outer_targets: Vec<Vec<Target>>,
    pub module: Module,
}

impl<'t> Lowering<'t> {
    pub fn new(file: FileId, source: &'t str) -> Self {
        let (assigns, yields, targets, outer_targets, module) = Default::default();
        Self { file, source, depth: 0, assigns, yields, targets, outer_targets, module }
    }

    pub fn of_parsed(file: FileId, source: &'t str, parsed: &Parsed) -> Self {
        let mut lowering = Self::new(file, source);
        if let Some(error) = parsed.error.clone() {
            let span = lowering.first_line(error);
            lowering.module.syntax_error = Some(SyntaxError { span, detail: None, is_broken: parsed.is_broken });
        }
        lowering
    }

    /// Records syntax that the front end has no lowering for.
    pub fn leave_out(&mut self, node: Node) {
        self.leave_out_as(node.kind(), node);
    }

    pub fn leave_out_as(&mut self, kind: &str, node: impl Written) {
        let span = self.first_line(node);
        self.module.not_lowered.push((kind.into(), span));
    }

    /// As [`Self::leave_out`], for syntax that has a value.
    pub fn not_lowered(&mut self, node: Node) -> Expr {
        self.leave_out(node);
        self.unknown(node)
    }

    /// A variable for the lowering's own use.
    pub fn temporary(&self, purpose: &str, node: impl Written) -> Expr {
        self.at(node.bytes(), Kind::Name(format!("{purpose} {}", node.bytes().end).into()))
    }

    /// All that is written before a node.
    pub fn text_before(&self, node: impl Written) -> &'t str {
        self.text(0..node.bytes().start)
    }

    /// Mending may add closing braces after the end of the source.
    fn within(&self, node: impl Written) -> Range<usize> {
        node.bytes().start.min(self.source.len())..node.bytes().end.min(self.source.len())
    }

    pub fn text(&self, node: impl Written) -> &'t str {
        self.source.get(self.within(node)).unwrap_or("")
    }

    pub fn field_text(&self, node: Node, field: &str) -> &'t str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    pub fn span(&self, node: impl Written) -> Span {
        Span::new(self.file, self.within(node))
    }

    pub fn first_line(&self, node: impl Written) -> Span {
        let length = self.text(node.bytes()).lines().next().map_or(0, |line| line.trim_end().len());
        self.span(node.bytes().start..node.bytes().start + length)
    }

    pub fn at(&self, node: impl Written, kind: Kind) -> Expr {
        Expr { kind, span: self.span(node) }
    }

    pub fn name(&self, node: impl Written) -> Expr {
        self.at(node.bytes(), Kind::Name(self.text(node).into()))
    }

    pub fn unknown(&self, node: impl Written) -> Expr {
        self.at(node, Kind::Unknown(ThinVec::new()))
    }

    /// Reads `1_000`, `0x10`, `0b11`, `0o17`, `2.5f` and `5000L`.
    pub fn number(&self, node: impl Written) -> Expr {
        let digits = self.text(node.bytes()).replace('_', "").to_ascii_lowercase();
        let whole = |digits: &str, radix| {
            u64::from_str_radix(digits.trim_end_matches(['l', 'u', 'n']), radix).ok().map(|number| number as f64)
        };
        let value = match digits.split_at_checked(2) {
            Some(("0x", digits)) => whole(digits, 16),
            Some(("0o", digits)) => whole(digits, 8),
            Some(("0b", digits)) => whole(digits, 2),
            _ => digits.trim_end_matches(char::is_alphabetic).parse().ok(),
        };
        value.map_or(self.unknown(node.bytes()), |value| self.at(node, Kind::Number(value)))
    }

    /// Joins the parts of a string with holes, or gives the one literal that it is.
    pub fn template(&self, node: impl Written, mut parts: Vec<Expr>) -> Expr {
        match &mut parts[..] {
            [] => self.at(node, Kind::Text("".into())),
            [Expr { kind: Kind::Text(text), .. }] => self.at(node, Kind::Text(std::mem::take(text))),
            _ => self.at(node, Kind::Template(parts.into())),
        }
    }

    /// `target = value`, or with an operator `target op= value`.
    pub fn assignment(&mut self, node: impl Written, target: Expr, operator: Option<Operator>, value: Expr) -> Expr {
        if let (Some(assigns), Kind::Name(name) | Kind::Member(_, name)) = (self.assigns.last_mut(), &target.kind) {
            assigns.push(*name);
        }
        let value = match operator {
            Some(operator) => target.clone().binary(operator, value),
            None => value,
        };
        self.at(node, Kind::Assign(Box::new([target, value])))
    }

    /// Whether there is room to go one level deeper, into `node`. Pair a `true` with [`Self::ascend`].
    pub fn descend(&mut self, node: impl Written) -> bool {
        let has_room = self.has_room_for(1, node);
        self.depth += u32::from(has_room);
        self.module.size += 1;
        has_room
    }

    /// Whether there is room for this many more levels, such as one for each clause of `node`.
    pub fn has_room_for(&mut self, levels: usize, node: impl Written) -> bool {
        let has_room = levels < (DEEPEST - self.depth) as usize;
        if !has_room && self.module.too_deep.is_none() && !node.bytes().is_empty() {
            self.module.too_deep = Some(self.first_line(node));
        }
        has_room
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub fn open_function(&mut self) {
        self.assigns.push(Vec::new());
        self.yields.push(false);
        self.outer_targets.push(std::mem::take(&mut self.targets));
    }

    pub fn note_yield(&mut self) {
        self.yields.last_mut().into_iter().for_each(|yields| *yields = true);
    }

    pub fn close_function(&mut self, mut function: Function, mut body: Option<Vec<Stmt>>) -> Expr {
        body.iter_mut().for_each(|body| self.loop_repeats(body));
        self.targets = self.outer_targets.pop().unwrap_or_default();
        let mut assigns = self.assigns.pop().unwrap_or_default();
        assigns.sort_by_key(|name| name.as_str());
        assigns.dedup();
        if function.role != Role::Constructor {
            self.assigns.last_mut().into_iter().for_each(|outer| outer.extend(assigns.iter().cloned()));
            function.assigns = assigns;
        }
        (function.body, function.is_generator) = (body, self.yields.pop() == Some(true));
        Expr { span: function.head, kind: Kind::Function(Box::new(function)) }
    }

    pub fn finish(self, body: Vec<Stmt>) -> Module {
        Module { body, ..self.module }
    }
}

/// A front end that walks a [`Node`], and the ways to lower a node's parts.
pub trait Lowers<'t> {
    fn base(&self) -> &Lowering<'t>;

    fn expression(&mut self, node: Node<'t>) -> Expr;

    /// A part that `parent` should have, and is unknown without.
    fn part_of(&mut self, parent: Node<'t>, part: Option<Node<'t>>) -> Expr {
        part.map_or(self.base().unknown(parent), |part| self.expression(part))
    }

    fn field(&mut self, node: Node<'t>, field: &str) -> Expr {
        self.part_of(node, node.child_by_field_name(field))
    }

    /// An operand that may be left out.
    fn first(&mut self, node: Node<'t>) -> Expr {
        children(node).first().map_or(self.base().at(node, Kind::Missing), |child| self.expression(*child))
    }

    fn last(&mut self, node: Node<'t>) -> Expr {
        self.part_of(node, children(node).pop())
    }
}

/// The named children.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children().collect()
}

pub fn child_of<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.named_children().find(|child| child.kind() == kind)
}

pub fn has_token(node: Node, token: &str) -> bool {
    node.children().any(|child| child.kind() == token)
}

/// A literal's text with its common escapes read.
pub fn unescaped(text: &str) -> Box<str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut letters = text.chars();
    let mut next = || match letters.next()? {
        '\\' => letters.next().map(|letter| if letter == 'n' { '\n' } else { letter }),
        letter => Some(letter),
    };
    std::iter::from_fn(&mut next).collect::<String>().into()
}

/// Cases as a chain of `if`s; a case with no condition is the default.
pub fn if_chain(cases: Vec<(Option<Expr>, Vec<Stmt>)>) -> Vec<Stmt> {
    let (tested, default): (Vec<_>, Vec<_>) = cases.into_iter().partition(|(condition, _)| condition.is_some());
    let last = default.into_iter().next().map_or(Vec::new(), |(_, body)| body);
    let mut tested: Vec<_> = tested.into_iter().filter_map(|(condition, body)| Some((condition?, body))).collect();
    if tested.len() <= DEEPEST as usize {
        return nested(tested, last);
    }
    // Shorter chains stand side by side, and a flag says that no case has matched yet.
    let span = tested[0].0.span;
    let flag = Expr { kind: Kind::Name(format!("unmatched {}", span.start).into()), span };
    let set = |to| flag.clone().declared_as(Expr { kind: Kind::Bool(to), span });
    let mut body = vec![set(true)];
    while !tested.is_empty() {
        let chain = nested(tested.drain(..tested.len().min(DEEPEST as usize)).collect(), vec![set(true)]);
        body.push(Stmt::If(flag.clone(), [set(false)].into_iter().chain(chain).collect(), ThinVec::new()));
    }
    body.push(Stmt::If(flag, last.into(), ThinVec::new()));
    body
}

/// Gives each case of a switch the statements of those that it falls through to.
pub fn falling_through(mut cases: Vec<(Option<Expr>, Vec<Stmt>)>) -> Vec<(Option<Expr>, Vec<Stmt>)> {
    for index in 0..cases.len() {
        for next in (index + 1..cases.len()).take(LONGEST_FALL) {
            if !goes_on(&cases[index].1) {
                break;
            }
            let later = cases[next].1.clone();
            cases[index].1.extend(later);
        }
    }
    cases
}

/// Whether what follows these statements may run.
fn goes_on(body: &[Stmt]) -> bool {
    match body.last() {
        Some(Stmt::Break | Stmt::Continue | Stmt::Return(_) | Stmt::Throw(_)) => false,
        Some(Stmt::If(_, then, otherwise)) => goes_on(then) || goes_on(otherwise),
        Some(Stmt::Try(attempt)) => goes_on(&attempt.body) || attempt.catches.iter().any(|catch| goes_on(&catch.body)),
        _ => true,
    }
}

fn nested(cases: Vec<(Expr, Vec<Stmt>)>, last: Vec<Stmt>) -> Vec<Stmt> {
    cases.into_iter().rfold(last, |rest, (condition, body)| vec![Stmt::If(condition, body.into(), rest.into())])
}

/// The parts joined by `and` or by `or`.
pub fn chained(mut parts: Vec<Expr>, operator: Operator) -> Option<Expr> {
    if parts.len() <= LONGEST_CHAIN {
        return parts.into_iter().reduce(|left, right| left.binary(operator, right));
    }
    let later = parts.split_off(parts.len() / 2);
    Some(chained(parts, operator)?.binary(operator, chained(later, operator)?))
}
