//! Tells a decimal mark from a mark that sets thousands apart. Either may be a point or a comma.

/// Tells which mark a cell uses for decimals. Returns `None` if it is unclear, as in `12` or `1,234`.
pub(crate) fn decimal_mark(cell: &str) -> Option<char> {
    let (head, tail) = cell.split_at(cell.rfind(['.', ','])?);
    let (mark, other) = if tail.starts_with('.') { ('.', ',') } else { (',', '.') };
    if head.contains(mark) {
        return Some(other);
    }
    (head.contains(other) || tail.len() != 4).then_some(mark)
}

/// Works like [`decimal_mark`], and also sees that `0,125` and `1234.567` have no thousands.
pub(crate) fn proven_decimal_mark(cell: &str) -> Option<char> {
    let sole_mark = || cell.chars().find(|c| matches!(c, '.' | ','));
    decimal_mark(cell).or_else(|| sole_mark().filter(|_| !reads_both_ways(cell)))
}

/// Whether a cell is a number such as `2.000` or `1,234`, whose one mark could be of either kind.
pub(crate) fn reads_both_ways(cell: &str) -> bool {
    let unsigned = cell.trim_start_matches(['+', '-', '−', '–']);
    unsigned.split_once(['.', ',']).is_some_and(|(head, tail)| {
        let is_leading_group = (1..=3).contains(&head.len()) && !head.starts_with('0');
        is_leading_group && is_digits(head) && is_group(tail)
    })
}

/// Whether a text is exactly three digits.
pub(crate) fn is_group(text: &str) -> bool {
    text.len() == 3 && is_digits(text)
}

pub(crate) fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
