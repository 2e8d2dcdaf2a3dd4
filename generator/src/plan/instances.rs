//! The functions that a macro repeats for many types, of which a few stand for the rest.

use std::collections::{BTreeMap, BTreeSet};

use super::Planner;
use crate::model::{Function, FunctionIndex, IntType, Owner, Type};

/// Crates implement their traits for tuples of up to 12 or 21 fields, all with the same code.
const LONGEST_TUPLE: usize = 4;
const ARRAY: &str = "array";
pub const REPEATED: &str = "its macro is tested on other types; --target calls it directly";

impl Planner<'_> {
    /// Of the functions that differ only in the width of their integers, all but the narrowest and the
    /// widest. Of those for arrays of many lengths, all but two short ones. Also those for long tuples.
    pub(super) fn repeated_functions(&self) -> BTreeSet<FunctionIndex> {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        let mut repeated = BTreeSet::new();
        for (at, function) in (0..).map(FunctionIndex).zip(&self.catalogue.functions) {
            if self.repeats_a_shorter_tuple(function) {
                repeated.insert(at);
            } else if let Some(name) = self.macro_of(function) {
                let (signature, bits) = without_widths(function);
                let key = (name, &function.place.file, &function.name, signature);
                alike.entry(key).or_default().push((bits, at));
            }
        }
        for mut functions in alike.into_values() {
            functions.sort();
            // Those of other modules or constants may have the very same signature.
            functions.dedup_by_key(|(bits, _)| bits.clone());
            let rest = match &functions[..] {
                [(widths, _), _, rest @ ..] if widths.iter().any(|it| it.1 == ARRAY) => rest,
                [_, between @ .., _] => between,
                _ => &[],
            };
            repeated.extend(rest.iter().map(|(_, at)| *at));
        }
        repeated
    }

    fn repeats_a_shorter_tuple(&self, function: &Function) -> bool {
        let is_long = |function: &Function| {
            let is_long =
                |ty: &Type| matches!(ty, Type::Tuple(fields) if fields.len() > LONGEST_TUPLE);
            matches!(&function.owner, Owner::TraitImpl { on, .. } if on.any(is_long))
        };
        let namesakes = self.catalogue.index.named(&function.name).iter();
        let mut namesakes = namesakes.map(|at| self.catalogue.function(at.0));
        is_long(function) && namesakes.any(|other| other.place == function.place && !is_long(other))
    }

    /// The macro that has made a trait's method. rustdoc gives the place of its call.
    fn macro_of(&self, function: &Function) -> Option<&str> {
        function.of_trait()?;
        let text = &self.sources.files.get(&function.place.file)?.text;
        let (name, _) = text.lines().nth(function.place.line.checked_sub(1)?)?.split_once('!')?;
        Some(name.trim()).filter(|name| name.chars().all(|it| it.is_alphanumeric() || it == '_'))
    }
}

/// The types of a function and its `impl` with only the sign of each integer and no lengths, and
/// what was left out.
fn without_widths(function: &Function) -> (Vec<String>, Vec<(usize, &'static str)>) {
    let mut widths = Vec::new();
    let mut erase = |ty: Type| match ty {
        Type::Int(int @ IntType { name, bits }) => {
            widths.push((bits as usize, name));
            Type::primitive(if int.is_signed() { "i8" } else { "u8" })
        }
        Type::Array(item, len) => {
            // Two and three items show more than none or one.
            widths.push((len.wrapping_sub(2), ARRAY));
            Type::Array(item, 0)
        }
        other => other,
    };
    let parameters = function.parameters.iter().map(|it| &it.ty);
    let types = parameters.chain([&function.output]).chain(function.self_type());
    let mut signature = Vec::from_iter(types.map(|ty| ty.map(&mut erase).to_string()));
    if let Owner::TraitImpl { of, .. } = &function.owner {
        signature.push(of.name.clone());
    }
    (signature, widths)
}
