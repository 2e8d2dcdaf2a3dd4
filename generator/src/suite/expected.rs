//! Writes an observed value as an expression that is equal to it, where there is one.

use sbst::abi::{Datum, LONGEST_TEXT};

use super::literal;
use super::names::Names;
use crate::catalogue::{ItemPath, Style};
use crate::plan::{Constructor, ListKind, Pointer, ResultShape, TextKind, VariantShape};

/// A list's length and its first items, or a string's length and its start.
pub fn sized(datum: &Datum) -> Option<(usize, &Datum)> {
    let [Datum::Unsigned(len), start, ..] = datum.parts() else { return None };
    Some((*len as usize, start))
}

/// Whether a list's items are sorted, because their order changes from run to run.
pub fn is_sorted(list: &Datum) -> bool {
    list.parts().len() == 3
}

/// A float's value and its tolerance, if it is only known roughly.
pub fn approximate(float: &Datum) -> Option<(f64, f64)> {
    if let [Datum::Float(value), Datum::Float(tolerance)] = float.parts() {
        Some((*value, *tolerance))
    } else {
        None
    }
}

/// The variant that a datum stands for, and its fields.
pub fn variant<'a>(
    shape: &'a ResultShape,
    datum: &'a Datum,
) -> Option<(&'a VariantShape, &'a [Datum])> {
    match (shape, datum.parts()) {
        _ if *datum == Datum::Unknown => None,
        (ResultShape::Struct(only), fields) => Some((only, fields)),
        (ResultShape::Enum(variants), [Datum::Unsigned(index), fields @ ..]) => {
            Some((variants.get(*index as usize)?, fields))
        }
        _ => None,
    }
}

pub fn constructor(constructor: &Constructor, names: &mut Names) -> Option<String> {
    Some(match constructor {
        Constructor::Prelude(name) => (*name).into(),
        Constructor::Struct(path) => names.item(path),
        Constructor::Variant(of, name) => {
            format!("{}::{}", names.item(of), ItemPath::identifier(name))
        }
        Constructor::Ordering(name) => format!("{}::{name}", names.std_item("cmp::Ordering")),
        Constructor::Unnameable => return None,
    })
}

/// A constructor with its fields.
fn applied(name: String, variant: &VariantShape, fields: &[String]) -> String {
    match variant.style {
        Style::Unit => name,
        Style::Tuple => format!("{name}({})", fields.join(", ")),
        Style::Named => {
            format!("{name} {{ {} }}", named_fields(variant, fields).collect::<Vec<_>>().join(", "))
        }
    }
}

/// An expression that `==` accepts beside a value that is behind no pointer. It need not be of the
/// same type: a `Vec<String>` equals an array of `&str`.
pub fn comparable(shape: &ResultShape, datum: &Datum, names: &mut Names) -> Option<String> {
    match shape {
        ResultShape::Text(_) => whole_text(datum).map(literal::string),
        ResultShape::List(item, _) if matches!(**item, ResultShape::Text(_)) => {
            items(datum, |d| comparable(item, d, names))
        }
        ResultShape::List(item, _) => items(datum, |datum| exact(item, datum, names)),
        _ => exact(shape, datum, names),
    }
}

/// An expression of the value's own type.
fn exact(shape: &ResultShape, datum: &Datum, names: &mut Names) -> Option<String> {
    Some(match (shape, datum) {
        (ResultShape::Bool, Datum::Unsigned(n)) => (*n != 0).to_string(),
        (ResultShape::Char, Datum::Unsigned(code)) => format!("{:?}", literal::character(*code)),
        (ResultShape::Int(ty), Datum::Signed(n)) => literal::integer((*n).into(), *ty),
        (ResultShape::Int(ty), Datum::Unsigned(n)) => literal::integer((*n).into(), *ty),
        (ResultShape::Float { single }, Datum::Float(x)) if !x.is_nan() => {
            literal::float(*x, *single)
        }
        (ResultShape::Text(kind), _) => match (kind, whole_text(datum)?) {
            (TextKind::String, "") => format!("{}::new()", names.prelude("string::String")),
            (TextKind::String, text) => {
                format!("{}::from({})", names.prelude("string::String"), literal::string(text))
            }
            (TextKind::Cow, text) => literal::string(text) + ".into()",
            (TextKind::Str, _) => return None,
        },
        (ResultShape::List(item, ListKind::Vec), _) => {
            items(datum, |d| exact(item, d, names)).map(|items| names.macro_call("vec") + &items)?
        }
        (ResultShape::List(item, ListKind::Array), _) => {
            items(datum, |datum| exact(item, datum, names))?
        }
        (ResultShape::Tuple(fields), Datum::List(data)) if shape.is_comparable() => {
            let fields = fields.iter().zip(data).map(|(field, datum)| exact(field, datum, names));
            literal::tuple(&fields.collect::<Option<Vec<_>>>()?)
        }
        (ResultShape::Pointer(to, pointer), _) => match (&**to, pointer) {
            (ResultShape::Text(TextKind::Str), Pointer::Shared) => {
                literal::string(whole_text(datum)?)
            }
            (ResultShape::List(item, ListKind::Slice), Pointer::Shared) => {
                format!("&{}[..]", items(datum, |d| exact(item, d, names))?)
            }
            (_, Pointer::Shared) => format!("&{}", exact(to, datum, names)?),
            (_, Pointer::Mutable) => format!("&mut {}", exact(to, datum, names)?),
            (_, Pointer::Box) => exact(to, datum, names)
                .map(|inner| format!("{}::new({inner})", names.prelude("boxed::Box")))?,
        },
        _ => {
            let (variant, data) =
                variant(shape, datum).filter(|(variant, _)| variant.is_literal)?;
            let fields = variant
                .fields
                .iter()
                .zip(data)
                .map(|((_, field), datum)| exact(field, datum, names));
            let fields = fields.collect::<Option<Vec<_>>>()?;
            applied(constructor(&variant.constructor, names)?, variant, &fields)
        }
    })
}

/// A pattern that matches just what is known of a value.
pub fn pattern(shape: &ResultShape, datum: &Datum, names: &mut Names) -> Option<String> {
    match (shape, variant(shape, datum)) {
        _ if *datum == Datum::Unknown => Some("_".into()),
        (ResultShape::Bool | ResultShape::Char | ResultShape::Int(_), _) => {
            exact(shape, datum, names)
        }
        (ResultShape::Pointer(to, Pointer::Shared), _)
            if matches!(**to, ResultShape::Text(TextKind::Str)) =>
        {
            exact(shape, datum, names)
        }
        (ResultShape::Tuple(fields), _) => {
            let fields =
                fields.iter().zip(datum.parts()).map(|(field, datum)| pattern(field, datum, names));
            Some(literal::tuple(&fields.collect::<Option<Vec<_>>>()?))
        }
        (ResultShape::Enum(_), Some((variant, data))) => {
            let fields = variant
                .fields
                .iter()
                .zip(data)
                .map(|((_, field), datum)| pattern(field, datum, names));
            let fields = fields.collect::<Option<Vec<_>>>()?;
            Some(destructured(constructor(&variant.constructor, names)?, variant, &fields))
        }
        _ => None,
    }
}

/// A constructor as a pattern. Fields that are `_` give way to `..`.
pub fn destructured(name: String, variant: &VariantShape, fields: &[String]) -> String {
    if variant.style != Style::Named {
        let is_blank = fields.len() > 1 && fields.iter().all(|field| field == "_");
        return if is_blank { format!("{name}(..)") } else { applied(name, variant, fields) };
    }
    let mut named: Vec<_> =
        named_fields(variant, fields).filter(|field| !field.ends_with(": _")).collect();
    named.extend((variant.may_gain_fields || named.len() < fields.len()).then(|| "..".into()));
    format!("{name} {{ {} }}", named.join(", "))
}

fn named_fields(variant: &VariantShape, fields: &[String]) -> impl Iterator<Item = String> {
    variant.fields.iter().zip(fields).map(|((name, _), value)| match ItemPath::identifier(name) {
        name if name == *value => name,
        name => format!("{name}: {value}"),
    })
}

fn whole_text(datum: &Datum) -> Option<&str> {
    match sized(datum)? {
        (len @ ..=LONGEST_TEXT, Datum::Text(text)) if text.len() == len => Some(text),
        _ => None,
    }
}

fn items(datum: &Datum, spell: impl FnMut(&Datum) -> Option<String>) -> Option<String> {
    let (_, items) =
        sized(datum).filter(|(len, items)| *len == items.parts().len() && !is_sorted(datum))?;
    Some(literal::array(&items.parts().iter().map(spell).collect::<Option<Vec<_>>>()?))
}
