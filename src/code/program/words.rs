//! The words of a source file, found without parsing it.

/// A table, since every byte of a repository passes through it. Bytes outside ASCII count as letters.
static IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([true; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

pub fn all(text: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    let is_in_word = |byte: &u8| IS_IN_WORD[usize::from(*byte)];
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(is_in_word)?;
        end = bytes[start..].iter().position(|byte| !is_in_word(byte)).map_or(bytes.len(), |length| start + length);
        Some(&text[start..end])
    })
}

pub fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| {
        !matches!(
            line.trim_ascii_start().as_bytes(),
            [b'/', b'/', ..] | [b'#' | b'*', b' ', ..] | [b'/', b'*', b'*', ..]
        )
    })
}

/// Those of all lines but comments. A name in a string counts, since it may be looked up.
pub fn of_code(text: &str) -> impl Iterator<Item = &str> {
    code_lines(text).flat_map(all)
}
