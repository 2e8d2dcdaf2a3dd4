//! Reads the frames of a serial link: two sync bytes, a length, the payload and a checksum.

const SYNC: [u8; 2] = [0xA5, 0x5A];
const HEADER: usize = 3;

/// Why some bytes are not a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameError {
    /// More bytes are needed.
    Incomplete,
    /// The sync bytes are missing.
    OutOfSync,
    /// The checksum does not match the payload.
    Corrupt,
}

/// Returns the payload of the frame at the start of `bytes`.
pub fn payload(bytes: &[u8]) -> Result<&[u8], FrameError> {
    if bytes.len() < HEADER {
        return Err(FrameError::Incomplete);
    }
    if !bytes.starts_with(&SYNC) {
        return Err(FrameError::OutOfSync);
    }
    let end = HEADER + usize::from(bytes[2]);
    if bytes.len() <= end {
        return Err(FrameError::Incomplete);
    }
    let payload = &bytes[HEADER..end];
    let checksum = payload.iter().fold(0, |sum, byte| sum ^ byte);
    if checksum == bytes[end] {
        Ok(payload)
    } else {
        Err(FrameError::Corrupt)
    }
}
