//! What the compiler refuses without probes, it must refuse with them.

pub struct Owner {
    v: Vec<u8>,
}

#[sbst::instrument]
pub fn after_a_drop(a: Owner) -> bool {
    a.v == { drop(a); vec![7u8; 64] }
}

#[sbst::instrument]
pub fn after_a_change(mut a: Owner) -> bool {
    a.v == { a.v.clear(); vec![7u8; 64] }
}

#[repr(packed)]
pub struct Packed(u8, Vec<u8>);

#[sbst::instrument]
pub fn misaligned(a: Packed) -> bool {
    a.1 == vec![7u8]
}

#[sbst::instrument]
pub fn through_a_pointer(a: *const u8) -> bool {
    *a == u8::default()
}

fn main() {}
