//! Writes the code that describes a result, or an argument that a call has changed.
//!
//! `__v` refers to the value. Many calls give values of one type, so a long description is a
//! function of its own, which they share.

use super::spelling::spell;
use crate::model::{
    Constructor, Inspector, ItemPath, MOST_ITEMS, ResultShape, STATE, Template, VariantShape,
};
use crate::util;

/// A description that is no longer than this is written where it is used.
const LONGEST_INLINE: usize = 120;

/// A function that describes values of one type.
pub struct Observer {
    /// A hash of the code, which is part of the function's name.
    pub id: u64,
    pub signature: String,
    pub body: String,
}

impl Observer {
    /// The shared observer for values of this shape, if their type can be named and one is worth it.
    pub fn of(shape: &ResultShape, ty: Option<&Template>) -> Option<Self> {
        let ty = spell(ty?, &[]);
        let body = Some(observe(shape)).filter(|body| body.len() > LONGEST_INLINE)?;
        let id = util::stable_hash(format!("{ty} {body}"));
        let signature =
            format!("#[cold] #[inline(never)] fn __observe{id:x}(__v: &{ty}) -> __Datum");
        Some(Self { id, signature, body: format!("{{ {body} }}") })
    }
}

/// The expression that describes `__v`.
pub fn description(shape: &ResultShape, ty: Option<&Template>) -> String {
    match Observer::of(shape, ty) {
        Some(Observer { id, .. }) => format!("__observe{id:x}(__v)"),
        None => observe(shape),
    }
}

fn observe(shape: &ResultShape) -> String {
    let field = |name: &str, shape: &ResultShape| {
        format!("{{ let __v = &__v.{name}; {} }},", observe(shape))
    };
    let parts = |parts: String| format!("__observe::parts([{parts}])");
    match shape {
        ResultShape::Never => "__Datum::Unknown".into(),
        ResultShape::Int(ty) if ty.is_signed() => "__Datum::Signed(*__v as _)".into(),
        ResultShape::Bool | ResultShape::Char | ResultShape::Int(_) => {
            "__Datum::Unsigned(*__v as _)".into()
        }
        ResultShape::Float { .. } => "__Datum::Float(*__v as _)".into(),
        ResultShape::Text(_) => "__observe::text(__v)".into(),
        ResultShape::List(item, _) => {
            format!("__observe::list(__v.iter(), |__v| {})", observe(item))
        }
        ResultShape::Tuple(fields) => {
            parts(fields.iter().enumerate().map(|(at, f)| field(&at.to_string(), f)).collect())
        }
        ResultShape::Pointer(to, _) => format!("{{ let __v = &**__v; {} }}", observe(to)),
        ResultShape::Struct(only) => parts(
            only.fields.iter().map(|(name, f)| field(&ItemPath::identifier(name), f)).collect(),
        ),
        // Lists of error codes are long, and rustc checks a number faster than a call.
        ResultShape::Enum(variants) if variants.iter().all(|variant| variant.fields.is_empty()) => {
            let arm = |(at, variant)| format!("{} {{ .. }} => {at},", path(variant));
            let arms: String = variants.iter().enumerate().map(arm).collect();
            parts(format!("__Datum::Unsigned(match *__v {{ {arms} _ => u128::MAX }})"))
        }
        ResultShape::Enum(variants) => {
            let arms: String =
                variants.iter().enumerate().map(|(at, variant)| arm(at, variant)).collect();
            format!("match *__v {{ {arms} _ => __Datum::Unknown }}")
        }
        ResultShape::Sealed(inspectors) => parts(
            inspectors
                .iter()
                .map(|(inspector, shape)| match inspector {
                    Inspector::Getter(name) => format!(
                        "__observe::attempt(&|| {{ let __v = &__v.{}(); {} }}),",
                        ItemPath::identifier(name),
                        observe(shape)
                    ),
                    Inspector::Items => format!(
                        "__observe::attempt(&|| {{ let __v = &__v.iter().take({MOST_ITEMS}).collect::<__std::vec::Vec<_>>(); \
                         if __v.len() < {MOST_ITEMS} {{ {} }} else {{ __Datum::Unknown }} }}),",
                        observe(shape)
                    ),
                    Inspector::SinceEpoch => format!(
                        "__v.duration_since(__std::time::UNIX_EPOCH).map_or(__Datum::Unknown, |__v| {{ let __v = &__v; {} }}),",
                        observe(shape)
                    ),
                    Inspector::State => {
                        parts(format!("__Datum::Signed({STATE}), {}", observe(shape))) + ","
                    }
                    Inspector::Display | Inspector::Debug => {
                        format!("__observe::brief({}),", observe(shape))
                    }
                })
                .collect(),
        ),
        ResultShape::Unordered(entry) => {
            let each = entry
                .iter()
                .enumerate()
                .map(|(at, shape)| format!("{{ let __v = __e{at}; {} }},", observe(shape)));
            let pattern = ["_", "__e0", "(__e0, __e1)"][entry.len()];
            format!("__observe::entries(__v.iter(), |{pattern}| {})", parts(each.collect()))
        }
        ResultShape::Displayed => "(&__observe::Opaque(__v)).sbst_display()".into(),
        ResultShape::Opaque => "(&__observe::Opaque(__v)).sbst_debug()".into(),
    }
}

fn path(variant: &VariantShape) -> String {
    match &variant.constructor {
        Constructor::Prelude(name @ ("Some" | "None")) => format!("__std::option::Option::{name}"),
        Constructor::Prelude(name) => format!("__std::result::Result::{name}"),
        Constructor::Ordering(name) => format!("__std::cmp::Ordering::{name}"),
        Constructor::Variant(of, name) => of.join(name).spelled("crate"),
        Constructor::Struct(_) | Constructor::Unnameable => unreachable!("a struct is no variant"),
    }
}

fn arm(index: usize, variant: &VariantShape) -> String {
    let path = path(variant);
    let mut bindings = String::new();
    let mut parts = String::new();
    for (at, (name, shape)) in variant.fields.iter().enumerate() {
        bindings += &format!("{}: ref __f{at}, ", ItemPath::identifier(name));
        parts += &format!("{{ let __v = __f{at}; {} }},", observe(shape));
    }
    format!("{path} {{ {bindings}.. }} => __observe::parts([__Datum::Unsigned({index}), {parts}]),")
}
