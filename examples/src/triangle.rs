//! The classic subject of test generation.

/// What three lengths make.
#[derive(Debug, PartialEq, Eq)]
pub enum Triangle {
    Impossible,
    Equilateral,
    Isosceles,
    Scalene,
}

/// Classifies a triangle by the lengths of its sides.
#[cfg_attr(test, sbst::instrument)]
pub fn triangle(a: u32, b: u32, c: u32) -> Triangle {
    let mut sides = [a, b, c].map(u64::from);
    sides.sort_unstable();
    let [short, middle, long] = sides;
    if short + middle <= long {
        Triangle::Impossible
    } else if short == long {
        Triangle::Equilateral
    } else if short == middle || middle == long {
        Triangle::Isosceles
    } else {
        Triangle::Scalene
    }
}
