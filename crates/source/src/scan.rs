//! Searches text eight bytes at a time, for the loops that read every byte of an input.

const ONES: u64 = u64::from_ne_bytes([1; 8]);
const HIGH_BITS: u64 = ONES << 7;

/// How many of the first bytes are JSON's white space.
#[inline]
pub(crate) fn blank_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = bytes.get(length) {
        length += 1;
        if let Some(word) = bytes[length..].first_chunk() {
            length += first_set_byte(u64::from_le_bytes(*word) ^ (ONES * u64::from(b' ')));
        }
    }
    length
}

/// How many bytes come before the first quote, backslash or control character.
#[inline]
pub(crate) fn plain_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    while let Some(word) = bytes[length..].first_chunk() {
        let word = u64::from_le_bytes(*word);
        let equal_to = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        match equal_to(b'"') | equal_to(b'\\') | below(word, b' ') {
            0 => length += 8,
            stops => return length + first_set_byte(stops),
        }
    }
    length + bytes[length..].iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count()
}

pub fn count_of(wanted: u8, bytes: &[u8]) -> usize {
    let (words, rest) = bytes.as_chunks();
    let mut count = rest.iter().filter(|byte| **byte == wanted).count();
    for word in words {
        let differences = u64::from_ne_bytes(*word) ^ (ONES * u64::from(wanted));
        // A byte's high bit stays clear only if the byte is zero.
        count += (((differences & !HIGH_BITS) + !HIGH_BITS) | differences | !HIGH_BITS).count_zeros() as usize;
    }
    count
}

pub fn is_ascii_without([one, two, three]: [u8; 3], bytes: &[u8]) -> bool {
    let is_clear = |word: &[u8; 8]| {
        let word = u64::from_le_bytes(*word);
        let equal_to = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        equal_to(one) | equal_to(two) | equal_to(three) | (word & HIGH_BITS) == 0
    };
    match bytes.last_chunk() {
        Some(last) => is_clear(last) && bytes.as_chunks().0.iter().all(is_clear),
        None => bytes.iter().all(|&byte| byte.is_ascii() && byte != one && byte != two && byte != three),
    }
}

/// Sets the high bit of the first byte that is below the limit. Later bytes may be marked wrongly.
#[inline]
fn below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(ONES * u64::from(limit)) & !word & HIGH_BITS
}

#[inline]
fn first_set_byte(word: u64) -> usize {
    word.trailing_zeros() as usize / 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_byte_is_found_or_passed_over_at_every_offset() {
        for (byte, at) in (0..=u8::MAX).flat_map(|byte| (0..20).map(move |at| (byte, at))) {
            let with = |filler| [vec![filler; at], vec![byte], vec![filler; 19 - at]].concat();
            let length = |goes_on| if goes_on { 20 } else { at };
            assert_eq!(blank_length(&with(b' ')), length(b" \n\r\t".contains(&byte)), "{byte} at {at}");
            assert_eq!(plain_length(&with(0xC3)), length(byte >= b' ' && !b"\"\\".contains(&byte)), "{byte} at {at}");
            for text in [&with(b'a')[..], &with(b'a')[..=at]] {
                assert_eq!(count_of(b':', text), usize::from(byte == b':'), "{byte} at {at}");
                assert_eq!(
                    is_ascii_without(*b"*?$", text),
                    byte.is_ascii() && !b"*?$".contains(&byte),
                    "{byte} at {at}"
                );
            }
        }
    }
}
