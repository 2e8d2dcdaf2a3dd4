//! The closures and function pointers that a test may pass.

use super::builder::{BuildContext, RecipeBuilder, plain};
use super::calling::{Form, Slot};
use super::helpers;
use super::speller::Position;
use crate::model::{Application, Owner, Piece, Recipe, Style, Template, TraitBound, Type};

/// A function pointer may be to this many of the crate's functions.
const MOST_FUNCTIONS: usize = 4;
/// The names of a closure's first parameters.
const NAMES: [&str; 2] = ["x", "y"];

/// The body of a closure.
struct Body {
    /// A notation, whose holes have these types.
    notation: String,
    holes: Vec<Type>,
    /// Which parameters it uses, under the first of the [`NAMES`].
    uses: Vec<usize>,
}

impl RecipeBuilder<'_> {
    /// The first of the `bounds` is the callable one.
    pub(super) fn closure(
        &mut self,
        bounds: &[TraitBound],
        context: BuildContext,
    ) -> Result<Recipe, Type> {
        let parameters = &bounds[0].arguments;
        let output = &bounds[0].associated("Output").cloned().unwrap_or(Type::UNIT);
        let is_clone = self.speller.catalogue.has_clone(output);
        // `Ok(1)` does not say what the error would be.
        let slot = |ty: &Type| {
            Slot::new("value", ty.clone(), matches!(ty.standard(), Some(("Result", _))))
        };
        let constant =
            Body { notation: "$0".into(), holes: vec![output.clone()], uses: Vec::new() };
        let mut bodies = Vec::from_iter(is_clone.then_some(constant));
        bodies.extend(of_the_arguments(parameters, output, is_clone));
        let mut options = Vec::new();
        for body in bodies {
            let Some(template) = self.written(&body, parameters) else { continue };
            options.extend(
                self.application(
                    Form::of(template, body.holes.iter().map(slot).collect()),
                    context,
                ),
            );
        }
        // A closure that may not change must give the same for the same arguments.
        let may_vary = !is_clone || parameters.is_empty() || bounds[0].short() == "FnMut";
        if may_vary && bounds.len() == 1 && *output != Type::UNIT {
            options.extend(self.scripted(parameters.len(), output, is_clone, context));
        }
        let types =
            parameters.iter().map(|ty| self.speller.exact(ty).unwrap_or(Template::text("_")));
        match options.is_empty() {
            true => Err(output.clone()),
            false => Ok(Recipe::Closure(types.collect(), Box::new(Recipe::AnyOf(options)))),
        }
    }

    /// A closure that gives a list of answers in turn.
    fn scripted(
        &mut self,
        parameters: usize,
        output: &Type,
        is_clone: bool,
        context: BuildContext,
    ) -> Option<Application> {
        let mut answers = self.answers("answers", output, context.of_answers()?)?;
        let list = match self.speller.ty(&answers.ty, Position::Type) {
            Some(ty) => Template::new("$(sync::Mutex)::<$$>::new($0)", &[&ty]),
            None => Template::new("$(sync::Mutex)::new($0)", &[]),
        };
        let locked = Application { arguments: vec![answers.clone()], ..plain(list) };
        (answers.recipe, answers.spelled) = (Recipe::AnyOf(vec![locked]), None);
        let notation = format!("|{}| $$(&@0)", vec!["_"; parameters].join(", "));
        Some(Application {
            arguments: vec![answers],
            ..plain(Template::new(&notation, &[&helpers::next_answer(is_clone)]))
        })
    }

    /// The closure with a body. The parameters that it uses need types.
    fn written(&self, body: &Body, parameters: &[Type]) -> Option<Template> {
        let parameter = |(at, ty)| match body.uses.iter().position(|&used| used == at) {
            Some(name) => {
                Some(Template::new(&format!("{}: $$", NAMES[name]), &[&self.speller.exact(ty)?]))
            }
            None => Some(Template::text("_")),
        };
        let head = Template::list(
            parameters.iter().enumerate().map(parameter).collect::<Option<Vec<_>>>()?,
        );
        Some(Template::new("|$$| $$", &[&head, &Template::new(&body.notation, &[])]))
    }

    /// The closures that capture nothing, and the crate's functions that fit.
    pub(super) fn function_pointer(&self, ty: &Type, signature: &TraitBound) -> Option<Recipe> {
        let pointer = self.speller.ty(ty, Position::Type)?;
        let parameters = &signature.arguments;
        let output = &signature.associated("Output").cloned().unwrap_or(Type::UNIT);
        let constants = self.constants_of(output).into_iter();
        let values: Vec<_> = match signature.markers.first() {
            // No closure has another ABI.
            Some(abi) => {
                let types = parameters
                    .iter()
                    .map(|ty| Some(Template::new("_: $$", &[&self.speller.exact(ty)?])));
                let head = Template::list(types.collect::<Option<Vec<_>>>()?);
                let notation =
                    format!("({{ extern {abi:?} fn callback($$) -> $$ {{ $$ }} callback }})");
                let result = self.speller.exact(output)?;
                constants.map(|value| Template::new(&notation, &[&head, &result, &value])).collect()
            }
            None => {
                let notation = format!("(|{}| $$)", vec!["_"; parameters.len()].join(", "));
                let bodies = of_the_arguments(parameters, output, false).into_iter();
                let bodies = bodies
                    .filter(|body| body.holes.is_empty())
                    .filter_map(|body| self.written(&body, parameters));
                let constants = constants.map(|value| Template::new(&notation, &[&value]));
                constants
                    .chain(bodies.map(|it| Template::new("($$)", &[&it])))
                    .chain(self.fitting(parameters, output))
                    .collect()
            }
        };
        let cast = |value: Template| plain(Template::new("$$ as $$", &[&value, &pointer]));
        (!values.is_empty()).then(|| Recipe::AnyOf(values.into_iter().map(cast).collect()))
    }

    fn fitting(&self, parameters: &[Type], output: &Type) -> Vec<Template> {
        let catalogue = self.speller.catalogue;
        let fitting = catalogue.functions.iter().filter_map(|function| {
            let Owner::Free(item) = &function.owner else { return None };
            let takes = function.parameters.iter().map(|parameter| &parameter.ty);
            let fits = takes.eq(parameters)
                && function.output == *output
                && !function.is_unsafe
                && !function.is_async;
            Some(Piece::Item(catalogue.path_from(item, self.speller.from).filter(|_| fits)?).into())
        });
        fitting.take(MOST_FUNCTIONS).collect()
    }

    /// A few expressions of a type that have no holes.
    fn constants_of(&self, ty: &Type) -> Vec<Template> {
        let first = |wrapper, inner: &Type| {
            self.constants_of(inner).first().map(|it| Template::new(wrapper, &[it]))
        };
        let notations: &[&str] = match (ty, ty.standard(), self.speller.catalogue.definition(ty)) {
            (Type::Bool, ..) => &["false", "true"],
            (Type::Int(_), ..) => &["0", "1"],
            (Type::Float { .. }, ..) => &["0.0", "1.0"],
            (Type::Char, ..) => &["'a'"],
            _ if *ty == Type::UNIT => &["()"],
            _ if *ty.peeled() == Type::Str => &["\"\""],
            (_, Some(("Ordering", _)), _) => &["0.cmp(&0)", "0.cmp(&1)", "1.cmp(&0)"],
            (_, Some(("String" | "Vec", _)), _) => &["Default::default()"],
            (Type::Named { name, .. }, Some(("Error", _)), _) if name.contains("::io::") => {
                &["$(io::ErrorKind)::Other.into()"]
            }
            (_, Some(("Option", [some])), _) => {
                return [Some(Template::text("None")), first("Some($$)", some)]
                    .into_iter()
                    .flatten()
                    .collect();
            }
            (_, Some(("Result", [ok, error])), _) => {
                return [first("Ok($$)", ok), first("Err($$)", error)]
                    .into_iter()
                    .flatten()
                    .collect();
            }
            (_, Some(("Ready", [output])), _) => {
                let ready = |it| Template::new("$(future::ready)($$)", &[&it]);
                return self.constants_of(output).into_iter().map(ready).collect();
            }
            (_, Some(("Duration", _)), _) => &["$(time::Duration)::ZERO"],
            (Type::Tuple(fields), ..) if fields.len() > 1 => {
                let each: Vec<_> = fields.iter().map(|it| self.constants_of(it)).collect();
                let tuple = |at| {
                    let fields = each.iter().map(|all| all.get(at).or(all.first()).cloned());
                    Some(Template::new(
                        "($$)",
                        &[&Template::list(fields.collect::<Option<Vec<_>>>()?)],
                    ))
                };
                return (0..2).filter_map(tuple).collect();
            }
            (.., Some(own)) if own.implements("Default") => &["Default::default()"],
            (.., Some(own)) if own.is_enum => {
                let units = own.variants.iter().filter(|it| it.style == Style::Unit).take(2);
                let path = self.speller.ty(ty, Position::Path);
                return units
                    .filter_map(|it| {
                        Some(Template::new("$$::$$", &[path.as_ref()?, &Template::name(&it.name)]))
                    })
                    .collect();
            }
            _ => &[],
        };
        notations.iter().map(|notation| Template::new(notation, &[])).collect()
    }
}

/// The bodies whose result depends on the first parameter that is a number, a character or text.
fn of_the_arguments(parameters: &[Type], output: &Type, is_clone: bool) -> Vec<Body> {
    let is_text = |ty: &Type| *ty == Type::Str || matches!(ty.standard(), Some(("String", _)));
    let is_ordered = |ty: &Type| is_text(ty) || matches!(ty, Type::Int(_) | Type::Char);
    let is_plain = |ty: &Type| {
        is_ordered(ty.peeled()) || matches!(ty.peeled(), Type::Float { .. } | Type::Bool)
    };
    let Some(at) = parameters.iter().position(is_plain) else { return Vec::new() };
    let (declared, ty) = (&parameters[at], parameters[at].peeled());
    let depth = std::iter::successors(Some(declared), |it| {
        if let Type::Reference { to, .. } = it { Some(to) } else { None }
    });
    let x = "*".repeat(depth.count() - 1) + "x";
    let body = |notation: String, holes: &[&Type]| Body {
        notation,
        holes: holes.iter().copied().cloned().collect(),
        uses: vec![at],
    };
    let (usize, text) = (&Type::primitive("usize"), &Type::shared(Type::Str).lasting());
    let conditions = match ty {
        Type::Bool => vec![body(x.clone(), &[])],
        _ if is_text(ty) => vec![
            body("x.is_empty()".into(), &[]),
            body("x.chars().count() > $0".into(), &[usize]),
            body("x.starts_with($0)".into(), &[text]),
        ],
        _ => [">", "<", "=="].map(|sign| body(format!("{x} {sign} $0"), &[ty])).into(),
    };
    let mut bodies = Vec::new();
    if parameters.get(at + 1) == Some(declared) && is_ordered(ty) {
        let notations: &[&str] = match (output, output.standard()) {
            (Type::Bool, _) => &["x < y", "x == y"],
            (_, Some(("Ordering", _))) => &["Ord::cmp(&x, &y)", "Ord::cmp(&y, &x)"],
            _ if output == declared && !matches!(output, Type::Reference { .. }) => &["x.max(y)"],
            _ => &[],
        };
        let by_reference = |it: &str| match x.as_str() {
            "*x" => {
                it.replace("Ord::cmp(&x, &y)", "x.cmp(y)").replace("Ord::cmp(&y, &x)", "y.cmp(x)")
            }
            _ => it.replace("Ord::cmp(&x, ", "x.cmp(").replace("Ord::cmp(&y, ", "y.cmp("),
        };
        bodies.extend(
            notations
                .iter()
                .map(|it| Body { uses: vec![at, at + 1], ..body(by_reference(it), &[]) }),
        );
    }
    match (output, output.standard()) {
        (Type::Bool, _) => return bodies.into_iter().chain(conditions).collect(),
        // A choice between two orders would not be an order.
        (_, Some(("Ordering", _))) if parameters.len() > 1 => return bodies,
        _ if output == ty && (!is_text(ty) || ty == declared) => bodies.push(body(x.clone(), &[])),
        (Type::Int(int), _) if is_text(ty) && int.name == "usize" => {
            bodies.push(body("x.len()".into(), &[]))
        }
        (_, Some(("Option", [Type::Int(_)]))) if is_text(ty) => {
            bodies.push(body("x.parse().ok()".into(), &[]))
        }
        (_, Some(("Result", [Type::Int(int), error]))) if is_text(ty) => match error.standard() {
            Some(("ParseIntError", _)) => {
                bodies.push(body(format!("x.parse::<{}>()", int.name), &[]))
            }
            Some(("String", _)) => bodies
                .push(body(format!("x.parse::<{}>().map_err(|_| x.to_string())", int.name), &[])),
            _ => {}
        },
        _ => {}
    }
    let choice = conditions
        .into_iter()
        .find(|it| it.holes.len() == 1)
        .filter(|_| is_clone && *output != Type::UNIT);
    bodies.extend(choice.map(|it| {
        body(format!("if {} {{ $1 }} else {{ $2 }}", it.notation), &[&it.holes[0], output, output])
    }));
    bodies
}
