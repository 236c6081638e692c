//! Lowers `match` to the tests that its patterns stand for.

use ruff_python_ast as ast;
use ruff_python_ast::{Pattern, Singleton};

use thin_vec::{ThinVec, thin_vec};

use super::{Lower, place};
use crate::code::ir::lowering::{chained, if_chain};
use crate::code::ir::{Expr, Kind, Operator, Passing, Stmt};

impl<'t> Lower<'t> {
    pub(super) fn matching(&mut self, choice: &'t ast::StmtMatch) -> Vec<Stmt> {
        let subject = self.base.temporary("subject", place(&*choice.subject));
        let mut body = vec![subject.clone().declared_as(self.expression(&choice.subject))];
        let case = |case: &'t ast::MatchCase| {
            let mut test = self.pattern(&subject, &case.pattern);
            if let Some(guard) = &case.guard {
                test = test.binary(Operator::And, self.expression(guard));
            }
            ((!case.pattern.is_wildcard() || case.guard.is_some()).then_some(test), self.block(&case.body))
        };
        body.extend(if_chain(choice.cases.iter().map(case).collect()));
        body
    }

    fn pattern(&mut self, subject: &Expr, pattern: &'t Pattern) -> Expr {
        if !self.base.descend(place(pattern)) {
            return self.base.unknown(place(pattern));
        }
        let test = self.pattern_here(subject, pattern);
        self.base.ascend();
        test
    }

    fn pattern_here(&mut self, subject: &Expr, pattern: &'t Pattern) -> Expr {
        let span = self.base.span(place(pattern));
        let at = |kind| Expr { kind, span };
        let item = |key: Expr| at(Kind::Index(Box::new([subject.clone(), key])));
        let (mut tests, mut operator) = (Vec::new(), Operator::And);
        // The length of a sequence and the keys of a mapping are not known to match.
        let mut is_known = true;
        match pattern {
            Pattern::MatchValue(value) => {
                tests.push(subject.clone().binary(Operator::Equal, self.expression(&value.value)))
            }
            Pattern::MatchSingleton(single) => {
                let value = if single.value == Singleton::None {
                    Kind::Null
                } else {
                    Kind::Bool(single.value == Singleton::True)
                };
                tests.push(subject.clone().binary(Operator::Equal, at(value)));
            }
            Pattern::MatchOr(any) if any.patterns.iter().all(Pattern::is_match_value) => {
                let values = any.patterns.iter().filter_map(Pattern::as_match_value);
                let listed = values.map(|value| self.expression(&value.value).passed(Passing::Position)).collect();
                tests.push(subject.clone().binary(Operator::In, at(Kind::List(listed))));
            }
            Pattern::MatchOr(any) => {
                operator = Operator::Or;
                tests.extend(any.patterns.iter().map(|one| self.pattern(subject, one)));
            }
            Pattern::MatchAs(named) => {
                tests.extend(named.name.as_ref().map(|name| self.capture(name, subject.clone())));
                tests.extend(named.pattern.as_ref().map(|inner| self.pattern(subject, inner)));
            }
            Pattern::MatchStar(rest) => {
                tests.extend(rest.name.as_ref().map(|name| self.capture(name, at(Kind::Unknown(ThinVec::new())))));
            }
            Pattern::MatchSequence(sequence) => {
                is_known = false;
                let star = sequence.patterns.iter().position(Pattern::is_match_star).unwrap_or(usize::MAX);
                for (index, inner) in sequence.patterns.iter().enumerate() {
                    let position = index as f64 - if index > star { sequence.patterns.len() as f64 } else { 0.0 };
                    tests.push(self.pattern(&item(at(Kind::Number(position))), inner));
                }
            }
            Pattern::MatchMapping(mapping) => {
                is_known = false;
                for (key, inner) in mapping.keys.iter().zip(&mapping.patterns) {
                    let value = item(self.expression(key));
                    tests.push(self.pattern(&value, inner));
                }
                tests.extend(mapping.rest.as_ref().map(|name| self.capture(name, subject.clone())));
            }
            Pattern::MatchClass(class) => {
                tests.push(subject.clone().binary(Operator::Is, self.expression(&class.cls)));
                for inner in &class.arguments.patterns {
                    tests.push(self.pattern(&at(Kind::Unknown(ThinVec::new())), inner));
                }
                for keyword in &class.arguments.keywords {
                    tests.push(self.pattern(&subject.clone().member(keyword.attr.as_str(), span), &keyword.pattern));
                }
            }
        }
        if !is_known {
            tests.push(at(Kind::Unknown(ThinVec::new())));
        }
        chained(tests, operator).unwrap_or(at(Kind::Bool(true)))
    }

    /// A test that always holds, and gives the name its value.
    fn capture(&self, name: &ast::Identifier, value: Expr) -> Expr {
        let holds = Box::new(self.base.at(place(name), Kind::Bool(true)));
        self.base.at(place(name), Kind::Block(thin_vec![self.base.name(place(name)).declared_as(value)], holds))
    }
}
