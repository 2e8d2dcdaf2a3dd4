//! The texts in the shapes that a crate's functions parse.

use super::builder::{BuildContext, DEEPEST, RecipeBuilder};
use super::calling::Form;
use super::document_writer::Writer;
use crate::model::{Application, Format, Function, Piece, Recipe, Template, Type, Variation};

/// How many documents stand for the values of one text.
const MOST_FORMS: usize = 12;

impl RecipeBuilder<'_> {
    /// The `usual` call with a document for its first text, if the function parses that.
    pub(super) fn with_a_document(
        &mut self,
        usual: &Variation,
        function: &Function,
    ) -> Option<Variation> {
        let documents = self.texts(&function.parses);
        (!documents.is_empty()).then_some(())?;
        let mut variation = usual.clone();
        let mut arguments = variation.application.arguments.iter_mut();
        let (text, notation) = arguments.find_map(|argument| {
            let is_bytes = matches!(argument.ty.peeled(), Type::Slice(item) if **item == Type::primitive("u8"));
            let owner = match &mut argument.recipe {
                Recipe::Reference(to) => &mut to.owner,
                owned => owned,
            };
            match owner {
                Recipe::String(_) => Some((owner, "$$")),
                _ => is_bytes.then_some((owner, "$$.into_bytes()")),
            }
        })?;
        let converted = |it: Application| Application {
            template: Template::new(notation, &[&it.template]),
            ..it
        };
        *text = Recipe::AnyOf(documents.into_iter().map(converted).collect());
        Some(variation)
    }

    /// Expressions that each give a `String` with one of these types in it.
    pub(super) fn texts(&mut self, parsed: &[(Format, Type)]) -> Vec<Application> {
        let context = BuildContext::preparing(DEEPEST, self.max_length);
        let mut of_type = |&(format, ref ty): &(Format, Type)| {
            let notation = if format == Format::Json { "$$.to_string()" } else { "$$" };
            let printed = move |it: Application| Application {
                template: Template::new(notation, &[&it.template]),
                ..it
            };
            self.documents(format, ty, context).into_iter().map(printed)
        };
        parsed.iter().flat_map(&mut of_type).take(MOST_FORMS).collect()
    }

    /// Calls of `json!` or of `format!`, which between them have each variant of each enum.
    pub(super) fn documents(
        &mut self,
        format: Format,
        ty: &Type,
        context: BuildContext,
    ) -> Vec<Application> {
        let catalogue = self.speller.catalogue;
        let json =
            catalogue.libraries.get("serde_json").map(|it| Piece::Item(it.item(&["json"])).into());
        let mut documents = Vec::new();
        let mut forms = 1;
        for form in 0..MOST_FORMS {
            let mut writer =
                Writer { catalogue, format, form, forms, slots: Vec::new(), field: "value".into() };
            if form < forms
                && let Some(document) = writer.value(ty, 0)
            {
                let call = match json.as_ref().filter(|_| format == Format::Json) {
                    Some(json) => Template::new("$$!($$)", &[json, &document]),
                    None => printed(&document),
                };
                documents.extend(self.application(Form::of(call, writer.slots), context));
            }
            forms = writer.forms;
        }
        documents
    }
}

/// A call that gives the text of a document, with what `Debug` prints in each hole.
fn printed(document: &Template) -> Template {
    let is_hole = |piece: &&Piece| !matches!(piece, Piece::Text(_));
    let holes: Vec<_> =
        document.0.iter().filter(is_hole).map(|it| Template::from(it.clone())).collect();
    let parts = document.0.iter().map(|piece| match piece {
        Piece::Text(text) if holes.is_empty() => text.clone(),
        Piece::Text(text) => text.replace('{', "{{").replace('}', "}}"),
        _ => "{:?}".into(),
    });
    let text = Template::text(format!("{:?}", parts.collect::<String>()));
    match holes.is_empty() {
        true => Template::new("$(string::String)::from($$)", &[&text]),
        false => Template::new("$[format]($$, $$)", &[&text, &Template::list(holes)]),
    }
}
