//! The values that a test gets from serde_json.

use super::builder::{BuildContext, RecipeBuilder};
use super::calling::{Form, Slot};
use super::speller::Position;
use crate::model::{Application, Extract, Format, Piece, Template, Type};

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
        self.documents(Format::Json, ty, context).into_iter().map(parsed).collect()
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
}
