//! Types whose hardest outcome takes a sequence of calls.

/// It hands out tickets that cannot be guessed, and wants the third one back.
#[derive(Debug, Default)]
pub struct Cloakroom {
    tickets: Vec<u64>,
}

impl Cloakroom {
    pub fn deposit(&mut self, coat: u16) -> u64 {
        let ticket =
            (self.tickets.len() as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ u64::from(coat);
        self.tickets.push(ticket);
        ticket
    }

    pub fn collect(&mut self, ticket: u64) -> u8 {
        match self.tickets.iter().position(|&known| known == ticket) {
            Some(2) if self.tickets.len() == 11 => 2,
            Some(at) => self.tickets.remove(at).min(1) as u8,
            None => 0,
        }
    }
}

/// A handshake that any wrong message resets.
#[derive(Debug, Default)]
pub struct Session {
    stage: u8,
    nonce: u32,
    retries: u8,
}

impl Session {
    pub fn hello(&mut self, nonce: u32) {
        *self = Self { stage: u8::from(self.stage == 0 && nonce > 1_000_000), nonce, retries: 0 };
    }

    pub fn answer(&mut self, proof: u32) {
        self.stage = if self.stage == 1 && proof == self.nonce.rotate_left(5) { 2 } else { 0 };
    }

    pub fn time_out(&mut self) {
        self.retries += 1;
        if self.retries > 5 {
            *self = Self::default();
        }
    }

    pub fn close(&mut self) -> bool {
        self.stage == 2 && self.retries == 5
    }
}

/// Two jugs, and an amount that takes ten pourings.
#[derive(Debug, Default)]
pub struct Jugs {
    small: u8,
    large: u8,
}

impl Jugs {
    pub fn fill_small(&mut self) {
        self.small = 7;
    }

    pub fn empty_large(&mut self) {
        self.large = 0;
    }

    pub fn pour(&mut self) {
        let amount = self.small.min(11 - self.large);
        (self.small, self.large) = (self.small - amount, self.large + amount);
    }

    pub fn is_measured(&self) -> bool {
        self.small == 6 && self.large == 11
    }
}
