//! Writes the code that decodes one target's arguments, calls it, and describes what came back.
//!
//! It must compile in any edition and any module, so it is on one line, names everything through
//! the runtime, and uses no prelude. `__i` is the input, and `__v` refers to the value in view.

use crate::catalogue::ItemPath;
use crate::plan::{Call, Constructor, Recipe, VariantView, View};

pub fn piece(number: usize, call: &Call, module_path: &str) -> String {
    let arguments = call.arguments.iter().enumerate();
    let decoded: String =
        arguments.map(|(at, a)| format!("let __a{at} = {}; ", decode(&a.recipe))).collect();
    let names: String = (0..call.arguments.len()).map(|at| format!("__a{at},")).collect();
    let associated = call.associated.iter().map(|name| format!("::{}", ItemPath::identifier(name)));
    let function = call.item.spelled("crate") + &associated.collect::<String>();
    let result = observe(&call.result);
    format!(
        "const _: () = {{ \
            use crate::__sbst::harness::{{Datum as __Datum, observe as __observe, std as __std}}; \
            use crate::__sbst::harness::observe::{{ByDebug as _, ByDisplay as _, Neither as _}}; \
            fn __sbst_call(__i: &mut crate::__sbst::harness::Input) {{ \
                {decoded} \
                let __result = {function}({names}); \
                let __v = __std::hint::black_box(&__result); \
                __i.observe(|| {result}); \
            }} \
            crate::__sbst::at_load!(crate::__sbst::harness::register_target( \
                {number}, crate::__sbst::harness::std::module_path!(), {module_path:?}, __sbst_call)); \
        }};"
    )
}

fn decode(recipe: &Recipe) -> String {
    match recipe {
        Recipe::Bool => "(__i.word() != 0)".into(),
        Recipe::Char(_) => "__i.char()".into(),
        Recipe::Int(ty, _) => format!("(__i.word() as __std::primitive::{})", ty.name),
        Recipe::Float { single: true, .. } => "(__i.float() as __std::primitive::f32)".into(),
        Recipe::Float { .. } => "__i.float()".into(),
        Recipe::String(_) => "__i.string()".into(),
        Recipe::Vec(item, _) => format!("__i.vec(|__i| {})", decode(item)),
        Recipe::Array(item, len) => format!("__i.array::<_, {len}>(|__i| {})", decode(item)),
        Recipe::Tuple(fields) => {
            format!("({})", fields.iter().map(|f| decode(f) + ",").collect::<String>())
        }
        Recipe::Option(some) => format!("(__i.word() != 0).then(|| {})", decode(some)),
        Recipe::Reference(to) => {
            let lent = match &to.after {
                _ if to.is_static => {
                    "__std::boxed::Box::leak(__std::boxed::Box::new(__owner))".into()
                }
                Some(view) => format!(
                    "unsafe {{ __i.lend(__owner, __std::option::Option::Some(|__v| {})) }}",
                    observe(view)
                ),
                None => "unsafe { __i.lend(__owner, __std::option::Option::None) }".into(),
            };
            let (borrow, stars) =
                (if to.mutable { "&mut " } else { "&" }, if to.is_unsized { "**" } else { "*" });
            format!(
                "{{ let __owner = {}; let __lent = {lent}; {borrow}{stars}__lent }}",
                decode(&to.owner)
            )
        }
    }
}

fn observe(view: &View) -> String {
    let field =
        |name: &str, view: &View| format!("{{ let __v = &__v.{name}; {} }},", observe(view));
    let parts = |parts: String| format!("__observe::parts([{parts}])");
    match view {
        View::Never => "__Datum::Unknown".into(),
        View::Int(ty) if ty.is_signed() => "__Datum::Signed(*__v as _)".into(),
        View::Bool | View::Char | View::Int(_) => "__Datum::Unsigned(*__v as _)".into(),
        View::Float { .. } => "__Datum::Float(*__v as _)".into(),
        View::Text(_) => "__observe::text(__v)".into(),
        View::List(item, _) => format!("__observe::list(__v.iter(), |__v| {})", observe(item)),
        View::Tuple(fields) => {
            parts(fields.iter().enumerate().map(|(at, f)| field(&at.to_string(), f)).collect())
        }
        View::Pointer(to, _) => format!("{{ let __v = &**__v; {} }}", observe(to)),
        View::Struct(only) => parts(
            only.fields.iter().map(|(name, f)| field(&ItemPath::identifier(name), f)).collect(),
        ),
        View::Enum(variants) => {
            let arms: String =
                variants.iter().enumerate().map(|(at, variant)| arm(at, variant)).collect();
            format!("match *__v {{ {arms} _ => __Datum::Unknown }}")
        }
        View::Unordered => "__Datum::Unsigned(__v.len() as _)".into(),
        View::Displayed => "(&__observe::Opaque(__v)).sbst_display()".into(),
        View::Opaque => "(&__observe::Opaque(__v)).sbst_debug()".into(),
    }
}

fn arm(index: usize, variant: &VariantView) -> String {
    let path = match &variant.constructor {
        Constructor::Prelude(name @ ("Some" | "None")) => format!("__std::option::Option::{name}"),
        Constructor::Prelude(name) => format!("__std::result::Result::{name}"),
        Constructor::Variant(of, name) => of.join(name).spelled("crate"),
        Constructor::Struct(_) | Constructor::Unnameable => unreachable!("a struct is no variant"),
    };
    let (mut bindings, mut parts) = (String::new(), String::new());
    for (at, (name, view)) in variant.fields.iter().enumerate() {
        bindings += &format!("{}: ref __f{at}, ", ItemPath::identifier(name));
        parts += &format!("{{ let __v = __f{at}; {} }},", observe(view));
    }
    format!("{path} {{ {bindings}.. }} => __observe::parts([__Datum::Unsigned({index}), {parts}]),")
}
