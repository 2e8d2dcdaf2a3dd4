//! Each mistake in the attribute gives one error, on the user's own token.

#[test]
fn mistakes_in_the_attribute() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
