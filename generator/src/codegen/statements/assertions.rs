//! Asserts what was observed: equality with a literal where there is one, and else its parts.

use super::expected;
use crate::codegen::literal;
use crate::codegen::names::Names;
use crate::model::{
    Constructor, Inspector, ItemPath, ListKind, Observed, Pointer, ResultShape, Rounded, TextKind,
    VariantShape,
};

pub const COLLECT: &str = ".collect::<Vec<_>>()";

/// An expression that gives the value under test, after so many dereferences.
#[derive(Clone)]
pub struct Operand {
    text: String,
    stars: usize,
    /// Whether the first of those is of a reference that a pattern made.
    is_binding: bool,
}

impl Operand {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), stars: 0, is_binding: false }
    }

    fn value(&self) -> String {
        format!("{}{}", "*".repeat(self.stars), self.text)
    }

    fn borrowed(&self) -> String {
        format!("&{}", self.value())
    }
}

pub struct Asserter<'n, 'd> {
    pub names: &'n mut Names<'d>,
    pub statements: Vec<String>,
    /// The names that a pattern must not bind.
    pub taken: Vec<String>,
    /// The last assertion before, in and after the value that it checks, unless that may borrow a variable.
    pub last: Option<[String; 3]>,
}

/// A pattern, and the variables that it binds.
struct Pattern {
    text: String,
    bindings: Vec<String>,
    /// The innermost variant in it that the value might not be.
    variant: Option<String>,
}

impl Asserter<'_, '_> {
    pub fn assert(&mut self, place: &Operand, shape: &ResultShape, observed: &Observed) {
        let text = &place.text;
        match (shape, observed) {
            (_, Observed::Unknown) => {}
            _ if shape.is_unit() => {}
            (ResultShape::Pointer(to, Pointer::Shared), _)
                if place.stars == 0 && self.try_borrowed(text, to, observed) => {}
            (ResultShape::Pointer(to, _), _) => {
                self.assert(&Operand { stars: place.stars + 1, ..place.clone() }, to, observed)
            }
            (ResultShape::Bool, Observed::Bool(truth)) => {
                self.check(if *truth { "" } else { "!" }, place.value(), "")
            }
            (ResultShape::Float { .. }, Observed::Float(x)) if x.is_nan() => {
                self.holds(format!("{text}.is_nan()"))
            }
            (ResultShape::Float { .. }, &Observed::Float(x))
                if literal::constant(x.abs(), false).is_none() && Rounded::of(x).is_some() =>
            {
                let near = Rounded::of(x)
                    .map(|Rounded { value, tolerance }| Observed::Approximate { value, tolerance });
                self.assert(place, shape, &near.unwrap_or(Observed::Unknown))
            }
            (ResultShape::Float { single }, &Observed::Approximate { value, tolerance: 0.0 }) => {
                self.equal(place.value(), literal::float(value, *single))
            }
            (ResultShape::Float { single }, &Observed::Approximate { value, tolerance }) => {
                let sign = if value < 0.0 { '+' } else { '-' };
                let size = literal::float(value.abs(), *single);
                self.holds(format!("({} {sign} {size}).abs() <= {tolerance:e}", place.value()));
            }
            (ResultShape::List(..), Observed::List { len, items, is_sorted: true }) => {
                let sorted = Observed::List { len: *len, items: items.clone(), is_sorted: false };
                self.sorted(text, shape, &sorted)
            }
            // The type of an empty array could not always be inferred.
            (ResultShape::List(..), Observed::List { len: 0, .. }) => {
                self.holds(match text.strip_suffix(COLLECT) {
                    Some(iterator) => format!("{iterator}.next().is_none()"),
                    None => format!("{text}.is_empty()"),
                })
            }
            (ResultShape::Sealed(inspectors), _) => {
                for ((inspector, shape), observed) in inspectors.iter().zip(observed.fields()) {
                    match inspector {
                        Inspector::Getter(name) => self.assert(
                            &Operand::new(format!("{text}.{}()", ItemPath::identifier(name))),
                            shape,
                            observed,
                        ),
                        Inspector::State => {}
                        Inspector::Items if !observed.is_known() => {}
                        Inspector::Items => self.items(text, shape, observed),
                        Inspector::SinceEpoch if !observed.is_known() => {}
                        Inspector::SinceEpoch => {
                            let epoch = self.names.std_item("time::UNIX_EPOCH");
                            let since = format!("{text}.duration_since({epoch}).unwrap()");
                            self.assert(&Operand::new(since), shape, observed)
                        }
                        Inspector::Display | Inspector::Debug => {
                            self.assert(place, shape, observed)
                        }
                    }
                }
            }
            (ResultShape::Unordered(shapes), Observed::Unordered { len, entries }) => {
                self.entries(text, shapes, *len, entries)
            }
            (ResultShape::Displayed, Observed::Printed(shown)) => {
                self.names.import_std_trait("string::ToString");
                self.equal(format!("{text}.to_string()"), literal::string(shown));
            }
            (ResultShape::Opaque, Observed::Printed(shown)) => {
                let call = self.names.macro_call("format") + &format!("(\"{{:?}}\", {text})");
                self.equal(self.names.inline_format(call), literal::string(shown));
            }
            _ => match self.literal(shape, observed) {
                Some(expected) if matches!(shape, ResultShape::Text(TextKind::Str)) => {
                    self.equal(place.borrowed(), expected)
                }
                Some(expected) => self.equal(place.value(), expected),
                None => self.in_parts(place, shape, observed),
            },
        }
    }

    fn items(&mut self, text: &str, shape: &ResultShape, observed: &Observed) {
        self.names.prelude("vec::Vec");
        self.assert(&Operand::new(format!("{text}.iter(){COLLECT}")), shape, observed);
        self.last = None;
    }

    fn sorted(&mut self, text: &str, shape: &ResultShape, sorted: &Observed) {
        let name = self.variable("sorted");
        let copy = if text.ends_with(COLLECT) { "" } else { ".to_vec()" };
        self.statements
            .extend([format!("let mut {name} = {text}{copy};"), format!("{name}.sort();")]);
        self.assert(&Operand::new(name), shape, sorted);
    }

    fn entries(
        &mut self,
        text: &str,
        shapes: &[ResultShape],
        len: usize,
        entries: &[Vec<Observed>],
    ) {
        if len == 0 {
            return self.holds(format!("{text}.is_empty()"));
        }
        self.equal(format!("{text}.len()"), len.to_string());
        for entry in entries {
            let Some(key) =
                shapes.first().zip(entry.first()).and_then(|(shape, key)| self.literal(shape, key))
            else {
                continue;
            };
            let key = if matches!(shapes[0], ResultShape::Text(_) | ResultShape::Pointer(..)) {
                key
            } else {
                format!("&{key}")
            };
            match shapes.get(1).zip(entry.get(1)) {
                Some((shape, value)) => {
                    self.assert(&Operand::new(format!("{text}[{key}]")), shape, value)
                }
                None => self.holds(format!("{text}.contains({key})")),
            }
        }
    }

    fn variable(&mut self, base: &str) -> String {
        self.names.variable(base, &mut self.taken)
    }

    /// A `&str` and a `&[T]` compare as they are.
    fn try_borrowed(&mut self, text: &str, to: &ResultShape, observed: &Observed) -> bool {
        let is_unsized = matches!(to, ResultShape::Text(TextKind::Str))
            || (matches!(to, ResultShape::List(_, ListKind::Slice))
                && observed.length().is_some_and(|len| len > 0));
        let expected = is_unsized.then(|| self.literal(to, observed)).flatten();
        let expected = expected.map(|it| it.trim_start_matches('*').to_owned());
        let is_asserted = expected.map(|expected| self.equal(text.into(), expected)).is_some();
        self.last = None;
        is_asserted
    }

    fn literal(&mut self, shape: &ResultShape, observed: &Observed) -> Option<String> {
        self.names.attempt(|names| expected::comparable(shape, observed, names))
    }

    fn in_parts(&mut self, place: &Operand, shape: &ResultShape, observed: &Observed) {
        let text = &place.text;
        match (shape, observed, observed.variant(shape)) {
            (ResultShape::Text(_), Observed::Text { len, start }, _) => {
                self.equal(format!("{text}.len()"), len.to_string());
                if let Some(start) = start {
                    self.holds(format!("{text}.starts_with({})", literal::string(start)));
                }
            }
            (ResultShape::List(item, _), Observed::List { len, items, .. }, _) => {
                self.equal(format!("{text}.len()"), len.to_string());
                for (at, observed) in items.iter().enumerate() {
                    self.assert(&Operand::new(format!("{text}[{at}]")), item, observed);
                }
            }
            (ResultShape::Tuple(fields), ..) => {
                for (at, (field, observed)) in fields.iter().zip(observed.fields()).enumerate() {
                    self.assert(&Operand::new(format!("{text}.{at}")), field, observed);
                }
            }
            (ResultShape::Struct(_), _, Some((only, values))) => {
                for ((name, field), observed) in only.fields.iter().zip(values) {
                    self.assert(
                        &Operand::new(format!("{text}.{}", ItemPath::identifier(name))),
                        field,
                        observed,
                    );
                }
            }
            (ResultShape::Enum(variants), _, Some((variant, values))) => {
                self.variant(place, variant, values, variants.len() > 1)
            }
            _ => {}
        }
    }

    /// Asserts which variant a value is, and binds the fields that no pattern can check.
    fn variant(
        &mut self,
        place: &Operand,
        variant: &VariantShape,
        values: &[Observed],
        can_miss: bool,
    ) {
        let outer = std::mem::take(&mut self.statements);
        let pattern = self.pattern(variant, values, can_miss);
        let inner = std::mem::replace(&mut self.statements, outer);
        let Pattern { text, bindings, variant: missed } = pattern;
        if let Constructor::Prelude(name) = variant.constructor
            && ["", "(_)", "(())"].contains(&&text[name.len()..])
        {
            return self.holds(format!("{}.is_{}()", place.text, name.to_lowercase()));
        }
        if inner.is_empty() {
            let call = self.names.macro_call("matches");
            return self.check(&format!("{call}("), place.value(), &format!(", {text})"));
        }
        let value = if place.stars == 1 && place.is_binding {
            place.text.clone()
        } else {
            place.borrowed()
        };
        self.statements.push(match missed {
            Some(variant) => self.names.let_else(&text, &bindings, &value, &variant),
            None => format!("let {text} = {value};"),
        });
        self.statements.extend(inner);
        self.last = None;
    }

    /// The pattern of a variant and of those inside it. Adds the assertions on what it binds.
    fn pattern(&mut self, variant: &VariantShape, values: &[Observed], can_miss: bool) -> Pattern {
        let name = expected::constructor(&variant.constructor, self.names).unwrap_or_default();
        let (mut fields, mut bindings) = (Vec::new(), Vec::new());
        let mut missed = can_miss.then(|| name.clone());
        for ((name, shape), observed) in variant.fields.iter().zip(values) {
            let whole =
                |names: &mut Names| expected::pattern(shape, observed, names).filter(|_| can_miss);
            if let Some(pattern) = self.names.attempt(whole) {
                fields.push(pattern);
                continue;
            }
            if let (ResultShape::Enum(variants), Some((variant, values))) =
                (shape, observed.variant(shape))
                && expected::comparable(shape, observed, &mut self.names.clone()).is_none()
            {
                let inner = self.pattern(variant, values, variants.len() > 1);
                fields.push(inner.text);
                bindings.extend(inner.bindings);
                missed = inner.variant.or(missed);
                continue;
            }
            let base = match variant.constructor {
                Constructor::Prelude("Err") => "error",
                _ if name.starts_with(char::is_lowercase) => name,
                _ => "value",
            };
            let (binding, before) = (self.variable(base), self.statements.len());
            self.assert(
                &Operand { text: binding.clone(), stars: 1, is_binding: true },
                shape,
                observed,
            );
            let is_used = self.statements.len() > before;
            bindings.extend(is_used.then(|| binding.clone()));
            fields.push(if is_used { binding } else { "_".into() });
        }
        Pattern { text: expected::destructured(name, variant, &fields), bindings, variant: missed }
    }

    fn holds(&mut self, condition: String) {
        self.check("", condition, "")
    }

    fn check(&mut self, before: &str, value: String, after: &str) {
        let before = format!("{}({before}", self.names.macro_call("assert"));
        self.push([before, value, format!("{after});")])
    }

    fn equal(&mut self, actual: String, expected: String) {
        let before = self.names.macro_call("assert_eq") + "(";
        self.push([before, actual, format!(", {expected});")])
    }

    fn push(&mut self, parts: [String; 3]) {
        self.statements.push(parts.concat());
        self.last = Some(parts);
    }
}
