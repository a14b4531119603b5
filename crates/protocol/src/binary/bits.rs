//! Numbers and text in a stream of bits, the highest bit of each byte first.
//!
//! Numbers are in the exponential Golomb code. That of order `k` writes `value + 2^k` in binary,
//! after one zero for each of its digits beyond the first `k + 1`.

use super::DecodeError;

/// No number has more binary digits than this.
const MAX_DIGITS: u32 = 62;

#[derive(Default)]
pub(super) struct BitWriter {
    bytes: Vec<u8>,
    /// The last `pending_count` bits of this are not yet in `bytes`.
    pending: u64,
    pending_count: u32,
}

impl BitWriter {
    pub fn len(&self) -> usize {
        self.bytes.len() + self.pending_count.div_ceil(8) as usize
    }

    /// `count` is at most 32, and `value` must fit in that many bits.
    #[inline]
    pub fn bits(&mut self, value: u64, count: u32) {
        self.pending = self.pending << count | value;
        self.pending_count += count;
        if self.pending_count >= 32 {
            self.pending_count -= 32;
            let word = (self.pending >> self.pending_count) as u32;
            self.bytes.extend_from_slice(&word.to_be_bytes());
        }
    }

    #[inline]
    pub fn unsigned(&mut self, value: u64, order: u32) {
        let code = value + (1 << order);
        let length = 2 * code.ilog2() + 1 - order;
        if length <= 32 {
            self.bits(code, length);
        } else {
            self.long_code(code, length);
        }
    }

    #[cold]
    fn long_code(&mut self, code: u64, length: u32) {
        for place in (0..length).rev() {
            self.bits(code.checked_shr(place).unwrap_or(0) & 1, 1);
        }
    }

    /// Writes 0, -1, 1, -2 and so on as 0, 1, 2, 3.
    #[inline]
    pub fn signed(&mut self, value: i64, order: u32) {
        self.unsigned((value << 1 ^ value >> 63) as u64, order);
    }

    /// Writes the length of the pieces together, and then their bytes from the next whole byte on.
    pub fn text<'a>(&mut self, pieces: impl Iterator<Item = &'a [u8]> + Clone) {
        self.unsigned(pieces.clone().map(|piece| piece.len() as u64).sum(), 0);
        self.align();
        for piece in pieces {
            self.bytes.extend_from_slice(piece);
        }
    }

    fn align(&mut self) {
        let count = self.pending_count.div_ceil(8) as usize;
        let word = (self.pending << (32 - self.pending_count)) as u32;
        self.bytes.extend_from_slice(&word.to_be_bytes()[..count]);
        self.pending_count = 0;
    }

    /// Fills the last byte with zeros, and returns all that was written.
    pub fn finish(&mut self) -> &[u8] {
        self.align();
        &self.bytes
    }

    /// Forgets what was written. The memory of an unusually large view is given back.
    pub fn clear(&mut self) {
        const KEPT_BYTES: usize = 16 << 10;
        self.bytes.clear();
        self.bytes.shrink_to(KEPT_BYTES);
        self.pending_count = 0;
    }
}

pub(super) struct BitReader<'a> {
    bytes: &'a [u8],
    /// The number of bits that have been read.
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> BitReader<'a> {
        BitReader { bytes, position: 0 }
    }

    #[inline]
    pub fn bit(&mut self) -> Result<bool, DecodeError> {
        let byte = self.bytes.get(self.position / 8).ok_or(DecodeError::CutShort)?;
        let bit = byte >> (7 - self.position % 8) & 1;
        self.position += 1;
        Ok(bit == 1)
    }

    #[inline]
    pub fn bits(&mut self, count: u32) -> Result<u64, DecodeError> {
        (0..count).try_fold(0, |value, _| Ok(value << 1 | u64::from(self.bit()?)))
    }

    #[inline]
    pub fn unsigned(&mut self, order: u32) -> Result<u64, DecodeError> {
        let mut digits = order;
        while !self.bit()? {
            digits += 1;
            if digits >= MAX_DIGITS {
                return Err(DecodeError::OutOfRange);
            }
        }
        Ok((1 << digits | self.bits(digits)?) - (1 << order))
    }

    #[inline]
    pub fn signed(&mut self, order: u32) -> Result<i64, DecodeError> {
        let code = self.unsigned(order)? as i64;
        Ok(code >> 1 ^ -(code & 1))
    }

    pub fn text(&mut self) -> Result<&'a str, DecodeError> {
        let length = usize::try_from(self.unsigned(0)?).map_err(|_| DecodeError::CutShort)?;
        let start = self.position.div_ceil(8);
        let bytes = self.bytes[start..].get(..length).ok_or(DecodeError::CutShort)?;
        self.position = 8 * (start + length);
        str::from_utf8(bytes).map_err(|error| DecodeError::Text(error.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_numbers_have_the_codes_of_the_specification() {
        let mut writer = BitWriter::default();
        for value in 0..4 {
            writer.unsigned(value, 0);
        }
        writer.signed(-3, 2);
        // The codes are 1, 010, 011, 00100 and 01001.
        assert_eq!(writer.finish(), [0b1010_0110, 0b0100_0100, 0b1000_0000]);
    }

    #[test]
    fn numbers_of_every_length_and_text_are_read_as_they_were_written() {
        let values = Vec::from_iter((0..60).flat_map(|power| [1i64 << power, -(1 << power) - 1]));
        let mut writer = BitWriter::default();
        for (order, &value) in (0..6).cycle().zip(&values) {
            writer.signed(value, order);
            writer.text([&b"na"[..], "\u{ef}ve".as_bytes()].into_iter());
            writer.bits(5, 3);
        }
        let mut reader = BitReader::new(writer.finish());
        for (order, &value) in (0..6).cycle().zip(&values) {
            assert_eq!(reader.signed(order), Ok(value));
            assert_eq!(reader.text(), Ok("na\u{ef}ve"));
            assert_eq!(reader.bits(3), Ok(5));
        }
        assert_eq!(reader.bits(8), Err(DecodeError::CutShort));
    }
}
