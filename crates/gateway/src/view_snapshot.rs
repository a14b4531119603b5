//! Views. Each component is written as JSON once, however many read it, and a change is found by comparing text.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use orrery_kernel::Tick;
use serde::Serialize;

use crate::wire::MOST_BYTES;

const MAX_COMPONENTS: usize = 7;
/// Leaves room in a message for its heading.
const MAX_ENTITY_BYTES: usize = MOST_BYTES - 1024;

/// A piece of an arena. The empty one is a component that is not there.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct JsonSpan(u32, u32);

#[derive(Default)]
pub(crate) struct JsonArena {
    text: Vec<u8>,
    /// If it began as a copy: the original's number, and how long that was. An original only grows.
    original: (u64, u32),
}

/// One entity. A component has the same place in every row with the same key.
#[derive(Clone, Copy)]
pub(crate) struct EntityRow {
    /// Rows ascend by it, and a parent's is below its children's.
    key: (u8, u64),
    id: JsonSpan,
    pub components: [JsonSpan; MAX_COMPONENTS],
}

#[derive(Clone, Default)]
pub(crate) struct ViewSnapshot {
    pub tick: Tick,
    /// What else each message says, as JSON members with a comma before each.
    pub heading: String,
    /// Whether a message is due for each tick, even if nothing has changed.
    pub is_ticking: bool,
    pub arena: Arc<JsonArena>,
    pub rows: Arc<Vec<EntityRow>>,
}

/// To a thousandth, which is all that anyone needs, and half the text.
pub(crate) fn rounded(value: f64) -> f64 {
    if value.is_finite() { (value * 1000.0).round() / 1000.0 } else { 0.0 }
}

impl JsonArena {
    fn write(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> JsonSpan {
        let start = self.text.len() as u32;
        write(&mut self.text);
        JsonSpan(start, self.text.len() as u32)
    }

    /// `name` is that of a field of [`Entity`](crate::wire::Entity), and `value` of its type.
    pub fn component(&mut self, name: &str, value: &impl Serialize) -> JsonSpan {
        self.write(|text| {
            for it in [",\"", name, "\":"].iter() {
                text.extend(it.as_bytes());
            }
            serde_json::to_writer(text, value).expect("a component is JSON");
        })
    }

    /// The same for numbers that change at every step, to a thousandth and much faster.
    pub fn figures(&mut self, name: &str, values: &[f64]) -> JsonSpan {
        self.write(|text| {
            for it in [",\"", name, "\":["].iter() {
                text.extend(it.as_bytes());
            }
            for value in values {
                let thousandths = (value.abs() * 1000.0 + 0.5) as u64;
                text.extend((*value < 0.0 && thousandths > 0).then_some(b'-'));
                text.extend(itoa::Buffer::new().format(thousandths / 1000).as_bytes());
                text.push(b'.');
                text.extend([100, 10, 1].map(|place| b'0' + (thousandths / place % 10) as u8));
                text.push(b',');
            }
            text.pop();
            text.push(b']');
        })
    }

    /// With room for so many more bytes.
    pub fn copy(&mut self, more: usize) -> JsonArena {
        static ORIGINALS: AtomicU64 = AtomicU64::new(1);
        if self.original.0 == 0 {
            self.original.0 = ORIGINALS.fetch_add(1, Relaxed);
        }
        let mut text = Vec::with_capacity(self.text.len() + more);
        text.extend_from_slice(&self.text);
        JsonArena { text, original: (self.original.0, self.text.len() as u32) }
    }

    /// What two copies have from one original need not be read.
    #[inline]
    fn differs(&self, span: JsonSpan, other: &JsonArena, others: JsonSpan) -> bool {
        let is_shared = span == others
            && self.original.0 == other.original.0
            && span.1 <= self.original.1.min(other.original.1);
        !is_shared && self.at(span) != other.at(others)
    }

    pub fn row(&mut self, key: (u8, u64), id: &impl Serialize, given: &[JsonSpan]) -> EntityRow {
        let id = self.write(|text| serde_json::to_writer(text, id).expect("an id is JSON"));
        EntityRow {
            key,
            id,
            components: std::array::from_fn(|place| given.get(place).copied().unwrap_or_default()),
        }
    }

    #[inline]
    fn at(&self, JsonSpan(start, end): JsonSpan) -> &[u8] {
        &self.text[start as usize..end as usize]
    }
}

impl ViewSnapshot {
    /// Of what has no clock of its own.
    pub fn still(
        tick: Tick,
        arena: Arc<JsonArena>,
        rows: impl Into<Arc<Vec<EntityRow>>>,
    ) -> ViewSnapshot {
        ViewSnapshot {
            tick,
            heading: r#","dilation":1,"applied":0"#.into(),
            is_ticking: false,
            arena,
            rows: rows.into(),
        }
    }

    /// The memory that it keeps in use.
    pub fn bytes(&self) -> usize {
        self.arena.text.len() + size_of_val(&self.rows[..])
    }

    /// The messages that bring a subscription here from `before`, or else from nothing.
    pub fn messages(&self, id: u64, before: Option<&ViewSnapshot>) -> Vec<String> {
        let mut writer = MessageWriter {
            id,
            snapshot: self,
            is_snapshot: before.is_none(),
            done: Vec::new(),
            text: Vec::new(),
            list: None,
        };
        let mut old = before.map_or(&[][..], |it| &it.rows[..]).iter().peekable();
        let nothing = JsonArena::default();
        let arena = &*self.arena;
        let old_arena = before.map_or(&nothing, |it| &it.arena);
        let mut pairs = Vec::with_capacity(self.rows.len());
        for row in self.rows.iter() {
            while let Some(gone) = old.next_if(|it| it.key < row.key) {
                writer.add("removed", &[old_arena.at(gone.id)]);
            }
            let mut was = old.next_if(|it| it.key == row.key);
            // A change cannot say that a component has gone, so such an entity is sent afresh.
            let has_lost = |was: &EntityRow| {
                was.components
                    .iter()
                    .zip(&row.components)
                    .any(|(old, new)| old.0 != old.1 && new.0 == new.1)
            };
            if let Some(was) =
                was.take_if(|was| has_lost(was) || old_arena.differs(was.id, arena, row.id))
            {
                writer.add("removed", &[old_arena.at(was.id)]);
            }
            pairs.push((row, was));
        }
        for gone in old {
            writer.add("removed", &[old_arena.at(gone.id)]);
        }
        for (row, was) in pairs {
            let mut pieces = [&b""[..]; MAX_COMPONENTS + 3];
            for (place, &new) in row.components.iter().enumerate().filter(|it| it.1.0 != it.1.1) {
                if was.is_none_or(|was| old_arena.differs(was.components[place], arena, new)) {
                    pieces[place + 2] = arena.at(new);
                }
            }
            if was.is_none() || pieces.iter().any(|it| !it.is_empty()) {
                pieces[0] = br#"{"id":"#;
                pieces[1] = arena.at(row.id);
                pieces[MAX_COMPONENTS + 2] = b"}";
                writer.add_change(pieces);
            }
        }
        let is_news = before.is_none_or(|it| {
            it.heading != self.heading || (self.is_ticking && it.tick != self.tick)
        });
        if is_news || writer.list.is_some() {
            writer.close(false);
        }
        writer.done
    }
}

/// Fills messages up to the limit.
struct MessageWriter<'a> {
    id: u64,
    snapshot: &'a ViewSnapshot,
    is_snapshot: bool,
    done: Vec<String>,
    text: Vec<u8>,
    /// The list that is open in it.
    list: Option<&'static str>,
}

impl MessageWriter<'_> {
    fn open(&mut self) {
        let ViewSnapshot { tick, heading, .. } = self.snapshot;
        let mut numbers = [itoa::Buffer::new(); 2];
        let [id, at] = &mut numbers;
        let snapshot =
            if std::mem::take(&mut self.is_snapshot) { r#","snapshot":true"# } else { "" };
        self.text.reserve(2048);
        for it in [
            r#"{"type":"view","id":"#,
            id.format(self.id),
            r#","tick":"#,
            at.format(tick.0),
            heading,
            snapshot,
        ]
        .iter()
        {
            self.text.extend(it.as_bytes());
        }
    }

    /// Takes an entity's opening, its id, its components and its closing. One that is too large
    /// for a message is sent as several changes, a component in each.
    fn add_change(&mut self, pieces: [&[u8]; MAX_COMPONENTS + 3]) {
        if pieces.iter().map(|it| it.len()).sum::<usize>() <= MAX_ENTITY_BYTES {
            return self.add("changed", &pieces);
        }
        let [opening, id, components @ .., closing] = pieces;
        for component in components.into_iter().filter(|it| !it.is_empty()) {
            self.add("changed", &[opening, id, component, closing]);
        }
    }

    fn add(&mut self, list: &'static str, pieces: &[&[u8]]) {
        const ENDING: usize = 32;
        if self.list.is_some()
            && self.text.len() + pieces.iter().map(|it| it.len()).sum::<usize>() + ENDING
                > MOST_BYTES
        {
            self.close(true);
        }
        match self.list.replace(list) {
            Some(open) if open == list => self.text.push(b','),
            open => {
                if open.is_some() {
                    self.text.push(b']')
                } else {
                    self.open()
                }
                for it in [",\"", list, "\":["].iter() {
                    self.text.extend(it.as_bytes());
                }
            }
        }
        for it in pieces.iter() {
            self.text.extend_from_slice(it);
        }
    }

    fn close(&mut self, has_more: bool) {
        if self.list.take().is_some() {
            self.text.push(b']')
        } else {
            self.open()
        }
        self.text.extend(if has_more { &br#","more":true}"#[..] } else { b"}" });
        self.done.push(String::from_utf8(std::mem::take(&mut self.text)).expect("it is all JSON"));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use crate::wire::{Entity, ServerMessage};
    use orrery_kernel::{Id, Rng};

    use super::*;

    fn apply(messages: Vec<String>, all: &mut BTreeMap<String, Entity>) -> usize {
        for (place, text) in messages.iter().enumerate() {
            assert!(text.len() <= MOST_BYTES);
            let Ok(ServerMessage::View(view)) = serde_json::from_str(text) else {
                panic!("{text}")
            };
            assert_eq!(view.more, place + 1 < messages.len());
            all.retain(|id, _| !view.snapshot && !view.removed.contains(id));
            for it in view.changed.iter() {
                all.entry(it.id.clone()).or_default().update(it);
            }
        }
        messages.len()
    }

    #[test]
    fn figures_are_rounded_to_a_thousandth() {
        let mut arena = JsonArena::default();
        let span = arena.figures("motion", &[0.0, -0.0004, -0.0126, 1234.5, 0.9996]);
        assert_eq!(arena.at(span), br#","motion":[0.000,0.000,-0.013,1234.500,1.000]"#);
    }

    #[test]
    fn an_entity_that_is_too_large_for_a_message_comes_in_parts() {
        let mut arena = JsonArena::default();
        let components = ["heat", "armour"].map(|name| arena.component(name, &vec![1234; 10_000]));
        let rows = vec![arena.row((0, 0), &"large", &components)];
        let mut all = BTreeMap::new();
        assert_eq!(
            apply(ViewSnapshot::still(Tick(0), arena.into(), rows).messages(1, None), &mut all),
            2
        );
        assert!(all["large"].heat.is_some() && all["large"].armour.is_some());
    }

    #[test]
    fn a_snapshot_and_its_changes_equal_a_fresh_snapshot() {
        let mut rng = Rng::new(1, Id::root(0), "pictures", Tick(0));
        let mut before = None;
        let mut followed = BTreeMap::new();
        let mut most_parts = 0;
        let mut original = JsonArena::default();
        for tick in 0..40 {
            if rng.below(4) == 0 {
                original = JsonArena::default();
            }
            let stance = original.component("stance", rng.pick(&["contact", "hostile"]));
            let mut arena = original.copy(0);
            let mut rows = Vec::new();
            for key in 0..*rng.pick(&[0, 5, 5, 400]) {
                let firing = if rng.below(4) == 0 {
                    JsonSpan::default()
                } else {
                    arena.component("firing", &(rng.below(2) == 0))
                };
                let heat = arena.component("heat", &vec![rng.below(2) as f64; 100]);
                rows.extend(
                    (rng.below(5) > 0).then(|| {
                        arena.row((0, key), &format!("<{key}\">"), &[firing, heat, stance])
                    }),
                );
            }
            let snapshot = ViewSnapshot::still(Tick(tick), arena.into(), rows);
            let mut fresh = BTreeMap::new();
            apply(snapshot.messages(1, before.as_ref()), &mut followed);
            most_parts = most_parts.max(apply(snapshot.messages(1, None), &mut fresh));
            assert_eq!(followed, fresh);
            assert_eq!(fresh.len(), snapshot.rows.len());
            assert!(snapshot.messages(1, Some(&snapshot)).is_empty());
            before = Some(snapshot);
        }
        assert!(most_parts > 1);
    }
}
