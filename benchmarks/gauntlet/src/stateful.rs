//! Types with private state, whose hardest outcome needs a sequence of calls.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Push {
    Stored,
    Full,
    FullAndRepeated,
}

/// An undo stack that holds eight entries. The hardest outcome takes 9 calls.
#[derive(Debug, Default)]
pub struct BoundedStack {
    items: Vec<i32>,
}

impl BoundedStack {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn push(&mut self, value: i32) -> Push {
        if self.items.len() < 8 {
            self.items.push(value);
            Push::Stored
        } else if self.items[7] == value {
            Push::FullAndRepeated
        } else {
            Push::Full
        }
    }

    pub fn pop(&mut self) -> Option<i32> {
        self.items.pop()
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Login {
    Granted,
    GrantedOnLastChance,
    Denied,
    Locked,
}

/// Locks for 15 minutes after three wrong PINs; an idle hour forgets
/// everything. The hardest outcome takes 7 calls.
#[derive(Debug)]
pub struct LoginGuard {
    pin: u32,
    failures: u8,
    locked_for: u32,
    was_locked: bool,
}

impl LoginGuard {
    pub fn new(pin: u32) -> Self {
        Self { pin, failures: 0, locked_for: 0, was_locked: false }
    }

    pub fn attempt(&mut self, pin: u32) -> Login {
        if self.locked_for > 0 {
            return Login::Locked;
        }
        if pin == self.pin {
            let last_chance = self.was_locked && self.failures == 2;
            self.failures = 0;
            self.was_locked = false;
            return if last_chance { Login::GrantedOnLastChance } else { Login::Granted };
        }
        self.failures += 1;
        if self.failures == 3 {
            self.failures = 0;
            self.locked_for = 900;
            self.was_locked = true;
        }
        Login::Denied
    }

    pub fn wait(&mut self, seconds: u32) {
        self.locked_for = self.locked_for.saturating_sub(seconds);
        if seconds >= 3_600 {
            self.failures = 0;
            self.was_locked = false;
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Vend {
    NoSuchSlot,
    SoldOut,
    NeedMore(u32),
    WithChange(u32),
    Exact,
    LastItemExact,
}

/// Two slots, priced 65 and 185. The hardest outcome takes at least 8 calls.
#[derive(Debug)]
pub struct VendingMachine {
    credit: u32,
    stock: [u8; 2],
}

impl Default for VendingMachine {
    fn default() -> Self {
        Self { credit: 0, stock: [9, 2] }
    }
}

impl VendingMachine {
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns whether the coin was kept.
    pub fn insert(&mut self, coin: u32) -> bool {
        if matches!(coin, 5 | 10 | 25 | 50 | 100) && self.credit + coin <= 300 {
            self.credit += coin;
            true
        } else {
            false
        }
    }

    pub fn refund(&mut self) -> u32 {
        std::mem::take(&mut self.credit)
    }

    pub fn select(&mut self, slot: u8) -> Vend {
        let price = match slot {
            0 => 65,
            1 => 185,
            _ => return Vend::NoSuchSlot,
        };
        let stock = &mut self.stock[usize::from(slot)];
        if *stock == 0 {
            return Vend::SoldOut;
        }
        if self.credit < price {
            return Vend::NeedMore(price - self.credit);
        }
        *stock -= 1;
        let change = std::mem::take(&mut self.credit) - price;
        if change > 0 {
            Vend::WithChange(change)
        } else if *stock == 0 {
            Vend::LastItemExact
        } else {
            Vend::Exact
        }
    }
}
