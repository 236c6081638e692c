//! Evaluates expressions.

use super::limits::DEEPEST;
use super::operators::truth_in;
use super::{Arguments, Handle, Host, Machine, Mark, Number, Shape, Str, Surfaces, Truth, Value};
use crate::code::ir::{Argument, Call, Expr, Kind, Operator, Passing};
use crate::model::{Cause, HOLE, Span};

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub fn eval(&mut self, expr: &'a Expr) -> Value<'a> {
        if self.flow.fuel == 0 {
            return Value::unknown(Cause::Limit);
        }
        if self.nesting >= DEEPEST {
            self.report_limit(expr.span, DEEPEST, "nested expressions, calls and imports");
            return Value::UNKNOWN;
        }
        self.spend(1, expr.span);
        self.nesting += 1;
        let value = self.eval_kind(expr);
        self.nesting -= 1;
        let Value::Unknown(why) = value else { return value };
        let cause = match expr.kind {
            Kind::Member(..) | Kind::Index(_) => Cause::Field,
            Kind::Call(_) => Cause::Result,
            _ => Cause::Computed,
        };
        Value::Unknown(Some(why.unwrap_or(cause.into()).placed(expr.span)))
    }

    fn eval_kind(&mut self, expr: &'a Expr) -> Value<'a> {
        let span = expr.span;
        match &expr.kind {
            Kind::Unknown(parts) => {
                parts.iter().for_each(|part| drop(self.eval(part)));
                Value::UNKNOWN
            }
            Kind::Missing => Value::Missing,
            Kind::Null => Value::Null,
            Kind::Bool(flag) => Value::Bool(*flag),
            Kind::Number(number) => Value::Number(Number { from: Some(span), ..Number::exactly(*number) }),
            Kind::Text(text) => {
                Value::from_str(Str { text: text.to_string(), from: Some(span), fresh: None, why: None })
            }
            Kind::Template(parts) => Value::from_str(parts.iter().fold(Str::default(), |mut text, part| {
                text.append(&self.eval(part).to_str());
                text.why = text.why.map(|why| why.placed(part.span));
                text
            })),
            Kind::Name(name) => {
                self.recall_influence(*name);
                self.lookup(*name, span).under(self.flow.live)
            }
            Kind::This | Kind::Super => {
                let given = self.frame().given.value;
                self.add_influence(given);
                self.frame().this.clone()
            }
            Kind::Import(specifier) => self.import(span.file, *specifier),
            Kind::Lazy(inner) => Value::Lazy(inner, self.scope()),
            Kind::Member(written, name) => {
                let object = self.eval(written);
                if self.is_app_state(written, &object)
                    && let Some(kept) = self.in_app_state(*name)
                {
                    return kept;
                }
                self.member(&object, name, span).under(self.flow.live)
            }
            Kind::Index(parts) => {
                let (object, key) = (self.eval(&parts[0]), self.eval(&parts[1]));
                self.index(&object, &key, span)
            }
            Kind::Call(call) => {
                let (mark, is_unawaited) = (self.mark(), self.flow.unawaited.take() == Some(span));
                let value = self.eval_call(call, span, mark);
                if is_unawaited {
                    self.settle_awaited_parts(expr, mark)
                } else {
                    self.surface_since(mark, Surfaces::AtOnce)
                }
                value
            }
            Kind::Binary(operator @ (Operator::And | Operator::Or | Operator::Coalesce), parts) => {
                self.logic(*operator, parts)
            }
            Kind::Binary(operator, parts) => {
                let (left, right) = (self.eval(&parts[0]), self.eval(&parts[1]));
                match self.binary(*operator, &left, &right, span) {
                    Value::Text(text) if text.why.is_some_and(|why| why.at.is_none()) => {
                        let unknown = &parts[usize::from(left.to_str().why.is_none())];
                        Value::from_str(Str { why: text.why.map(|why| why.placed(unknown.span)), ..(*text).clone() })
                    }
                    value => value,
                }
            }
            Kind::Not(inner) => self.tested(inner).negated().value(),
            Kind::Conditional(parts) => {
                let side = if self.flow.unawaited.take() == Some(span) { Self::eval_unawaited } else { Self::eval };
                let truth = self.tested(&parts[0]);
                self.note_side(&parts[1], truth.yes);
                self.note_side(&parts[2], truth.no);
                self.deciding(false, |this| {
                    this.branch(truth, |this| side(this, &parts[1]), |this| side(this, &parts[2]))
                })
            }
            Kind::List(items) => self.eval_list(items, span),
            Kind::Record(fields) => self.eval_record(fields, span),
            Kind::Function(function) => self.define_function(function),
            Kind::Class(class) => self.define_class(class),
            Kind::Assign(parts) | Kind::Declare(parts) => {
                let value = self.assigned_value(&parts[0], &parts[1]);
                if matches!(parts[0].kind, Kind::Member(..) | Kind::Index(_)) {
                    self.note_counted(self.flow.influences.value);
                }
                self.bind(&parts[0], value.clone(), matches!(expr.kind, Kind::Declare(_)), span);
                value
            }
            Kind::Reference(target) => self.reference(target),
            Kind::Copy(original) => {
                let original = self.eval(original);
                self.copied(&original, 0, span)
            }
            Kind::Delete(parts) => {
                let (object, key) = (self.eval(&parts[0]), self.eval(&parts[1]));
                object
                    .object()
                    .into_iter()
                    .filter(|own| own.is_collection())
                    .for_each(|own| self.remove_key(own, &key));
                Value::UNKNOWN
            }
            Kind::Block(statements, value) => {
                self.run(statements);
                self.eval(value)
            }
            Kind::Await(inner) => {
                let mark = self.mark();
                let value = self.eval(inner);
                self.surface_since(mark, Surfaces::AtOnce);
                value
            }
            Kind::Yield(inner) => {
                let value = self.eval(inner);
                self.frame().yielded.get_or_insert(value);
                Value::UNKNOWN
            }
        }
    }

    fn logic(&mut self, operator: Operator, [left, right]: &'a [Expr; 2]) -> Value<'a> {
        let left = self.eval(left);
        if operator != Operator::And
            && matches!(left, Value::Text(_))
            && matches!(right.kind, Kind::Number(_) | Kind::Text(_))
        {
            let default = self.eval(right);
            self.note_default(&left, &default);
        }
        let catalog = self.catalog;
        let goes_on = |value: &Value| match operator {
            Operator::And => truth_in(catalog, value),
            Operator::Or => truth_in(catalog, value).negated(),
            _ => value.nothingness(),
        };
        // Where an unknown left side decides, its truth is still known.
        let decided = left.each_case().map(|(on, value)| {
            let known = matches!(operator, Operator::And) && value.is_opaque();
            (on & goes_on(value).no, if known { Value::Bool(false) } else { value.clone() })
        });
        let decided = Value::cases(decided);
        let right_decides = |value: &Value| operator == Operator::Or && matches!(value.likeliest(), Value::Bool(_));
        let mut second = Value::UNKNOWN;
        let truth = goes_on(&left);
        if operator == Operator::And {
            self.note_side(right, truth.yes);
        }
        let evaluate = |this: &mut Self| {
            second = this.eval(right);
            second.clone()
        };
        let value = self.branch(truth, evaluate, |_| decided);
        if right_decides(&second)
            && !left.each_case().any(|(_, value)| matches!(value, Value::Text(_) | Value::Number(_) | Value::Object(_)))
        {
            return Truth::or(truth.negated(), second.truth()).value();
        }
        value
    }

    fn eval_list(&mut self, items: &'a [Argument], span: Span) -> Value<'a> {
        let given = self.arguments(items);
        let mut values = given.positional.into_iter().map(|(value, _)| value).collect();
        let open = self.cut_items(&mut values, span) || given.open.is_some();
        let list = self.make(Shape::List(values), span);
        list.open_if(open);
        Value::Object(list)
    }

    fn eval_record(&mut self, fields: &'a [Argument], span: Span) -> Value<'a> {
        let given = self.arguments(fields);
        let record = self.make(Shape::Record, span);
        record.open_if(given.open.is_some());
        for (position, (pair, span)) in given.positional.into_iter().enumerate() {
            let pair = pair.object().and_then(|pair| pair.items()).unwrap_or_default();
            let (key, value) = (pair.first().and_then(Value::as_key), pair.get(1).cloned().unwrap_or_default());
            record.open_if(key.is_none());
            match key {
                Some(key) => drop(record.put(key, value, span)),
                // A table of handlers is read with unknown keys too, and then each of them may run.
                None if self.is_callable(&value) => drop(record.put(format!("{HOLE}{position}"), value, span)),
                None => {}
            }
        }
        for (key, (value, span)) in given.named {
            record.put(key, value, span);
        }
        Value::Object(record)
    }

    fn eval_call(&mut self, call: &'a Call, span: Span, mark: Mark) -> Value<'a> {
        let (receiver, method) = match &call.callee.kind {
            Kind::Member(object, name) if !matches!(object.kind, Kind::Super) => (self.eval(object), Some(*name)),
            Kind::Member(_, name) => (Value::UNKNOWN, Some(*name)),
            Kind::Name(name) if self.traits.overloads => {
                (self.overload_in_scope(*name, call.arguments.len(), span), None)
            }
            _ => (self.eval(&call.callee), None),
        };
        // A handler that is chained onto a call which always fails still has to be read.
        let live = self.flow.live;
        if live.is_empty() {
            self.flow.live = mark.live;
        }
        let of_receiver = self.flow.influences.value.take();
        let (before_arguments, sends) = (self.mark(), self.flow.sends);
        let mut arguments = self.arguments(&call.arguments);
        if self.flow.sends > sends && !self.traits.errors_are_values && !live.is_empty() {
            let own = method.zip(receiver.object()).and_then(|(name, object)| self.own_member(object, name, span));
            let callee = if method.is_some() { own.unwrap_or_default() } else { receiver.clone() };
            self.hand_over(call, &callee, &mut arguments, before_arguments);
        }
        if let Some((name, influence)) = method.zip(of_receiver) {
            self.note_method_under_influence(&name, influence, self.flow.influences.value);
        }
        self.add_influence(of_receiver);
        arguments.types = call.types.iter().map(|kind| self.eval(kind)).collect();
        if live.is_empty() {
            self.flow.live = live;
        }
        let has_promise = arguments.values().any(|given| matches!(given, Value::Lazy(..)));
        let promises = has_promise.then(|| (self.promises_among(&call.arguments), self.moment));
        let value = match (&call.callee.kind, method) {
            (Kind::Super, _) => self.call_super(None, arguments, span),
            (Kind::Member(object, _), Some(name)) if matches!(object.kind, Kind::Super) => {
                self.call_super(Some(name), arguments, span)
            }
            (_, Some(name)) => self.call_method_at(&receiver, name, arguments, span, mark),
            (_, None) => self.call_at(&receiver, arguments, span, mark),
        };
        if let Some((promises, began)) = promises {
            self.start_unread(promises, began);
        }
        value
    }

    fn reference(&mut self, target: &'a Expr) -> Value<'a> {
        let value = self.eval(target);
        value.each_case().filter_map(|(_, case)| case.object()).for_each(Handle::note_pointer);
        let place = match &target.kind {
            _ if value.object().is_some() => None,
            Kind::Name(name) => self.scope_holding(*name).map(|scope| (scope, name)),
            Kind::Member(object, name) => self.eval(object).object().cloned().map(|object| (object, name)),
            _ => None,
        };
        place.map_or(value, |(object, name)| Value::Object(self.make(Shape::Reference(object, *name), target.span)))
    }

    /// Gives `value` to a target, taking it apart as the target's shape says.
    pub(super) fn bind(&mut self, target: &'a Expr, value: Value<'a>, declares: bool, span: Span) {
        match &target.kind {
            Kind::Name(name) => self.set_variable(*name, value, declares, span),
            Kind::Member(written, name) => {
                let object = self.eval(written);
                if self.is_app_state(written, &object) && value.object().is_some() {
                    self.set_member(&self.app_state.value(), *name, value.clone(), span);
                }
                match self.setter_of(&object, *name) {
                    Some(setter) => drop(self.call_method(&object, &setter, Arguments::of([value], span), span)),
                    None => self.set_member(&object, *name, value, span),
                }
            }
            Kind::Index(parts) => {
                let (object, key) = (self.eval(&parts[0]), self.eval(&parts[1]));
                self.set_index(&object, &key, value, span);
            }
            Kind::Binary(Operator::Coalesce, parts) => {
                let value = self.or_default(value, &parts[1]);
                self.bind(&parts[0], value, declares, span);
            }
            Kind::List(targets) => {
                for (position, target) in targets.iter().enumerate() {
                    let item = match target.passing {
                        Passing::Position if self.traits.errors_are_values => {
                            super::results::result_at(&value, position, targets.len())
                        }
                        Passing::Position => self.index(&value, &Value::number(position as f64), span),
                        _ => Value::UNKNOWN,
                    };
                    self.bind(&target.value, item, declares, span);
                }
            }
            Kind::Record(targets) => {
                for target in targets {
                    let field = match &target.passing {
                        Passing::Named(name) => self.member(&value, name, target.span),
                        _ => self.rest_of(&value, targets),
                    };
                    self.bind(&target.value, field, declares, span);
                }
            }
            _ => {}
        }
    }

    pub(super) fn or_default(&mut self, value: Value<'a>, default: &'a Expr) -> Value<'a> {
        // What a caller has to ask for is off where no caller is known. The sweep still reads the code behind it.
        if matches!((&value, &default.kind), (Value::Unknown(Some(why)), Kind::Bool(false)) if why.cause == Cause::Parameter)
            && self.flow.frames.len() == 2
            && self.has_no_caller()
        {
            return Value::Bool(false);
        }
        if !value.each_case().any(|(_, case)| matches!(case, Value::Missing)) {
            return value;
        }
        let default = self.eval(default);
        value.map_cases(|case| if matches!(case, Value::Missing) { default.clone() } else { case.clone() })
    }

    /// The fields of a record that a pattern doesn't name.
    fn rest_of(&mut self, value: &Value<'a>, taken: &[Argument]) -> Value<'a> {
        let Some(whole) = value.object() else { return Value::UNKNOWN };
        let rest = self.make(Shape::Record, whole.span());
        rest.open_if(whole.is_open());
        for (key, value, span) in whole.entries() {
            if !taken.iter().any(|field| matches!(&field.passing, Passing::Named(name) if **name == *key)) {
                rest.put(key, value, span);
            }
        }
        Value::Object(rest)
    }
}
