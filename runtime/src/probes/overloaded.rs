//! The mutants of an operator that a type overloads. Only the generator's copy has them.
//!
//! `Operands::of(&a, &b).sbst_sub_for_add(&site)` finds the method of [`SubForAdd`] if `a - b` has
//! the type of `a + b`, and else falls back to that of [`Unknown`].

use std::marker::PhantomData;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use super::Site;
use super::number::Number;
use crate::harness::switch;
use crate::mutant::Change;

/// The types of two operands.
pub struct Operands<A, B> {
    /// The operators of numbers get their mutants elsewhere.
    are_numbers: bool,
    types: PhantomData<fn(A, B)>,
}

impl<A, B> Operands<A, B> {
    /// Looks at the types alone.
    #[inline(always)]
    pub fn of(a: &A, b: &B) -> Self {
        let are_numbers = Number::of(a).is_some() && Number::of(b).is_some();
        Self { are_numbers, types: PhantomData }
    }
}

macro_rules! siblings {
    ($($name:ident $method:ident: $own:ident => $other:ident::$apply:ident as $change:ident,)*) => {
        $(
            /// For the types that have both of these operators.
            pub trait $name<A, B, R> {
                /// The other operator, if its mutant is on.
                fn $method(self, site: &'static Site) -> Option<fn(A, B) -> R>;
            }

            impl<A, B, R> $name<A, B, R> for Operands<A, B>
            where
                A: $own<B, Output = R> + $other<B, Output = R>,
            {
                #[inline(always)]
                fn $method(self, site: &'static Site) -> Option<fn(A, B) -> R> {
                    (!self.are_numbers && switch::is_set() && site.applies(Change::$change, 0.0))
                        .then_some($other::$apply)
                }
            }
        )*

        /// The fallback for any other types.
        pub trait Unknown<A, B>: Sized {
            $(
                /// There is no other operator.
                #[inline(always)]
                fn $method<R>(self, _: &'static Site) -> Option<fn(A, B) -> R> {
                    None
                }
            )*
        }
    };
}

siblings! {
    SubForAdd sbst_sub_for_add: Add => Sub::sub as Subtract,
    AddForSub sbst_add_for_sub: Sub => Add::add as Add,
    DivForMul sbst_div_for_mul: Mul => Div::div as Divide,
    MulForDiv sbst_mul_for_div: Div => Mul::mul as Multiply,
    OrForAnd sbst_or_for_and: BitAnd => BitOr::bitor as Or,
    AndForOr sbst_and_for_or: BitOr => BitAnd::bitand as And,
    XorForOr sbst_xor_for_or: BitOr => BitXor::bitxor as Xor,
    OrForXor sbst_or_for_xor: BitXor => BitOr::bitor as Or,
}

impl<A, B> Unknown<A, B> for &Operands<A, B> {}
