//! Reading the harness's reports as observed values.

use sbst::abi::Datum;

use crate::model::fixtures::{int, list, option_shape, struct_shape, vector_shape};
use crate::model::{Observed, ResultShape};

fn numbers(values: &[u128]) -> Datum {
    Datum::List(values.iter().copied().map(Datum::Unsigned).collect())
}

#[test]
fn the_same_report_is_read_by_its_shape() {
    let report = numbers(&[1, 7]);
    assert_eq!(
        Observed::read(&struct_shape(&["x", "y"]), &report),
        Observed::Fields(vec![int(1), int(7)])
    );
    assert_eq!(
        Observed::read(&option_shape(ResultShape::Char), &report),
        Observed::Variant { index: 1, fields: vec![Observed::Char('\u{7}')] }
    );
    let report = Datum::List(vec![Datum::Unsigned(2), report]);
    assert_eq!(Observed::read(&vector_shape(), &report), list(&[1, 7]));
}

#[test]
fn a_report_that_does_not_fit_is_unknown() {
    assert_eq!(
        Observed::read(&option_shape(ResultShape::Bool), &numbers(&[2, 1])),
        Observed::Unknown
    );
    assert_eq!(Observed::read(&vector_shape(), &numbers(&[2, 1])), Observed::Unknown);
    assert_eq!(Observed::read(&ResultShape::Bool, &Datum::Text("true".into())), Observed::Unknown);
}
