//! Walks a function, to find its locations and the host of each of its expressions.

use std::ops::Range;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Pat, Stmt};

use super::constants::Mention;
use super::facts::{self, Facts, FileFacts};
use super::function::{Function, parsable, parse};
use super::proposer::{Position, Proposer};
use super::{Edit, Form, Host, Location, LocationId};
use crate::analysis::extent;

#[derive(Default)]
pub struct Walked {
    pub locations: Vec<Location>,
    pub mentions: Vec<Mention>,
    pub edits: Vec<Edit>,
}

impl Function<'_> {
    /// All but its edits.
    pub fn outline(&self) -> Walked {
        self.walk(&FileFacts::default(), &|_| false)
    }

    pub fn edits(&self, file: &FileFacts, is_wanted: &dyn Fn(LocationId) -> bool) -> Vec<Edit> {
        self.walk(file, is_wanted).edits
    }

    /// Walks the value of a constant, as the body of a function that has nothing else.
    pub fn value(&self, has_edits: bool) -> Walked {
        let code = parsable(&self.text[self.extent.clone()]);
        let Ok(value) = syn::parse_str(&code) else { return Walked::default() };
        let (facts, file, is_wanted) = (&Facts::default(), &FileFacts::default(), &|_| has_edits);
        let mut walker = Walker::new(self, facts, file, is_wanted);
        walker.body(&value);
        walker.found
    }

    fn walk(&self, file: &FileFacts, is_wanted: &dyn Fn(LocationId) -> bool) -> Walked {
        let code = &self.text[self.extent.clone()];
        let Some(syntax) = parse(code) else { return Walked::default() };
        let facts = &Facts::of(code, &syntax);
        let mut walker = Walker::new(self, facts, file, is_wanted);
        walker.scope.is_unsafe = matches!(syntax.sig.safety, syn::Safety::Unsafe(_));
        syntax.sig.inputs.iter().for_each(|it| walker.visit_fn_arg(it));
        walker.visit_block(&syntax.block);
        walker.found
    }
}

/// What holds for the syntax inside a node.
#[derive(Clone, Copy, Default)]
struct Scope {
    location: Option<LocationId>,
    /// Nothing is edited where there is none.
    host: Option<Host>,
    is_unsafe: bool,
    is_in_closure: bool,
}

/// Spans count from the start of the function.
struct Walker<'a> {
    function: &'a Function<'a>,
    facts: &'a Facts,
    file: &'a FileFacts,
    is_wanted: &'a dyn Fn(LocationId) -> bool,
    found: Walked,
    /// The variables in scope, the newest last.
    locals: Vec<String>,
    scope: Scope,
    /// The position of the expression that is visited next.
    position: Position,
}

impl<'a> Walker<'a> {
    fn new(
        function: &'a Function<'a>,
        facts: &'a Facts,
        file: &'a FileFacts,
        is_wanted: &'a dyn Fn(LocationId) -> bool,
    ) -> Self {
        let (found, locals, scope) = Default::default();
        Self { function, facts, file, is_wanted, found, locals, scope, position: Position::Free }
    }

    fn in_file(&self, range: Range<usize>) -> Range<usize> {
        self.function.extent.start + range.start..self.function.extent.start + range.end
    }

    fn host(&self, range: Range<usize>, form: Form) -> Option<Host> {
        let Range { start, end } = self.in_file(range);
        Some(Host { file: self.function.file, start, end, form })
    }

    fn locate(&mut self, syntax: &impl Spanned, form: Form) -> Option<LocationId> {
        self.found.locations.push(Location {
            file: self.function.file,
            extent: self.in_file(extent(syntax)),
            form,
            function: self.function.extent.clone(),
            function_name: self.facts.name.clone(),
        });
        Some(LocationId(self.function.first.0 + self.found.locations.len() - 1))
    }

    fn within(&mut self, scope: Scope, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope, scope);
        visit(self);
        self.scope = outer;
    }

    fn hosted(&mut self, host: Option<Host>, visit: impl FnOnce(&mut Self)) {
        self.within(Scope { host, ..self.scope }, visit);
    }

    /// Forgets the variables that `visit` binds.
    fn nested(&mut self, visit: impl FnOnce(&mut Self)) {
        let count = self.locals.len();
        visit(self);
        self.locals.truncate(count);
    }

    fn propose(&mut self, propose: impl FnOnce(&mut Proposer)) {
        let Scope { location: Some(location), host: Some(host), is_unsafe, is_in_closure } =
            self.scope
        else {
            return;
        };
        if !(self.is_wanted)(location) {
            return;
        }
        let mut proposer = Proposer::new(self.function, (self.file, self.facts), &self.locals);
        propose(&mut proposer);
        for (kind, range, text) in proposer.finish() {
            // A new exit can decide a closure's type, and rustc then rejects all its other edits.
            let exits = |code: &str| code.matches("return").count() + code.matches('?').count();
            if is_in_closure
                && exits(&text) > exits(&self.function.text[self.in_file(range.clone())])
            {
                continue;
            }
            self.found.edits.push(Edit {
                location,
                kind,
                host,
                range: self.in_file(range),
                text,
                is_unsafe,
            });
        }
    }

    fn at(&mut self, position: Position, expression: &Expr) {
        self.position = position;
        self.visit_expr(expression);
    }

    /// An arm's or a closure's body.
    fn body(&mut self, body: &Expr) {
        if let Expr::Block(_) = body {
            return self.visit_expr(body);
        }
        let (location, host) =
            (self.locate(body, Form::Expression), self.host(extent(body), Form::Expression));
        self.within(Scope { location, host, ..self.scope }, |it| it.at(Position::Free, body));
    }

    /// A condition is its own host, unless it binds a pattern.
    fn condition(&mut self, condition: &Expr) {
        let own = self.scope.host.and(self.host(extent(condition), Form::Expression));
        let host = if facts::has_let(condition) { self.scope.host } else { own };
        self.hosted(host, |it| {
            it.propose(|it| it.condition(condition));
            it.at(Position::Condition, condition);
        });
    }

    fn statement(&mut self, statement: &Stmt) {
        let (location, range) = (self.locate(statement, Form::Statement), extent(statement));
        let before = self.host(range.start..range.start, Form::Statement);
        self.within(Scope { location, host: before, ..self.scope }, |it| {
            it.propose(|it| it.before(statement));
            match statement {
                Stmt::Local(local) => it.hosted(None, |it| it.visit_local(local)),
                _ => it.hosted(it.host(range, Form::Statement), |it| {
                    it.propose(|it| it.deletion(statement));
                    it.position = Position::Free;
                    visit::visit_stmt(it, statement);
                }),
            }
        });
    }

    fn branch(&mut self, branch: &syn::ExprIf) {
        let host = self.scope.host.filter(|_| !facts::is_a_check(branch));
        self.nested(|it| {
            it.hosted(host, |it| it.condition(&branch.cond));
            it.visit_block(&branch.then_branch);
        });
        if let Some((_, other)) = &branch.else_branch {
            self.hosted(self.host(extent(other), Form::Else), |it| it.at(Position::Fixed, other));
        }
    }

    fn choice(&mut self, choice: &syn::ExprMatch) {
        let is_a_check = choice.arms.iter().any(|arm| facts::only_panics(&arm.body));
        self.at(Position::Free, &choice.expr);
        for arm in &choice.arms {
            self.nested(|it| {
                let host = it.scope.host.filter(|_| !is_a_check || !facts::only_panics(&arm.body));
                it.hosted(host, |it| it.visit_pat(&arm.pat));
                it.body(&arm.body);
            });
        }
    }
}

impl<'s> Visit<'s> for Walker<'_> {
    /// An item inside a function is walked by itself, and no edit can be switched on in a type.
    fn visit_item(&mut self, _: &syn::Item) {}
    fn visit_expr_const(&mut self, _: &syn::ExprConst) {}
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    fn visit_block(&mut self, block: &Block) {
        self.nested(|it| {
            for statement in block.stmts.iter().filter(|it| !matches!(it, Stmt::Item(_))) {
                // Where a `cfg` removes it, a mark before it could come after the block's value.
                match facts::has_cfg(statement) {
                    true => it.hosted(None, |it| visit::visit_stmt(it, statement)),
                    false => it.statement(statement),
                }
            }
        });
    }

    fn visit_local(&mut self, local: &syn::Local) {
        if let Some(syn::LocalInit { expr, diverge, .. }) = &local.init {
            let (value, position) = facts::borrowed_temporary(expr)
                .map_or((&**expr, Position::Free), |it| (it, Position::Fixed));
            self.hosted(self.host(extent(value), Form::Expression), |it| it.at(position, value));
            diverge.iter().for_each(|(_, it)| self.at(Position::Fixed, it));
        }
        self.visit_pat(&local.pat);
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        match pattern {
            Pat::Guard(guarded) => {
                self.visit_pat(&guarded.pat);
                self.condition(&guarded.guard);
            }
            Pat::Lit(_) | Pat::Range(_) => self.propose(|it| it.pattern(pattern)),
            Pat::Ident(named) if !named.ident.to_string().starts_with(char::is_uppercase) => {
                self.locals.push(self.function.text[self.in_file(extent(&named.ident))].into());
                visit::visit_pat(self, pattern);
            }
            _ => visit::visit_pat(self, pattern),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        for argument in &facts::arguments(call) {
            self.at(
                Position::Free,
                if let Expr::Assign(named) = argument { &named.right } else { argument },
            );
        }
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        if field.colon_token.is_some() {
            self.at(Position::Free, &field.expr);
        }
    }

    fn visit_expr(&mut self, expression: &Expr) {
        use Position::{Fixed, Free, Loose, Tight};
        let position = std::mem::replace(&mut self.position, Free);
        self.propose(|it| it.expression(expression, position));
        match expression {
            Expr::If(branch) => self.branch(branch),
            Expr::Match(choice) => self.choice(choice),
            Expr::While(it) => self.nested(|own| {
                own.condition(&it.cond);
                own.visit_block(&it.body);
            }),
            Expr::ForLoop(it) => self.nested(|own| {
                own.at(Fixed, &it.expr);
                own.visit_pat(&it.pat);
                own.visit_block(&it.body);
            }),
            Expr::Let(it) => {
                self.at(Fixed, &it.expr);
                self.visit_pat(&it.pat);
            }
            Expr::Closure(it) => self.nested(|own| {
                it.inputs.iter().for_each(|it| own.visit_pat(it));
                own.within(Scope { is_in_closure: true, ..own.scope }, |own| own.body(&it.body));
            }),
            Expr::Unsafe(it) => self
                .within(Scope { is_unsafe: true, ..self.scope }, |own| own.visit_block(&it.block)),
            Expr::Binary(it) => {
                let (left, right) = Position::of_operands(&it.op);
                self.at(left, &it.left);
                self.at(right, &it.right);
            }
            Expr::Assign(it) => {
                self.at(Fixed, &it.left);
                self.at(Free, &it.right);
            }
            Expr::Call(it) => {
                self.hosted(None, |own| own.at(Fixed, &it.func));
                it.args.iter().for_each(|it| self.at(Free, it));
            }
            Expr::MethodCall(it) => {
                self.at(Fixed, &it.receiver);
                it.args.iter().for_each(|it| self.at(Free, it));
            }
            Expr::Index(it) => {
                self.at(Fixed, &it.expr);
                self.at(Loose, &it.index);
            }
            Expr::Range(it) => it.start.iter().chain(&it.end).for_each(|it| self.at(Loose, it)),
            Expr::Paren(it) => self.at(Position::Bracketed, &it.expr),
            Expr::Cast(it) => self.at(Tight, &it.expr),
            Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Field(syn::ExprField { base: expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Await(syn::ExprAwait { base: expr, .. }) => self.at(Fixed, expr),
            Expr::Path(path) => {
                let user = self.scope.host.and(self.scope.location);
                let extent = self.in_file(extent(path));
                self.found.mentions.extend(user.and_then(|it| Mention::of(path, it, extent)));
            }
            Expr::Repeat(it) => self.at(Free, &it.expr),
            _ => visit::visit_expr(self, expression),
        }
    }
}
