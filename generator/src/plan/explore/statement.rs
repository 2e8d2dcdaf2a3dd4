//! Turns a call that takes a state into the statements that lead from one state to the next.

use super::access::Survey;
use super::contents;
use crate::model::{Piece, Template, Type};
use crate::plan::calling::{Form, Slot};

/// In a pattern, stands for the part that is wanted.
const HOLE: &str = "#";

/// The transitions of one function.
pub struct Statements {
    /// The statements. Each has the parameters without the state, and says whether a `&` to the
    /// state will do.
    pub forms: Vec<(Form, bool)>,
    /// Whether the call's result may lead to states that these statements do not.
    pub is_partial: bool,
}

/// The state is the parameter `at` of the form.
pub fn of(form: &Form, at: usize, survey: &Survey) -> Statements {
    let passed = &form.parameters[at].ty;
    let output = &form.output;
    let is_copy = survey.own.implements("Copy");
    let statement = |notation: &str, extra: Option<Slot>, is_moved: bool| {
        let mut parameters = form.parameters.clone();
        parameters.remove(at);
        parameters.extend(extra);
        let last = parameters.len();
        let state = match passed {
            Type::Reference { mutable: true, .. } => ["&mut @", "@"],
            Type::Reference { .. } => ["&@", "@"],
            _ if is_copy => ["@"; 2],
            _ if is_moved => ["$"; 2],
            _ => ["@.clone()"; 2],
        };
        let number = |text: &str| text.replacen('@', &format!("@{last}"), 1);
        let state = state.map(|text| if text == "$" { format!("${last}") } else { number(text) });
        let call = renumbered(&form.template, at, &state.map(|text| Template::new(&text, &[])));
        let template = without_reborrow(Template::new(&number(notation), &[&call]));
        let is_shared =
            matches!(passed, Type::Reference { mutable: false, .. }) && !notation.contains('@');
        (Form { function: form.function, ..Form::of(template, parameters) }, is_shared)
    };

    let mut forms = Vec::new();
    let is_lent =
        matches!(passed, Type::Reference { mutable, .. } if *mutable || survey.changes_when_shared);
    if is_lent {
        forms.push(statement(if *output == Type::UNIT { "$$" } else { "let _ = $$" }, None, false));
    }
    let results = patterns(output, &|part| *part == survey.ty);
    for (pattern, _) in &results {
        forms.push(match pattern.contains(char::is_alphabetic) {
            true => {
                let pattern = pattern.replace(HOLE, "next_state");
                statement(&format!("if let {pattern} = $$ {{ @ = next_state; }}"), None, false)
            }
            false => statement(&format!("{} = $$", pattern.replace(HOLE, "@")), None, true),
        });
    }
    let is_place = |part: &Type| matches!(part, Type::Reference { to, mutable: true, .. } if !matches!(**to, Type::Slice(_) | Type::Str | Type::Dyn(_)) && !survey.is_it(to));
    // Two places could be written at once, which no single statement does.
    let place = <[_; 1]>::try_from(patterns(output, &is_place)).ok().filter(|_| is_lent);
    if let Some([(pattern, Type::Reference { to, .. })]) = &place {
        let value = form.parameters.len() - 1;
        let notation = match pattern.as_str() {
            HOLE => format!("*$$ = ${value}"),
            _ if !pattern.contains(char::is_alphabetic) => {
                format!("{{ let {} = $$; *lent = ${value}; }}", pattern.replace(HOLE, "lent"))
            }
            _ => format!("if let {} = $$ {{ *lent = ${value}; }}", pattern.replace(HOLE, "lent")),
        };
        forms.push(statement(&notation, Some(Slot::new("written", (**to).clone(), false)), false));
    }

    let rest = output.map(&mut |part| {
        let is_written = place.as_ref().is_some_and(|[(_, written)]| *written == part);
        // A state is replaced before a reference to it, which then points to `Never`.
        if is_written || survey.is_it(&part) || *part.peeled() == Type::Never {
            Type::Never
        } else {
            part
        }
    });
    let is_collection = |part: &Type| {
        !matches!(part, Type::Tuple(_))
            && !matches!(part.standard(), Some(("Option" | "Result", _)))
            && !is_place(part)
            && part.any(is_place)
    };
    let is_partial = results.len() < survey.states_in(output)
        || survey.owns_holder(&rest)
        || (is_lent
            && (contents::may_lend(&rest, survey.code.catalogue) || output.any(is_collection)));
    Statements { forms, is_partial }
}

/// An assignment to a field of the state.
pub fn assignment(field: &str, ty: Type) -> Form {
    let name = if field.starts_with(char::is_numeric) { "value" } else { field };
    Form::of(
        Template::new("@1.$$ = $0", &[&Template::name(field)]),
        vec![Slot::new(name, ty, false)],
    )
}

/// A pattern for each part of a result that is `wanted`, with the type of that part.
fn patterns(output: &Type, wanted: &dyn Fn(&Type) -> bool) -> Vec<(String, Type)> {
    let outer: Vec<(String, &Type)> = match (output, output.standard()) {
        _ if wanted(output) => return vec![(HOLE.into(), output.clone())],
        (_, Some(("Option", [some]))) => vec![(format!("Some({HOLE})"), some)],
        (_, Some(("Result", [ok, error]))) => {
            vec![(format!("Ok({HOLE})"), ok), (format!("Err({HOLE})"), error)]
        }
        (Type::Tuple(fields), _) => {
            let pattern = |at| {
                let each = (0..fields.len()).map(|other| if other == at { HOLE } else { "_" });
                let comma = if fields.len() == 1 { "," } else { "" };
                format!("({}{comma})", each.collect::<Vec<_>>().join(", "))
            };
            fields.iter().enumerate().map(|(at, field)| (pattern(at), field)).collect()
        }
        _ => Vec::new(),
    };
    let inner = outer.into_iter().flat_map(|(around, part)| {
        patterns(part, wanted)
            .into_iter()
            .map(move |(inner, ty)| (around.replace(HOLE, &inner), ty))
    });
    inner.collect()
}

/// Puts the `state`, as a value and as a place, in the hole `at`, and closes the gap in the numbers.
fn renumbered(template: &Template, at: usize, state: &[Template; 2]) -> Template {
    let moved = |hole: usize| hole - usize::from(hole > at);
    let pieces = template.0.iter().flat_map(|piece| match piece {
        Piece::Value(hole) if *hole == at => state[0].0.clone(),
        Piece::Place(hole) if *hole == at => state[1].0.clone(),
        Piece::Value(hole) => vec![Piece::Value(moved(*hole))],
        Piece::Place(hole) => vec![Piece::Place(moved(*hole))],
        Piece::Switch(hole, options) => {
            let options = options.iter().map(|option| renumbered(option, at, state));
            vec![Piece::Switch(moved(*hole), options.collect())]
        }
        other => vec![other.clone()],
    });
    Template(pieces.collect())
}

/// `*&mut state[at] = 1` is written `state[at] = 1`.
fn without_reborrow(mut template: Template) -> Template {
    if let [Piece::Text(star), Piece::Text(borrow), ..] = &mut template.0[..]
        && star == "*"
        && let Some(place) = borrow.strip_prefix("&mut ")
    {
        (*star, *borrow) = (String::new(), place.to_owned());
    }
    template
}
