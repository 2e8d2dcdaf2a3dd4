//! The results of earlier statements, which later ones may move or borrow.
//!
//! The generator applies Rust's rules of borrowing to a list of statements before it sends one.
//! Types are checked here.

use std::any::Any;
use std::ptr::NonNull;

/// The variables by their numbers. The pointers are raw, because arguments borrow from them.
#[derive(Default)]
pub(super) struct Variables(Vec<Option<NonNull<dyn Any>>>);

impl Variables {
    pub fn set(&mut self, number: usize, value: Box<dyn Any>) {
        self.0.resize(self.0.len().max(number + 1), None);
        self.0[number] = Some(NonNull::from(Box::leak(value)));
    }

    pub fn address<T: Any>(&self, number: usize) -> Option<*mut T> {
        let value = (*self.0.get(number)?)?;
        // SAFETY: the box lives until `take`, and only its type is read.
        unsafe { value.as_ref() }.is::<T>().then_some(value.as_ptr().cast())
    }

    pub fn take(&mut self, number: usize) -> Option<Box<dyn Any>> {
        let value = self.0.get_mut(number)?.take()?;
        // SAFETY: the pointer came from a box in `set`, and is no longer in the list.
        Some(unsafe { Box::from_raw(value.as_ptr()) })
    }

    pub fn is_unused(&self) -> bool {
        self.0.capacity() == 0
    }
}

impl Drop for Variables {
    /// In reverse, as at the end of a test.
    fn drop(&mut self) {
        (0..self.0.len()).rev().for_each(|number| drop(self.take(number)));
    }
}

#[test]
fn a_variable_has_one_type_and_is_gone_once_it_is_taken() {
    let mut variables = Variables::default();
    variables.set(2, Box::new(7u8));
    assert!(variables.address::<u8>(2).is_some());
    assert_eq!([variables.address::<u16>(2), variables.address::<u16>(0)], [None; 2]);
    assert_eq!(variables.take(2).and_then(|value| value.downcast().ok()), Some(Box::new(7u8)));
    assert!(variables.take(2).is_none());
}
