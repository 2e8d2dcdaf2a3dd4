//! Repeats parts of a list many times, to pass a limit on a length, a count or a depth.

use super::Input;
use super::grammar::Shape;
use super::sampler::Sampler;
use crate::random::RngExt;

const LONGEST_PART: usize = 3;

impl Sampler<'_> {
    /// Repeats one or two parts of a list equally often. Two keep brackets balanced, as `(x)` becomes `(((x)))`.
    pub fn pump(&mut self, parent: &[u128], child: &mut Input) {
        let Self { grammar, root, random, .. } = self;
        let mut value = grammar.decode(*root, parent);
        let lists =
            grammar.nodes(*root, &value).into_iter().filter_map(|node| match grammar[node.shape] {
                Shape::List { max, .. } if !value.at(&node.path).items().is_empty() => {
                    Some((node.path, max))
                }
                _ => None,
            });
        if let Some((path, max)) = random.pick(&Vec::from_iter(lists)) {
            let items = value.at_mut(path).items_mut();
            let mut part_after = |start: usize| {
                let start = start + random.below((items.len() - start).max(1));
                start..items.len().min(start + 1 + random.below(LONGEST_PART) * random.below(2))
            };
            let first = part_after(0);
            let second = Some(part_after(first.end))
                .filter(|_| !random.one_in(3))
                .unwrap_or(first.end..first.end);
            // A list of large values gets fewer of them.
            let words = parent.len().div_ceil(items.len()) * (first.len() + second.len());
            let most = (max.saturating_sub(items.len()) / (first.len() + second.len()))
                .min(16 * max / words.max(1));
            let times = most >> (random.below(2) * random.below(6));
            for part in [second, first] {
                let repeated =
                    Vec::from_iter((0..times).flat_map(|_| items[part.clone()].to_vec()));
                items.splice(part.start..part.start, repeated);
            }
        }
        child.clear();
        grammar.encode(*root, &value, child);
    }
}

#[test]
fn brackets_are_sometimes_nested_deeply_and_no_list_gets_too_long() {
    use rand::SeedableRng;

    use super::{Grammar, IntRange, Scratch};

    let mut grammar = Grammar::default();
    let item = grammar.add(Shape::Int(IntRange::of(false, 8)));
    let root = grammar.add(Shape::List { item, min: 0, max: 100 });
    let (random, scratch) = (&mut crate::random::Random::seed_from_u64(1), &mut Scratch::default());
    let mut sampler =
        Sampler { grammar: &grammar, root, random, seeds: None, fragments: &[], scratch };
    let children = Vec::from_iter((0..300).map(|_| {
        let mut child = Input::new();
        sampler.pump(&[3, 1, 2, 3], &mut child);
        child
    }));
    assert!(children.iter().all(|it| it[0] <= 100 && it[0] as usize == it.len() - 1));
    assert!(children.contains(&[&[99][..], &[1; 49], &[2], &[3; 49]].concat()));
}
