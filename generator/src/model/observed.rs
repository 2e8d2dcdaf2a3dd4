//! A value that a call gave, as far as a test can assert it.

use sbst::abi::{Datum, FIRST_CHARACTERS, FIRST_ITEMS, LONGEST_LIST, LONGEST_TEXT};
use sbst_search::Integer;

use super::result_shape::{ResultShape, VariantShape};

/// The value of a result or of a `&mut` argument. Its [`ResultShape`] says what type it has.
///
/// A reference or a box is observed as the value that it points to.
#[derive(Clone, Debug, PartialEq)]
pub enum Observed {
    /// A value that could not be seen, changes between runs, or is not worth an assertion.
    Unknown,
    Bool(bool),
    Char(char),
    Int(Integer),
    Float(f64),
    /// A float whose last digits depend on the platform. With no tolerance, each of them matters.
    Approximate {
        value: f64,
        tolerance: f64,
    },
    /// A string's length in bytes. `start` is the whole of a short string.
    Text {
        len: usize,
        start: Option<String>,
    },
    /// What `Display` or `Debug` printed.
    Printed(String),
    /// A list's length and its first items. They are sorted if their order changes between runs.
    List {
        len: usize,
        items: Vec<Observed>,
        is_sorted: bool,
    },
    /// The length of a hash map or set, and some entries: each a key, and then any value.
    Unordered {
        len: usize,
        entries: Vec<Vec<Observed>>,
    },
    /// The fields of a tuple or a struct, or what each inspector of a sealed type gave.
    Fields(Vec<Observed>),
    Variant {
        index: usize,
        fields: Vec<Observed>,
    },
}

/// A float of many digits, cut to nine. The last ones change when arithmetic is only reordered.
pub struct Rounded {
    pub value: f64,
    pub tolerance: f64,
}

impl Rounded {
    /// There is none for a float that is short, that an `f32` can hold, or that is very large or small.
    pub fn of(x: f64) -> Option<Self> {
        let is_long = || f64::from(x as f32) != x && format!("{x:.11e}").parse() != Ok(x);
        let cut = ((1e-4..1e6).contains(&x.abs()) && is_long()).then(|| format!("{x:.8e}"))?;
        let exponent: i32 = cut.split_once('e')?.1.parse().ok()?;
        let tolerance = format!("1e{}", exponent - 8).parse().ok()?;
        Some(Self { value: cut.parse().ok()?, tolerance })
    }

    pub fn admits(&self, x: f64) -> bool {
        (x - self.value).abs() <= self.tolerance
    }
}

/// Whether two floats differ only as they may when arithmetic is reordered.
pub fn differ_by_rounding(a: f64, b: f64) -> bool {
    let are_single = [a, b].iter().all(|&x| f64::from(x as f32) == x && x.fract() != 0.0);
    let are_whole = a.fract() == 0.0 && b.fract() == 0.0 && a.abs() < 1e15;
    let share = if are_single { 1e-6 } else { 1e-13 };
    !are_whole && (a - b).abs() <= share * a.abs().min(b.abs())
}

impl Observed {
    /// Reads the harness's report of a value. A part that does not fit the shape is unknown.
    pub fn read(shape: &ResultShape, datum: &Datum) -> Self {
        use Datum::{List, Unsigned};
        match (shape, datum, datum.parts()) {
            (ResultShape::Pointer(to, _), ..) => Self::read(to, datum),
            (ResultShape::Bool, Unsigned(n), _) => Self::Bool(*n != 0),
            (ResultShape::Char, Unsigned(code), _) => {
                Self::Char(char::from_u32(*code as u32).unwrap_or_default())
            }
            (ResultShape::Int(_), Unsigned(n), _) => Self::Int((*n).into()),
            (ResultShape::Int(_), Datum::Signed(n), _) => Self::Int((*n).into()),
            (ResultShape::Float { .. }, Datum::Float(x), _) => Self::Float(*x),
            (ResultShape::Displayed | ResultShape::Opaque, Datum::Text(text), _) => {
                Self::Printed(text.clone())
            }
            (ResultShape::Text(_), _, [Unsigned(len), Datum::Text(start)]) => {
                Self::Text { len: *len as usize, start: Some(start.clone()) }
            }
            (ResultShape::List(item, _), _, [Unsigned(len), List(items)]) => Self::List {
                len: *len as usize,
                items: Self::read_each(std::iter::repeat(&**item), items),
                is_sorted: false,
            },
            (ResultShape::Unordered(shapes), _, [Unsigned(len), List(entries)]) => {
                let entries = entries.iter().map(|entry| Self::read_each(shapes, entry.parts()));
                Self::Unordered { len: *len as usize, entries: entries.collect() }
            }
            (
                ResultShape::Tuple(_) | ResultShape::Struct(_) | ResultShape::Sealed(_),
                List(fields),
                _,
            ) => Self::Fields(Self::read_each(shape.fields(), fields)),
            (ResultShape::Enum(variants), _, [Unsigned(index), fields @ ..]) => {
                let index = *index as usize;
                variants.get(index).map_or(Self::Unknown, |variant| Self::Variant {
                    index,
                    fields: Self::read_each(variant.shapes(), fields),
                })
            }
            _ => Self::Unknown,
        }
    }

    /// Reads each of the `data` with the shape in the same position.
    pub fn read_each<'s>(
        shapes: impl IntoIterator<Item = &'s ResultShape>,
        data: &[Datum],
    ) -> Vec<Self> {
        shapes.into_iter().zip(data).map(|(shape, datum)| Self::read(shape, datum)).collect()
    }

    /// The fields of a tuple, a struct, a sealed type or a variant. Any other value has none.
    pub fn fields(&self) -> &[Self] {
        match self {
            Self::Fields(fields) | Self::Variant { fields, .. } => fields,
            _ => &[],
        }
    }

    /// Whether there is anything in it to assert.
    pub fn is_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::Fields(fields) => fields.iter().any(Self::is_known),
            _ => true,
        }
    }

    /// The struct or the variant that this value is, and its fields.
    pub fn variant<'a>(&'a self, shape: &'a ResultShape) -> Option<(&'a VariantShape, &'a [Self])> {
        match (shape, self) {
            (ResultShape::Struct(only), Self::Fields(fields)) => Some((only, fields)),
            (ResultShape::Enum(variants), Self::Variant { index, fields }) => {
                Some((variants.get(*index)?, fields))
            }
            _ => None,
        }
    }

    /// Keeps only the start of each list, table and text that is too long for a test.
    pub fn abridge(&mut self) {
        match self {
            Self::Text { len, start: Some(start) } if *len > LONGEST_TEXT => {
                *start = start.chars().take(FIRST_CHARACTERS).collect()
            }
            Self::List { len, items, is_sorted } => {
                if *len > LONGEST_LIST {
                    items.truncate(if std::mem::take(is_sorted) { 0 } else { FIRST_ITEMS });
                }
                items.iter_mut().for_each(Self::abridge)
            }
            Self::Unordered { entries, .. } => {
                entries.truncate(FIRST_ITEMS);
                entries.iter_mut().flatten().for_each(Self::abridge)
            }
            Self::Fields(fields) | Self::Variant { fields, .. } => {
                fields.iter_mut().for_each(Self::abridge)
            }
            _ => {}
        }
    }

    /// The length of a string, a list, a map or a set.
    pub fn length(&self) -> Option<usize> {
        match self {
            Self::Text { len, .. } | Self::List { len, .. } | Self::Unordered { len, .. } => {
                Some(*len)
            }
            _ => None,
        }
    }
}
