//! Finds one operand of a comparison in the input, and puts the other in its place (Aschermann et
//! al., 2019). The operand may appear as a number, as bytes, as bits, as digits or in another case.

use std::ops::Range;

use crate::coverage::{Comparison, Log, Operands, Split};
use crate::engine::Evaluator;
use crate::input::{
    Domain, Grammar, Input, Integer, NumberList, ParsedInput, Variable, float_of, replace,
};
use crate::random::RngExt;

/// The most edits to try at places where the operand was found. `MOST_GUESSES` limits the others.
const MOST_MATCHES: usize = 20;
const MOST_GUESSES: usize = 8;
/// A list is not resized by more than this.
const LONGEST_RESIZE: i128 = 300;

/// Replaces a range of an input's words. If the range is in a list, `list` is the index of its
/// length.
struct Edit {
    list: Option<usize>,
    range: Range<usize>,
    words: Input,
}

/// Collects the edits of one input.
struct Copier<'a> {
    grammar: &'a Grammar,
    input: &'a ParsedInput,
    edits: Vec<Edit>,
}

/// Edits of `input` for which the comparison may come out differently, the likeliest first.
pub(super) fn candidates(
    evaluator: &mut Evaluator,
    input: &ParsedInput,
    log: &Log,
    comparison: &Comparison,
) -> Vec<Input> {
    let copier = || Copier { grammar: evaluator.input().0, input, edits: Vec::new() };
    let mut matches = copier();
    let mut guesses = copier();
    match &comparison.operands {
        &Operands::Integers(left, right) => {
            let answer = |a: i128, b: i128| comparison.split.answer(a.cmp(&b));
            for offset in [0, 1, -1] {
                let for_left = right.wrapping_add(offset);
                let for_right = left.wrapping_add(offset);
                let flips = [answer(for_left, right), answer(left, for_right)]
                    .map(|new| new != answer(left, right));
                for (from, to) in [(left, for_left), (right, for_right)]
                    .into_iter()
                    .zip(flips)
                    .filter_map(|(pair, flips)| flips.then_some(pair))
                {
                    matches.integer(from, to);
                    guesses.resize(to.wrapping_sub(from));
                    guesses.bit_field(from as u128, to as u128);
                }
            }
        }
        &Operands::Floats(left, right) => {
            for (from, to) in [(left, right), (right, left)] {
                let beside = [to.next_up(), to.next_down()]
                    .into_iter()
                    .filter(|_| comparison.split != Split::Equal);
                [to].into_iter().chain(beside).for_each(|to| matches.float(from, to));
            }
        }
        Operands::Sequences(left, right) => {
            for (from, to) in [(left, right), (right, left)] {
                matches.sequence(log.items(from), log.items(to));
            }
            guesses.attach(log.items(right));
        }
    }
    evaluator.random().sample(&mut matches.edits, MOST_MATCHES);
    evaluator.random().sample(&mut guesses.edits, MOST_GUESSES);
    let apply = |Edit { list, range, words }: Edit| {
        let mut edited = input.words.clone();
        list.inspect(|&at| edited[at] = edited[at] + words.len() as u128 - range.len() as u128);
        replace(&mut edited, range, &words);
        edited
    };
    matches.edits.into_iter().chain(guesses.edits).map(apply).collect()
}

fn lower_case(word: u128) -> u128 {
    if (0x41..=0x5a).contains(&word) { word + 0x20 } else { word }
}

impl Copier<'_> {
    fn set(&mut self, Variable { at, domain }: Variable, word: u128) {
        if domain.flipped(word, 0) == word && self.input.words[at] != word {
            self.edits.push(Edit { list: None, range: at..at + 1, words: vec![word] });
        }
    }

    fn splice(&mut self, list: NumberList, range: Range<usize>, words: &[u128]) {
        let fits = (list.min..=list.max).contains(&(list.len - range.len() + words.len()));
        if fits
            && self.input.words[range.clone()] != *words
            && words.iter().all(|&word| list.domain.flipped(word, 0) == word)
        {
            self.edits.push(Edit { list: Some(list.start), range, words: words.into() });
        }
    }

    fn integer(&mut self, from: i128, to: i128) {
        let Self { grammar, input, .. } = *self;
        for variable in input.variables(grammar).filter(|one| matches!(one.domain, Domain::Int(_)))
        {
            match input.words[variable.at] {
                word if word as i128 == from => self.set(variable, to as u128),
                word if word as i128 == from.wrapping_neg() => {
                    self.set(variable, to.wrapping_neg() as u128)
                }
                word if variable.domain.is_text()
                    && lower_case(word) == lower_case(from as u128) =>
                {
                    self.set(variable, to as u128)
                }
                _ => {}
            }
        }
        for list in input.number_lists(grammar).filter(|list| list.domain.is_text()) {
            self.bytes(list, from, to);
            for radix in [10, 16] {
                let spelled =
                    if radix == 10 { Integer::from(to).to_string() } else { format!("{to:x}") };
                self.numerals(
                    list,
                    |c| c.is_digit(radix),
                    &spelled,
                    |text| i128::from_str_radix(text, radix) == Ok(from),
                );
            }
        }
    }

    fn float(&mut self, from: f64, to: f64) {
        let Self { grammar, input, .. } = *self;
        for variable in input.variables(grammar) {
            let x = float_of(input.words[variable.at]);
            if let Domain::Float(range) = variable.domain
                && x.abs() == from.abs()
            {
                self.set(variable, range.word(if x == from { to } else { -to }));
            }
        }
        for list in input.number_lists(grammar).filter(|list| list.domain.is_text()) {
            self.numerals(
                list,
                |c| c.is_ascii_digit() || c == '.',
                &to.to_string(),
                |text| text.parse() == Ok(from),
            );
        }
    }

    /// Replaces `from` where it appears as bytes, in either order and at each usual width.
    fn bytes(&mut self, list: NumberList, from: i128, to: i128) {
        for width in [2, 3, 4, 8].into_iter().filter(|_| !list.domain.is_char()) {
            let fits = |n: i128| [0, -1].contains(&(n >> (8 * width)));
            let [mut old, mut new] = [from, to].map(|n| {
                n.to_le_bytes()[..width].iter().map(|&byte| byte.into()).collect::<Input>()
            });
            for _ in (0..2).filter(|_| fits(from) && fits(to)) {
                self.places(list, &old, |word| word)
                    .into_iter()
                    .for_each(|at| self.splice(list, at..at + width, &new));
                old.reverse();
                new.reverse();
            }
        }
    }

    /// Replaces each run of digits for which `is_it` holds, with or without a minus sign before it.
    /// A shorter number is also tried padded, as its field may have a fixed width.
    fn numerals(
        &mut self,
        list: NumberList,
        is_digit: impl Fn(char) -> bool,
        with: &str,
        is_it: impl Fn(&str) -> bool,
    ) {
        let input = self.input;
        let character = |word: u128| char::from_u32(word as u32).unwrap_or_default();
        let mut end = list.items().start;
        for run in input.words[list.items()]
            .chunk_by(|&a, &b| is_digit(character(a)) == is_digit(character(b)))
        {
            end += run.len();
            let digits = end - run.len();
            let signed = (digits > list.items().start
                && input.words[digits - 1] == u128::from('-'))
            .then(|| digits - 1);
            for start in [digits].into_iter().chain(signed).filter(|_| is_digit(character(run[0])))
            {
                if is_it(
                    &input.words[start..end]
                        .iter()
                        .map(|&word| character(word))
                        .collect::<String>(),
                ) {
                    let padded =
                        (with.len() < run.len()).then(|| format!("{with:0>0$}", run.len()));
                    for text in [with].into_iter().chain(padded.as_deref()) {
                        self.splice(
                            list,
                            start..end,
                            &text.bytes().map(u128::from).collect::<Input>(),
                        );
                    }
                }
            }
        }
    }

    /// Replaces `from` where it appears in some bits of a number, as after a shift and a mask.
    fn bit_field(&mut self, from: u128, to: u128) {
        let Self { grammar, input, .. } = *self;
        let Some(highest @ ..64) = (from | to).checked_ilog2() else { return };
        for variable in input.scalars(grammar).filter(|one| !one.domain.is_char()).take(8) {
            let word = input.words[variable.at];
            let domain = variable.domain;
            // A mask may have cleared bits of a small operand, so only the bits that must change
            // are matched.
            let mask = if from >> 8 == 0 { from ^ to } else { (2 << highest) - 1 };
            for shift in (0..domain.bits().saturating_sub(highest))
                .filter(|shift| ((domain.pattern(word) >> shift) ^ from) & mask == 0)
            {
                self.set(variable, domain.flipped(word, (from ^ to) << shift));
            }
        }
    }

    /// Changes the length of each list, in case the operand is a length plus some constant.
    fn resize(&mut self, by: i128) {
        let Self { grammar, input, .. } = *self;
        for list in input
            .number_lists(grammar)
            .filter(|_| by.unsigned_abs() <= LONGEST_RESIZE.unsigned_abs())
        {
            let items = list.items();
            let size = by.unsigned_abs() as usize;
            let filler = input.words[items.clone()].last().copied().unwrap_or(
                list.domain.flipped(if list.domain.is_char() { 'a'.into() } else { 0 }, 0),
            );
            match by > 0 {
                true => self.splice(list, items.end..items.end, &vec![filler; size]),
                false if size <= list.len => self.splice(list, items.end - size..items.end, &[]),
                false => {}
            }
        }
    }

    /// Replaces `from` with `to`. The code may want `to` as all of `from`, as its start or its end,
    /// or anywhere inside, so each of those is tried.
    fn sequence(&mut self, from: &[u128], to: &[u128]) {
        let Self { grammar, input, .. } = *self;
        for list in input.number_lists(grammar) {
            let fold = |word| if list.domain.is_text() { lower_case(word) } else { word };
            let mut places = self.places(list, from, fold);
            if from.is_empty() {
                // An empty field is at an end, or beside something that is no letter or digit.
                let is_plain = |at: usize| {
                    u8::try_from(input.words[at]).is_ok_and(|byte| byte.is_ascii_alphanumeric())
                };
                places.extend(list.items().filter(|&at| {
                    !is_plain(at) && (at == list.items().start || !is_plain(at - 1))
                }));
                places.extend([list.items().end; 2]);
            }
            for at in places {
                let end = at + from.len();
                let shared = from.len().min(to.len());
                let mut ranges =
                    vec![at..end, at..at + shared, at..at, end - shared..end, end..end];
                ranges.dedup();
                ranges.into_iter().for_each(|range| self.splice(list, range, to));
                self.splice(list, at..list.items().end.min(at + to.len()), to);
            }
        }
    }

    /// Puts `items` in place of each list, before it and after it. This helps where the other
    /// operand is not visible in the input, as after decoding.
    fn attach(&mut self, items: &[u128]) {
        let Self { grammar, input, .. } = *self;
        for list in input.number_lists(grammar) {
            let Range { start, end } = list.items();
            [start..end, start..start, end..end]
                .into_iter()
                .for_each(|range| self.splice(list, range, items));
        }
    }

    /// The indices at which `items` occur in a list, once `fold` is applied to both.
    fn places(&self, list: NumberList, items: &[u128], fold: impl Fn(u128) -> u128) -> Vec<usize> {
        let windows = self.input.words[list.items()].windows(items.len().max(1)).zip(list.items());
        let is_it = |window: &[u128]| {
            window.iter().map(|&word| fold(word)).eq(items.iter().map(|&word| fold(word)))
        };
        windows.filter(|(window, _)| is_it(window)).map(|(_, at)| at).collect()
    }
}
