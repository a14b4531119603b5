//! Narrows a mismatch down to its tick, actor and field.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use orrery_kernel::{Digest, Id, Logged, Snapshot, Tick, World};
use serde::Serialize;
use serde_json::Value;

/// The first place where a replay departs from what the store holds.
#[derive(Debug, PartialEq)]
pub struct Difference {
    pub tick: Tick,
    /// This is `None` for the chart, and for what a partition holds besides its actors.
    pub actor: Option<Id>,
    /// The path to the field, with dots between its steps.
    pub field: String,
    pub stored: String,
    pub replayed: String,
}

impl Difference {
    /// The first field in which two values differ.
    pub fn between<T: Serialize>(stored: &T, replayed: &T) -> Option<Difference> {
        narrow(Tick(0), None, "", stored, replayed)
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Difference { tick, actor, field, stored, replayed } = self;
        let actor = actor.map_or(String::new(), |actor| format!(" actor {actor},"));
        write!(
            f,
            "tick {tick},{actor} field `{field}`: the store has {stored}, but the replay has {replayed}"
        )
    }
}

pub(super) fn in_events<E: Serialize>(
    stored: &[Logged<E>],
    replayed: &[Logged<E>],
) -> Option<Difference> {
    let id = |logged: &Logged<E>| (logged.tick, logged.actor, logged.n);
    let digest = |logged: &Logged<E>| Digest::of(&(id(logged), &logged.event));
    let differs = |&place: &usize| stored.get(place).map(digest) != replayed.get(place).map(digest);
    let place = (0..stored.len().max(replayed.len())).find(differs)?;
    let pair = [stored.get(place), replayed.get(place)];
    let first @ (tick, actor, n) = pair.into_iter().flatten().map(id).min()?;
    let [stored, replayed] = pair.map(|it| it.filter(|it| id(it) == first).map(|it| &it.event));
    narrow(tick, Some(actor), &format!("event.{n}"), &stored, &replayed)
}

pub(super) fn in_state<W: World>(
    mut stored: Snapshot<W>,
    mut replayed: Snapshot<W>,
) -> Option<Difference> {
    let tick = stored.shared.tick;
    let [ours, theirs] = [&stored, &replayed].map(|whole| {
        let slots = whole.partitions.iter().flat_map(|partition| &partition.slots);
        slots.map(|slot| (slot.id(), slot)).collect::<BTreeMap<_, _>>()
    });
    let ids: BTreeSet<Id> = ours.keys().chain(theirs.keys()).copied().collect();
    for id in &ids {
        if let Some(difference) = narrow(tick, Some(*id), "", &ours.get(id), &theirs.get(id)) {
            return Some(difference);
        }
    }
    if let Some(difference) = narrow(tick, None, "common", &stored.shared, &replayed.shared) {
        return Some(difference);
    }
    for (ours, theirs) in stored.partitions.iter_mut().zip(&mut replayed.partitions) {
        ours.sort();
        theirs.sort();
        let root = format!("partition.{}", ours.index);
        if let Some(difference) = narrow(tick, None, &root, ours, theirs) {
            return Some(difference);
        }
    }
    None
}

/// Returns the innermost field in which two values differ, with its path beginning at `root`.
fn narrow<T: Serialize>(
    tick: Tick,
    actor: Option<Id>,
    root: &str,
    stored: &T,
    replayed: &T,
) -> Option<Difference> {
    if Digest::of(stored) == Digest::of(replayed) {
        return None;
    }
    let [stored, replayed] =
        [stored, replayed].map(|it| serde_json::to_value(it).unwrap_or_default());
    let mut path = vec![root.to_owned()];
    let mut pair = [&stored, &replayed];
    while let Some((step, inner)) = first_differing(pair) {
        path.push(step);
        pair = inner;
    }
    let [stored, replayed] = pair.map(|value| match value {
        Value::Null => "nothing".to_owned(),
        value => value.to_string().chars().take(200).collect(),
    });
    Some(Difference {
        tick,
        actor,
        field: path.join(".").trim_start_matches('.').to_owned(),
        stored,
        replayed,
    })
}

fn first_differing(pair: [&Value; 2]) -> Option<(String, [&Value; 2])> {
    let differs = |(_, [a, b]): &(String, [&Value; 2])| a != b;
    match pair {
        [Value::Object(a), Value::Object(b)] => {
            a.keys().chain(b.keys()).map(|key| (key.clone(), pair.map(|it| &it[key]))).find(differs)
        }
        [Value::Array(a), Value::Array(b)] => (0..a.len().max(b.len()))
            .map(|index| (index.to_string(), pair.map(|it| &it[index])))
            .find(differs),
        _ => None,
    }
}
