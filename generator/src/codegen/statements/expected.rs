//! Writes an observed value as an expression that is equal to it, where there is one.

use sbst::abi::LONGEST_TEXT;

use crate::codegen::literal;
use crate::codegen::names::Names;
use crate::model::{
    Constructor, ItemPath, ListKind, Observed, Pointer, ResultShape, Style, TextKind, VariantShape,
};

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
pub fn comparable(shape: &ResultShape, observed: &Observed, names: &mut Names) -> Option<String> {
    match shape {
        ResultShape::Text(_) => whole_text(observed).map(literal::string),
        ResultShape::List(item, _) if matches!(**item, ResultShape::Text(_)) => {
            items(observed, |d| comparable(item, d, names))
        }
        ResultShape::List(item, kind) => match words(item, observed) {
            Some(words) if *kind == ListKind::Vec => Some(words),
            Some(words) => Some(format!("*{words}")),
            None => items(observed, |observed| exact(item, observed, names)),
        },
        _ => exact(shape, observed, names),
    }
}

/// An expression of the value's own type.
fn exact(shape: &ResultShape, observed: &Observed, names: &mut Names) -> Option<String> {
    Some(match (shape, observed) {
        (ResultShape::Bool, Observed::Bool(truth)) => truth.to_string(),
        (ResultShape::Char, Observed::Char(character)) => format!("{character:?}"),
        (ResultShape::Int(ty), Observed::Int(n)) => names.integer(*n, *ty),
        (ResultShape::Float { single }, Observed::Float(x)) if !x.is_nan() => {
            literal::float(*x, *single)
        }
        (ResultShape::Text(kind), _) => match (kind, whole_text(observed)?) {
            (TextKind::String, "") => format!("{}::new()", names.prelude("string::String")),
            (TextKind::String, text) => {
                format!("{}::from({})", names.prelude("string::String"), literal::string(text))
            }
            (TextKind::Cow, text) => literal::string(text) + ".into()",
            (TextKind::Str, _) => return None,
        },
        (ResultShape::List(item, ListKind::Vec), _) => {
            items(observed, |d| exact(item, d, names))
                .map(|items| names.macro_call("vec") + &items)?
        }
        (ResultShape::List(item, ListKind::Array), _) => {
            items(observed, |observed| exact(item, observed, names))?
        }
        (ResultShape::Tuple(fields), Observed::Fields(values)) if shape.is_comparable() => {
            let fields =
                fields.iter().zip(values).map(|(field, observed)| exact(field, observed, names));
            literal::tuple(&fields.collect::<Option<Vec<_>>>()?)
        }
        (ResultShape::Pointer(to, pointer), _) => match (&**to, pointer) {
            (ResultShape::Text(TextKind::Str), Pointer::Shared) => {
                literal::string(whole_text(observed)?)
            }
            (ResultShape::List(item, ListKind::Slice), Pointer::Shared) => {
                format!("&{}[..]", items(observed, |d| exact(item, d, names))?)
            }
            (_, Pointer::Shared) => format!("&{}", exact(to, observed, names)?),
            (_, Pointer::Mutable) => format!("&mut {}", exact(to, observed, names)?),
            (_, Pointer::Box) => exact(to, observed, names)
                .map(|inner| format!("{}::new({inner})", names.prelude("boxed::Box")))?,
        },
        _ => {
            let (variant, values) =
                observed.variant(shape).filter(|(variant, _)| variant.is_literal)?;
            let fields = variant
                .fields
                .iter()
                .zip(values)
                .map(|((_, field), observed)| exact(field, observed, names));
            let fields = fields.collect::<Option<Vec<_>>>()?;
            applied(constructor(&variant.constructor, names)?, variant, &fields)
        }
    })
}

/// A pattern that matches just what is known of a value.
pub fn pattern(shape: &ResultShape, observed: &Observed, names: &mut Names) -> Option<String> {
    match (shape, observed.variant(shape)) {
        _ if *observed == Observed::Unknown => Some("_".into()),
        (ResultShape::Bool | ResultShape::Char | ResultShape::Int(_), _) => {
            exact(shape, observed, names)
        }
        (ResultShape::Pointer(to, Pointer::Shared), _)
            if matches!(**to, ResultShape::Text(TextKind::Str)) =>
        {
            exact(shape, observed, names)
        }
        (ResultShape::Tuple(fields), _) => {
            let fields = fields
                .iter()
                .zip(observed.fields())
                .map(|(field, observed)| pattern(field, observed, names));
            Some(literal::tuple(&fields.collect::<Option<Vec<_>>>()?))
        }
        (ResultShape::Enum(_), Some((variant, values))) => {
            let fields = variant
                .fields
                .iter()
                .zip(values)
                .map(|((_, field), observed)| pattern(field, observed, names));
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

fn whole_text(observed: &Observed) -> Option<&str> {
    match observed {
        Observed::Text { len: len @ ..=LONGEST_TEXT, start: Some(text) } if text.len() == *len => {
            Some(text)
        }
        _ => None,
    }
}

/// A byte string, if a list of bytes is known whole and reads as words.
fn words(item: &ResultShape, list: &Observed) -> Option<String> {
    let (ResultShape::Int(ty), Observed::List { len, items, is_sorted: false }) = (item, list)
    else {
        return None;
    };
    let byte =
        |it: &Observed| if let Observed::Int(n) = it { Some(n.magnitude as u8) } else { None };
    let bytes = Vec::from_iter(items.iter().filter_map(byte));
    literal::byte_words(&bytes).filter(|_| ty.name == "u8" && bytes.len() == *len)
}

/// An array literal, if every item of the list is known and can be spelled.
fn items(list: &Observed, spell: impl FnMut(&Observed) -> Option<String>) -> Option<String> {
    match list {
        Observed::List { len, items, is_sorted: false } if *len == items.len() => {
            Some(literal::array(&items.iter().map(spell).collect::<Option<Vec<_>>>()?))
        }
        _ => None,
    }
}
