//! Encodes the views that are not of a zone. Each component is written as JSON once, however many clients read it, and a
//! change is found by comparing text.

use std::sync::Arc;

use orrery_kernel::Tick;
use orrery_protocol::wire::{ComponentDeclaration, MAX_COMPONENTS, Stance, StanceSet};
use orrery_replication::json::JsonView;
use serde::Serialize;

/// What each of these views says besides its tick and its lists.
const HEADER: &str = r#","dilation":1,"applied":0"#;

/// A range of an arena's bytes. An empty span stands for a component that is not there.
#[derive(Clone, Copy, Default, PartialEq)]
struct JsonSpan {
    start: u32,
    end: u32,
}

impl JsonSpan {
    fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// A buffer that holds the JSON of many components, one after another.
#[derive(Default)]
pub(crate) struct JsonArena {
    text: Vec<u8>,
}

/// A component that has been written to an arena. The default is a component that is not there.
#[derive(Clone, Copy, Default)]
pub(crate) struct EncodedComponent {
    span: JsonSpan,
    shown_to: StanceSet,
}

/// Lays out one entity's components in the slots of a row. Too many of them is a compile error.
///
/// `; spare 1` keeps the last slot free for [`EntityRow::with_last`].
macro_rules! components {
    ($($component:expr),+ $(; spare $spare:literal)?) => {{
        use orrery_protocol::wire::MAX_COMPONENTS;
        const COUNT: usize = [$(stringify!($component)),+].len();
        const SLOTS_NEEDED: usize = COUNT $(+ $spare)?;
        const _: () = assert!(
            SLOTS_NEEDED <= MAX_COMPONENTS,
            "too many components in a row; raise MAX_COMPONENTS in orrery-protocol"
        );
        let mut slots = [$crate::views::snapshot::EncodedComponent::default(); MAX_COMPONENTS];
        slots[..COUNT].copy_from_slice(&[$($component),+]);
        slots
    }};
}
pub(super) use components;

/// Orders the rows of a view. A parent's key is below its children's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RowKey {
    /// The kind of entity, such as bodies or gates, in the order in which the view lists them.
    pub group: u8,
    pub number: u64,
}

/// One entity. A component has the same slot in every row with the same key.
#[derive(Clone, Copy)]
pub(crate) struct EntityRow {
    // The key's fields lie loose here, so that `shown_to` fits into what would be their padding.
    group: u8,
    number: u64,
    id: JsonSpan,
    components: [JsonSpan; MAX_COMPONENTS],
    shown_to: [StanceSet; MAX_COMPONENTS],
}

impl EntityRow {
    fn key(&self) -> RowKey {
        RowKey { group: self.group, number: self.number }
    }

    /// Keeps only the components that are declared to be shown at this stance.
    #[inline]
    pub fn seen_as(mut self, stance: Stance) -> EntityRow {
        for (span, shown_to) in self.components.iter_mut().zip(self.shown_to) {
            if !shown_to.contains(stance) {
                *span = JsonSpan::default();
            }
        }
        self
    }

    /// Fills the last slot, which [`components!`] must have kept spare.
    #[inline]
    pub fn with_last(mut self, component: EncodedComponent) -> EntityRow {
        debug_assert!(self.components[MAX_COMPONENTS - 1].is_empty());
        self.components[MAX_COMPONENTS - 1] = component.span;
        self.shown_to[MAX_COMPONENTS - 1] = component.shown_to;
        self
    }
}

/// All that one subscription shows at one tick. Its rows ascend by key.
#[derive(Clone, Default)]
pub(crate) struct ViewSnapshot {
    pub tick: Tick,
    pub arena: Arc<JsonArena>,
    pub rows: Arc<Vec<EntityRow>>,
}

impl JsonArena {
    fn write(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> JsonSpan {
        let start = self.text.len() as u32;
        write(&mut self.text);
        JsonSpan { start, end: self.text.len() as u32 }
    }

    /// Writes a component's name, and lets `write_value` write its value.
    #[inline]
    fn write_component<T>(
        &mut self,
        declaration: ComponentDeclaration<T>,
        write_value: impl FnOnce(&mut Vec<u8>),
    ) -> EncodedComponent {
        let span = self.write(|text| {
            for piece in [",\"", declaration.name, "\":"] {
                text.extend(piece.as_bytes());
            }
            write_value(text);
        });
        EncodedComponent { span, shown_to: declaration.shown_to }
    }

    /// Writes a component. The declaration is a field of `COMPONENTS`.
    pub fn component<T: Serialize>(
        &mut self,
        declaration: ComponentDeclaration<T>,
        value: &T,
    ) -> EncodedComponent {
        self.write_component(declaration, |text| {
            serde_json::to_writer(text, value).expect("a component is JSON");
        })
    }

    /// Writes a list of numbers, each rounded to an integer and with no decimal point.
    pub fn integers(
        &mut self,
        declaration: ComponentDeclaration<Vec<f64>>,
        values: impl Iterator<Item = f64>,
    ) -> EncodedComponent {
        let integers = Vec::from_iter(values.map(|value| value.round() as i64));
        self.write_component(declaration, |text| {
            serde_json::to_writer(text, &integers).expect("a component is JSON");
        })
    }

    /// Makes an entity's row, from the slots that [`components!`] has laid out.
    pub fn row(
        &mut self,
        key: RowKey,
        id: &impl Serialize,
        slots: [EncodedComponent; MAX_COMPONENTS],
    ) -> EntityRow {
        let id = self.write(|text| serde_json::to_writer(text, id).expect("an id is JSON"));
        EntityRow {
            group: key.group,
            number: key.number,
            id,
            components: slots.map(|slot| slot.span),
            shown_to: slots.map(|slot| slot.shown_to),
        }
    }

    #[inline]
    fn at(&self, JsonSpan { start, end }: JsonSpan) -> &[u8] {
        &self.text[start as usize..end as usize]
    }
}

impl ViewSnapshot {
    pub fn new(tick: Tick, arena: Arc<JsonArena>, rows: impl Into<Arc<Vec<EntityRow>>>) -> Self {
        ViewSnapshot { tick, arena, rows: rows.into() }
    }

    /// Returns how much memory the snapshot keeps in use.
    pub fn bytes(&self) -> usize {
        self.arena.text.len() + size_of_val(&self.rows[..])
    }

    /// Returns the messages that bring a client from `before`, or else from nothing, to this
    /// snapshot.
    pub fn messages(&self, id: u64, before: Option<&ViewSnapshot>) -> Vec<String> {
        let mut view = JsonView::default();
        let mut old = before.map_or(&[][..], |it| &it.rows[..]).iter().peekable();
        let nothing = JsonArena::default();
        let arena = &*self.arena;
        let old_arena = before.map_or(&nothing, |it| &it.arena);
        let differs = |old: JsonSpan, new: JsonSpan| old_arena.at(old) != arena.at(new);
        let remove = |view: &mut JsonView, row: &EntityRow| {
            view.removed.add(|text| text.extend(old_arena.at(row.id)));
        };
        for row in self.rows.iter() {
            while let Some(gone) = old.next_if(|it| it.key() < row.key()) {
                remove(&mut view, gone);
            }
            let mut was = old.next_if(|it| it.key() == row.key());
            // A change cannot say that a component has gone, so such an entity is sent afresh.
            let has_lost = |was: &EntityRow| {
                let mut pairs = was.components.iter().zip(&row.components);
                pairs.any(|(old, new)| !old.is_empty() && new.is_empty())
            };
            if let Some(was) = was.take_if(|was| has_lost(was) || differs(was.id, row.id)) {
                remove(&mut view, was);
            }
            let mut changed = [&b""[..]; MAX_COMPONENTS];
            for (place, &new) in row.components.iter().enumerate() {
                if was.is_none_or(|was| differs(was.components[place], new)) {
                    changed[place] = arena.at(new);
                }
            }
            if was.is_none() || changed.iter().any(|it| !it.is_empty()) {
                view.change(arena.at(row.id), &changed);
            }
        }
        for gone in old {
            remove(&mut view, gone);
        }
        if before.is_some() && view.bytes() == 0 {
            return Vec::new();
        }
        view.messages(id, self.tick, HEADER, before.is_none())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use orrery_kernel::{Id, Rng};
    use orrery_protocol::wire::{COMPONENTS, Entity, MOST_BYTES, ServerMessage};

    use super::*;

    fn apply(messages: Vec<String>, all: &mut BTreeMap<String, Entity>) -> usize {
        for (place, text) in messages.iter().enumerate() {
            assert!(text.len() <= MOST_BYTES);
            let Ok(ServerMessage::View(view)) = serde_json::from_str(text) else {
                panic!("{text}")
            };
            assert_eq!(view.more, place + 1 < messages.len());
            all.retain(|id, _| !view.snapshot && !view.removed.contains(id));
            for it in &view.changed {
                all.entry(it.id.clone()).or_default().update(it);
            }
        }
        messages.len()
    }

    #[test]
    fn a_pilot_sees_only_the_components_that_are_declared_for_the_stance() {
        let mut arena = JsonArena::default();
        let orbit = arena.component(COMPONENTS.orbit, &[0.0; 3]);
        let motion = arena.component(COMPONENTS.motion, &[0.0; 5]);
        let heat = arena.integers(COMPONENTS.heat, [300.0].into_iter());
        let row =
            arena.row(RowKey { group: 0, number: 0 }, &"ship", components![orbit, motion, heat]);
        let shown = |stance| {
            let [orbit, motion, heat, ..] =
                row.seen_as(stance).components.map(|span| !span.is_empty());
            [orbit, motion, heat]
        };
        assert_eq!(shown(Stance::Own), [true, true, true]);
        assert_eq!(shown(Stance::Ally), [true, true, false]);
        assert_eq!(shown(Stance::Hostile), [true, true, false]);
        assert_eq!(shown(Stance::Charted), [true, false, false]);
    }

    #[test]
    fn an_entity_that_is_too_large_for_a_message_comes_in_parts() {
        let mut arena = JsonArena::default();
        let heat = arena.integers(COMPONENTS.heat, std::iter::repeat_n(1234.0, 10_000));
        let armour = arena.integers(COMPONENTS.armour, std::iter::repeat_n(1234.0, 10_000));
        let rows =
            vec![arena.row(RowKey { group: 0, number: 0 }, &"large", components![heat, armour])];
        let mut all = BTreeMap::new();
        assert_eq!(
            apply(ViewSnapshot::new(Tick(0), arena.into(), rows).messages(1, None), &mut all),
            2
        );
        assert!(all["large"].heat.is_some() && all["large"].armour.is_some());
    }

    #[test]
    fn a_snapshot_and_its_changes_equal_a_fresh_snapshot() {
        let mut rng = Rng::new(1, Id::root(0), "pictures", Tick(0));
        let mut before = None;
        let mut followed = BTreeMap::new();
        let mut max_parts = 0;
        for tick in 0..40 {
            let mut arena = JsonArena::default();
            let stance =
                arena.component(COMPONENTS.stance, rng.pick(&[Stance::Contact, Stance::Hostile]));
            let mut rows = Vec::new();
            for key in 0..*rng.pick(&[0, 5, 5, 400]) {
                let firing = if rng.below(4) == 0 {
                    EncodedComponent::default()
                } else {
                    arena.component(COMPONENTS.firing, &(rng.below(2) == 0))
                };
                let heat = arena.component(COMPONENTS.heat, &vec![rng.below(2) as f64; 100]);
                rows.extend((rng.below(5) > 0).then(|| {
                    arena.row(
                        RowKey { group: 0, number: key },
                        &format!("<{key}\">"),
                        components![firing, heat, stance],
                    )
                }));
            }
            let snapshot = ViewSnapshot::new(Tick(tick), arena.into(), rows);
            let mut fresh = BTreeMap::new();
            apply(snapshot.messages(1, before.as_ref()), &mut followed);
            max_parts = max_parts.max(apply(snapshot.messages(1, None), &mut fresh));
            assert_eq!(followed, fresh);
            assert_eq!(fresh.len(), snapshot.rows.len());
            assert!(snapshot.messages(1, Some(&snapshot)).is_empty());
            before = Some(snapshot);
        }
        assert!(max_parts > 1);
    }
}
