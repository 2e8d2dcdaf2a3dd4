//! The shapes that inputs take, and their flat encoding.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{IntRange, Value};

/// An index into a [`Grammar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ShapeId(usize);

/// What the search knows of a type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// An integer, a `bool` or a `char`.
    Int(IntRange),
    /// A float. NaN is among its values only if neither end is bounded.
    Float {
        /// The least value.
        min: f64,
        /// The greatest value.
        max: f64,
        /// Whether it is an `f32`.
        single: bool,
    },
    /// A sequence. A string is one of characters, and an array one of a single length.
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

/// A set of shapes that refer to each other.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Grammar {
    shapes: Vec<Shape>,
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
    /// Adds a shape. Equal shapes get the same id, so a value of one can be copied to the other.
    pub fn add(&mut self, shape: Shape) -> ShapeId {
        ShapeId(self.shapes.iter().position(|known| *known == shape).unwrap_or_else(|| {
            self.shapes.push(shape);
            self.shapes.len() - 1
        }))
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
            Shape::Int(_) | Shape::Float { .. } => unreachable!("a number has no parts"),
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

    /// Every shape that can occur in a value of this one.
    pub(crate) fn reachable(&self, shape: ShapeId) -> BTreeSet<ShapeId> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![shape]);
        while let Some(shape) = pending.pop() {
            match &self[shape] {
                _ if !found.insert(shape) => {}
                Shape::List { item, .. } => pending.push(*item),
                Shape::Record(shapes) | Shape::Variants(shapes) => pending.extend(shapes),
                Shape::Int(_) | Shape::Float { .. } => {}
            }
        }
        found
    }

    /// A value of another variant of the same shape. It keeps each field for which that one has a
    /// place, and the rest are the simplest.
    pub fn recast(&self, shape: ShapeId, value: &Value, index: usize) -> Value {
        let (Shape::Variants(shapes), Value::Variant(old, contents)) = (&self[shape], value) else {
            return value.clone();
        };
        let (Shape::Record(had), Shape::Record(wanted)) =
            (&self[shapes[*old]], &self[shapes[index]])
        else {
            return Value::Variant(index, Box::new(self.simplest(shapes[index])));
        };
        let mut left: Vec<_> = had.iter().zip(contents.items()).collect();
        let fields =
            wanted.iter().map(|field| match left.iter().position(|(shape, _)| *shape == field) {
                Some(at) => left.remove(at).1.clone(),
                None => self.simplest(*field),
            });
        Value::Variant(index, Box::new(Value::List(fields.collect())))
    }

    /// The simplest value of a shape: zeroes, empty lists and first variants.
    pub fn simplest(&self, shape: ShapeId) -> Value {
        match &self[shape] {
            Shape::Int(range) => Value::Int(range.origin()),
            Shape::Float { min, max, .. } => Value::Float(0f64.clamp(*min, *max)),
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
