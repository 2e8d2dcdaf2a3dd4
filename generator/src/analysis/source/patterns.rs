//! Makes texts that match a regular expression, as no probe sees inside the engine that matches it.

use std::collections::{BTreeSet, HashMap};

use regex_syntax::hir::{Class, Hir, HirKind};

/// How many times the expression is walked, each time with other choices.
const WALKS: usize = 12;
const LONGEST: usize = 200;

/// Some texts that match, and some that nearly do. There are none for what is no expression.
pub fn samples(pattern: &str) -> BTreeSet<String> {
    let Ok(expression) = regex_syntax::ParserBuilder::new().utf8(false).build().parse(pattern)
    else {
        return BTreeSet::new();
    };
    let mut walker = Walker::default();
    let mut walk = |number| {
        walker.walk = number;
        walker.add(&expression);
        std::mem::take(&mut walker.text)
    };
    let shortest = walk(0);
    let cut = shortest.char_indices().last().map(|(at, _)| shortest[..at].to_owned());
    let around = [format!("a {shortest}"), format!("{shortest} a")];
    (1..WALKS)
        .map(walk)
        .chain([shortest])
        .chain(cut)
        .chain(around)
        .filter(|text| text.len() <= LONGEST)
        .collect()
}

#[derive(Default)]
struct Walker {
    text: String,
    walk: usize,
    /// How often each part of the expression has had a choice.
    visits: HashMap<*const Hir, usize>,
}

impl Walker {
    /// In the first walks each part takes its options in turn, so that none is missed. The later
    /// ones mix them.
    fn choose(&mut self, part: &Hir, count: usize) -> usize {
        let known = self.visits.len();
        let visits = self.visits.entry(part).or_insert(0);
        let turn = std::mem::replace(visits, *visits + 1);
        let mixed =
            (self.walk * 0x9e37 + 1).wrapping_mul(turn * 0x79b9 + known + self.text.len()) >> 7;
        (if self.walk < WALKS / 2 { turn } else { mixed }) % count.max(1)
    }

    fn add(&mut self, expression: &Hir) {
        match expression.kind() {
            _ if self.text.len() > LONGEST => {}
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(bytes) => self.text += &String::from_utf8_lossy(&bytes.0),
            HirKind::Class(class) => {
                let members = members(class);
                let at = self.choose(expression, members.len());
                self.text.extend(members.get(at));
            }
            HirKind::Repetition(repeated) => {
                let more = repeated.max.map_or(2, |max| (max - repeated.min).min(2));
                let count = repeated.min as usize + self.choose(expression, more as usize + 1);
                (0..count.min(LONGEST + 1)).for_each(|_| self.add(&repeated.sub));
            }
            HirKind::Capture(group) => self.add(&group.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.add(part)),
            HirKind::Alternation(options) => {
                let at = self.choose(expression, options.len());
                self.add(&options[at]);
            }
        }
    }
}

/// The characters of a class that read best, or else its first.
fn members(class: &Class) -> Vec<char> {
    let ranges: Vec<_> = match class {
        Class::Unicode(class) => class.iter().map(|it| it.start()..=it.end()).collect(),
        Class::Bytes(class) => class.iter().map(|it| it.start().into()..=it.end().into()).collect(),
    };
    let is_in = |c: &char| ranges.iter().any(|range| range.contains(c));
    let mut members: Vec<_> = "a1Az9Z0 ".chars().filter(is_in).collect();
    if members.len() < 3 {
        members.extend(
            ranges.iter().map(|range| *range.start()).filter(char::is_ascii_graphic).take(8),
        );
    }
    members.extend(ranges.first().map(|range| *range.start()).filter(|_| members.is_empty()));
    members
}

#[test]
fn the_samples_take_each_alternative_and_each_optional_part() {
    let texts = samples(r"^v\d{1,2}(-(?:alpha|beta))?$");
    assert!(texts.contains("v1") && texts.contains("v"), "{texts:?}");
    assert!(
        ["-alpha", "-beta"].iter().all(|end| texts.iter().any(|it| it.ends_with(end))),
        "{texts:?}"
    );
    assert!(samples("(").is_empty() && samples("a{999999}").iter().all(|it| it.len() <= LONGEST));
}
