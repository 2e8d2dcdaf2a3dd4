//! The inputs of a function as JSON, for a solver that is not built in.
//!
//! A choice among one variant is left out, both of a description and of an input.

use std::collections::BTreeMap;

use sbst_search::{Grammar, IntKind, IntRange, Integer, Shape, ShapeId, Value};
use serde_json::{Value as Json, json};

/// Describes the values of a shape.
pub fn describe(grammar: &Grammar, shape: ShapeId) -> Json {
    described(grammar, shape, &mut BTreeMap::new())
}

/// A shape may contain itself, so one with parts is written out once, and is later named by its `id`.
fn described(grammar: &Grammar, shape: ShapeId, ids: &mut BTreeMap<ShapeId, usize>) -> Json {
    let (kind, parts) = match &grammar[shape] {
        Shape::Int(range) => {
            let kind = if range.kind == IntKind::Char { "char" } else { "integer" };
            let [min, max] = [range.min, range.max].map(|end| range.integer(end).to_string());
            // JSON's readers differ on wider numbers.
            let [min, max] = [min, max].map(|it| {
                it.parse::<i64>()
                    .map(Json::from)
                    .or(it.parse::<u64>().map(Json::from))
                    .unwrap_or(it.into())
            });
            return json!({"kind": kind, "min": min, "max": max});
        }
        Shape::Float(range) => return json!({"kind": "float", "min": range.min, "max": range.max}),
        Shape::List { item, min, max } => {
            return json!({"kind": "list", "item": described(grammar, *item, ids), "min": min, "max": max});
        }
        Shape::Variants(shapes) if shapes.len() == 1 => return described(grammar, shapes[0], ids),
        Shape::Variants(shapes) => ("variants", shapes),
        Shape::Record(fields) => ("record", fields),
    };
    let id = ids.len();
    let known = *ids.entry(shape).or_insert(id);
    if known != id {
        return json!({"kind": "same", "id": known});
    }
    json!({"kind": kind, "id": id, "parts": Vec::from_iter(parts.iter().map(|it| described(grammar, *it, ids)))})
}

/// Reads a value of a shape. The error says what was expected.
pub fn read(grammar: &Grammar, shape: ShapeId, json: &Json) -> Result<Value, String> {
    let wrong = |expected: String| format!("expected {expected}, but found {json}");
    let text = || json.as_str().map_or_else(|| json.to_string(), String::from);
    let items = json.as_array().map(Vec::as_slice);
    match &grammar[shape] {
        Shape::Int(range) => ordinal(range, &text()).map(Value::Int).ok_or_else(|| {
            wrong(format!(
                "a whole number from {} to {}",
                range.integer(range.min),
                range.integer(range.max)
            ))
        }),
        Shape::Float(range) => {
            let number = text()
                .parse()
                .ok()
                .map(|x: f64| if range.single { f64::from(x as f32) } else { x });
            let is_free = range.min.is_infinite() && range.max.is_infinite();
            let number = number.filter(|x| is_free || (range.min..=range.max).contains(x));
            number
                .map(Value::Float)
                .ok_or_else(|| wrong(format!("a number from {} to {}", range.min, range.max)))
        }
        Shape::List { item, min, max } => {
            let letters =
                json.as_str().map(|it| Vec::from_iter(it.chars().map(|it| json!(u32::from(it)))));
            let items = items.or(letters.as_deref()).filter(|it| (*min..=*max).contains(&it.len()));
            let items = items.ok_or_else(|| wrong(format!("a list of {min} to {max} items")))?;
            items
                .iter()
                .map(|it| read(grammar, *item, it))
                .collect::<Result<_, _>>()
                .map(Value::List)
        }
        Shape::Record(fields) => {
            let items = items.filter(|it| it.len() == fields.len());
            let items = items.ok_or_else(|| wrong(format!("a list of {} parts", fields.len())))?;
            fields
                .iter()
                .zip(items)
                .map(|(field, it)| read(grammar, *field, it))
                .collect::<Result<_, _>>()
                .map(Value::List)
        }
        Shape::Variants(shapes) => {
            let chosen = match items {
                _ if shapes.len() == 1 => Some((0, json)),
                Some([index, contents]) => index.as_u64().map(|it| (it as usize, contents)),
                _ => None,
            };
            let chosen = chosen.filter(|(index, _)| *index < shapes.len());
            let (index, contents) = chosen.ok_or_else(|| {
                wrong(format!("an index below {}, and that variant's value", shapes.len()))
            })?;
            Ok(Value::Variant(index, Box::new(read(grammar, shapes[index], contents)?)))
        }
    }
}

fn ordinal(range: &IntRange, text: &str) -> Option<u128> {
    let magnitude = text.strip_prefix('-').unwrap_or(text).parse().ok()?;
    range.ordinal(Integer { negative: text.starts_with('-'), magnitude })
}

#[test]
fn an_input_is_read_by_the_shape_that_is_described() {
    let mut grammar = Grammar::default();
    let [wide, letter] =
        [IntRange::of(true, 128), IntRange::CHAR].map(|it| grammar.add(Shape::Int(it)));
    let text = grammar.add(Shape::List { item: letter, min: 0, max: 2 });
    let (tree, nothing) = (grammar.declare(1), grammar.add(Shape::Record(Vec::new())));
    let child = grammar.add(Shape::Variants(vec![nothing, tree]));
    grammar.define(tree, vec![wide, text, child]);
    let description = describe(&grammar, tree);
    assert_eq!(description["parts"][0]["min"], i128::MIN.to_string());
    assert_eq!(description["parts"][2]["parts"][1], json!({"kind": "same", "id": 0}));

    let mut words = Vec::new();
    let input = json!([-1, "é", [1, ["7", [97], [0, []]]]]);
    grammar.encode(tree, &read(&grammar, tree, &input).unwrap(), &mut words);
    assert_eq!(words, [u128::MAX, 1, 233, 1, 7, 1, 97, 0]);
    for wrong in [
        json!([1.5, "", [0, []]]),
        json!([1, "abc", [0, []]]),
        json!([1, "", [2, []]]),
        json!([1, [55296], [0, []]]),
    ] {
        assert!(read(&grammar, tree, &wrong).is_err(), "{wrong}");
    }
}
