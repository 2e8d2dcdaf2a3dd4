//! Removes the four-byte mask from the body of a WebSocket message as it is read.

use std::io::{self, Read};

/// A reader that combines the bytes of another with a repeating key.
#[derive(Debug)]
pub struct MaskedReader<R> {
    inner: R,
    key: [u8; 4],
    phase: usize,
}

impl<R: Read> MaskedReader<R> {
    /// Wraps `inner`, which is at the first byte of the body.
    pub fn new(inner: R, key: u32) -> Self {
        Self { inner, key: key.to_be_bytes(), phase: 0 }
    }

    /// Returns the wrapped reader.
    pub fn into_inner(self) -> R {
        self.inner
    }
}

impl<R: Read> Read for MaskedReader<R> {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buf)?;
        for (offset, byte) in buf.iter_mut().take(count).enumerate() {
            *byte ^= self.key[(self.phase + offset) % 4];
        }
        self.phase = self.phase.wrapping_add(count) % 4;
        Ok(count)
    }
}
