//! Writes JSON in the shape of a type that has `Deserialize`, with a hole for each plain value.
//!
//! The shape follows serde's derive. Where it is wrong, parsing fails, and only that input is lost.

use super::builder::{BuildContext, DEEPEST, RecipeBuilder};
use super::calling::{Form, Slot};
use super::makers::field_slot;
use super::speller::Position;
use crate::analysis::{Catalogue, SerdeOptions, TypeDefinition, Variant};
use crate::model::{
    Application, Extract, Function, Piece, Recipe, Style, Template, Type, Variation,
};

/// A document has this many of the crate's types inside each other, and this many forms.
const MOST_NESTING: usize = 4;
const MOST_FORMS: usize = 12;

impl RecipeBuilder<'_> {
    /// The ways to get a value from serde_json.
    pub(super) fn deserialized(&mut self, ty: &Type, context: BuildContext) -> Vec<Application> {
        let catalogue = self.speller.catalogue;
        let Some((library, spelled)) =
            catalogue.libraries.get("serde_json").zip(self.speller.ty(ty, Position::Type))
        else {
            return Vec::new();
        };
        let parse = Piece::Item(library.item(&["from_value"])).into();
        let parsed = |document: Application| Application {
            template: Template::new("$$::<$$>($$)", &[&parse, &spelled, &document.template]),
            extraction: vec![Extract::Ok(true)],
            ..document
        };
        self.documents(ty, context).into_iter().map(parsed).collect()
    }

    /// The ways to write a `serde_json::Value`, if that is the type.
    pub(super) fn json_values(
        &mut self,
        ty: &Type,
        context: BuildContext,
    ) -> Option<Vec<Application>> {
        matches!(ty, Type::Named { name, .. } if name.starts_with("serde_json") && name.ends_with("::Value")).then_some(())?;
        let json =
            Piece::Item(self.speller.catalogue.libraries.get("serde_json")?.item(&["json"])).into();
        let value = self.speller.ty(ty, Position::Path)?;
        let text = Type::shared(Type::Str);
        let list = |item| Type::from_std("vec::Vec", vec![item]);
        let one = |ty: Type, is_open| vec![Slot::new("value", ty, is_open)];
        let ways = [
            ("$$!(null)", &json, Vec::new()),
            ("$$!($0)", &json, one(text.clone(), false)),
            ("$$!($0)", &json, one(Type::primitive("i32"), false)),
            ("$$!($0)", &json, one(Type::Bool, false)),
            (
                "$$!({ $0: $1 })",
                &json,
                vec![Slot::new("key", text.clone(), false), Slot::new("value", ty.clone(), false)],
            ),
            (
                "$$::Object($0.into_iter().collect())",
                &value,
                vec![Slot::new(
                    "entries",
                    list(Type::Tuple(vec![
                        Type::from_std("string::String", Vec::new()),
                        ty.clone(),
                    ])),
                    true,
                )],
            ),
            ("$$::Array($0)", &value, one(list(ty.clone()), false)),
            ("$$!($0)", &json, one(Type::primitive("f64"), false)),
            ("$$!($0)", &json, one(Type::primitive("i64"), true)),
            ("$$!($0)", &json, one(Type::primitive("u64"), true)),
        ];
        let forms =
            ways.map(|(notation, head, slots)| Form::of(Template::new(notation, &[head]), slots));
        Some(forms.into_iter().filter_map(|form| self.application(form, context).ok()).collect())
    }

    /// The `usual` call with JSON for its first text, if the function parses that.
    pub(super) fn with_json(
        &mut self,
        usual: &Variation,
        function: &Function,
    ) -> Option<Variation> {
        let context = BuildContext::preparing(DEEPEST, self.max_length);
        let documents = function.parses.iter().flat_map(|ty| self.documents(ty, context));
        let documents: Vec<_> = documents.take(MOST_FORMS).collect();
        let mut variation = usual.clone();
        let mut arguments = variation.application.arguments.iter_mut();
        let (text, notation) = arguments.find_map(|argument| {
            let is_bytes = matches!(argument.ty.peeled(), Type::Slice(item) if **item == Type::primitive("u8"));
            let owner = match &mut argument.recipe {
                Recipe::Reference(to) => &mut to.owner,
                owned => owned,
            };
            match owner {
                Recipe::String(_) => Some((owner, "$$.to_string()")),
                _ => is_bytes.then_some((owner, "$$.to_string().into_bytes()")),
            }
        })?;
        let printed = |it: Application| Application {
            template: Template::new(notation, &[&it.template]),
            ..it
        };
        (!documents.is_empty()).then_some(())?;
        *text = Recipe::AnyOf(documents.into_iter().map(printed).collect());
        Some(variation)
    }

    /// Calls of `json!`, which between them have each variant of each enum.
    fn documents(&mut self, ty: &Type, context: BuildContext) -> Vec<Application> {
        let catalogue = self.speller.catalogue;
        let Some(library) = catalogue.libraries.get("serde_json") else { return Vec::new() };
        let json = Piece::Item(library.item(&["json"])).into();
        let mut documents = Vec::new();
        let mut forms = 1;
        for form in 0..MOST_FORMS {
            let mut writer =
                Writer { catalogue, form, forms, slots: Vec::new(), field: "value".into() };
            if form < forms
                && let Some(document) = writer.value(ty, 0)
            {
                let call = Template::new("$$!($$)", &[&json, &document]);
                documents.extend(self.application(Form::of(call, writer.slots), context));
            }
            forms = writer.forms;
        }
        documents
    }
}

struct Writer<'a> {
    catalogue: &'a Catalogue,
    /// Which variant of each enum the document has.
    form: usize,
    /// The most variants that an enum has had.
    forms: usize,
    slots: Vec<Slot>,
    /// The name of the field that is being written.
    field: String,
}

impl Writer<'_> {
    fn value(&mut self, ty: &Type, depth: usize) -> Option<Template> {
        let is_plain = |part: &Type| match part {
            Type::Bool | Type::Char | Type::Float { .. } | Type::Tuple(_) => true,
            Type::Int(int) => int.bits <= 64,
            _ => matches!(part.standard(), Some(("String" | "Option" | "Vec", _))),
        };
        if !ty.any(|part| !is_plain(part)) {
            return Some(self.hole(ty));
        }
        match ty.standard() {
            Some(("Box", [inner])) => self.value(inner, depth),
            Some(("Option", [inner])) => self.optional(inner, depth, "$$", "null"),
            Some(("Vec" | "VecDeque" | "HashSet" | "BTreeSet", [item, ..])) => {
                self.optional(item, depth, "[$$]", "[]")
            }
            Some(("HashMap" | "BTreeMap", [_, value, ..])) => {
                self.optional(value, depth, "{ \"1\": $$ }", "{}")
            }
            Some(("PathBuf", _)) => {
                self.value(&Type::from_std("string::String", Vec::new()), depth)
            }
            _ => {
                let own =
                    self.catalogue.definition(ty).filter(|own| own.implements("Deserialize"))?;
                // A dependency's type, such as a date, is mostly read as it is written.
                if own.item.path.is_foreign() {
                    (depth > 0 && own.implements("Serialize")).then_some(())?;
                    return Some(self.hole(ty));
                }
                (depth < MOST_NESTING).then(|| self.own(ty, own, depth + 1))?
            }
        }
    }

    fn hole(&mut self, ty: &Type) -> Template {
        // A literal with no type is an `i32`, which is the same number in JSON.
        let is_small = matches!(ty, Type::Int(int) if int.bits < 32);
        let is_text = matches!(ty.standard(), Some(("String", _)));
        let ty = if is_text { Type::shared(Type::Str) } else { ty.clone() };
        self.slots.push(Slot::new(&self.field, ty, !is_small));
        Piece::Value(self.slots.len() - 1).into()
    }

    /// A value that the second form of the document leaves out.
    fn optional(&mut self, ty: &Type, depth: usize, full: &str, empty: &str) -> Option<Template> {
        let (slots, form) = (self.slots.len(), self.form);
        // The form that leaves the value out must not cost an enum inside it a variant.
        self.form = form.saturating_sub(1);
        let outer = std::mem::replace(&mut self.forms, 1);
        let value = (form != 1).then(|| self.value(ty, depth)).flatten();
        (self.form, self.forms) = (form, outer.max(self.forms + 1));
        if value.is_none() {
            self.slots.truncate(slots);
        }
        Some(value.map_or(Template::text(empty), |value| Template::new(full, &[&value])))
    }

    fn own(&mut self, ty: &Type, own: &TypeDefinition, depth: usize) -> Option<Template> {
        let is_a_name = own.is_enum
            && own.variants.iter().all(|it| it.style == Style::Unit)
            && ["tag", "untagged"].iter().all(|option| own.serde.get(option).is_none());
        if is_a_name && own.variants.len() > 1 {
            let names = own.variants.iter().map(|it| quoted(&it.serde.name(&it.name, &own.serde)));
            self.slots.push(Slot::choice(&self.field, own.variants.len()));
            return Some(Piece::Switch(self.slots.len() - 1, names.collect()).into());
        }
        self.forms = self.forms.max(own.variants.len());
        let variant = own.variants.get(self.form % own.variants.len().max(1))?;
        let name = quoted(&variant.serde.name(&variant.name, &own.serde));
        let names = if own.is_enum { &variant.serde } else { &own.serde };
        let mut entries = self.fields(ty, own, variant, names, depth)?;
        let is_object = variant.style == Style::Named && own.serde.get("transparent").is_none();
        let tag = own.serde.get("tag").map(|tag| (quoted(tag), name.clone()));
        let content = own.serde.get("content").map(quoted);
        if let (Some(tag), None) = (&tag, &content) {
            (variant.style != Style::Tuple).then_some(())?;
            entries.insert(0, tag.clone());
            return Some(object(entries));
        }
        let inside = match &entries[..] {
            _ if is_object => object(entries),
            [] => Template::text("null"),
            [(_, only)] => only.clone(),
            _ => Template::new("[$$]", &[&Template::list(entries.into_iter().map(|it| it.1))]),
        };
        Some(match tag.zip(content) {
            _ if !own.is_enum || own.serde.get("untagged").is_some() => inside,
            Some((tag, content)) => object(vec![tag, (content, inside)]),
            None if variant.style == Style::Unit => name,
            None => object(vec![(name, inside)]),
        })
    }

    fn fields(
        &mut self,
        ty: &Type,
        own: &TypeDefinition,
        variant: &Variant,
        names: &SerdeOptions,
        depth: usize,
    ) -> Option<Vec<(Template, Template)>> {
        let mut entries = Vec::new();
        for field in &variant.fields {
            let has = |option| field.serde.get(option).is_some();
            let of_field = field_slot(&field.name, &field.ty, ty, own).ty;
            if variant.style == Style::Named {
                self.field = field.name.clone();
            }
            if has("flatten") {
                let inner = self
                    .catalogue
                    .definition(&of_field)
                    .filter(|it| !it.is_enum && depth < MOST_NESTING);
                if let Some(inner) = inner {
                    entries.extend(self.fields(
                        &of_field,
                        inner,
                        inner.variants.first()?,
                        &inner.serde,
                        depth + 1,
                    )?);
                }
            } else if !has("skip") && !has("skip_deserializing") {
                entries.push((
                    quoted(&field.serde.name(&field.name, names)),
                    self.value(&of_field, depth)?,
                ));
            }
        }
        Some(entries)
    }
}

fn quoted(name: &str) -> Template {
    Template::text(format!("{name:?}"))
}

fn object(entries: Vec<(Template, Template)>) -> Template {
    let entries = entries.iter().map(|(key, value)| Template::new("$$: $$", &[key, value]));
    Template::new("{ $$ }", &[&Template::list(entries)])
}
