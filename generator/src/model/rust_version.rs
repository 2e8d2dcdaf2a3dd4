//! The oldest Rust that a package's tests have to compile on.

/// The minor number of a package's `rust-version`. Without one, any Rust will do.
#[derive(Clone, Copy, Default)]
pub struct RustVersion(pub Option<u64>);

/// What generated tests and patches use if they can, with the release that made it stable.
#[derive(Clone, Copy)]
pub enum Stable {
    CapturesInFormats = 58,
    AbsDiff = 60,
    LetElse = 65,
    OnceLock = 70,
    DivCeil = 73,
    OtherIoError = 74,
    HashersInHash = 76,
    NoopWaker = 85,
    FloorCharBoundary = 91,
}

impl RustVersion {
    pub fn has(self, feature: Stable) -> bool {
        self.0.is_none_or(|minor| minor >= feature as u64)
    }
}
