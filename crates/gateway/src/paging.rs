//! Cuts a long answer into pages that each fit in a message.

use orrery_protocol::wire::{Code, MOST_BYTES};
use serde::Serialize;

use crate::problem::{Result, problem};

/// The lists of one answer have at most this size, which leaves room for the rest of the answer.
const PAGE_BYTES: usize = MOST_BYTES - 16_384;

/// Takes items with their keys. Returns as many items as fit, and the key of the next item.
pub(crate) fn page<K: ToString, T: Serialize>(
    items: impl Iterator<Item = (K, T)>,
) -> (Vec<T>, Option<String>) {
    page_within(PAGE_BYTES, items)
}

pub(crate) fn page_within<K: ToString, T: Serialize>(
    max_bytes: usize,
    items: impl Iterator<Item = (K, T)>,
) -> (Vec<T>, Option<String>) {
    let mut page = Vec::new();
    let mut bytes = 0;
    for (key, item) in items {
        bytes += serde_json::to_vec(&item).map_or(0, |it| it.len() + 1);
        if bytes > max_bytes && !page.is_empty() {
            return (page, Some(key.to_string()));
        }
        page.push(item);
    }
    (page, None)
}

/// Reads the key at which a page begins. Returns `None` for the first page.
pub(crate) fn first_key<K>(
    from: Option<String>,
    parse: fn(&str) -> Option<K>,
) -> Result<Option<K>> {
    let malformed = || problem(Code::Malformed, "`from` must be the `next` of an earlier answer");
    from.map(|text| parse(&text).ok_or_else(malformed)).transpose()
}

/// Like [`first_key`], for an answer whose keys are numbers.
pub(crate) fn first_number(from: Option<String>) -> Result<Option<usize>> {
    first_key(from, |text| text.parse().ok())
}
