//! What one function gives, its inverse should turn back. Only names and types say so, which makes
//! these conventions.

use super::statement::{Host, Statement, call_from, call_on, shared, success, with_success};
use crate::model::{Basis, Owner, Piece, Template, Type};
use crate::plan::bindings::Bindings;
use crate::plan::calling::{Form, Slot, is_serdes};
use crate::plan::speller::Position;
use crate::plan::standard::holder_of;

/// A word in the name of a function, and the one that its inverse has in that place.
const INVERSES: [(&str, &str); 16] = [
    ("encode", "decode"),
    ("escape", "unescape"),
    ("quote", "unquote"),
    ("serialize", "deserialize"),
    ("compress", "decompress"),
    ("deflate", "inflate"),
    ("encrypt", "decrypt"),
    ("pack", "unpack"),
    ("marshal", "unmarshal"),
    ("stuff", "unstuff"),
    ("format", "parse"),
    ("render", "parse"),
    ("to", "from"),
    ("into", "from"),
    ("as", "from"),
    ("to", "parse"),
];
/// The starts of the words with which documentation admits that something does not come back.
const LOSSES: [&str; 8] =
    ["lossy", "lose", "loss ", "round", "approximat", "normali", "truncat", "discard"];

pub fn laws(host: &Host) -> Vec<Statement> {
    let function = host.function;
    let laws = match &function.owner {
        _ if admits_a_loss(&function.docs) => None,
        _ if function.implements("Display", "fmt") => through_text(host),
        _ if function.implements("TryFrom", "try_from") => conversion(host).map(|law| vec![law]),
        Owner::TraitImpl { on, of } if is_serdes(of, &["Serialize", "Deserialize"]) => {
            through_json(host, on).map(|law| vec![law])
        }
        _ => inverses(host)
            .find_map(|(name, inverse)| pair(host, &host.form, &inverse, &name))
            .map(|law| vec![law]),
    };
    laws.unwrap_or_default()
}

fn admits_a_loss(docs: &str) -> bool {
    let docs = format!(" {docs}")
        .replace("round trip", "")
        .replace("round-trip", "")
        .replace("roundtrip", "");
    LOSSES.iter().any(|start| docs.contains(&format!(" {start}")))
}

/// The functions whose names say that they undo the host, each with that name.
fn inverses(host: &Host) -> impl Iterator<Item = (String, Form)> {
    let words: Vec<_> = host.function.name.split('_').collect();
    let swapped = INVERSES.iter().filter_map(|(word, inverse)| {
        let mut words = words.clone();
        *words.iter_mut().find(|it| *it == word)? = inverse;
        Some(words.join("_"))
    });
    // `u32_to_hex` goes with `hex_to_u32`.
    let turned = host.function.name.split_once("_to_").map(|(from, to)| format!("{to}_to_{from}"));
    let names: Vec<_> = swapped.chain(turned).collect();
    let exact = names
        .into_iter()
        .filter(|name| !host.siblings(name).any(|(_, it)| admits_a_loss(&it.docs)));
    exact.flat_map(|name| Vec::from_iter(host.forms(&name).map(|form| (name.clone(), form))))
}

/// What an owner or a pointer of a text or a slice holds. Any other type is itself.
fn content(ty: &Type) -> Type {
    match (ty.peeled(), ty.peeled().standard()) {
        (_, Some(("String", _))) => Type::Str,
        (_, Some(("Vec", [item]))) => Type::Slice(Box::new(item.clone())),
        (_, Some(("Box" | "Cow", [inner @ (Type::Str | Type::Slice(_))]))) => inner.clone(),
        (other, _) => other.clone(),
    }
}

/// The law that `inverse`, which has this `name`, gives back what `forward` was given.
fn pair(host: &Host, forward: &Form, inverse: &Form, name: &str) -> Option<Statement> {
    let ([given], [taken]) = (&forward.parameters[..], &inverse.parameters[..]) else {
        return None;
    };
    let (made, (back, variant)) = (success(&forward.output).0, success(&inverse.output));
    let is_borrowed = match (&taken.ty, made) {
        (taken, made) if taken == made => false,
        (Type::Reference { to, mutable: false, .. }, Type::Array(item, _))
            if **to == Type::Slice(item.clone()) =>
        {
            true
        }
        (Type::Reference { to, mutable: false, .. }, made)
            if **to == content(made) || **to == *made =>
        {
            true
        }
        _ => return None,
    };
    let compared = content(back);
    let is_mutable = matches!(given.ty, Type::Reference { mutable: true, .. });
    // A float cannot hold all the values of anything else.
    let is_rounded = matches!(made, Type::Float { .. });
    (compared == content(&given.ty)
        && !is_rounded
        && host.catalogue().has_equality(back)
        && !is_mutable
        && forward.template.is_flat())
    .then_some(())?;
    let is_unsized = holder_of(&compared) != compared;
    let (view, original) = match is_unsized {
        true => (
            "as_deref()",
            if compared == Type::Str && given.ty.peeled() == &Type::Str { "$1" } else { "&@1[..]" },
        ),
        false => ("as_ref()", "&@1"),
    };
    let (left, right) = match variant {
        Some("Ok") => (format!("back.{view}.ok()"), format!("Some({original})")),
        Some(_) => (format!("back.{view}"), format!("Some({original})")),
        None => (if is_unsized { "&*back" } else { "&back" }.into(), original.into()),
    };
    let assertion = host.unless_nan("@1", back, &host.same(&left, &right, back));
    let code = with_success(
        "made",
        "#forward",
        &forward.output,
        &format!("let back = #inverse; {assertion}"),
    );
    let inverse = match is_borrowed {
        true => call_on("made", inverse, &[]),
        false => inverse.template.filled(&[[Template::text("made"), Template::text("made")]]),
    };
    let message = format!(
        "`{name}` should give back what `{}` was given",
        host.catalogue().function(forward.function?.0).name
    );
    let claim = ("round_trips", &*message, Basis::Convention);
    let parts = [("forward", &call_from(0, forward)), ("inverse", &inverse)];
    Some(
        Statement::new(claim, vec![given.clone()], &code, &parts)
            .twice()
            .within_the_rules_of(forward.function?),
    )
}

/// For `TryFrom<U> for T`, with `From<T> for U`.
fn conversion(host: &Host) -> Option<Statement> {
    let (source, own) = (&host.form.parameters.first()?.ty, success(&host.form.output).0);
    let catalogue = host.catalogue();
    let converters = catalogue
        .index
        .taking(own)
        .iter()
        .filter(|at| catalogue.function(at.0).implements("From", "from"));
    let mut forms = converters.filter_map(|&at| host.builder.form(at, Bindings::default(), 0).ok());
    let forward = forms.find(|it| it.output == *source)?;
    pair(host, &forward, &host.form, "try_from")
}

/// A value may be invalid if it is built from its parts, so one law starts from a text that parses.
fn through_text(host: &Host) -> Option<Vec<Statement>> {
    let ty = host.subject().filter(|it| host.catalogue().has_equality(it))?;
    let takes_text = |form: &Form| {
        matches!(&form.parameters[..], [only] if *only.ty.peeled() == Type::Str)
            && matches!(success(&form.output), (made, Some(_)) if made == ty)
    };
    let parser =
        ["from_str", "parse"].into_iter().find_map(|name| host.forms(name).find(takes_text))?;
    if admits_a_loss(&host.catalogue().function(parser.function?.0).docs) {
        return None;
    }
    let ok = if success(&parser.output).1 == Some("Ok") { ".ok()" } else { "" };
    let parts = [("first", &call_from(0, &parser)), ("again", &call_on("shown", &parser, &[]))];
    let shown = |value: &str| match host.catalogue().has_method(ty, "to_string") {
        true => format!("$[format](\"{{}}\", {value})"),
        false => format!("{value}.to_string()"),
    };
    let law = |name, slot, value: &str, around: &dyn Fn(&str) -> String| {
        let code = format!(
            "let shown = {}; let back = #again{ok}; {}",
            shown(value),
            host.same("back.as_ref()", &format!("Some(&{value})"), ty)
        );
        let claim = (name, "the text of a value should parse as that value", Basis::Convention);
        Statement::new(claim, vec![slot], &around(&host.unless_nan(value, ty, &code)), &parts)
            .importing("string::ToString")
    };
    let text = Slot::new("text", Type::shared(Type::Str), false);
    Some(vec![
        law("round_trips_what_is_parsed", text, "parsed", &|code| {
            with_success("parsed", "#first", &parser.output, code)
        }),
        law("round_trips", shared("value", ty), "@0", &str::to_owned),
    ])
}

fn through_json(host: &Host, on: &Type) -> Option<Statement> {
    let catalogue = host.catalogue();
    let is_first = host.function.name == "serialize" || host.siblings("serialize").next().is_none();
    let has = |name| catalogue.impls.iter().any(|it| it.on == *on && is_serdes(&it.of, &[name]));
    (is_first && has("Serialize") && has("Deserialize") && host.function.generics.len() == 1)
        .then_some(())?;
    let library = catalogue.libraries.get("serde_json").filter(|_| catalogue.has_equality(on))?;
    let [write, read] =
        ["to_string", "from_str"].map(|name| Piece::Item(library.item(&[name])).into());
    let code = format!(
        "if let Ok(json) = #write(&@0) {{ let back = #read::<#type>(&json).ok(); {} }} #otherwise",
        host.same("back.as_ref()", "Some(&@0)", on)
    );
    let claim =
        ("round_trips", "a serialized value should deserialize as that value", Basis::Convention);
    let parts = [("write", &write), ("read", &read), ("type", &host.spelled(on, Position::Type)?)];
    Some(Statement::new(
        claim,
        vec![shared("value", on)],
        &host.unless_nan("@0", on, &code),
        &parts,
    ))
}
