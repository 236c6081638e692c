//! The small form that every language is lowered to. It keeps what decides values and control flow, and no more.

pub mod descent;
mod first_tries;
pub mod jumps;
pub mod lowering;
pub mod mending;
mod name;
pub mod parsing;
mod repeats;
pub mod tokens;
pub mod tree;
mod waits;
pub mod walk;

use std::sync::OnceLock;

use thin_vec::ThinVec;

use crate::model::Span;
pub use name::{Name, NameHash};

/// A longer path of members names nothing that a model knows.
pub const LONGEST_NAME: usize = 200;

/// After a property's name, the member that an assignment to it runs.
pub const SETTER: &str = " setter";

/// The variable through which a CommonJS file replaces its exports.
pub const EXPORTS: &str = "module.exports";

#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Run once, in order, when the module is first used.
    pub body: Vec<Stmt>,
    /// Methods that are declared apart from their class, each with that class's name.
    pub methods: Vec<(Name, Function)>,
    /// Run once every file of its shared scope has declared its names and methods.
    pub later: Vec<Stmt>,
    /// Modules or packages whose every name is in scope.
    pub wildcards: Vec<Name>,
    /// About how many expressions it has.
    pub size: u32,
    /// The first syntax that was left out for being nested too deep.
    pub too_deep: Option<Span>,
    pub syntax_error: Option<SyntaxError>,
    /// Syntax that may hold calls, values or control flow and that was left out, each with its kind in the grammar.
    pub not_lowered: Vec<(Name, Span)>,
}

/// The first place that could not be parsed.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub span: Span,
    /// The parser's own words, if it has any.
    pub detail: Option<String>,
    /// The source is at fault or much of it is lost, as opposed to a little syntax that the parser may lack.
    pub is_broken: bool,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Kind,
    pub span: Span,
}

/// A large repository has millions, so their lists keep their lengths with their items.
#[derive(Clone, Debug)]
pub enum Kind {
    /// Something whose value isn't modelled. Its parts still run.
    Unknown(ThinVec<Expr>),
    /// `undefined`, or an argument that was left out.
    Missing,
    Null,
    Bool(bool),
    Number(f64),
    Text(Box<str>),
    /// Parts joined as text.
    Template(ThinVec<Expr>),
    Name(Name),
    This,
    Super,
    /// A module or package, as the language writes its name.
    Import(Name),
    /// Worked out when the variable that holds it is first read.
    Lazy(Box<Expr>),
    Member(Box<Expr>, Name),
    Index(Box<[Expr; 2]>),
    Call(Box<Call>),
    Binary(Operator, Box<[Expr; 2]>),
    Not(Box<Expr>),
    /// The condition, then both values.
    Conditional(Box<[Expr; 3]>),
    List(ThinVec<Argument>),
    /// An item with no name is spread into the record, and a [`Passing::Position`] one is a list of a computed key and
    /// its value.
    Record(ThinVec<Argument>),
    Function(Box<Function>),
    Class(Box<Class>),
    /// A target, then a value. A target is a name, a member or an index, or a list or record of targets,
    /// where `target ?? value` gives a default.
    Assign(Box<[Expr; 2]>),
    /// As `Assign`, but names become new variables of the running function.
    Declare(Box<[Expr; 2]>),
    /// The address of a variable or field. Index 0 of it is what it points to.
    Reference(Box<Expr>),
    /// A new object with the class and the fields of another.
    Copy(Box<Expr>),
    /// A record, and the key to take out of it.
    Delete(Box<[Expr; 2]>),
    /// Statements, then a value.
    Block(ThinVec<Stmt>, Box<Expr>),
    Await(Box<Expr>),
    Yield(Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    ShiftLeft,
    /// `|`, which libraries use to join policies.
    Join,
    /// `&`, which they use to ask for both.
    Meet,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    /// The left side is an instance of the type on the right.
    Is,
    /// JavaScript's `typeof` gives the text on the right for the left side.
    HasType,
    And,
    Or,
    Coalesce,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Expr,
    pub arguments: ThinVec<Argument>,
    /// Type arguments, for the languages whose libraries act on them.
    pub types: ThinVec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub passing: Passing,
    pub value: Expr,
    /// With its name.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Passing {
    Position,
    /// Also a field in a struct literal or an object initialiser.
    Named(Name),
    /// A list's items, or a record's fields.
    Spread,
    /// A record's fields as named arguments.
    SpreadNamed,
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Expr(Expr),
    If(Expr, ThinVec<Stmt>, ThinVec<Stmt>),
    Loop(Box<Loop>),
    Try(Box<Try>),
    /// A body under a resource or policy, which is bound to the target if there is one.
    With(Expr, Option<Box<Expr>>, ThinVec<Stmt>),
    /// Statements that `Break` leaves, such as those of a switch.
    Breakable(ThinVec<Stmt>),
    /// Runs only when its file is the program's entry.
    Main(ThinVec<Stmt>),
    /// Runs without being waited for.
    Spawn(Expr),
    /// A value that is thrown away in writing. If it is a task, nobody waits for it.
    Discard(Expr),
    Return(Expr),
    /// `Missing` raises the error that is being handled.
    Throw(Expr),
    Break,
    Continue,
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// Its first line.
    pub span: Span,
    /// A target, and what it runs over.
    pub each: Option<[Expr; 2]>,
    pub condition: Option<Expr>,
    /// The condition is tested after the body.
    pub tests_last: bool,
    pub body: Vec<Stmt>,
    pub step: Vec<Stmt>,
    /// Runs if the loop ends with no `Break`.
    pub otherwise: Vec<Stmt>,
}

#[derive(Clone, Debug, Default)]
pub struct Try {
    pub body: Vec<Stmt>,
    pub catches: Vec<Catch>,
    /// Runs if nothing was raised.
    pub otherwise: Vec<Stmt>,
    pub finally: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub struct Catch {
    /// A type or a list of types; `None` catches everything.
    pub types: Option<Expr>,
    pub target: Option<Expr>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    Constructor,
    /// Reading the member runs it.
    Getter,
    /// It takes no instance.
    Static,
    /// It takes the class in place of an instance.
    OnClass,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// Empty for a lambda.
    pub name: Name,
    pub span: Span,
    /// Its name or first line.
    pub head: Span,
    pub role: Role,
    pub is_async: bool,
    pub is_generator: bool,
    pub parameters: Vec<Variable>,
    /// Variables that hold a call's type arguments.
    pub type_parameters: Vec<Expr>,
    pub returns: Option<Expr>,
    /// Decorators, annotations or attributes, outermost first.
    pub decorators: Vec<Expr>,
    /// `None` for an abstract or interface method.
    pub body: Option<Vec<Stmt>>,
    /// Outer variables and fields that it, or a function inside it, assigns.
    pub assigns: Vec<Name>,
    /// See [`Self::names_called`].
    pub called: OnceLock<Box<[Name]>>,
}

/// A parameter, or a field of each instance.
#[derive(Clone, Debug)]
pub struct Variable {
    pub target: Expr,
    pub gathers: Option<Passing>,
    pub declared: Option<Expr>,
    /// The last argument of the declared type, where the language's `declared` leaves arguments out.
    pub item_type: Option<Box<Expr>>,
    pub default: Option<Expr>,
    pub decorators: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: Name,
    pub head: Span,
    /// Classes, interfaces and embedded types.
    pub bases: Vec<Expr>,
    pub decorators: Vec<Expr>,
    /// Declares its methods and static members.
    pub body: Vec<Stmt>,
    /// Each is worked out when it is first read.
    pub fields: Vec<Variable>,
    /// The members that an instance gives, in order, when it is taken apart like a list.
    pub components: Vec<Name>,
}

impl Module {
    /// A copy whose lists have no room to spare, with what the sweep will ask worked out while the module is in the cache.
    pub fn compacted(&self) -> Self {
        let module = self.clone();
        let inner = walk::Walk::of_module(&module).outside_functions().exprs().filter_map(|expr| match &expr.kind {
            Kind::Function(function) => Some(&**function),
            _ => None,
        });
        for function in inner.chain(module.methods.iter().map(|(_, method)| method)) {
            function.names_called();
        }
        module
    }
}

impl Stmt {
    /// The target and the value, if it only assigns or declares.
    pub fn assignment(&self) -> Option<&[Expr; 2]> {
        match self {
            Self::Expr(Expr { kind: Kind::Assign(parts) | Kind::Declare(parts), .. }) => Some(parts),
            _ => None,
        }
    }
}

impl Expr {
    pub fn name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// What it names, without the object or the module that has it.
    pub fn last_name(&self) -> &str {
        match &self.kind {
            Kind::Name(name) | Kind::Member(_, name) | Kind::Import(name) => name,
            _ => "",
        }
    }

    /// The same, without what tells a block's variable from another of that name.
    pub fn written_name(&self) -> &str {
        self.last_name().split('\'').next().unwrap_or("")
    }

    pub fn member(self, name: &str, span: Span) -> Self {
        Self { kind: Kind::Member(Box::new(self), name.into()), span }
    }

    pub fn call(self, arguments: Vec<Argument>, span: Span) -> Self {
        let arguments = arguments.into();
        Self { kind: Kind::Call(Box::new(Call { callee: self, arguments, types: ThinVec::new() })), span }
    }

    pub fn binary(self, operator: Operator, right: Self) -> Self {
        let span = Span { end: self.span.end.max(right.span.end), ..self.span };
        Self { kind: Kind::Binary(operator, Box::new([self, right])), span }
    }

    pub fn negated(self) -> Self {
        Self { span: self.span, kind: Kind::Not(Box::new(self)) }
    }

    /// Takes a member or an index out of its object. Of anything else, only the parts run.
    pub fn deleted(self) -> Self {
        let span = self.span;
        let kind = match self.kind {
            Kind::Member(object, name) => {
                Kind::Delete(Box::new([*object, Self { kind: Kind::Text(name.as_str().into()), span }]))
            }
            Kind::Index(parts) => Kind::Delete(parts),
            kind => Kind::Unknown([Self { kind, span }].into()),
        };
        Self { kind, span }
    }

    pub fn lazy(self) -> Self {
        Self { span: self.span, kind: Kind::Lazy(Box::new(self)) }
    }

    pub fn passed(self, passing: Passing) -> Argument {
        Argument { passing, span: self.span, value: self }
    }

    /// A record's item with this computed key.
    pub fn keyed(self, value: Self) -> Self {
        let span = value.span;
        Self { kind: Kind::List([self, value].map(|part| part.passed(Passing::Position)).into()), span }
    }

    /// The statement that declares this target.
    pub fn declared_as(self, value: Self) -> Stmt {
        Stmt::Expr(Self { span: self.span, kind: Kind::Declare(Box::new([self, value])) })
    }
}

impl Variable {
    pub fn new(target: Expr) -> Self {
        Self { target, gathers: None, declared: None, item_type: None, default: None, decorators: Vec::new() }
    }

    pub fn name(&self) -> &str {
        self.target.name().unwrap_or("")
    }

    /// Its name, as the key of a field.
    pub fn key(&self) -> Name {
        if let Kind::Name(name) = self.target.kind { name } else { "".into() }
    }
}

impl Function {
    pub fn new(name: &str, span: Span, head: Span) -> Self {
        Self {
            name: name.into(),
            span,
            head,
            role: Role::Plain,
            is_async: false,
            is_generator: false,
            parameters: Vec::new(),
            type_parameters: Vec::new(),
            returns: None,
            decorators: Vec::new(),
            body: None,
            assigns: Vec::new(),
            called: OnceLock::new(),
        }
    }

    /// The last names of all that it calls, or passes to a call.
    pub fn names_called(&self) -> &[Name] {
        self.called.get_or_init(|| {
            let mut names = Vec::new();
            for expr in walk::Walk::of_body(self).exprs() {
                let Kind::Call(call) = &expr.kind else { continue };
                for used in call.arguments.iter().map(|given| &given.value).chain([&call.callee]) {
                    if let Kind::Name(name) | Kind::Member(_, name) = &used.kind {
                        names.push(*name);
                    }
                }
            }
            names.sort_unstable_by_key(|name| name.hashed());
            names.dedup();
            names.into()
        })
    }
}

impl Loop {
    pub fn new(span: Span, body: Vec<Stmt>) -> Self {
        Self { span, each: None, condition: None, tests_last: false, body, step: Vec::new(), otherwise: Vec::new() }
    }
}

impl Operator {
    /// The operator that most languages write this way, with or without the `=` of a compound assignment.
    pub fn written(symbol: &str) -> Option<Self> {
        Some(match symbol {
            "==" | "===" => Self::Equal,
            "!=" | "!==" => Self::NotEqual,
            "<=" => Self::LessOrEqual,
            ">=" => Self::GreaterOrEqual,
            _ => match symbol.trim_end_matches('=') {
                "+" | "++" => Self::Add,
                "-" | "--" => Self::Subtract,
                "*" => Self::Multiply,
                "/" => Self::Divide,
                "//" => Self::FloorDivide,
                "%" => Self::Remainder,
                "**" => Self::Power,
                "<<" => Self::ShiftLeft,
                "|" => Self::Join,
                "&" => Self::Meet,
                "<" => Self::Less,
                ">" => Self::Greater,
                "in" => Self::In,
                "instanceof" => Self::Is,
                "&&" | "and" => Self::And,
                "||" | "or" => Self::Or,
                "??" | "?:" => Self::Coalesce,
                _ => return None,
            },
        })
    }
}
