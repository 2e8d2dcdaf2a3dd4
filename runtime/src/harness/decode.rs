//! A function for each type of integer, which decodes an item of a list.

use super::Input;

macro_rules! integers {
    ($($name:ident)*) => {$(
        #[doc = concat!("The next word as a `", stringify!($name), "`.")]
        #[inline]
        pub fn $name(input: &mut Input) -> Option<$name> {
            Some(input.word() as $name)
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
