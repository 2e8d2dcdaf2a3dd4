//! Writes a document in the shape of a type that has `Deserialize`, with a hole for each plain value.
//!
//! The shape follows serde's derive. Where it is wrong, parsing fails, and only that input is lost.

use super::calling::Slot;
use super::makers::field_slot;
use crate::analysis::{Catalogue, SerdeOptions, TypeDefinition, Variant};
use crate::model::{Format, Piece, Style, Template, Type};

/// A document has this many of the crate's types inside each other.
const MOST_NESTING: usize = 4;
const NULL: &str = "null";

pub struct Writer<'a> {
    pub catalogue: &'a Catalogue,
    /// JSON goes into `json!`. The others are printed, and YAML takes the syntax of JSON.
    pub format: Format,
    /// Which variant of each enum the document has.
    pub form: usize,
    /// The most variants that an enum has had.
    pub forms: usize,
    pub slots: Vec<Slot>,
    /// The name of the field that is being written.
    pub field: String,
}

impl Writer<'_> {
    pub fn value(&mut self, ty: &Type, depth: usize) -> Option<Template> {
        let is_json = self.format == Format::Json;
        let is_plain = |part: &Type| match (part, part.standard()) {
            (Type::Bool | Type::Float { .. }, _) | (_, Some(("String" | "Vec", _))) => true,
            (Type::Int(int), _) => int.bits <= 64,
            // `Debug` prints these as no format has them.
            (Type::Char | Type::Tuple(_), _) | (_, Some(("Option", _))) => is_json,
            _ => false,
        };
        if !ty.any(|part| !is_plain(part)) {
            return Some(self.hole(ty));
        }
        match ty.standard() {
            Some(("Box", [inner])) => self.value(inner, depth),
            Some(("Option", [inner])) => self.optional(inner, depth, "$$", NULL),
            Some(("Vec" | "VecDeque" | "HashSet" | "BTreeSet", [item, ..])) => {
                self.optional(item, depth, "[$$]", "[]")
            }
            Some(("HashMap" | "BTreeMap", [_, value, ..])) => {
                let entry =
                    if self.format == Format::Toml { "{ 1 = $$ }" } else { "{ \"1\": $$ }" };
                self.optional(value, depth, entry, "{}")
            }
            Some(("PathBuf", _)) => {
                self.value(&Type::from_std("string::String", Vec::new()), depth)
            }
            _ => {
                let own =
                    self.catalogue.definition(ty).filter(|own| own.implements("Deserialize"))?;
                // A dependency's type, such as a date, is mostly read as it is written.
                if own.item.path.is_foreign() {
                    (is_json && depth > 0 && own.implements("Serialize")).then_some(())?;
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
        let format = self.format;
        let object = |entries| object(entries, format, depth == 1);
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
            [] => Template::text(NULL),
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
            let slots = self.slots.len();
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
                match self.value(&of_field, depth) {
                    Some(value) => {
                        entries.push((quoted(&field.serde.name(&field.name, names)), value))
                    }
                    None if has("default") || own.serde.get("default").is_some() => {
                        self.slots.truncate(slots)
                    }
                    None => return None,
                }
            }
        }
        Some(entries)
    }
}

fn quoted(name: &str) -> Template {
    Template::text(format!("{name:?}"))
}

fn object(entries: Vec<(Template, Template)>, format: Format, is_outermost: bool) -> Template {
    if format != Format::Toml {
        let entries = entries.iter().map(|(key, value)| Template::new("$$: $$", &[key, value]));
        return Template::new("{ $$ }", &[&Template::list(entries)]);
    }
    let text = |template: &Template| match &template.0[..] {
        [Piece::Text(text)] => text.clone(),
        _ => String::new(),
    };
    let entries = entries.iter().filter(|(_, value)| text(value) != NULL).map(|(key, value)| {
        let bare = text(key).replace('"', "");
        let may_be_bare = bare.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        Template::new(
            "$$ = $$",
            &[&if may_be_bare { Template::text(bare) } else { key.clone() }, value],
        )
    });
    match is_outermost {
        true => Template(entries.flat_map(|entry| Template::new("$$\n", &[&entry]).0).collect()),
        false => Template::new("{ $$ }", &[&Template::list(entries)]),
    }
}
