//! Declares a double: a struct with a list of answers for each method of the traits that it implements.

use super::helpers;
use super::instantiate::Chooser;
use super::speller::{Position, Speller};
use crate::analysis::{Catalogue, Method, TraitDeclaration};
use crate::model::{ItemPath, Piece, ResultShape, Template, TraitBound, Type};

/// The field of a double that records calls, and its getter.
pub const CALLS: &str = "calls";
/// The notation of a field whose list several values have.
const SHARED: &str = "$$: $(sync::Arc)<$(sync::Mutex)<$(vec::Vec)<$$>>>";

/// One method of a double, with every type known.
struct Signature<'a> {
    method: &'a Method,
    parameters: Vec<Type>,
    output: Type,
    /// The field that has its results, unless it returns nothing.
    results: Option<Answers>,
    /// The field for each buffer, with that parameter's name.
    buffers: Vec<(&'a str, Answers)>,
}

/// A field of a double, and the type of each answer in it.
pub struct Answers {
    pub field: String,
    pub ty: Type,
}

fn signatures<'a>(
    double: &[TraitBound],
    of: &TraitBound,
    catalogue: &'a Catalogue,
) -> Vec<Signature<'a>> {
    let Some(TraitDeclaration { parameters, methods, .. }) = catalogue.declarations.get(&of.name)
    else {
        return Vec::new();
    };
    let names: Vec<_> =
        parameters.iter().map(|(name, _)| name.clone()).chain(["Self".into()]).collect();
    let types = [of.arguments.clone(), vec![Type::Double(double.into())]].concat();
    let known = |ty: &Type| {
        Chooser::new(catalogue).output(&ty.substitute(&names, &types), &Default::default())
    };
    let signature = |method: &'a Method| {
        let is_shared = double
            .iter()
            .filter(|other| other.name != of.name)
            .filter_map(|other| catalogue.declarations.get(&other.name))
            .any(|other| other.methods.iter().any(|it| it.name == method.name));
        let field = if is_shared {
            format!("{}_{}", of.short().to_lowercase(), method.name)
        } else {
            method.name.clone()
        };
        let output = known(&method.output);
        let buffer = |(name, item): (&'a str, &Type)| {
            (
                name,
                Answers {
                    field: format!("{field}_into_{name}"),
                    ty: Type::from_std("vec::Vec", vec![known(item)]),
                },
            )
        };
        Signature {
            parameters: method.parameters.iter().map(|(_, ty)| known(ty)).collect(),
            buffers: method.buffers().map(buffer).collect(),
            results: (output != Type::UNIT).then(|| Answers { field, ty: output.lasting() }),
            method,
            output,
        }
    };
    methods.iter().map(signature).collect()
}

pub fn fields(double: &[TraitBound], catalogue: &Catalogue) -> Vec<Answers> {
    let all = double.iter().flat_map(|of| signatures(double, of, catalogue));
    all.flat_map(|it| {
        it.results.into_iter().chain(it.buffers.into_iter().map(|(_, answers)| answers))
    })
    .collect()
}

impl Signature<'_> {
    /// Whether a call is made for its effect, as it gives nothing but perhaps an error.
    fn is_an_effect(&self) -> bool {
        let gives = match self.output.standard() {
            Some(("Result", [ok, ..])) => ok,
            _ => &self.output,
        };
        *gives == Type::UNIT && !self.method.receiver.starts_with("self")
    }
}

/// Whether a double keeps a list of the calls that are made for their effect.
pub fn records(double: &[TraitBound], catalogue: &Catalogue) -> bool {
    let all: Vec<_> = double.iter().flat_map(|of| signatures(double, of, catalogue)).collect();
    all.iter().any(Signature::is_an_effect) && all.iter().all(|it| it.method.name != CALLS)
}

/// How a test looks at the calls that were made on a value, if that is a double which records them.
pub fn recorded_calls(ty: &Type, catalogue: &Catalogue) -> Option<ResultShape> {
    matches!(ty, Type::Double(double) if records(double, catalogue))
        .then(|| ResultShape::lines(CALLS))
}

pub fn has(double: &[TraitBound], standard_trait: &str) -> bool {
    double.iter().any(|bound| bound.standard() == Some(standard_trait))
}

impl Speller<'_> {
    /// The name of a double, which brings its declaration with it.
    pub(super) fn double(&self, double: &[TraitBound]) -> Option<Template> {
        let name = &Piece::Declared.into();
        // The copies of a double take their answers from the same lists.
        let (derived, holder) = match has(double, "Clone") {
            true => ("Clone, Default", SHARED),
            false => ("Default", "$$: $(sync::Mutex)<$(vec::Vec)<$$>>"),
        };
        let field = |Answers { field, ty }: Answers| {
            let holder =
                if field == CALLS && records(double, self.catalogue) { SHARED } else { holder };
            Some(Template::new(
                holder,
                &[&Template::name(&field), &self.ty(&ty, Position::Signature)?],
            ))
        };
        let records = records(double, self.catalogue);
        let calls = records.then(|| Answers {
            field: CALLS.into(),
            ty: Type::from_std("string::String", Vec::new()),
        });
        let fields: Vec<_> = fields(double, self.catalogue)
            .into_iter()
            .chain(calls)
            .map(field)
            .collect::<Option<_>>()?;
        let body = if fields.is_empty() { ";" } else { " { $$ }" };
        let mut declaration = Template::new(
            &format!("#[derive({derived})]\nstruct $${body}"),
            &[name, &Template::list(fields)],
        );
        if records {
            let notation = format!(
                "\n\nimpl $$ {{ #[allow(dead_code)]\nfn {CALLS}(&self) -> $(vec::Vec)<$(string::String)> {{ self.{CALLS}.lock().unwrap().clone() }} }}"
            );
            declaration.0.extend(Template::new(&notation, &[name]).0);
        }
        for of in double.iter().filter(|bound| bound.standard().is_none()) {
            declaration.0.extend(self.implementation(double, of)?.0);
        }
        let shown = Type::Double(double.into()).to_string();
        if has(double, "Debug") {
            let notation = format!(
                "\n\nimpl $(fmt::Debug) for $$ {{ fn fmt(&self, f: &mut $(fmt::Formatter)<'_>) -> Result<(), $(fmt::Error)> {{ f.write_str({shown:?}) }} }}"
            );
            declaration.0.extend(Template::new(&notation, &[name]).0);
        }
        let purpose = format!(
            "Stands in for any `{}`. The field that is named after a method has its answers, in turn.",
            double[0].short()
        );
        Some(Template::declared(&shown, &purpose, declaration, true))
    }

    fn implementation(&self, double: &[TraitBound], of: &TraitBound) -> Option<Template> {
        let mut items = Vec::new();
        for (name, ty) in &of.associated_types {
            items.push(Template::new(
                &format!("type {name} = $$;"),
                &[&self.ty(ty, Position::Signature)?],
            ));
        }
        for signature in signatures(double, of, self.catalogue) {
            items.push(
                self.method(
                    &signature,
                    signature.is_an_effect() && records(double, self.catalogue),
                )?,
            );
        }
        let attribute = self.catalogue.declarations[&of.name].async_trait.map(|arguments| {
            let path = Piece::Item(ItemPath::of_crate("async_trait").join("async_trait"));
            Template::new(&format!("#[$${arguments}]\n"), &[&path.into()])
        });
        let items = Template(
            Vec::from_iter(items.into_iter().map(|it| it.0)).join(&Piece::Text("\n\n".into())),
        );
        let parts =
            [&attribute.unwrap_or_default(), &self.bound(of)?, &Piece::Declared.into(), &items];
        // Inside the crate, a method that nothing calls would make its field dead code.
        let allowance = if self.from.is_some() { "#[allow(dead_code)]\n" } else { "" };
        Some(Template::new(&format!("\n\n{allowance}$$impl $$ for $$ {{ $$ }}"), &parts))
    }

    fn method(
        &self,
        Signature { method, parameters, output, results, buffers }: &Signature,
        is_recorded: bool,
    ) -> Option<Template> {
        let is_buffer = |name: &str| buffers.iter().any(|(buffer, _)| *buffer == name);
        let is_shown = |name: &str, ty: &Type| {
            let is_opaque =
                |it: &Type| matches!(it, Type::Other(_) | Type::Dyn(_) | Type::FnPointer(_));
            is_recorded && !is_buffer(name) && self.catalogue.has_debug(ty) && !ty.any(is_opaque)
        };
        let shown =
            method.parameters.iter().zip(parameters).filter(|((name, _), ty)| is_shown(name, ty));
        let shown: Vec<_> = shown.map(|((name, _), _)| format!("{{{name}:?}}")).collect();
        let call = format!("{:?}", format!("{}({})", method.name, shown.join(", ")));
        let record = match (is_recorded, shown.is_empty()) {
            (false, _) => String::new(),
            (true, true) => format!("self.{CALLS}.lock().unwrap().push({call}.into()); "),
            (true, false) => format!("self.{CALLS}.lock().unwrap().push($[format]({call})); "),
        };
        let answer = |Answers { field, ty }: &Answers| {
            Template::new(
                "$$(&self.$$)",
                &[&helpers::next_answer(self.catalogue.has_clone(ty)), &Template::name(field)],
            )
        };
        let parameter = |((name, _), ty): (&(String, Type), &Type)| {
            let name = if is_buffer(name) || is_shown(name, ty) {
                Template::name(name)
            } else {
                Template::text("_")
            };
            Some(Template::new(", $$: $$", &[&name, &self.ty(ty, Position::Parameter)?]).0)
        };
        let parameters: Vec<_> =
            method.parameters.iter().zip(parameters).map(parameter).collect::<Option<_>>()?;
        let fill = |(name, answers): &(&str, Answers)| {
            Template::new(
                "for (item, value) in $$.iter_mut().zip($$) { *item = value; } ",
                &[&Template::name(name), &answer(answers)],
            )
            .0
        };
        let body = Template(
            Template::new(&record, &[])
                .0
                .into_iter()
                .chain(buffers.iter().flat_map(fill))
                .chain(results.iter().flat_map(|it| answer(it).0))
                .collect(),
        );
        let result = match results {
            Some(_) => Template::new(" -> $$", &[&self.ty(output, Position::Parameter)?]),
            None => Template::default(),
        };
        let notation = format!(
            "{}fn $$({}$$)$$ {{ $$ }}",
            if method.is_async { "async " } else { "" },
            method.receiver
        );
        Some(Template::new(
            &notation,
            &[&Template::name(&method.name), &Template(parameters.concat()), &result, &body],
        ))
    }
}
