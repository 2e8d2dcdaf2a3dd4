//! The encoding of inputs, and the sets of values that seed them.

use rand::SeedableRng;

use super::constants::{Constant, Constants};
use super::fragment_pool::FragmentPool;
use super::grammar::{Grammar, Shape, ShapeId};
use super::integer::{IntRange, Integer};
use super::parsed::{ParsedInput, replace};
use crate::random::{Random, RngExt};

/// The arguments `(u8, Vec<u8>, Option<u8>)`.
fn arguments() -> (Grammar, ShapeId) {
    let mut grammar = Grammar::default();
    let byte = grammar.add(Shape::Int(IntRange::of(false, 8)));
    let list = grammar.add(Shape::List { item: byte, min: 0, max: 9 });
    let variants = [vec![], vec![byte]].map(|fields| grammar.add(Shape::Record(fields)));
    let option = grammar.add(Shape::Variants(variants.into()));
    let root = grammar.add(Shape::Record(vec![byte, list, option]));
    (grammar, root)
}

const WORDS: [u128; 6] = [7, 2, 10, 11, 1, 99];

#[test]
fn an_input_is_parsed_into_its_arguments_and_numbers() {
    let (grammar, root) = arguments();
    let parsed = ParsedInput::of(&grammar, root, &WORDS);
    let spans: Vec<_> = parsed.arguments(&grammar).map(|part| part.start..part.end).collect();
    assert_eq!(spans, [0..1, 1..4, 4..6]);
    let numbers: Vec<_> = parsed.variables(&grammar).map(|one| WORDS[one.at]).collect();
    assert_eq!(numbers, [7, 99, 10, 11]);
}

#[test]
fn replacing_words_does_what_splice_does() {
    let mut random = Random::seed_from_u64(1);
    for _ in 0..200 {
        let start = random.below(WORDS.len() + 1);
        let range = start..start + random.below(WORDS.len() + 1 - start);
        let new = vec![42; random.below(5)];
        let mut found = WORDS.to_vec();
        let mut expected = WORDS.to_vec();
        replace(&mut found, range.clone(), &new);
        expected.splice(range, new);
        assert_eq!(found, expected);
    }
}

#[test]
fn ordinals_order_as_integers_do_and_skip_surrogates() {
    let range = IntRange::of(true, 8);
    let ordinals = [-128i128, -1, 0, 127].map(|n| range.ordinal(n.into()).unwrap());
    assert!(ordinals.is_sorted());
    assert_eq!(range.integer(ordinals[0]), Integer::from(-128i128));
    assert_eq!([-129i128, 128].map(|n| range.ordinal(n.into())), [None; 2]);
    assert_eq!(IntRange::CHAR.ordinal(0xd800u128.into()), None);
    assert_eq!(IntRange::CHAR.step(0xd7ff, true, 0x500), 0xe000);
}

#[test]
fn an_integer_is_spelled_as_it_prints() {
    for n in [Integer::from(0u128), (-305i128).into(), i128::MIN.into(), u128::MAX.into()] {
        let mut words = Vec::new();
        n.spell(&mut words);
        assert_eq!(words, Vec::from_iter(n.to_string().chars().map(u128::from)));
    }
}

#[test]
fn constants_keep_the_newest_once_each() {
    let integers = (0..1_000u128).chain([999]).map(|n| Constant::Integer(n.into()));
    let constants: Constants = integers.chain([Constant::Float(f64::NAN), "".into()]).collect();
    assert_eq!(constants.integers, Vec::from_iter((744..1_000u128).map(Integer::from)));
    assert!(constants.floats.is_empty() && constants.sequences.is_empty());
}

#[test]
fn a_fragment_serves_another_target_with_the_same_shape() {
    let (mut grammar, root) = arguments();
    let mut pool = FragmentPool::default();
    pool.store(&grammar, root, &WORDS);
    pool.store(&grammar, root, &WORDS);
    let item = grammar.add(Shape::Int(IntRange::of(false, 8)));
    let list = grammar.add(Shape::List { item, min: 0, max: 9 });
    let other = grammar.add(Shape::Record(vec![list, item]));
    let fragments = pool.sample(&grammar, other, &mut Random::seed_from_u64(1));
    assert_eq!(fragments, [(list, vec![2, 10, 11])]);
}
