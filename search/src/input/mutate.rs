//! Small random changes to an input, and the fixed steps of a neighbourhood.

use rand::RngExt;

use super::sample::fit_float;
use super::{Grammar, Sampler, Shape, ShapeId, Value};

impl Sampler<'_> {
    /// Changes `input` in one place or a few. Parts of `donor`, another input, may be copied in.
    pub fn mutate(&mut self, input: &mut Value, donor: &Value) {
        loop {
            self.change(self.root, input, donor, 0);
            if !self.one_in(3) {
                return;
            }
        }
    }

    fn change(&mut self, shape: ShapeId, value: &mut Value, donor: &Value, depth: u32) {
        // Copying makes equal arguments, which drawing them at random almost never does.
        if shape != self.root
            && self.seeds.is_some()
            && self.one_in(10)
            && let Some(part) = self.part_of(self.root, donor, shape)
        {
            return value.clone_from(part);
        }
        match (&self.grammar[shape], &mut *value) {
            (Shape::Int(range), Value::Int(ordinal)) if !self.one_in(2) => {
                let by = if self.one_in(3) { 1 } else { self.of_any_scale(range.bits()) };
                *ordinal = range.step(*ordinal, self.one_in(2), by);
            }
            (&Shape::Float { min, max, single }, Value::Float(x))
                if x.is_finite() && !self.one_in(2) =>
            {
                *x = fit_float(self.nudge(*x, single), min, max, single);
            }
            (Shape::Record(fields), Value::List(values)) if !fields.is_empty() => {
                let at = self.random.random_range(0..fields.len());
                self.change(fields[at], &mut values[at], donor, depth);
            }
            (&Shape::List { item, min, max }, Value::List(items)) if !self.one_in(12) => {
                if !items.is_empty() && (min == max || self.one_in(3)) {
                    let at = self.random.random_range(0..items.len());
                    return self.change(item, &mut items[at], donor, depth + 1);
                }
                let spliced = self.part_of(self.root, donor, shape).map(Value::items);
                self.edit(item, items, spliced.unwrap_or_default(), depth + 1);
                items.resize_with(items.len().clamp(min, max), || self.value(item, depth + 1));
            }
            (Shape::Variants(shapes), Value::Variant(index, contents))
                if contents.size() > 1 || !matches!(**contents, Value::List(_)) =>
            {
                match self.random.random_range(0..8) {
                    0 => *value = self.value(shape, depth),
                    1 => {
                        let index = self.random.random_range(0..shapes.len());
                        *value = self.grammar.recast(shape, value, index);
                    }
                    _ => self.change(shapes[*index], contents, donor, depth),
                }
            }
            _ => *value = self.value(shape, depth),
        }
    }

    fn nudge(&mut self, x: f64, single: bool) -> f64 {
        let sign = if self.one_in(2) { 1.0 } else { -1.0 };
        let size = self.random.random::<f64>();
        match self.random.random_range(0..8) {
            0 if single => {
                if sign > 0.0 { (x as f32).next_up() } else { (x as f32).next_down() }.into()
            }
            0 => {
                if sign > 0.0 {
                    x.next_up()
                } else {
                    x.next_down()
                }
            }
            1 => -x,
            2 => x.round(),
            3 => x * 2f64.powi(self.random.random_range(-8..=8)),
            4 | 5 => x * (1.0 + sign * size / 2f64.powi(self.random.random_range(0..50))),
            _ => x + sign * size * 10f64.powi(self.random.random_range(-6..6)),
        }
    }

    /// Inserts, deletes, repeats, swaps or splices items.
    fn edit(&mut self, item: ShapeId, items: &mut Vec<Value>, donor: &[Value], depth: u32) {
        let len = items.len();
        let at = if self.one_in(4) { len } else { self.random.random_range(0..=len) };
        let run = at..len.min(at + self.of_any_scale(4) as usize);
        match self.random.random_range(0..12) {
            0 | 1 if at < len => drop(items.drain(run)),
            2 if at < len => items.truncate(at),
            3 if at < len => {
                let times = self.of_any_scale(4) as usize;
                let copies: Vec<_> =
                    items[run.clone()].iter().cycle().take(run.len() * times).cloned().collect();
                items.splice(at..at, copies);
            }
            4 if at < len => items.swap(at, self.random.random_range(0..len)),
            5 if !donor.is_empty() => {
                let start = self.random.random_range(0..donor.len());
                let end = if self.one_in(2) {
                    donor.len()
                } else {
                    self.random.random_range(start..donor.len()) + 1
                };
                items.splice(run, donor[start..end].iter().cloned());
            }
            kind @ 6..9 => {
                let token = self.token(item).unwrap_or_else(|| vec![self.value(item, depth)]);
                let overwritten = if kind == 6 { token.len() } else { 0 };
                items.splice(at..len.min(at + overwritten), token);
            }
            _ => items.insert(at, self.value(item, depth)),
        }
    }

    /// A part of `value` that has the `wanted` shape, if a random walk down it meets one.
    fn part_of<'v>(
        &mut self,
        shape: ShapeId,
        value: &'v Value,
        wanted: ShapeId,
    ) -> Option<&'v Value> {
        if shape == wanted {
            return Some(value);
        }
        let at = self.random.random_range(0..value.items().len().max(1));
        let (shape, part) = self.grammar.parts(shape, value).nth(at)?;
        self.part_of(shape, part, wanted)
    }
}

impl Grammar {
    /// The neighbours of a number: it, plus and minus each power of ten that fits its type.
    pub(crate) fn neighbours(&self, shape: ShapeId, number: &Value) -> Vec<Value> {
        let mut neighbours: Vec<Value> = match (&self[shape], number) {
            (Shape::Int(range), &Value::Int(ordinal)) => {
                let steps = std::iter::successors(Some(1u128), |step| step.checked_mul(10));
                let steps = steps.take_while(|&step| step <= range.max - range.min);
                let moves =
                    steps.flat_map(|by| [true, false].map(|up| range.step(ordinal, up, by)));
                moves.map(Value::Int).collect()
            }
            (&Shape::Float { min, max, single }, &Value::Float(x)) if x.is_finite() => {
                // A float has digits around its own size, and the way to zero is by division.
                let size = x.abs().max(1.0).log10() as i32;
                let steps = (size - 15..=size + 2).map(|power| 10f64.powi(power));
                let moves = steps.flat_map(|by| [x + by, x - by]).chain([x / 1e3, x / 1e30, -x]);
                moves.map(|x| Value::Float(fit_float(x, min, max, single))).collect()
            }
            _ => Vec::new(),
        };
        neighbours.retain(|neighbour| neighbour != number);
        neighbours
    }
}
