//! Distances from a value to the parts of a pattern. Each is zero if the part matches.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::Operand::Unsigned;
use super::{Distance, Operand, Site, Split};

impl Site {
    /// The distance to a literal or a constant.
    #[inline(always)]
    pub fn to_value(&'static self, value: Operand, wanted: Operand) -> Distance {
        match (value, wanted) {
            (Unsigned(value), Unsigned(wanted)) => self.to_unsigned(value, wanted),
            _ => self.to_any_value(value, wanted),
        }
    }

    /// Most patterns are of characters and bytes. As numbers they pass in registers, and an
    /// [`Operand`] does not.
    #[inline(never)]
    fn to_unsigned(&'static self, value: u128, wanted: u128) -> Distance {
        self.compared(Split::Equal, Unsigned(value), Unsigned(wanted));
        Distance::exact(value.abs_diff(wanted)).unless_equal()
    }

    #[inline]
    fn to_any_value(&'static self, value: Operand, wanted: Operand) -> Distance {
        self.compared(Split::Equal, value, wanted);
        value.difference(wanted).map_or(Distance::ZERO, Distance::unless_equal)
    }

    /// The distance to a range. An end that is left out is `Operand::Unknown`.
    #[inline(always)]
    pub fn to_range(
        &'static self,
        value: Operand,
        start: Operand,
        end: Operand,
        inclusive: bool,
    ) -> Distance {
        match (value, start, end, inclusive) {
            (Unsigned(value), Unsigned(start), Unsigned(end), true) => {
                self.to_unsigned_range(value, start, end)
            }
            _ => self.to_any_range(value, start, end, inclusive),
        }
    }

    #[inline(never)]
    fn to_unsigned_range(&'static self, value: u128, start: u128, end: u128) -> Distance {
        self.compared_to_ends(Unsigned(value), Unsigned(start), Unsigned(end), true);
        Distance::exact(start.saturating_sub(value).max(value.saturating_sub(end))).unless_equal()
    }

    #[inline]
    fn to_any_range(
        &'static self,
        value: Operand,
        start: Operand,
        end: Operand,
        inclusive: bool,
    ) -> Distance {
        self.compared_to_ends(value, start, end, inclusive);
        let beyond = match (value.order(start), value.order(end)) {
            (Some(Less), _) => start,
            (_, Some(Greater)) => end,
            (_, Some(Equal)) if !inclusive => end,
            _ => return Distance::ZERO,
        };

        value.difference(beyond).unwrap_or(Distance::ZERO).and(Distance::K)
    }

    #[inline(always)]
    pub(super) fn compared_to_ends(
        &'static self,
        value: Operand,
        start: Operand,
        end: Operand,
        inclusive: bool,
    ) {
        self.compared(Split::Less, value, start);
        self.compared(if inclusive { Split::Greater } else { Split::Less }, value, end);
    }

    /// The distance to a slice pattern of another length.
    ///
    /// If the pattern `has_values`, those cannot be measured yet. A weight then keeps the right
    /// length nearer than any wrong one, whatever the elements hold.
    #[inline]
    pub fn to_length(&'static self, len: usize, wanted: usize, has_values: bool) -> Distance {
        self.compared(Split::Equal, Unsigned(len as u128), Unsigned(wanted as u128));
        let gap = len.abs_diff(wanted) as u128;
        Distance::exact(if has_values { gap << 64 } else { gap }).unless_equal()
    }

    /// The distance to a variant other than the value's, whose fields would have been measured.
    ///
    /// As with lengths, the right variant is nearer than a wrong one, whatever its fields hold.
    #[inline]
    pub fn to_variant(&'static self) -> Distance {
        Distance::exact(1 << 64)
    }
}
