//! Gives a shrunk input values that show something, while a predicate on it still holds.
//!
//! Shrinking leaves zeroes, empty texts and single items. With those, a test passes although two
//! arguments are exchanged, or one is dropped, or a loop stops after its first turn.

use serde::{Deserialize, Serialize};

use crate::input::{Grammar, IntKind, IntRange, Integer, Node, Shape, ShapeId, Value};
use crate::stop::Stop;

/// Out of order, so that a list of them is unsorted, and with the first above the second, so that
/// their difference is no error.
const INTEGERS: [u128; 10] = [3, 2, 5, 7, 4, 9, 6, 8, 11, 12];
/// Each is exact in binary, so that a result has few digits.
const FLOATS: [f64; 6] = [2.5, 1.5, 4.0, 0.25, 3.0, 6.5];
const WORDS: [&str; 8] = ["hello", "foo", "rust", "bar", "example", "world", "test", "baz"];
const BLAND_TEXTS: [&str; 3] = ["", "a", "b"];
/// How many values are tried in one place.
const TRIES: usize = 2;
/// The items of a longer list are left alone, as it is written shortest if they are equal.
const LONGEST_LIST: usize = 4;
const WANTED_CALLS: usize = 2;
const MOST_NUMBERS: usize = 8;
/// An input with more nodes is long enough.
const LARGEST_TO_GROW: usize = 24;

/// How an input differs from the one that was last accepted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Enrichment {
    /// It has a value that the caller has wished for.
    Wished,
    /// It has another number or text.
    Replaced,
    /// A list or a text has more in it, which is worth reading only if the result shows that.
    Grown,
    /// A list of calls has one more.
    Called,
}

/// What the part at the end of a path had better be.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Wish {
    /// One of these, the best first.
    Values(Vec<usize>, Vec<Value>),
    /// The variant with this index, in place of one that has nothing in it.
    Variant(Vec<usize>, usize),
    /// A list of calls with two in it, as far as these variants show.
    Calls(Vec<usize>, Vec<usize>),
    /// A pair of a variant and a list of calls: the variant with the first index, and two calls with the second.
    Rebuilt(Vec<usize>, [usize; 2]),
}

/// Tells whether to take a changed input.
pub type Accepts<'a> = dyn FnMut(&Value, Enrichment) -> Result<bool, Stop> + 'a;

/// Returns the input with the `wishes`, with distinct small numbers, with words, and with two or three
/// items in its lists, as far as `accepts` allows. If that gives `Stop`, the input so far is returned.
pub fn enrich(
    grammar: &Grammar,
    shape: ShapeId,
    input: Value,
    wishes: &[Wish],
    accepts: &mut Accepts,
) -> Value {
    let mut enricher = Enricher { grammar, shape, best: input, accepts };
    let granted = wishes.iter().try_for_each(|wish| enricher.grant(wish));
    let _ =
        granted.and_then(|()| enricher.replace_bland_values()).and_then(|()| enricher.grow_lists());
    enricher.best
}

struct Enricher<'a, 'f> {
    grammar: &'a Grammar,
    shape: ShapeId,
    best: Value,
    accepts: &'a mut Accepts<'f>,
}

impl Enricher<'_, '_> {
    fn attempt(&mut self, candidate: Value, how: Enrichment) -> Result<bool, Stop> {
        let is_accepted = (self.accepts)(&candidate, how)?;
        if is_accepted {
            self.best = candidate;
        }
        Ok(is_accepted)
    }

    fn grant(&mut self, wish: &Wish) -> Result<(), Stop> {
        let (Wish::Values(path, _)
        | Wish::Variant(path, _)
        | Wish::Calls(path, _)
        | Wish::Rebuilt(path, _)) = wish;
        let nodes = self.grammar.nodes(self.shape, &self.best);
        let Some(node) = nodes.iter().find(|it| it.path == *path) else { return Ok(()) };
        let values = match (wish, &self.grammar[node.shape]) {
            (Wish::Calls(_, variants), &Shape::List { item, .. }) => {
                return self.add_calls(node, item, variants);
            }
            (&Wish::Rebuilt(_, choices), Shape::Record(pair)) => {
                let rebuilt = self.rebuilt(path, pair, choices);
                return rebuilt.map_or(Ok(()), |it| self.attempt(it, Enrichment::Wished).map(drop));
            }
            (Wish::Values(_, values), _) => values.clone(),
            (&Wish::Variant(_, at), Shape::Variants(shapes)) => {
                vec![Value::Variant(at, Box::new(self.grammar.simplest(shapes[at])))]
            }
            _ => Vec::new(),
        };
        let old = self.best.at(path).clone();
        let holding = |value: &Value| {
            let alike = nodes.iter().filter(|it| it.shape == node.shape);
            Vec::from_iter(alike.filter(|it| self.best.at(&it.path) == value))
        };
        let is_new =
            |value: &&Value| matches!(wish, Wish::Variant(..)) || holding(value).is_empty();
        let wanted = values.iter().take_while(|it| **it != old).filter(is_new);
        let (wanted, equal) = (Vec::from_iter(wanted), holding(&old));
        for value in wanted {
            let everywhere =
                equal.iter().fold(self.best.clone(), |all, it| all.with(&it.path, value.clone()));
            if self.attempt(self.best.with(path, value.clone()), Enrichment::Wished)?
                || (equal.len() > 1 && self.attempt(everywhere, Enrichment::Wished)?)
            {
                break;
            }
        }
        Ok(())
    }

    fn rebuilt(
        &self,
        path: &[usize],
        pair: &[ShapeId],
        [maker, call]: [usize; 2],
    ) -> Option<Value> {
        let &[makers, list] = pair else { return None };
        let Shape::List { item, .. } = self.grammar[list] else { return None };
        let simplest = |of, at: usize| match &self.grammar[of] {
            Shape::Variants(shapes) => {
                Some(Value::Variant(at, Box::new(self.grammar.simplest(*shapes.get(at)?))))
            }
            _ => None,
        };
        let empty = Value::List(vec![simplest(makers, maker)?, Value::List(Vec::new())]);
        let mut input = self.best.with(path, empty);
        for _ in 0..WANTED_CALLS {
            self.append(&mut input, &[path, &[1]].concat(), simplest(item, call)?);
        }
        Some(input)
    }

    fn add_calls(&mut self, list: &Node, item: ShapeId, variants: &[usize]) -> Result<(), Stop> {
        let Shape::Variants(shapes) = &self.grammar[item] else { return Ok(()) };
        let len = |input: &Value| input.at(&list.path).items().len();
        for &at in variants {
            while len(&self.best) < WANTED_CALLS {
                let mut longer = self.best.clone();
                let call = Value::Variant(at, Box::new(self.grammar.simplest(shapes[at])));
                self.append(&mut longer, &list.path, call);
                if !self.attempt(longer, Enrichment::Called)? {
                    break;
                }
            }
        }
        Ok(())
    }

    fn replace_bland_values(&mut self) -> Result<(), Stop> {
        let leaves = self.leaves(&self.best);
        for (at, leaf) in leaves.iter().enumerate() {
            let value = self.best.at(&leaf.path).clone();
            let is_equal = |other: &&Node| *self.best.at(&other.path) == value;
            let is_repeat = leaves[..at].iter().any(|other| is_equal(&other));
            if !self.is_bland(leaf.shape, &value, is_repeat) {
                if self.is_text(leaf.shape) {
                    self.fill_with_words(leaf)?;
                    self.replace_zeroes(leaf)?;
                }
                continue;
            }
            // A key that is inserted and then looked up has to change in both places.
            let equal = leaves[at..].iter().filter(|it| it.shape == leaf.shape).filter(is_equal);
            let equal = Vec::from_iter(equal);
            if !self.replace(&[leaf])? && equal.len() > 1 {
                self.replace(&equal)?;
            }
        }
        Ok(())
    }

    /// Puts words between the signs of a short text: `"a."` may become `"hello.foo"`.
    fn fill_with_words(&mut self, leaf: &Node) -> Result<(), Stop> {
        let Shape::List { max, .. } = self.grammar[leaf.shape] else { return Ok(()) };
        let characters = self.best.at(&leaf.path).items().iter();
        let old: String = characters.filter_map(|it| char::from_u32(it.ordinal() as u32)).collect();
        let is_a_sign = |it: char| !it.is_alphanumeric();
        let mut pieces = Vec::from_iter(old.split_inclusive(is_a_sign).map(String::from));
        pieces.extend(old.ends_with(is_a_sign).then(String::new));
        let mut words = self.fresh(leaf.shape, &self.best).into_iter().peekable();
        for at in (0..pieces.len()).filter(|_| old.len() <= LONGEST_LIST) {
            let (word, sign) =
                pieces[at].split_at(pieces[at].find(is_a_sign).unwrap_or(pieces[at].len()));
            let Some(fresh) = words.peek().filter(|_| BLAND_TEXTS.contains(&word)) else {
                continue;
            };
            let letters = fresh.items().iter().map(|it| char::from(it.ordinal() as u8));
            let mut filled = pieces.clone();
            filled[at] = letters.chain(sign.chars()).collect();
            let mut candidate = self.best.clone();
            *candidate.at_mut(&leaf.path) = text(&filled.concat());
            if filled.concat().len() <= max && self.attempt(candidate, Enrichment::Grown)? {
                pieces = filled;
                words.next();
            }
        }
        Ok(())
    }

    /// Gives each number in a text that is zero a digit of its own: `"0.0.0"` may become `"1.2.3"`.
    fn replace_zeroes(&mut self, leaf: &Node) -> Result<(), Stop> {
        let characters = self.best.at(&leaf.path).items().to_vec();
        let character = |at: usize| char::from_u32(characters.get(at)?.ordinal() as u32);
        let is_digit = |at: usize| character(at).is_some_and(|it| it.is_ascii_digit());
        let is_zero = |&at: &usize| {
            character(at) == Some('0')
                && !is_digit(at + 1)
                && !at.checked_sub(1).is_some_and(is_digit)
        };
        let digits =
            ('1'..='9').map(|it| Value::Int(it.into())).filter(|it| !characters.contains(it));
        for (at, digit) in (0..characters.len()).filter(is_zero).zip(digits) {
            let path = [&leaf.path[..], &[at]].concat();
            self.attempt(self.best.with(&path, digit), Enrichment::Replaced)?;
        }
        Ok(())
    }

    /// Gives the same fresh value to each place. Returns whether one would do.
    fn replace(&mut self, places: &[&Node]) -> Result<bool, Stop> {
        for fresh in self.fresh(places[0].shape, &self.best).into_iter().take(TRIES) {
            let mut candidate = self.best.clone();
            places.iter().for_each(|it| *candidate.at_mut(&it.path) = fresh.clone());
            if self.attempt(candidate, Enrichment::Replaced)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Inner lists come first, so that the paths of the others still hold.
    fn grow_lists(&mut self) -> Result<(), Stop> {
        for node in self.grammar.nodes(self.shape, &self.best).iter().rev() {
            let Shape::List { item, max, .. } = self.grammar[node.shape] else { continue };
            let wanted = match self.grammar[item] {
                // A list of variants is one of calls.
                Shape::Variants(_) | Shape::Int(IntRange::CHAR) => 0,
                Shape::Int(_) | Shape::Float(_) => 3,
                _ => 2,
            };
            let len = self.best.at(&node.path).items().len();
            if len < wanted.min(max) && self.best.size() <= LARGEST_TO_GROW {
                let mut grown = self.best.clone();
                for _ in len..wanted.min(max) {
                    let last = grown.at(&node.path).items().last();
                    let next = last
                        .map_or_else(|| self.grammar.simplest(item), |it| self.successor(item, it));
                    self.append(&mut grown, &node.path, next);
                }
                let mut varied = grown.clone();
                self.vary_the_last(varied.at_mut(&node.path).items_mut(), item);
                if varied == grown || !self.attempt(varied, Enrichment::Grown)? {
                    self.attempt(grown, Enrichment::Grown)?;
                }
            }
        }
        Ok(())
    }

    /// A first zero that was not replaced decides something, so it is repeated to give two matches.
    /// Otherwise the last becomes negative, if it can.
    fn vary_the_last(&self, items: &mut [Value], item: ShapeId) {
        let (Shape::Int(range), [first, _, last]) = (&self.grammar[item], items) else { return };
        if first.ordinal() == range.zero() {
            *last = first.clone();
        } else {
            let negated = Integer { negative: true, ..range.integer(last.ordinal()) };
            *last = range.ordinal(negated).map_or(last.clone(), Value::Int);
        }
    }

    /// A copy of an item, or the next variant if it is one with nothing in it.
    fn successor(&self, shape: ShapeId, item: &Value) -> Value {
        match (&self.grammar[shape], item) {
            (Shape::Record(fields), Value::List(values)) if fields.len() == 1 => {
                Value::List(vec![self.successor(fields[0], &values[0])])
            }
            (Shape::Variants(shapes), Value::Variant(at, contents))
                if contents.items().is_empty() =>
            {
                let next = (at + 1) % shapes.len();
                Value::Variant(next, Box::new(self.grammar.simplest(shapes[next])))
            }
            _ => item.clone(),
        }
    }

    /// Adds an item to a list, and gives it fresh values.
    fn append(&self, input: &mut Value, list: &[usize], item: Value) {
        let items = input.at_mut(list).items_mut();
        let path = [list, &[items.len()]].concat();
        items.push(item);
        for leaf in self.leaves(input).iter().filter(|it| it.path.starts_with(&path)) {
            if let Some(fresh) = self.fresh(leaf.shape, input).into_iter().next() {
                *input.at_mut(&leaf.path) = fresh;
            }
        }
    }

    /// The numbers and the texts of an input, but for those in long lists.
    fn leaves(&self, input: &Value) -> Vec<Node> {
        let mut skipped: Option<Vec<usize>> = None;
        let mut nodes = self.grammar.nodes(self.shape, input);
        nodes.retain(|node| {
            if skipped.as_ref().is_some_and(|outer| node.path.starts_with(outer)) {
                return false;
            }
            let is_text = self.is_text(node.shape);
            let longest = match self.grammar[node.shape] {
                Shape::List { item, min, max }
                    if min < max && self.grammar.domain(item).is_some() =>
                {
                    MOST_NUMBERS
                }
                Shape::List { .. } => LONGEST_LIST,
                _ => usize::MAX,
            };
            if is_text || input.at(&node.path).items().len() > longest {
                skipped = Some(node.path.clone());
            }
            is_text || self.grammar.domain(node.shape).is_some()
        });
        nodes
    }

    fn is_text(&self, shape: ShapeId) -> bool {
        matches!(self.grammar[shape], Shape::List { item, .. } if self.grammar[item] == Shape::Int(IntRange::CHAR))
    }

    /// Whether a value is what shrinking gives to a place where any would do.
    fn is_bland(&self, shape: ShapeId, value: &Value, is_repeat: bool) -> bool {
        match (&self.grammar[shape], value) {
            (Shape::Int(range), &Value::Int(ordinal)) => {
                let steps = ordinal.checked_sub(range.zero());
                steps.is_some_and(|steps| steps <= if is_repeat { 3 } else { 2 })
            }
            (_, &Value::Float(x)) => x.to_bits() == 0 || x == 1.0,
            _ => BLAND_TEXTS.iter().any(|bland| text(bland) == *value),
        }
    }

    /// The values for a leaf of this shape that an input does not have yet, the best first.
    fn fresh(&self, shape: ShapeId, input: &Value) -> Vec<Value> {
        let mut values = match self.grammar[shape] {
            // So narrow a range is a `bool`, or a choice such as that of a variable or a format.
            Shape::Int(range) if range.kind == IntKind::Char || range.bits() <= 5 => Vec::new(),
            Shape::Int(range) => {
                INTEGERS.iter().filter_map(|&n| range.ordinal(n.into())).map(Value::Int).collect()
            }
            Shape::Float(range) => {
                let fitting = FLOATS.into_iter().filter(|x| (range.min..=range.max).contains(x));
                fitting.map(Value::Float).collect()
            }
            Shape::List { min, max, .. } => {
                WORDS.into_iter().filter(|it| (min..=max).contains(&it.len())).map(text).collect()
            }
            _ => Vec::new(),
        };
        let leaves = self.leaves(input);
        let is_taken = |value: &Value, leaf: &Node| match (&self.grammar[leaf.shape], value) {
            // A signed and an unsigned integer have different ordinals.
            (Shape::Int(of_leaf), &Value::Int(ordinal)) => {
                matches!(self.grammar[shape], Shape::Int(own)
                    if own.integer(ordinal) == of_leaf.integer(input.at(&leaf.path).ordinal()))
            }
            _ => input.at(&leaf.path) == value,
        };
        values.retain(|value| !leaves.iter().any(|leaf| is_taken(value, leaf)));
        values
    }
}

fn text(text: &str) -> Value {
    Value::List(text.chars().map(|it| Value::Int(it.into())).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Enriches two bytes, a list of bytes and a text.
    fn enriched(accepts: &mut Accepts) -> Value {
        with_wishes(&[], accepts)
    }

    fn with_wishes(wishes: &[Wish], accepts: &mut Accepts) -> Value {
        let mut grammar = Grammar::default();
        let byte = grammar.add(Shape::Int(IntRange::of(false, 8)));
        let character = grammar.add(Shape::Int(IntRange::CHAR));
        let [bytes, string] =
            [byte, character].map(|item| grammar.add(Shape::List { item, min: 0, max: 9 }));
        let shape = grammar.add(Shape::Record(vec![byte, byte, bytes, string]));
        enrich(&grammar, shape, grammar.simplest(shape), wishes, accepts)
    }

    fn input(a: u128, b: u128, bytes: &[u128], word: &str) -> Value {
        let bytes = Value::List(bytes.iter().copied().map(Value::Int).collect());
        Value::List(vec![Value::Int(a), Value::Int(b), bytes, text(word)])
    }

    #[test]
    fn values_that_are_free_become_distinct() {
        assert_eq!(enriched(&mut |_, _| Ok(true)), input(3, 2, &[5, 7, 4], "hello"));
    }

    #[test]
    fn values_that_must_be_equal_change_together() {
        let mut accepts =
            |it: &Value, how| Ok(it.items()[0] == it.items()[1] && how == Enrichment::Replaced);
        assert_eq!(enriched(&mut accepts), input(3, 3, &[], "hello"));
    }

    #[test]
    fn the_first_wish_that_will_do_is_granted() {
        let wishes = [Wish::Values(vec![3], ["1.0.x", "1.2.3", "2.0.0"].map(text).into())];
        let mut accepts =
            |it: &Value, how| Ok(how == Enrichment::Wished && it.items()[3] != text("1.0.x"));
        assert_eq!(with_wishes(&wishes, &mut accepts), input(0, 0, &[], "1.2.3"));
    }

    #[test]
    fn the_zeroes_in_a_text_become_distinct() {
        let wishes = [Wish::Values(vec![3], vec![text("0.20.0-0")])];
        let mut accepts = |it: &Value, _| Ok(it.items()[..3] == input(0, 0, &[], "").items()[..3]);
        assert_eq!(with_wishes(&wishes, &mut accepts), input(0, 0, &[], "1.20.3-4"));
    }

    #[test]
    fn a_rebuilt_value_has_another_variant_and_two_different_calls() {
        let mut grammar = Grammar::default();
        let byte = grammar.add(Shape::Int(IntRange::of(false, 8)));
        let nothing = grammar.add(Shape::Record(Vec::new()));
        let choice = grammar.add(Shape::Variants(vec![byte, nothing]));
        let calls = grammar.add(Shape::List { item: choice, min: 0, max: 9 });
        let shape = grammar.add(Shape::Record(vec![choice, calls]));
        let wishes = [Wish::Rebuilt(Vec::new(), [1, 0])];
        let mut accepts = |_: &Value, how| Ok(how == Enrichment::Wished);
        let rebuilt = enrich(&grammar, shape, grammar.simplest(shape), &wishes, &mut accepts);
        let call = |n| Value::Variant(0, Box::new(Value::Int(n)));
        let plain = Value::Variant(1, Box::new(Value::List(Vec::new())));
        assert_eq!(rebuilt, Value::List(vec![plain, Value::List(vec![call(3), call(2)])]));
    }

    #[test]
    fn a_value_that_decides_stays() {
        let mut accepts = |it: &Value, _| Ok(it.items()[0] == Value::Int(0));
        assert_eq!(enriched(&mut accepts), input(0, 3, &[2, 5, 7], "hello"));
    }
}
