use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::BuildHasher;

pub struct Shelf<S>(HashMap<u8, u8, S>);

pub enum Slot<'a> {
    Taken(u8),
    Free(Gap<'a>),
}

pub struct Gap<'a>(&'a mut u8);

impl<S> Shelf<S> {
    pub fn new(hasher: S) -> Self {
        Self(HashMap::with_hasher(hasher))
    }

    /// It asks nothing of `S`, but a shelf can only be filled if that makes hashers.
    pub fn is_bare(&self) -> u8 {
        if self.0.is_empty() { 1 } else { 0 }
    }
}

impl<S: BuildHasher> Shelf<S> {
    pub fn slot(&mut self, key: u8) -> Slot<'_> {
        match self.0.entry(key).or_insert(key / 2) {
            value if *value > 50 => Slot::Taken(*value),
            value => Slot::Free(Gap(value)),
        }
    }
}

impl Gap<'_> {
    pub fn is_at_the_edge(&self) -> bool {
        *self.0 == 50
    }
}

#[repr(transparent)]
pub struct Label(str);

impl Label {
    pub fn of(text: &str) -> &Self {
        // SAFETY: a `Label` is a `str`.
        unsafe { &*(std::ptr::from_ref(text) as *const Self) }
    }

    pub fn is_long(&self) -> bool {
        self.0.len() > 3
    }
}

pub trait Storage {
    type Item;
}

impl<T> Storage for [T; 0] {
    type Item = T;
}

impl<T> Storage for [T; 2] {
    type Item = T;
}

pub fn is_blank<A: Storage>(_: A, item: Option<A::Item>) -> u8 {
    if item.is_none() { 1 } else { 0 }
}

pub fn has_root<I>(pairs: I) -> bool
where
    I: IntoIterator,
    I::Item: Borrow<(u8, String)>,
{
    pairs.into_iter().any(|pair| pair.borrow().1 == "root")
}

pub fn first_text(texts: Vec<Box<dyn std::fmt::Display>>, sink: Option<&mut dyn std::io::Write>) -> u8 {
    if texts.is_empty() || sink.is_none() { 0 } else { 1 }
}

pub fn passes(test: Option<Box<dyn Fn(u8) -> bool>>, other: &[&dyn Fn() -> bool]) -> bool {
    test.is_some_and(|test| test(1)) && other.first().is_some_and(|other| other()) && other.len() > 1
}

pub fn setting(text: &str, error: Box<dyn std::error::Error>) -> u8 {
    match (text.parse(), text.parse::<std::net::SocketAddr>()) {
        (Ok(true), _) => 1,
        (_, Ok(_)) if error.to_string().contains("late") => 2,
        _ => 0,
    }
}
