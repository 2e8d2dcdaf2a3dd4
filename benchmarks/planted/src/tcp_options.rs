//! Looks things up in the options of a TCP header.
//!
//! An option is a kind, a length that counts the whole option, and a value.

const END: u8 = 0;
const PADDING: u8 = 1;
const SEGMENT_SIZE: u8 = 2;

/// Returns the value of the first option of the `wanted` kind.
pub fn find(options: &[u8], wanted: u8) -> Option<&[u8]> {
    let mut rest = options;
    loop {
        match *rest.first()? {
            END => return None,
            PADDING => rest = &rest[1..],
            kind => {
                let length = usize::from(*rest.get(1).filter(|&&length| length >= 2)?);
                if kind == wanted {
                    return rest.get(2..length);
                }
                rest = rest.get(length..)?;
            }
        }
    }
}

/// Returns the largest segment that the sender accepts, if it names one.
pub fn segment_size(options: &[u8]) -> Option<u16> {
    let value = find(options, SEGMENT_SIZE)?;
    value.try_into().ok().map(u16::from_be_bytes)
}
