//! A system that is all cycles, and one that has none.

pub const SEATS: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Hands {
    #[default]
    Empty,
    Left,
    Both,
    Right,
}

/// Dining philosophers. The right fork of one seat is the left fork of the next.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Table {
    hands: [Hands; SEATS],
    is_taken: [bool; SEATS],
}

impl Table {
    pub fn take_left(&mut self, seat: usize) {
        if self.hands[seat] == Hands::Empty && !self.is_taken[seat] {
            (self.hands[seat], self.is_taken[seat]) = (Hands::Left, true);
        }
    }

    pub fn take_right(&mut self, seat: usize) {
        let fork = (seat + 1) % SEATS;
        if self.hands[seat] == Hands::Left && !self.is_taken[fork] {
            (self.hands[seat], self.is_taken[fork]) = (Hands::Both, true);
        }
    }

    pub fn put_left(&mut self, seat: usize) {
        if self.hands[seat] == Hands::Both {
            (self.hands[seat], self.is_taken[seat]) = (Hands::Right, false);
        }
    }

    pub fn put_right(&mut self, seat: usize) {
        if self.hands[seat] == Hands::Right {
            (self.hands[seat], self.is_taken[(seat + 1) % SEATS]) = (Hands::Empty, false);
        }
    }

    pub fn forks_in_use(&self) -> usize {
        self.is_taken.iter().filter(|&&is_taken| is_taken).count()
    }
}

/// Tokens that each go through five places.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pipeline {
    places: [u16; 5],
}

impl Pipeline {
    pub fn new(tokens: u16) -> Self {
        Self { places: [tokens, 0, 0, 0, 0] }
    }

    pub fn advance(&mut self, stage: usize) {
        if self.places[stage] > 0 {
            self.places[stage] -= 1;
            self.places[stage + 1] += 1;
        }
    }

    pub fn delivered(&self) -> u16 {
        self.places[4]
    }
}
