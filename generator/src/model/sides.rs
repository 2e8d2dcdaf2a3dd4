//! The two versions of a crate that `sbst diff` compares.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Side {
    Baseline,
    Current,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Baseline { Self::Current } else { Self::Baseline }
    }
}

/// Something of each version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Sides<T> {
    pub baseline: T,
    pub current: T,
}

impl<T> Sides<T> {
    pub fn each(mut make: impl FnMut(Side) -> T) -> Self {
        Self { baseline: make(Side::Baseline), current: make(Side::Current) }
    }

    /// As [`each`](Self::each), on two threads.
    pub fn at_once(make: impl Fn(Side) -> T + Sync) -> Self
    where
        T: Send,
    {
        let (baseline, current) =
            crate::util::both(|| make(Side::Baseline), || make(Side::Current));
        Self { baseline, current }
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Sides<U> {
        Sides { baseline: change(self.baseline), current: change(self.current) }
    }
}

impl<T, E> Sides<Result<T, E>> {
    /// An error of the current version comes first, as that is the one to mend.
    pub fn transpose(self) -> Result<Sides<T>, E> {
        Ok(Sides { current: self.current?, baseline: self.baseline? })
    }
}

impl<T> std::ops::Index<Side> for Sides<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        if side == Side::Baseline { &self.baseline } else { &self.current }
    }
}

impl<T> std::ops::IndexMut<Side> for Sides<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        if side == Side::Baseline { &mut self.baseline } else { &mut self.current }
    }
}
