//! Writes views as JSON, in messages that are each filled up to the size limit.

use orrery_kernel::Tick;
use orrery_protocol::wire::MOST_BYTES;

/// One change to an entity has at most this size, which leaves room in a message for its header.
const MAX_ENTITY_BYTES: usize = MOST_BYTES - 1024;
/// A message keeps this much room for the name of a list, and for its own ending.
const SPARE_BYTES: usize = 32;

/// Rounds to a thousandth, which is all that any client needs, and halves the text.
pub fn rounded(value: f64) -> f64 {
    if value.is_finite() { (value * 1000.0).round() / 1000.0 } else { 0.0 }
}

#[inline]
pub(crate) fn thousandths(value: f64) -> i64 {
    (value * 1000.0 + 0.5f64.copysign(value)) as i64
}

/// Writes a number that is given in thousandths. It is much faster than `serde_json`.
#[inline]
pub(crate) fn write_thousandths(text: &mut Vec<u8>, thousandths: i64) {
    let size = thousandths.unsigned_abs();
    text.extend((thousandths < 0).then_some(b'-'));
    text.extend(itoa::Buffer::new().format(size / 1000).as_bytes());
    text.push(b'.');
    text.extend([100, 10, 1].map(|place| b'0' + (size / place % 10) as u8));
}

/// Writes a member whose value is a list of numbers, with a comma before it.
#[inline]
pub(crate) fn write_figures(text: &mut Vec<u8>, name: &str, thousandths: &[i64]) {
    for piece in [",\"", name, "\":["] {
        text.extend(piece.as_bytes());
    }
    for &figure in thousandths {
        write_thousandths(text, figure);
        text.push(b',');
    }
    text.pop();
    text.push(b']');
}

/// The items of one of a view's lists.
#[derive(Default)]
pub struct JsonList {
    text: Vec<u8>,
    /// Where each item ends in `text`.
    ends: Vec<usize>,
}

impl JsonList {
    /// Adds an item, which `write` appends to the text.
    #[inline]
    pub fn add(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.text);
        self.ends.push(self.text.len());
    }

    fn items(&self) -> impl Iterator<Item = &[u8]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.text[start..end])
    }

    fn bytes(&self) -> usize {
        self.text.len() + self.ends.len()
    }
}

/// The lists of one view.
#[derive(Default)]
pub struct JsonView {
    pub removed: JsonList,
    pub(crate) removals: JsonList,
    changed: JsonList,
    pub(crate) effects: JsonList,
}

impl JsonView {
    /// Adds a change to an entity. Each component is a JSON member with a comma before it, or is
    /// empty. An entity that is too large for a message is sent as one change for each component.
    #[inline]
    pub fn change(&mut self, id: &[u8], components: &[&[u8]]) {
        if components.iter().map(|it| it.len()).sum::<usize>() <= MAX_ENTITY_BYTES {
            return self.add_change(id, components);
        }
        for &component in components.iter().filter(|it| !it.is_empty()) {
            self.add_change(id, &[component]);
        }
    }

    #[inline]
    fn add_change(&mut self, id: &[u8], components: &[&[u8]]) {
        self.changed.add(|text| {
            text.extend(br#"{"id":"#);
            text.extend(id);
            for component in components {
                text.extend_from_slice(component);
            }
            text.push(b'}');
        });
    }

    fn lists(&self) -> [(&'static str, &JsonList); 4] {
        let JsonView { removed, removals, changed, effects } = self;
        [("removed", removed), ("removals", removals), ("changed", changed), ("effects", effects)]
    }

    /// The size of the lists' items.
    pub fn bytes(&self) -> usize {
        self.lists().iter().map(|(_, list)| list.bytes()).sum()
    }

    /// Returns the view's messages. `header` has what else each of them says, as JSON members with
    /// a comma before each.
    pub fn messages(&self, id: u64, tick: Tick, header: &str, is_snapshot: bool) -> Vec<String> {
        let capacity = MOST_BYTES.min(self.bytes() + header.len() + 4 * SPARE_BYTES);
        let open = || {
            let mut text = Vec::with_capacity(capacity);
            text.extend(br#"{"type":"view","id":"#);
            text.extend(itoa::Buffer::new().format(id).as_bytes());
            text.extend(br#","tick":"#);
            text.extend(itoa::Buffer::new().format(tick.0).as_bytes());
            text.extend(header.as_bytes());
            text
        };
        let mut done = Vec::new();
        let mut text = open();
        if is_snapshot {
            text.extend(br#","snapshot":true"#);
        }
        for (name, list) in self.lists() {
            let mut is_list_open = false;
            for item in list.items() {
                if text.len() + item.len() + SPARE_BYTES > MOST_BYTES {
                    text.extend(std::mem::take(&mut is_list_open).then_some(b']'));
                    text.extend(br#","more":true}"#);
                    done.push(std::mem::replace(&mut text, open()));
                }
                if std::mem::replace(&mut is_list_open, true) {
                    text.push(b',');
                } else {
                    text.extend([",\"", name, "\":["].iter().flat_map(|piece| piece.bytes()));
                }
                text.extend_from_slice(item);
            }
            text.extend(is_list_open.then_some(b']'));
        }
        text.push(b'}');
        done.push(text);
        done.into_iter().map(|text| String::from_utf8(text).expect("it is all JSON")).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_rounded_to_a_thousandth() {
        let mut text = Vec::new();
        write_figures(
            &mut text,
            "motion",
            &[0.0, -0.0004, -0.0126, 1234.5, 0.9996].map(thousandths),
        );
        assert_eq!(text, br#","motion":[0.000,0.000,-0.013,1234.500,1.000]"#);
    }
}
