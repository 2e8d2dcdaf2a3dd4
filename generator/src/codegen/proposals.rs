//! The names that a test could have.

use wildmatch::WildMatch;

use super::names::{Dialect, Names};
use super::naming::{self, Condition, Effect, documented, words};
use super::statements::{Borrowed, COLLECT, arguments, body};
use crate::model::{CHANGES, LOGGED, MOST_ITEMS, Outcome, Owner, Target, TestCase, Type};
use crate::{analysis, util};

/// A test's name that would be longer than this leaves out the returned value.
const LONGEST_NAME: usize = 72;
/// A number with more digits does not go in a name.
const LONGEST_NUMBER: usize = 5;

const DEPENDS_ON: &str = "depends_on";

/// The cases of one test.
pub struct Group {
    pub members: Vec<usize>,
    pub effect: Effect,
    /// The conditions that hold of every member.
    pub conditions: Vec<Condition>,
    /// The words of those that also hold of a case with another kind of effect.
    undeciding: Vec<String>,
    /// The one parameter in which members with different outcomes differ.
    varying: Option<String>,
}

impl Group {
    /// Some of the `cases`, which all have one kind of effect.
    pub fn of(target: &Target, cases: &[TestCase], members: Vec<usize>) -> Self {
        let first = &cases[members[0]];
        let mut effect = naming::effect(target, first);
        for other in members.iter().map(|&at| naming::effect(target, &cases[at])) {
            if other.kind != effect.kind {
                effect = naming::each_variant(target);
            } else if other != effect {
                effect.exactly.clone_from(&effect.kind);
            }
        }
        let mut conditions = naming::conditions(target, first, cases);
        conditions.retain(|it| members[1..].iter().all(|&at| it.holds_of(&cases[at])));
        let kind = naming::effect(target, first).kind;
        let is_unlike =
            |at: &usize| !members.contains(at) && naming::effect(target, &cases[*at]).kind != kind;
        let unlike = Vec::from_iter((0..cases.len()).filter(is_unlike));
        let undeciding =
            conditions.iter().filter(|it| unlike.iter().any(|&at| it.holds_of(&cases[at])));
        let undeciding = undeciding.map(|it| it.words.clone()).collect();
        let varying =
            varying_parameter(target, &Vec::from_iter(members.iter().map(|&at| &cases[at])));
        Self { members, effect, conditions, undeciding, varying }
    }
}

fn written_plainly<'t>(target: &'t Target, case: &TestCase) -> arguments::Written<'t> {
    let dialect = Dialect::of_reports();
    arguments::write(target, &case.input, Borrowed::Inline.into(), &mut Names::new(&dialect))
}

fn varying_parameter(target: &Target, cases: &[&TestCase]) -> Option<String> {
    if target.function.parameters.len() < 2 || cases.iter().all(|it| it.outcome == cases[0].outcome)
    {
        return None;
    }
    let written = Vec::from_iter(cases.iter().map(|case| written_plainly(target, case)));
    let without = |it: &arguments::Written, name: &str| {
        let code = it.statements.concat() + &it.call;
        let is_own = |text: &str| it.literals.iter().any(|it| it.0 == text && it.1 == name);
        let tokens = analysis::tokens(&code).unwrap_or_default().into_iter();
        Vec::from_iter(tokens.filter(|it| !is_own(&code[it.extent.clone()])).map(|it| it.meaning))
    };
    let mut names = target.function.parameter_names();
    let name = names
        .find(|name| written.iter().all(|it| without(it, name) == without(&written[0], name)))?;
    match name {
        "self" => Some(format!("the_{}", naming::owner(target)?)),
        _ => words::of_text(name.trim_start_matches("r#")),
    }
}

/// Whether a case could be in a test with this name, or with one that this glob matches. A name
/// that gives an input stands for any input with that outcome, as another search finds another.
pub fn answers_to(target: &Target, case: &TestCase, name: &str) -> bool {
    let prefix = naming::owner(target).map(|it| it + "_");
    let name = prefix.and_then(|it| name.strip_prefix(&it)).unwrap_or(name);
    let exact = naming::effect(target, case);
    if name.starts_with(&join(&[&naming::function(target), DEPENDS_ON])) {
        return case.failure().is_none() && !exact.is_telling;
    }
    let general = Effect { exactly: exact.kind.clone(), ..exact.clone() };
    let glob = WildMatch::new(name);
    let each = exact.kind.starts_with("returns_").then(|| naming::each_variant(target));
    [exact, general].into_iter().chain(each).any(|effect| {
        let says_less = effect.exactly.is_empty() && name.contains("_returns_");
        let any_input = ["for_*", "after_*"].map(|it| in_circumstance(target, &effect, it));
        let conditions = naming::conditions(target, case, &[]);
        let group =
            Group { members: vec![0], effect, conditions, undeciding: vec![], varying: None };
        let proposed = without_a_type(target, case, &group, true, &|_| true);
        proposed.iter().any(|it| glob.matches(it))
            || (!says_less && any_input.iter().any(|it| WildMatch::new(it).matches(name)))
    })
}

fn join(parts: &[&str]) -> String {
    parts.iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join("_")
}

fn in_circumstance(target: &Target, effect: &Effect, circumstance: &str) -> String {
    let (function, Effect { kind, exactly, is_telling }) = (&naming::function(target), effect);
    if *is_telling || ["fails", "succeeds", "panics"].contains(&exactly.as_str()) {
        return join(&[function, kind, circumstance]);
    }
    Some(join(&[function, circumstance, exactly]))
        // A name has no capitals or signs, so the result may read as the input does.
        .filter(|_| {
            circumstance
                .strip_prefix("for_")
                .is_none_or(|it| exactly.strip_prefix("returns_") != Some(it))
        })
        .filter(|name| name.len() <= LONGEST_NAME)
        .unwrap_or_else(|| join(&[function, circumstance, kind]))
}

/// Names for a group, the best first. They start with the function's type, unless the file is that type's.
pub fn proposals(
    target: &Target,
    first: &TestCase,
    group: &Group,
    is_alone: bool,
    names: &Names,
) -> Vec<String> {
    let owner = naming::owner(target).filter(|it| names.subject().is_some_and(|own| own != it));
    let prefix = owner.map(|it| it + "_").unwrap_or_default();
    let is_taken = |name: &str| names.is_taken(&format!("{prefix}{name}"));
    let own = without_a_type(target, first, group, is_alone, &is_taken);
    own.into_iter().map(|name| format!("{prefix}{name}")).collect()
}

fn without_a_type(
    target: &Target,
    first: &TestCase,
    group: &Group,
    is_alone: bool,
    is_taken: &dyn Fn(&str) -> bool,
) -> Vec<String> {
    let function = naming::function(target);
    let Effect { kind, exactly, is_telling } = &group.effect;
    let with = |circumstance: String| in_circumstance(target, &group.effect, &circumstance);
    let conditions = || group.conditions.iter().map(|condition| condition.words.as_str());
    let written = written_plainly(target, first);
    let values = words::of_value(&written.expressions.join(if written.expressions.len() == 2 {
        " and "
    } else {
        " "
    }))
    .filter(|_| group.members.len() == 1 && written.expressions.concat().len() < 24)
    .filter(|_| written.expressions.iter().all(|text| !text.contains(['(', '|', '_'])));
    // With nothing to tell of the result, a name says what is checked.
    let changed = written.lent.iter().find(|(_, shape)| !shape.is_of_lines(&[CHANGES, LOGGED]));
    let lent = target.function.parameters.iter().find(|it| {
        matches!(it.ty, Type::Reference { mutable: true, .. })
            && target.function.output == Type::UNIT
    });
    let output = target.function.output.peeled();
    let changed =
        changed.filter(|_| *output == Type::UNIT || Some(output) == target.function.self_type());
    let changed = changed.map(|it| &it.0).or(lent.map(|it| &it.name));
    // A value says something only beside the input that gives it.
    let said = if exactly.ends_with("_empty") { exactly } else { kind };
    let is_of = |of, method| target.function.implements(of, method);
    let usual = naming::convention(target.function, kind);
    let is_unchecked = !target.variation(&first.input).0.result.is_unit()
        && matches!(&first.outcome, Outcome::Returned(values) if values.first().is_some_and(|it| !it.is_known()));
    let result =
        match (said.as_str(), changed.and_then(|it| words::of_text(it.trim_start_matches("r#")))) {
            ("", _) if first.only_runs() => "does_not_panic".into(),
            _ if usual.is_some() => usual.unwrap_or_default().into(),
            ("", Some(variable)) => format!("updates_{variable}"),
            ("", None) if is_unchecked => "leaves_the_expected_state".into(),
            ("", None) if target.function.name == "fmt" => "formats_the_value".into(),
            ("", None) => naming::purpose(target.function, written.call.ends_with(COLLECT)),
            ("returns_some", _) if is_of("Iterator", "next") => "yields_the_next_item".into(),
            ("returns_some", _) if is_of("DoubleEndedIterator", "next_back") => {
                "yields_the_last_item".into()
            }
            ("returns_none", _)
                if is_of("Iterator", "next") || is_of("DoubleEndedIterator", "next_back") =>
            {
                "returns_none_at_the_end".into()
            }
            ("returns_empty", _) if parses(target) && first.is_refused(target) => {
                "rejects_empty_input".into()
            }
            ("succeeds" | "returns_some", _) if parses(target) => "accepts_valid_input".into(),
            ("fails" | "returns_none", _) if parses(target) => "rejects_invalid_input".into(),
            (said, _) => said.into(),
        };
    let plain = join(&[&function, &result]);

    let varying = group.varying.as_ref().map(|it| join(&[&function, DEPENDS_ON, it]));
    let docs = &target.function.docs;
    let as_documented = match kind.as_str() {
        naming::BOTH_ANSWERS => {
            documented::condition_of("true", docs).map(|it| format!("tells_whether_{it}"))
        }
        "returns_none" if result.ends_with("_at_the_end") => Some(result.clone()),
        "returns_none" => {
            documented::condition_of("none", docs).map(|it| format!("{kind}_if_{it}"))
        }
        _ => None,
    };
    let as_documented = as_documented.filter(|_| is_alone).map(|it| join(&[&function, &it]));
    let mut proposals = Vec::from_iter(as_documented.filter(|name| name.len() <= LONGEST_NAME));
    proposals.extend(varying.clone().filter(|_| kind == naming::BOTH_ANSWERS));
    proposals.extend((*is_telling && is_alone).then(|| plain.clone()));
    let is_ordinary = ["", "succeeds", "returns_some"].contains(&kind.as_str())
        && exactly != "returns_empty"
        && !first.only_runs()
        && !is_unchecked;
    let summary =
        documented::summary(&target.function.docs).filter(|_| is_ordinary).map(|summary| {
            // "parse_parses_a_date" says one thing twice.
            let stem = function.split('_').next().unwrap_or_default();
            let is_repeat = function == stem
                && ["s_", "es_"].iter().any(|end| summary.starts_with(&format!("{stem}{end}")));
            if is_repeat { summary } else { join(&[&function, &summary]) }
        });
    let summary = summary.filter(|name| name.len() <= LONGEST_NAME);
    proposals.extend(summary.clone().filter(|_| is_alone));
    let deciding = conditions().filter(|words| !group.undeciding.iter().any(|it| it == words));
    let fitting = deciding.take(4).map(|words| with(format!("when_{words}")));
    proposals.extend(fitting.filter(|name| name.len() <= LONGEST_NAME));
    proposals.extend(summary);
    let is_negative =
        ["returns_none", "fails"].contains(&kind.as_str()) && group.members.len() == 1;
    let fresh =
        naming::owner(target).filter(|_| is_negative && is_on_a_new_value(target, &written));
    proposals.extend(fresh.map(|owner| join(&[&function, kind, "on_a_new", &owner])));
    let is_vague = naming::VAGUE.contains(&result.as_str());
    let takes_values = target.function.parameter_names().any(|it| it != "self");
    let values = values.filter(|_| !is_alone || (is_vague && takes_values));
    proposals.extend(values.map(|values| with(format!("for_{values}"))));
    if is_vague {
        proposals.extend(varying);
        let exact = Some(join(&[&function, exactly])).filter(|_| is_alone && !exactly.is_empty());
        proposals.extend(exact.filter(|name| name.len() <= LONGEST_NAME));
    }
    proposals.push(plain.clone());

    // Another `impl` may have a method of this name, whose tests are in the same file.
    let of_impl = implementation(target, first).filter(|_| is_taken(&plain));
    proposals.extend(of_impl.map(|it| join(&[&function, &it, &result])));
    proposals.extend(conditions().map(|words| with(format!("when_{words}"))));
    let steps = Vec::from_iter(steps(&written.statements));
    let call = body::call_text(target, &first.input).replace(&format!(".take({MOST_ITEMS})"), "");
    if group.members.len() > 1 {
        let inputs = deciding_inputs(&call).into_iter().filter(|it| !it.starts_with("a_text_"));
        proposals.extend(inputs.map(|input| with(format!("for_inputs_like_{input}"))));
    }
    proposals.extend(steps.first().map(|step| with(format!("after_{step}"))));
    let pairs = steps.windows(2).take(1).filter(|pair| pair[0] != pair[1]);
    proposals.extend(pairs.map(|pair| with(format!("after_{}_and_{}", pair[1], pair[0]))));
    proposals.extend(deciding_inputs(&call).into_iter().map(|input| with(format!("for_{input}"))));
    proposals.extend(steps.iter().map(|step| with(format!("after_{step}"))));
    let digest = util::stable_hash(call);
    proposals.extend([
        format!("{plain}_for_input_{:04x}", digest as u16),
        format!("{plain}_for_input_{digest:x}"),
    ]);
    proposals
}

/// Whether a function reads a value from a text or from bytes, to judge by its name.
fn parses(target: &Target) -> bool {
    let name = &target.function.name;
    let is_named_so = name == "from_str"
        || name.split('_').any(|it| ["parse", "decode", "unescape"].contains(&it));
    is_named_so && target.function.parameter_names().all(|it| it != "self")
}

/// Whether the receiver comes straight from `new` or `default`, with no argument.
fn is_on_a_new_value(target: &Target, written: &arguments::Written) -> bool {
    let start = match &written.statements[..] {
        [] => &written.call,
        [only] => only,
        _ => return false,
    };
    let constructor = start.split_once("()").map_or("", |it| it.0);
    target.function.parameter_names().any(|it| it == "self")
        && !constructor.contains('(')
        && ["::new", "::default"].iter().any(|end| constructor.ends_with(end))
        && start.matches('(').count() <= 2 - written.statements.len()
}

/// The words that tell a trait's method from those of its other `impl`s: the types of its arguments,
/// or else its own.
fn implementation(target: &Target, case: &TestCase) -> Option<String> {
    let Owner::TraitImpl { on, of } = &target.function.owner else { return None };
    if of.standard().is_none() && of.arguments.is_empty() && matches!(on, Type::Named { .. }) {
        return words::of_text(&format!("through {}", of.short()));
    }
    let arguments = target.variation(&case.input).0.application.arguments.iter();
    let types = arguments.map(|it| &it.ty).filter(|it| **it != Type::UNIT).take(2);
    let how =
        |ty: &Type| if matches!(ty, Type::Reference { mutable: true, .. }) { "mut" } else { "ref" };
    let is_borrowed = |ty: &Type| matches!(ty, Type::Reference { .. }) && ty == on;
    let words = |ty: &Type| {
        words::of_text(&format!(
            "{} {}",
            if is_borrowed(ty) { how(ty) } else { "" },
            naming::noun(ty)
        ))
    };
    let types = Vec::from_iter(types.filter_map(words));
    Some(format!("of_{}", if types.is_empty() { words(on)? } else { types.join("_and_") }))
}

/// The methods and the constructors that prepare a call, from the last.
fn steps(statements: &[String]) -> impl Iterator<Item = String> {
    let called = statements
        .iter()
        .rev()
        .filter_map(|statement| statement.split_once('(')?.0.rsplit(['.', ':', ' ']).next());
    called.filter(|name| name.starts_with(char::is_lowercase)).filter_map(words::of_text)
}

/// Words for the literals of a call: for its last text and the end of that, and for its last numbers.
fn deciding_inputs(call: &str) -> Vec<String> {
    let tokens = analysis::tokens(call).unwrap_or_default();
    let literals = tokens.iter().filter_map(|it| syn::parse_str::<syn::Lit>(&it.meaning).ok());
    let (mut texts, mut numbers) = (Vec::new(), Vec::new());
    for literal in literals {
        match literal {
            syn::Lit::Str(text) => texts.push(text.value()),
            syn::Lit::ByteStr(bytes) => texts.push(String::from_utf8_lossy(&bytes.value()).into()),
            syn::Lit::Char(character) => texts.push(character.value().into()),
            syn::Lit::Int(number) if number.base10_digits().len() <= LONGEST_NUMBER => {
                numbers.push(number.base10_digits().to_owned())
            }
            _ => {}
        }
    }
    let mut inputs = Vec::new();
    for text in texts.iter().rev().take(2) {
        inputs.extend(words::of_input(text));
        let end = text.chars().last().map(words::of_character);
        inputs.extend(end.map(|end| format!("a_text_that_ends_in_{end}")));
    }
    let last =
        (1..=numbers.len().min(3)).map(|count| numbers[numbers.len() - count..].join("_and_"));
    inputs.into_iter().chain(last).collect()
}
