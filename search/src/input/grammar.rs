//! The shapes that inputs take, and their flat encoding.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::integer::IntRange;
use super::number::{Domain, FloatRange, float_of};
use super::value::Value;

/// An input as [flat words](Grammar::encode). The search works on words, so that a copy is one
/// `memcpy` and the harness reads them as they are.
pub type Input = Vec<u128>;

/// An index into a [`Grammar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ShapeId(usize);

/// What the search knows of a type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// An integer, a `bool` or a `char`.
    Int(IntRange),
    /// A float.
    Float(FloatRange),
    /// A sequence. A string is a list of characters, and an array is a list whose `min` is its
    /// `max`.
    List {
        /// The shape of each item.
        item: ShapeId,
        /// The least length.
        min: usize,
        /// The greatest length.
        max: usize,
    },
    /// One value of each shape.
    Record(Vec<ShapeId>),
    /// One value of any one shape. The first is the simplest.
    Variants(Vec<ShapeId>),
}

/// The most [declared](Grammar::declare) shapes that a mutation nests inside each other. Every walk
/// over an input is recursive, so its depth must fit a thread's stack.
pub const MOST_NESTING: u32 = 256;

/// In a large crate nearly every shape leads to every other, and only the nearest matter.
const MOST_NEARBY: usize = 256;

/// A set of shapes that refer to each other, perhaps in a circle.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Grammar {
    shapes: Vec<Shape>,
    nestings: Vec<Nesting>,
    /// The shapes that were added, by their `Debug` text, as a float has no hash.
    #[serde(skip)]
    added: HashMap<String, ShapeId>,
}

/// The part that a shape has in recursion.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Nesting {
    is_declared: bool,
    /// The fewest declared shapes that a value has inside each other, its own included.
    height: u32,
}

/// A place in an input.
pub(crate) struct Node {
    pub path: Vec<usize>,
    pub shape: ShapeId,
}

impl std::ops::Index<ShapeId> for Grammar {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.0]
    }
}

impl Grammar {
    /// Adds a shape. Equal shapes get the same id, so values can be copied between their places.
    pub fn add(&mut self, shape: Shape) -> ShapeId {
        let key = format!("{shape:?}");
        if let Some(&known) = self.added.get(&key) {
            return known;
        }
        let height = |part: &ShapeId| self.height(*part);
        let height = match &shape {
            Shape::List { item, min: 1.., .. } => Some(height(item)),
            Shape::Record(fields) => fields.iter().map(height).max(),
            Shape::Variants(shapes) => shapes.iter().map(height).min(),
            _ => None,
        };
        let id = self.push(shape, Nesting { is_declared: false, height: height.unwrap_or(0) });
        self.added.insert(key, id);
        id
    }

    /// Gives an id to a record whose fields are [defined](Self::define) later, and may contain it.
    ///
    /// The simplest value of those fields must have only declared shapes of a smaller `height`,
    /// which is at least one.
    pub fn declare(&mut self, height: u32) -> ShapeId {
        self.push(Shape::Record(Vec::new()), Nesting { is_declared: true, height })
    }

    /// Sets the fields of a declared record.
    pub fn define(&mut self, declared: ShapeId, fields: Vec<ShapeId>) {
        self.shapes[declared.0] = Shape::Record(fields);
    }

    fn push(&mut self, shape: Shape, nesting: Nesting) -> ShapeId {
        self.shapes.push(shape);
        self.nestings.push(nesting);
        ShapeId(self.shapes.len() - 1)
    }

    #[inline]
    pub(crate) fn is_declared(&self, shape: ShapeId) -> bool {
        self.nestings[shape.0].is_declared
    }

    /// The fewest declared shapes that a value of this shape has inside each other.
    #[inline]
    pub(crate) fn height(&self, shape: ShapeId) -> u32 {
        self.nestings[shape.0].height
    }

    /// Appends a value as words: an integer in two's complement, a float as its bits, a list as
    /// its length and items, a record as its fields, and a variant as its index and contents.
    pub fn encode(&self, shape: ShapeId, value: &Value, words: &mut Vec<u128>) {
        match (&self[shape], value) {
            (Shape::Int(range), _) => return words.push(range.flip(value.ordinal())),
            (_, Value::Float(x)) => return words.push(x.to_bits().into()),
            (Shape::List { .. }, _) => words.push(value.items().len() as u128),
            (_, Value::Variant(index, _)) => words.push(*index as u128),
            _ => {}
        }
        self.parts(shape, value).for_each(|(shape, part)| self.encode(shape, part, words));
    }

    /// Decodes the words that [`encode`](Self::encode) gave.
    pub fn decode(&self, shape: ShapeId, words: &[u128]) -> Value {
        self.read(shape, &mut words.iter().copied())
    }

    fn read(&self, shape: ShapeId, words: &mut impl Iterator<Item = u128>) -> Value {
        let first =
            if let Shape::Record(_) = self[shape] { 0 } else { words.next().unwrap_or_default() };
        match &self[shape] {
            Shape::Int(range) => Value::Int(range.flip(first)),
            Shape::Float(_) => Value::Float(float_of(first)),
            Shape::List { item, .. } => {
                Value::List((0..first).map(|_| self.read(*item, words)).collect())
            }
            Shape::Record(fields) => {
                Value::List(fields.iter().map(|field| self.read(*field, words)).collect())
            }
            Shape::Variants(shapes) => {
                Value::Variant(first as usize, Box::new(self.read(shapes[first as usize], words)))
            }
        }
    }

    /// The values that a shape may take, if it is a number.
    #[inline]
    pub(crate) fn domain(&self, shape: ShapeId) -> Option<Domain> {
        match self[shape] {
            Shape::Int(range) => Some(Domain::Int(range)),
            Shape::Float(range) => Some(Domain::Float(range)),
            _ => None,
        }
    }

    /// The number of words in the value that `words` start with.
    pub fn size(&self, shape: ShapeId, words: &[u128]) -> usize {
        match &self[shape] {
            Shape::Int(_) | Shape::Float(_) => 1,
            Shape::List { item, .. } => 1 + self.span(*item, &words[1..], 0..words[0] as usize).end,
            Shape::Record(fields) => {
                fields.iter().fold(0, |at, field| at + self.size(*field, &words[at..]))
            }
            Shape::Variants(shapes) => 1 + self.size(shapes[words[0] as usize], &words[1..]),
        }
    }

    /// The range of words that a range of a list's items takes. `words` start after the list's
    /// length.
    #[inline]
    pub(crate) fn span(&self, item: ShapeId, words: &[u128], items: Range<usize>) -> Range<usize> {
        if self.domain(item).is_some() {
            return items;
        }
        let skip = |from, count| (0..count).fold(from, |at, _| at + self.size(item, &words[at..]));
        let start = skip(0, items.start);
        start..skip(start, items.len())
    }

    /// Whether a value of this shape can contain a list of variants, which is how a sequence of
    /// calls is encoded.
    pub(crate) fn has_calls(&self, shape: ShapeId) -> bool {
        let is_calls = |shape| matches!(self[shape], Shape::List { item, .. } if matches!(self[item], Shape::Variants(_)));
        self.nearby(shape).into_iter().any(is_calls)
    }

    /// The values directly inside a value, with their shapes.
    pub(crate) fn parts<'v>(
        &self,
        shape: ShapeId,
        value: &'v Value,
    ) -> impl Iterator<Item = (ShapeId, &'v Value)> {
        let (first, parts) = match value {
            Value::Variant(index, contents) => (*index, std::slice::from_ref(&**contents)),
            _ => (0, value.items()),
        };
        parts.iter().enumerate().map(move |(at, part)| match &self[shape] {
            Shape::List { item, .. } => (*item, part),
            Shape::Record(shapes) | Shape::Variants(shapes) => (shapes[first + at], part),
            Shape::Int(_) | Shape::Float(_) => unreachable!("a number has no parts"),
        })
    }

    /// Every place in a value, each before its parts.
    pub(crate) fn nodes(&self, shape: ShapeId, value: &Value) -> Vec<Node> {
        let mut nodes = Vec::new();
        self.collect_nodes(shape, value, &mut Vec::new(), &mut nodes);
        nodes
    }

    fn collect_nodes(
        &self,
        shape: ShapeId,
        value: &Value,
        path: &mut Vec<usize>,
        nodes: &mut Vec<Node>,
    ) {
        nodes.push(Node { path: path.clone(), shape });
        for (at, (shape, part)) in self.parts(shape, value).enumerate() {
            path.push(at);
            self.collect_nodes(shape, part, path, nodes);
            path.pop();
        }
    }

    /// The shapes that can occur in a value of this one, or the nearest of them if there are many.
    pub(crate) fn nearby(&self, shape: ShapeId) -> BTreeSet<ShapeId> {
        let mut found = BTreeSet::new();
        let mut pending = VecDeque::from([shape]);
        while let Some(shape) = pending.pop_front().filter(|_| found.len() < MOST_NEARBY) {
            match &self[shape] {
                _ if !found.insert(shape) => {}
                Shape::List { item, .. } => pending.push_back(*item),
                Shape::Record(shapes) | Shape::Variants(shapes) => pending.extend(shapes),
                Shape::Int(_) | Shape::Float(_) => {}
            }
        }
        found
    }

    /// Converts the variant that `words` start with into variant `index`, and appends that to
    /// `new`. Fields of a shape that both variants have are kept, and `fill` appends the others.
    pub(crate) fn recast(
        &self,
        shape: ShapeId,
        words: &[u128],
        index: usize,
        new: &mut Input,
        fill: &mut dyn FnMut(ShapeId, &mut Input),
    ) {
        let Shape::Variants(shapes) = &self[shape] else { return fill(shape, new) };
        new.push(index as u128);
        let (Shape::Record(had), Shape::Record(wanted)) =
            (&self[shapes[words[0] as usize]], &self[shapes[index]])
        else {
            return fill(shapes[index], new);
        };
        let mut had = &had[..];
        let mut rest = &words[1..];
        for field in wanted {
            let Some(at) = had.iter().position(|other| other == field) else {
                fill(*field, new);
                continue;
            };
            rest = had[..at].iter().fold(rest, |rest, skipped| &rest[self.size(*skipped, rest)..]);
            let (kept, after) = rest.split_at(self.size(*field, rest));
            new.extend_from_slice(kept);
            had = &had[at + 1..];
            rest = after;
        }
    }

    /// Converts a value into variant `index`. Fields that both variants have are kept, and the
    /// others are the simplest.
    pub fn as_variant(&self, shape: ShapeId, words: &[u128], index: usize) -> Value {
        let mut new = Input::new();
        self.recast(shape, words, index, &mut new, &mut |shape, new| {
            self.encode(shape, &self.simplest(shape), new)
        });
        self.decode(shape, &new)
    }

    /// The simplest value of a shape: zeroes, empty lists and first variants.
    pub fn simplest(&self, shape: ShapeId) -> Value {
        match &self[shape] {
            Shape::Int(range) => Value::Int(range.origin()),
            Shape::Float(FloatRange { min, max, .. }) => Value::Float(0f64.clamp(*min, *max)),
            Shape::List { item, min, .. } => {
                Value::List((0..*min).map(|_| self.simplest(*item)).collect())
            }
            Shape::Record(fields) => {
                Value::List(fields.iter().map(|f| self.simplest(*f)).collect())
            }
            Shape::Variants(shapes) => Value::Variant(0, Box::new(self.simplest(shapes[0]))),
        }
    }
}
