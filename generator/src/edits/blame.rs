//! Decides which edits leave a schema, so that rustc's errors go.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use super::schema::{Part, Schema};
use super::{Code, Edit, EditId, Kind, LocationId};
use crate::project::Diagnostic;

/// The errors that may come of a type which an edit has made rustc infer.
const OF_TYPES: [&str; 7] = ["E0277", "E0308", "E0599", "E0600", "E0604", "E0606", "E0608"];
/// Only so much of the code of an error is searched for names.
const LONGEST_CODE: usize = 80;

/// What has to go.
#[derive(Default)]
pub struct Culprits {
    pub edits: BTreeSet<EditId>,
    /// The locations of the functions that do not compile with marks.
    pub marks: BTreeSet<usize>,
}

/// The errors of one function.
#[derive(Default)]
struct Errors<'d> {
    in_arms: Vec<EditId>,
    /// Those in code that no edit has written, each with its bytes.
    elsewhere: Vec<(&'d Diagnostic, Range<usize>)>,
}

impl Schema {
    /// With `is_final`, a function that has an error loses all its edits.
    pub fn blame(
        &self,
        code: &Code,
        edits: &[Edit],
        errors: &[&Diagnostic],
        is_final: bool,
    ) -> Culprits {
        let mut by_function = BTreeMap::<_, Errors>::new();
        for &error in errors {
            let parts = error.places.iter().flat_map(|place| {
                self.around(&place.file, place.bytes.start).map(move |it| (place, it))
            });
            let arm = parts
                .clone()
                .find_map(|(_, it)| if let Part::Arm(id) = it.1 { Some(id) } else { None });
            let function = parts.clone().find_map(|(place, (range, part))| match part {
                Part::Function(first) => {
                    Some((place, (place.file.as_path(), range.start, range.end, *first)))
                }
                _ => None,
            });
            let Some((place, function)) = function else { continue };
            let errors = by_function.entry(function).or_default();
            match arm {
                Some(id) => errors.in_arms.push(id),
                None => errors.elsewhere.push((error, place.bytes.clone())),
            }
        }
        let mut culprits = Culprits::default();
        for ((file, start, end, first), Errors { in_arms, elsewhere }) in by_function {
            let arms =
                self.parts[file].iter().filter(|(range, _)| (start..end).contains(&range.start));
            let arms = Vec::from_iter(arms.filter_map(|(range, it)| {
                if let Part::Arm(id) = it { Some((range, *id)) } else { None }
            }));
            match elsewhere.first() {
                _ if arms.is_empty() => culprits.marks.extend(
                    [first].into_iter().chain(code.following(LocationId(first)).map(|it| it.0)),
                ),
                _ if is_final => culprits.edits.extend(arms.iter().map(|it| it.1)),
                // The arms that have errors may then be right.
                Some((error, _)) if OF_TYPES.contains(&&*error.code) => {
                    culprits.edits.extend(self.suspects(file, &arms, edits, &elsewhere[0]))
                }
                _ => {
                    culprits.edits.extend(in_arms);
                    culprits.edits.extend(
                        elsewhere.iter().flat_map(|it| self.suspects(file, &arms, edits, it)),
                    );
                }
            }
        }
        culprits
    }

    /// The parts around an offset, the innermost first.
    fn around(
        &self,
        file: &Path,
        offset: usize,
    ) -> impl Iterator<Item = &(Range<usize>, Part)> + Clone {
        self.parts
            .get(file)
            .into_iter()
            .flatten()
            .rev()
            .filter(move |(range, _)| range.contains(&offset))
    }

    /// The fewest of a function's `arms` that may have caused an error outside them.
    ///
    /// An edit that brings two values together can give a number such as `0` another type than it had.
    fn suspects(
        &self,
        file: &Path,
        arms: &[(&Range<usize>, EditId)],
        edits: &[Edit],
        (error, bytes): &(&Diagnostic, Range<usize>),
    ) -> Vec<EditId> {
        let text = &self.texts[file];
        let names = |code: &str| {
            let words = code.split(|it: char| !it.is_alphanumeric() && it != '_');
            BTreeSet::from_iter(
                words
                    .filter(|it| it.starts_with(char::is_alphabetic) && *it != "self")
                    .map(String::from),
            )
        };
        let named = names(
            &text
                .get(bytes.clone())
                .unwrap_or_default()
                .chars()
                .take(LONGEST_CODE)
                .collect::<String>(),
        );
        let keeps_types = |id: EditId| {
            matches!(
                edits[id.0].kind,
                Kind::Operator | Kind::Negation | Kind::Constant | Kind::Boundary
            )
        };
        let joining =
            arms.iter().filter(|(_, id)| !keeps_types(*id) && OF_TYPES.contains(&&*error.code));
        let earlier = joining.clone().filter(|(range, _)| range.start < bytes.start);
        let naming = earlier
            .clone()
            .filter(|(range, _)| !named.is_disjoint(&names(&text[(*range).clone()])));
        let host = self
            .around(file, bytes.start)
            .find_map(|it| if let Part::Host(ids) = &it.1 { Some(ids.clone()) } else { None });
        let ids = |arms: &mut dyn Iterator<Item = &(&Range<usize>, EditId)>| {
            Vec::from_iter(arms.map(|it| it.1))
        };
        let choices = [
            ids(&mut { naming }),
            ids(&mut { earlier }),
            host.unwrap_or_default(),
            ids(&mut { joining }),
            ids(&mut arms.iter()),
        ];
        choices.into_iter().find(|it| !it.is_empty()).unwrap_or_default()
    }
}
