//! Asserts what was observed: equality with a literal where there is one, and else its parts.

use sbst::abi::Datum;

use super::expected::{self, sized};
use super::literal;
use super::names::Names;
use crate::catalogue::ItemPath;
use crate::plan::{Constructor, Inspector, ListKind, Pointer, ResultShape, TextKind, VariantShape};

/// An expression that gives the value under test, after so many dereferences.
#[derive(Clone)]
pub struct Place {
    text: String,
    stars: usize,
    /// Whether the first of those is of a reference that a pattern made.
    is_binding: bool,
}

impl Place {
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
}

impl Asserter<'_, '_> {
    pub fn assert(&mut self, place: &Place, shape: &ResultShape, datum: &Datum) {
        let text = &place.text;
        match (shape, datum) {
            (_, Datum::Unknown) => {}
            (ResultShape::Tuple(fields), _) if fields.is_empty() => {}
            (ResultShape::Pointer(to, Pointer::Shared), _)
                if place.stars == 0 && self.try_borrowed(text, to, datum) => {}
            (ResultShape::Pointer(to, _), _) => {
                self.assert(&Place { stars: place.stars + 1, ..place.clone() }, to, datum)
            }
            (ResultShape::Bool, Datum::Unsigned(n)) => {
                self.holds(format!("{}{}", if *n == 0 { "!" } else { "" }, place.value()))
            }
            (ResultShape::Float { .. }, Datum::Float(x)) if x.is_nan() => {
                self.holds(format!("{text}.is_nan()"))
            }
            (ResultShape::Float { single }, Datum::List(_)) => {
                if let Some((value, tolerance)) = expected::approximate(datum) {
                    let (sign, size) =
                        (if value < 0.0 { '+' } else { '-' }, literal::float(value.abs(), *single));
                    self.holds(format!("({} {sign} {size}).abs() <= {tolerance:e}", place.value()));
                }
            }
            (ResultShape::List(..), _) if expected::is_sorted(datum) => {
                self.sorted(text, shape, datum)
            }
            // The type of an empty array could not always be inferred.
            (ResultShape::List(..), _) if sized(datum).is_some_and(|(len, _)| len == 0) => {
                self.holds(format!("{text}.is_empty()"))
            }
            (ResultShape::Sealed(inspectors), _) => {
                for ((inspector, shape), datum) in inspectors.iter().zip(datum.parts()) {
                    match inspector {
                        Inspector::Getter(name) => self.assert(
                            &Place::new(format!("{text}.{}()", ItemPath::identifier(name))),
                            shape,
                            datum,
                        ),
                        Inspector::Display | Inspector::Debug => self.assert(place, shape, datum),
                    }
                }
            }
            (ResultShape::Unordered(entry), _) => self.entries(text, entry, datum),
            (ResultShape::Displayed, Datum::Text(shown)) => {
                self.names.import_std_trait("string::ToString");
                self.equal(format!("{text}.to_string()"), literal::string(shown));
            }
            (ResultShape::Opaque, Datum::Text(shown)) => {
                let call = self.names.macro_call("format") + &format!("(\"{{:?}}\", {text})");
                self.equal(self.names.inline_format(call), literal::string(shown));
            }
            _ => match self.literal(shape, datum) {
                Some(expected) if matches!(shape, ResultShape::Text(TextKind::Str)) => {
                    self.equal(place.borrowed(), expected)
                }
                Some(expected) => self.equal(place.value(), expected),
                None => self.in_parts(place, shape, datum),
            },
        }
    }

    fn sorted(&mut self, text: &str, shape: &ResultShape, datum: &Datum) {
        let name = self.variable("sorted");
        self.statements
            .extend([format!("let mut {name} = {text}.to_vec();"), format!("{name}.sort();")]);
        self.assert(&Place::new(name), shape, &Datum::List(datum.parts()[..2].into()));
    }

    fn entries(&mut self, text: &str, shapes: &[ResultShape], datum: &Datum) {
        let Some((len @ 1.., entries)) = sized(datum) else {
            return self.holds(format!("{text}.is_empty()"));
        };
        self.equal(format!("{text}.len()"), len.to_string());
        for entry in entries.parts().iter().map(Datum::parts) {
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
                    self.assert(&Place::new(format!("{text}[{key}]")), shape, value)
                }
                None => self.holds(format!("{text}.contains({key})")),
            }
        }
    }

    fn variable(&mut self, base: &str) -> String {
        self.names.variable(base, &mut self.taken)
    }

    /// A `&str` and a `&[T]` compare as they are.
    fn try_borrowed(&mut self, text: &str, to: &ResultShape, datum: &Datum) -> bool {
        let is_unsized = matches!(to, ResultShape::Text(TextKind::Str))
            || (matches!(to, ResultShape::List(_, ListKind::Slice))
                && sized(datum).is_some_and(|(len, _)| len > 0));
        let expected = is_unsized.then(|| self.literal(to, datum)).flatten();
        expected.map(|expected| self.equal(text.into(), expected)).is_some()
    }

    fn literal(&mut self, shape: &ResultShape, datum: &Datum) -> Option<String> {
        self.names.attempt(|names| expected::comparable(shape, datum, names))
    }

    fn in_parts(&mut self, place: &Place, shape: &ResultShape, datum: &Datum) {
        let text = &place.text;
        match (shape, sized(datum), expected::variant(shape, datum)) {
            (ResultShape::Text(_), Some((len, Datum::Text(start))), _) => {
                self.equal(format!("{text}.len()"), len.to_string());
                self.holds(format!("{text}.starts_with({})", literal::string(start)));
            }
            (ResultShape::Text(_), Some((len, _)), _) => {
                self.equal(format!("{text}.len()"), len.to_string())
            }
            (ResultShape::List(item, _), Some((len, items)), _) => {
                self.equal(format!("{text}.len()"), len.to_string());
                for (at, datum) in items.parts().iter().enumerate() {
                    self.assert(&Place::new(format!("{text}[{at}]")), item, datum);
                }
            }
            (ResultShape::Tuple(fields), ..) => {
                for (at, (field, datum)) in fields.iter().zip(datum.parts()).enumerate() {
                    self.assert(&Place::new(format!("{text}.{at}")), field, datum);
                }
            }
            (ResultShape::Struct(_), _, Some((only, data))) => {
                for ((name, field), datum) in only.fields.iter().zip(data) {
                    self.assert(
                        &Place::new(format!("{text}.{}", ItemPath::identifier(name))),
                        field,
                        datum,
                    );
                }
            }
            (ResultShape::Enum(variants), _, Some((variant, data))) => {
                self.variant(place, variant, data, variants.len() > 1)
            }
            _ => {}
        }
    }

    /// Checks which variant it is, and binds those of its fields that no pattern can check.
    fn variant(&mut self, place: &Place, variant: &VariantShape, data: &[Datum], can_miss: bool) {
        let outer = std::mem::take(&mut self.statements);
        let mut fields = Vec::new();
        for ((name, shape), datum) in variant.fields.iter().zip(data) {
            if let Some(pattern) = self
                .names
                .attempt(|names| expected::pattern(shape, datum, names).filter(|_| can_miss))
            {
                fields.push(pattern);
                continue;
            }
            let base = match variant.constructor {
                Constructor::Prelude("Err") => "error",
                _ if name.starts_with(char::is_lowercase) => name,
                _ => "value",
            };
            let (binding, before) = (self.variable(base), self.statements.len());
            self.assert(&Place { text: binding.clone(), stars: 1, is_binding: true }, shape, datum);
            fields.push(if self.statements.len() > before { binding } else { "_".into() });
        }
        let inner = std::mem::replace(&mut self.statements, outer);
        if let Constructor::Prelude(name) = variant.constructor
            && fields.iter().all(|field| field == "_" || field == "()")
        {
            return self.holds(format!("{}.is_{}()", place.text, name.to_lowercase()));
        }
        let name = expected::constructor(&variant.constructor, self.names).unwrap_or_default();
        let pattern = expected::destructured(name.clone(), variant, &fields);
        if inner.is_empty() {
            let call = self.names.macro_call("matches");
            return self.holds(format!("{call}({}, {pattern})", place.value()));
        }
        let otherwise = can_miss.then(|| {
            format!(" else {{ {}(\"expected `{name}`\") }}", self.names.macro_call("panic"))
        });
        let scrutinee = if place.stars == 1 && place.is_binding {
            place.text.clone()
        } else {
            place.borrowed()
        };
        self.statements
            .push(format!("let {pattern} = {scrutinee}{};", otherwise.unwrap_or_default()));
        self.statements.extend(inner);
    }

    fn holds(&mut self, condition: String) {
        self.statements.push(format!("{}({condition});", self.names.macro_call("assert")));
    }

    fn equal(&mut self, actual: String, expected: String) {
        self.statements
            .push(format!("{}({actual}, {expected});", self.names.macro_call("assert_eq")));
    }
}
