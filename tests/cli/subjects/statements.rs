use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub struct Switch(Rc<Cell<bool>>);
pub struct Lamp(Rc<Cell<bool>>);

pub fn circuit() -> (Switch, Lamp) {
    let wire = Rc::new(Cell::new(false));
    (Switch(wire.clone()), Lamp(wire))
}

impl Switch {
    pub fn press(&self) {
        self.0.set(true);
    }
}

impl Lamp {
    pub fn state(&self) -> &'static str {
        match self.0.get() {
            true => "lit",
            false if Rc::strong_count(&self.0) == 1 => "cut off",
            false => "dark",
        }
    }
}

#[derive(Debug, Default)]
pub struct Till {
    cents: u32,
}

pub struct Sale<'a> {
    till: &'a mut Till,
    cents: u16,
}

impl Till {
    pub fn sale(&mut self) -> Sale<'_> {
        Sale { till: self, cents: 0 }
    }

    pub fn needs_emptying(&self) -> bool {
        self.cents > 7000
    }
}

impl Sale<'_> {
    pub fn scan(&mut self, cents: u16) {
        self.cents = self.cents.saturating_add(cents);
    }
}

impl Drop for Sale<'_> {
    fn drop(&mut self) {
        self.till.cents = self.till.cents.saturating_add(self.cents.into());
    }
}

#[derive(Default)]
pub struct Pizza {
    inches: u8,
    has_olives: bool,
    is_folded: bool,
}

impl Pizza {
    pub fn inches(self, inches: u8) -> Self {
        Self { inches, ..self }
    }

    pub fn olives(self) -> Self {
        Self { has_olives: true, ..self }
    }

    pub fn folded(self) -> Self {
        Self { is_folded: true, ..self }
    }

    pub fn is_special(&self) -> bool {
        self.inches == 14 && self.has_olives && self.is_folded
    }
}

thread_local! {
    static CURRENCY: Cell<char> = const { Cell::new('$') };
    static LABELS: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
}

pub fn set_currency(sign: char) {
    CURRENCY.set(sign);
}

pub fn sign_comes_last() -> bool {
    CURRENCY.get() == '€'
}

/// Reads what earlier calls were lent, which has to be alive still.
pub fn remember(label: &'static str) -> bool {
    LABELS.with_borrow_mut(|labels| {
        assert!(labels.last().is_none_or(|last| str::from_utf8(last.as_bytes()).is_ok()));
        *labels = vec![label];
    });
    label.len() > 40
}

pub enum Parcel {
    Gift,
    Wrapped(Box<Parcel>),
}

fn layers(parcel: &Parcel) -> usize {
    match parcel {
        Parcel::Gift => 0,
        Parcel::Wrapped(inner) => 1 + layers(inner),
    }
}

pub fn is_overwrapped(parcel: &Parcel) -> bool {
    layers(parcel) > 9
}

#[derive(Default)]
pub struct Lines(Vec<u8>);

impl Lines {
    /// Gives each line that is at least two bytes long.
    pub fn feed(&mut self, byte: u8) -> Option<usize> {
        if byte == b'\n' && self.0.len() >= 2 {
            return Some(std::mem::take(&mut self.0).len());
        }
        self.0.push(byte);
        None
    }
}
