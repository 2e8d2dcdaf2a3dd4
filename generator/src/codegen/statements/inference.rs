//! Leaves out the types that the compiler would infer to be the same.
//!
//! Inference finds the one solution or fails, except that a literal falls back to `i32` or `f64`, and
//! that a stated type may make a value coerce.

use crate::analysis::tokens;
use crate::model::IntType;

/// Whether code with this type in it would mean the same without it, if it then compiles.
pub fn may_be_inferred(ty: &str) -> bool {
    let mut words = ty.split(|it: char| !it.is_alphanumeric() && it != '_');
    let is_a_fallback =
        |word: &str| word == "i32" || (IntType::named(word).is_none() && word != "f32");
    !may_coerce(ty) && words.all(is_a_fallback)
}

pub fn may_coerce(ty: &str) -> bool {
    ty.replace("&str", "").contains(['&', '*'])
        || ["dyn ", "fn(", "<["].iter().any(|it| ty.contains(it))
}

/// The code without the arguments of the types in its paths: `Map::new()` for `Map::<i32, String>::new()`.
/// A function loses them if it has several, as the bounds of some then mostly give the others.
pub fn without_type_arguments(code: &str) -> String {
    let all = tokens(code).unwrap_or_default();
    let (mut kept, mut end) = (String::new(), 0);
    for (at, start) in all.windows(4).enumerate() {
        let is_a_list = start[1..].iter().map(|it| &it.meaning).eq([":", ":", "<"]);
        let (mut depth, mut may_go) = (0, start[0].meaning.starts_with(char::is_uppercase));
        let last = all[at + 3..].iter().take_while(|_| is_a_list).find(|it| {
            let is_one_of = |signs: [&str; 2]| i32::from(signs.contains(&it.meaning.as_str()));
            depth += is_one_of(["<", "("]) - is_one_of([">", ")"]);
            may_go |= depth == 1 && it.meaning == ",";
            depth == 0
        });
        let Some(list) = last.map(|last| start[1].extent.start..last.extent.end) else { continue };
        if may_go && list.start >= end && may_be_inferred(&code[list.clone()]) {
            kept += &code[end..list.start];
            end = list.end;
        }
    }
    kept + &code[end..]
}

#[test]
fn a_type_stays_if_a_literal_or_a_coercion_needs_it() {
    let code = r#"Map::<i32, Vec<&str>>::new(Id::<u8>(1), Box::<dyn T>::from("A::<B>"), f::<C>())"#;
    assert_eq!(without_type_arguments(code), code.replace("::<i32, Vec<&str>>", ""));
    assert_eq!(without_type_arguments("f::<i32, Vec<i32>>(g::<(A, B)>())"), "f(g::<(A, B)>())");
}
