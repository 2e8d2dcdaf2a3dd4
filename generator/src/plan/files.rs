//! The paths and the open files that lead into a test's temporary folder.

use super::builder::{BuildContext, DEEPEST, RecipeBuilder, plain};
use super::calling::{Form, Slot};
use super::helpers;
use super::temp_path::{self, TEMP_PATH};
use super::type_cache::Verdict;
use crate::model::{
    Access, Application, Argument, CHANGES, Extract, Format, Piece, Recipe, ResultShape, Template,
    Type, TypeRecipe, TypeRecipeId,
};

/// The names that any crate's files may have, beside those in its code.
const NAMES: [&str; 2] = ["a.txt", "b.txt"];
const NESTED_NAMES: [&str; 2] = ["sub/c.txt", "sub/deep/d.txt"];
/// Links to a file, to a folder, to the folder that they are in, and to nothing.
const LINKS: [(&str, &str); 4] =
    [("link", "a.txt"), ("link", "sub"), ("sub/loop", ".."), ("broken", "missing")];

impl RecipeBuilder<'_> {
    /// The ways to get a standard type from a temporary path, if tests may have one.
    pub(super) fn ways_from_a_file(
        &mut self,
        ty: &Type,
        context: BuildContext,
    ) -> Vec<Application> {
        let opened = [Extract::Ok(true)];
        let ways: &[(&str, &[Extract])] = match (ty, ty.peeled(), ty.peeled().standard()) {
            (Type::Reference { mutable: false, is_static: false, .. }, Type::Str, _) => {
                &[("@0.path().to_str()", &[Extract::Some])]
            }
            (Type::Reference { mutable: false, is_static: false, .. }, _, Some(("Path", _))) => {
                &[("@0.path()", &[])]
            }
            (Type::Reference { .. }, ..) => &[],
            (.., Some(("PathBuf", _))) => &[("@0.path().to_path_buf()", &[])],
            (.., Some(("String", _))) => &[("@0.path().to_string_lossy().into_owned()", &[])],
            (.., Some(("Metadata", _))) => &[("@0.path().metadata()", &opened)],
            (.., Some(("File", _))) => &[
                ("$(fs::File)::open(@0.path())", &opened),
                ("$(fs::File)::create(@0.path())", &opened),
            ],
            _ => &[],
        };
        ways.iter()
            .filter_map(|(notation, extraction)| self.in_a_temp_path(notation, extraction, context))
            .collect()
    }

    /// An expression whose only place is a temporary path, if tests may have one.
    pub(super) fn in_a_temp_path(
        &mut self,
        notation: &str,
        extraction: &[Extract],
        context: BuildContext,
    ) -> Option<Application> {
        self.speller.catalogue.files.as_ref()?;
        let slot = Slot::new("temp", Type::shared(helpers::named(TEMP_PATH)), false);
        let context = BuildContext { is_direct: false, ..context };
        let mut way =
            self.application(Form::of(Template::new(notation, &[]), vec![slot]), context).ok()?;
        way.arguments[0].recipe.referent_mut()?.after = Some(ResultShape::lines(CHANGES));
        Some(Application { extraction: extraction.to_vec(), ..way })
    }

    /// A path, or a text whose name says that it is one: as it is searched, or a temporary one.
    pub(super) fn path(&mut self, ty: &Type, context: BuildContext) -> Option<Recipe> {
        let temporary = self.ways_from_a_file(ty, context);
        (!temporary.is_empty()).then_some(())?;
        let (notation, text) = match ty.peeled().standard() {
            Some(("Path", _)) => ("$(path::Path)::new($0)", Type::shared(Type::Str)),
            Some(("PathBuf", _)) => ("$(path::PathBuf)::from($0)", Type::shared(Type::Str)),
            _ => ("$0", ty.clone()),
        };
        let form = Form::of(Template::new(notation, &[]), vec![Slot::new("text", text, false)]);
        let searched = self.application(form, context).ok()?;
        let searched = Application { extraction: vec![Extract::SearchedPath], ..searched };
        Some(Recipe::AnyOf([vec![searched], temporary].concat()))
    }

    pub(super) fn temp_path(&mut self) -> Option<TypeRecipeId> {
        let key = self.seen(&helpers::named(TEMP_PATH));
        match self.cache.verdicts.get(&key) {
            Some(&Verdict::Makeable(id)) => return Some(id),
            // A document in a file may have a path in it, which is then only text.
            Some(Verdict::NotWithin(_)) => return None,
            None => self.cache.verdicts.insert(key.clone(), Verdict::NotWithin(0)),
        };
        let catalogue = self.speller.catalogue;
        let files = catalogue.files.as_ref()?;
        let names = |nested: &[&str]| {
            let own = files.names.iter().map(String::as_str);
            let own = own.filter(|name| !nested.is_empty() || !name.contains('/'));
            let names = NAMES[..1]
                .iter()
                .copied()
                .chain(own)
                .chain(NAMES[1..].iter().chain(nested).copied());
            one_of("name", names.map(|name| format!("{name:?}")))
        };
        let ty = temp_path::declaration();
        let way = |notation, head: &Template, arguments| Application {
            arguments,
            receiver: Access::Moved,
            ..plain(Template::new(notation, &[head]))
        };
        let mut makers = vec![
            way("$$::missing($0)", &ty, vec![names(&NESTED_NAMES)]),
            way("$$::folder()", &ty, Vec::new()),
        ];
        let mut steps = Vec::new();
        for contents in self.contents()? {
            makers.push(way("$$::file($0, $1)", &ty, vec![names(&[]), contents.clone()]));
            steps.push(way("@2.with_file($0, $1)", &ty, vec![names(&NESTED_NAMES), contents]));
        }
        for (name, target) in LINKS.iter().filter(|_| files.has_links) {
            let notation = format!("$$(@0, {name:?}, {target:?})");
            let template = Template::new(&notation, &[&temp_path::with_link()]);
            steps.push(Application { receiver: Access::Moved, ..plain(template) });
        }
        let id = TypeRecipeId(self.recipes.by_type.len());
        let (home, noun) = (key.from.clone(), "temp".into());
        self.recipes.by_type.push(TypeRecipe {
            home,
            ty,
            noun,
            makers,
            steps,
            ..TypeRecipe::default()
        });
        self.cache.verdicts.insert(key, Verdict::Makeable(id));
        Some(id)
    }

    /// What a file may have in it: any text, any bytes, or a document that the crate parses.
    fn contents(&mut self) -> Option<Vec<Argument>> {
        let bytes = Type::from_std("vec::Vec", vec![Type::primitive("u8")]);
        let slots = vec![
            Slot::new("contents", Type::shared(Type::Str), false),
            Slot::new("contents", bytes, true),
        ];
        let context = BuildContext::preparing(DEEPEST, self.max_length);
        let mut contents =
            self.application(Form::of(Template::default(), slots), context).ok()?.arguments;
        let mut parsed = Vec::new();
        for one in self.speller.catalogue.functions.iter().flat_map(|it| &it.parses) {
            parsed.extend((!parsed.contains(one)).then(|| one.clone()));
        }
        // A crate that has another format beside JSON mostly has it for its files.
        parsed.sort_by_key(|(format, _)| *format == Format::Json);
        let documents = self.texts(&parsed);
        let text = Type::from_std("string::String", Vec::new());
        contents.extend(
            (!documents.is_empty())
                .then(|| Argument::new("contents", text, Recipe::AnyOf(documents))),
        );
        Some(contents)
    }
}

/// An argument that is one of these expressions, each a `&str`.
fn one_of(name: &str, expressions: impl Iterator<Item = String>) -> Argument {
    let ways = expressions.map(|text| plain(Piece::Text(text).into()));
    Argument {
        spelled: Some(Template::text("&'static str")),
        ..Argument::new(name, Type::shared(Type::Str), Recipe::AnyOf(ways.collect()))
    }
}
