//! The tests that need fixtures, which are made of the whole model.

#![cfg(test)]

mod observed;
mod type_recipes;
