//! The ways to change a value that is already made.

use super::bindings::Bindings;
use super::builder::{BuildContext, RecipeBuilder};
use super::calling::{Form, Slot};
use super::drive;
use super::makers::field_slot;
use crate::analysis::{TypeDefinition, Variant};
use crate::model::{Access, Application, Extract, Function, FunctionIndex, Piece, Template, Type};

impl RecipeBuilder<'_> {
    /// The methods that change a value or give it back changed, and the assignments to fields that
    /// no literal can set.
    pub(super) fn steps(
        &mut self,
        ty: &Type,
        own: &TypeDefinition,
        context: BuildContext,
    ) -> Vec<Application> {
        let methods = self.usable(self.speller.catalogue.index.taking(ty));
        let mut steps: Vec<_> =
            methods.filter_map(|(index, _)| self.method(index, ty, context)).collect();
        let from = self.speller.from;
        let is_closed = |variant: &&Variant| {
            variant.is_non_exhaustive
                || variant.fields.iter().any(|field| !field.visibility.includes(from))
        };
        let closed = own.variants.iter().filter(|_| !own.is_enum).filter(is_closed);
        let fields = closed.flat_map(|variant| &variant.fields);
        for field in fields.filter(|field| {
            field.visibility.includes(from)
                && (context.allows_undocumented || !field.is_undocumented)
        }) {
            let template = Template::new("@1.$$ = $0", &[&Template::name(&field.name)]);
            let form = Form::of(template, vec![field_slot(&field.name, &field.ty, ty, own)]);
            steps.extend(self.application(form, context));
        }
        // Through `DerefMut` a test may replace the whole target, which is as good as any of its methods.
        let target = self
            .chooser(0)
            .associated(ty, "Target", Some("Deref"))
            .filter(|_| own.implements("DerefMut"));
        if let Some(target) =
            target.filter(|it| !matches!(it, Type::Str | Type::Slice(_) | Type::Dyn(_)) && it != ty)
        {
            let form =
                Form::of(Template::new("*@1 = $0", &[]), vec![Slot::new("target", target, false)]);
            steps.extend(self.application(form, context));
        }
        steps
    }

    /// A method as a statement on a value that is already there.
    fn method(
        &mut self,
        index: FunctionIndex,
        ty: &Type,
        context: BuildContext,
    ) -> Option<Application> {
        let function @ Function { parameters, is_undocumented, .. } =
            self.speller.catalogue.function(index.0);
        (context.allows_undocumented || !is_undocumented).then_some(())?;
        let declared = &parameters.first().filter(|first| first.name == "self")?.ty;
        let (receiver, passed) = match declared {
            Type::Reference { .. } => (
                Access::Mutable,
                Type::Reference { to: Box::new(ty.clone()), mutable: true, is_static: false },
            ),
            _ => (Access::Moved, ty.clone()),
        };
        let mut bindings = Bindings::default();
        bindings.unify(declared, &passed).then_some(())?;
        let mut form = drive::prepare(self.form(index, bindings, 0).ok()?, function, self.speller);
        let is_same = |ty: &Type| Bindings::fits(ty, &passed) && Bindings::fits(&passed, ty);
        is_same(&form.parameters.remove(0).ty).then_some(())?;
        form.template = without_receiver(&form.template, form.parameters.len(), receiver);
        let mut extraction = Vec::new();
        if receiver == Access::Moved {
            (extraction, _) = self.extraction(&form.output, ty)?;
            let is_setter = matches!(extraction[..], [] | [Extract::Some | Extract::Ok(_)]);
            (is_setter && !form.is_operator).then_some(())?;
        } else if !function.may_discard(&form.output) {
            form.template = Template::new("let _ = $$", &[&form.template]);
        }
        Some(Application { extraction, receiver, ..self.application(form, context).ok()? })
    }
}

/// Renumbers a method call's holes, so that the receiver's comes after the `count` others.
fn without_receiver(template: &Template, count: usize, receiver: Access) -> Template {
    let pieces = template.0.iter().flat_map(|piece| match *piece {
        Piece::Value(0) if receiver == Access::Mutable => {
            vec![Piece::Text("&mut ".into()), Piece::Place(count)]
        }
        Piece::Place(0) | Piece::Value(0) => vec![Piece::Place(count)],
        Piece::Place(at) => vec![Piece::Place(at - 1)],
        Piece::Value(at) => vec![Piece::Value(at - 1)],
        _ => vec![piece.clone()],
    });
    Template(pieces.collect())
}
