//! A game's picture of what its subscriptions show.

mod playback;
mod track;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::f64::consts::TAU;

use playback::Playback;
use track::Track;
pub(crate) use track::{Correction, Placement};

use crate::wire::{Effect, Entity, View};

/// A game that never advances its scene keeps this many effects.
const MAX_WAITING_EFFECTS: usize = 1 << 16;
/// The origin moves once the followed object is this far from it, since an `f32` would soon fail to
/// tell millimetres apart.
const RECENTRE_M: f64 = 4096.0;

/// A game's handle on an entity, for as long as the entity is in the scene. A handle is never used
/// again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Object(u64);

/// What has happened to an object. A parent is created before its children, and removed after them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The object has come into view.
    Created(Object),
    /// One of the object's components is different.
    Changed(Object),
    /// The object is out of view, or no longer exists.
    Removed(Object),
}

/// Where an object is, relative to the floating origin, and which way it points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// The position, in metres.
    pub position: [f32; 2],
    /// The heading, in radians from the x axis.
    pub heading: f32,
}

/// Merges any number of one client's subscriptions, so that a ship from one has its fittings from
/// another. A scene follows one zone's clock.
#[derive(Default)]
pub struct Scene {
    objects: BTreeMap<String, Object>,
    states: BTreeMap<Object, ObjectState>,
    objects_made: u64,
    pub(crate) playback: Playback,
    /// The effects whose tick is not shown yet, oldest first.
    waiting_effects: VecDeque<Effect>,
    due_effects: Vec<Effect>,
    /// The first tick whose effects have not come.
    effects_until: u64,
    /// Where the objects are that a pilot predicts.
    pub(crate) predicted: BTreeMap<Object, Placement>,
    origin: [f64; 2],
    followed: Option<Object>,
}

struct ObjectState {
    whole: Entity,
    /// What each subscription shows of the entity, by the subscription's id.
    shown: BTreeMap<u64, Entity>,
    track: Track,
}

/// Where something in an orbit is, at a time on the zone's clock.
pub(crate) fn orbit_position([radius, period, phase]: [f64; 3], seconds: f64) -> [f64; 2] {
    let (sine, cosine) = (TAU * (seconds / period + phase)).sin_cos();
    [radius * cosine, radius * sine]
}

fn bare_entity(id: &str) -> Entity {
    let mut entity = Entity::default();
    entity.id = id.to_owned();
    entity
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Scene {
        Scene::default()
    }

    /// Takes a whole view, and says what the game must do to keep its own objects in step.
    pub fn apply(&mut self, view: &View) -> Vec<Change> {
        if let Some(seconds) = view.seconds {
            self.playback.note_view(seconds, view.tick, view.dilation, view.snapshot);
        }
        // Two subscriptions to one zone bring the same effects.
        let is_new = |effect: &&Effect| view.snapshot || effect.tick >= self.effects_until;
        self.waiting_effects.extend(view.effects.iter().filter(is_new).cloned());
        if view.seconds.is_some() && !view.more && (view.snapshot || view.tick > self.effects_until)
        {
            self.effects_until = view.tick;
        }
        self.waiting_effects
            .drain(..self.waiting_effects.len().saturating_sub(MAX_WAITING_EFFECTS));
        let mut touched = BTreeMap::new();
        let forgotten: BTreeSet<Object> = if view.snapshot {
            let shown = self.states.iter().filter(|(_, state)| state.shown.contains_key(&view.id));
            shown.map(|(&object, _)| object).collect()
        } else {
            view.removed.iter().filter_map(|id| self.object_of(id)).collect()
        };
        for object in forgotten {
            self.states.get_mut(&object).expect("it was just found").shown.remove(&view.id);
            touched.insert(object, false);
        }
        for change in &view.changed {
            let known = self.object_of(&change.id);
            let bare = || bare_entity(&change.id);
            let object = known.unwrap_or_else(|| {
                self.objects_made += 1;
                self.objects.insert(change.id.clone(), Object(self.objects_made));
                Object(self.objects_made)
            });
            let state = self.states.entry(object).or_insert_with(|| ObjectState {
                whole: bare(),
                shown: BTreeMap::new(),
                track: Track::default(),
            });
            let is_afresh = view.snapshot || !self.playback.has_begun();
            if is_afresh && change.motion.is_some() {
                state.track = Track::default();
            }
            if let Some(motion) = change.motion {
                let Playback { shown, now_s, .. } = self.playback;
                state.track.push(view.seconds.unwrap_or(shown), motion, shown, now_s);
            }
            state.shown.entry(view.id).or_insert_with(bare).update(change);
            touched.entry(object).or_insert(known.is_none());
        }
        let (mut removals, others): (Vec<_>, Vec<_>) = touched
            .into_iter()
            .filter_map(|(object, is_new)| self.merge_parts(object, is_new))
            .partition(|it| matches!(it, Change::Removed(_)));
        removals.reverse();
        [removals, others].concat()
    }

    /// Removes what only this subscription has shown. Call it when the subscription has ended.
    pub fn forget(&mut self, subscription: u64) -> Vec<Change> {
        let mut empty = View::default();
        empty.id = subscription;
        empty.snapshot = true;
        self.apply(&empty)
    }

    /// Merges what each subscription shows of an object, and says how that changed the object.
    fn merge_parts(&mut self, object: Object, is_new: bool) -> Option<Change> {
        let state = self.states.get_mut(&object)?;
        if state.shown.is_empty() {
            self.predicted.remove(&object);
            self.objects.remove(&self.states.remove(&object)?.whole.id);
            return Some(Change::Removed(object));
        }
        let mut whole = bare_entity(&state.whole.id);
        for part in state.shown.values() {
            whole.update(part);
        }
        if whole.motion.is_none() {
            state.track = Track::default();
        }
        let is_changed = std::mem::replace(&mut state.whole, whole) != state.whole;
        if is_new {
            Some(Change::Created(object))
        } else {
            is_changed.then_some(Change::Changed(object))
        }
    }

    /// The object for one of the sim's ids, while it is in the scene.
    pub fn object_of(&self, id: &str) -> Option<Object> {
        self.objects.get(id).copied()
    }

    /// Returns an object's entity as it was last shown, which has the simulation's id.
    pub fn entity(&self, object: Object) -> Option<&Entity> {
        self.states.get(&object).map(|it| &it.whole)
    }

    /// Lists the objects, oldest first.
    pub fn objects(&self) -> impl Iterator<Item = (Object, &Entity)> {
        self.states.iter().map(|(&object, state)| (object, &state.whole))
    }

    /// Lists the parts of an object, such as the fittings of a ship.
    pub fn children(&self, parent: Object) -> impl Iterator<Item = Object> {
        let id = self.entity(parent).map(|it| &it.id);
        self.objects()
            .filter(move |(_, entity)| id.is_some() && entity.parent.as_ref() == id)
            .map(|(object, _)| object)
    }

    /// Keeps the floating origin near an object.
    pub fn follow(&mut self, object: Option<Object>) {
        self.followed = object;
    }

    /// Returns the floating origin's position in the zone. It moves only in [`Self::advance`].
    pub fn origin(&self) -> [f64; 2] {
        self.origin
    }

    /// Lets a frame's time pass. [`Hooks::run`](crate::Hooks::run) calls this.
    pub fn advance(&mut self, seconds: f64) {
        self.playback.advance(seconds);
        let shown_tick = self.shown_tick();
        // The effects of the latest view are due at the latest when that view is shown.
        let due_count =
            self.waiting_effects.iter().take_while(|it| (it.tick as f64) < shown_tick).count();
        let is_stopped = self.playback.latest().is_none_or(|it| it.seconds <= self.playback.shown);
        let due_count = if is_stopped { self.waiting_effects.len() } else { due_count };
        self.due_effects = self.waiting_effects.drain(..due_count).collect();
        if let Some([x, y, _]) = self.followed.and_then(|it| self.position_and_heading(it))
            && (x - self.origin[0]).hypot(y - self.origin[1]) > RECENTRE_M
        {
            self.origin = [x, y];
        }
    }

    /// Returns the effects that the last [`Self::advance`] has reached. Each is returned for one
    /// frame, in step with the poses.
    pub fn effects(&self) -> &[Effect] {
        &self.due_effects
    }

    /// Returns the tick that the poses show, with its fraction. It trails the latest view by a step
    /// and by the network's jitter.
    pub fn shown_tick(&self) -> f64 {
        self.playback.tick_at(self.playback.shown)
    }

    /// Returns where an object is at the shown tick, or where its [`Pilot`](crate::Pilot) predicts
    /// it to be. Returns `None` for an object that is not in space.
    pub fn pose(&self, object: Object) -> Option<Pose> {
        let [x, y, heading] = self.position_and_heading(object)?;
        Some(Pose {
            position: [(x - self.origin[0]) as f32, (y - self.origin[1]) as f32],
            heading: heading as f32,
        })
    }

    fn position_and_heading(&self, object: Object) -> Option<Placement> {
        let ObjectState { whole, track, .. } = self.states.get(&object)?;
        let Playback { shown, now_s, .. } = self.playback;
        if whole.motion.is_some() {
            return self.predicted.get(&object).copied().or_else(|| track.at(shown, now_s));
        }
        let [x, y] = orbit_position(whole.orbit?, shown);
        Some([x, y, 0.0])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::Change::*;
    use super::*;

    fn view(id: u64, mut fields: Value) -> View {
        for (name, value) in [("id", id), ("tick", 0), ("dilation", 1), ("applied", 0)] {
            fields.as_object_mut().unwrap().entry(name).or_insert(value.into());
        }
        serde_json::from_value(fields).unwrap()
    }

    #[test]
    fn objects_follow_their_entities_across_subscriptions_and_snapshots() {
        let mut scene = Scene::new();
        let [ship, gun, rock] = [1, 2, 3].map(Object);
        let zone = json!({"snapshot": true, "changed": [{"id": "7.1", "firing": false}]});
        assert_eq!(scene.apply(&view(1, zone.clone())), [Created(ship)]);
        let inside = json!({"snapshot": true, "changed": [{"id": "7.1", "heat": [300]}, {"id": "7.1/0", "parent": "7.1"}]});
        assert_eq!(scene.apply(&view(2, inside)), [Changed(ship), Created(gun)]);
        assert_eq!(Vec::from_iter(scene.children(ship)), [gun]);
        assert_eq!(
            (scene.object_of("7.1/0"), &*scene.entity(gun).unwrap().id),
            (Some(gun), "7.1/0")
        );

        assert_eq!(scene.apply(&view(1, json!({"changed": [{"id": "body:3"}]}))), [Created(rock)]);
        assert_eq!(
            scene.apply(&view(1, zone)),
            [Removed(rock)],
            "a snapshot keeps the objects that it still has"
        );
        assert_eq!(scene.apply(&view(1, json!({"removed": ["7.1"]}))), [Changed(ship)]);
        assert_eq!(scene.entity(ship).unwrap().firing, None);
        assert_eq!(scene.forget(2), [Removed(gun), Removed(ship)]);
        assert_eq!(scene.object_of("7.1"), None);
    }

    #[test]
    fn a_pose_lies_between_two_views_and_keeps_its_precision_far_out() {
        let mut scene = Scene::new();
        let far = 9e6;
        let at = |seconds: f64, x: f64, heading: f64| {
            view(
                1,
                json!({"seconds": seconds, "changed": [{"id": "a", "motion": [far + x, 0, 0, 0, heading]}]}),
            )
        };
        scene.apply(&at(1.0, 0.0, 3.0));
        scene.follow(scene.object_of("a"));
        scene.advance(0.1);
        scene.apply(&at(1.1, 0.002, -3.0));
        scene.advance(0.05);
        let Pose { position, heading } = scene.pose(Object(1)).unwrap();
        assert_eq!(scene.origin(), [far, 0.0]);
        assert!((position[0] - 0.001).abs() < 1e-6, "{position:?}");
        assert!((heading - std::f32::consts::PI).abs() < 1e-6, "it turns the short way");
    }

    #[test]
    fn a_scene_that_is_never_advanced_shows_the_latest_view() {
        let mut scene = Scene::new();
        for (seconds, x) in [(1.0, 0.0), (1.1, 5.0), (1.2, 7.0)] {
            scene.apply(&view(
                1,
                json!({"seconds": seconds, "changed": [{"id": "a", "motion": [x, 0, 9, 0, 0]}]}),
            ));
            assert_eq!(scene.pose(Object(1)).unwrap().position[0], x as f32);
        }
    }

    #[test]
    fn an_effect_is_given_once_when_its_tick_is_shown() {
        let mut scene = Scene::new();
        scene.apply(&view(1, json!({"tick": 10, "seconds": 1.0, "snapshot": true})));
        scene.advance(0.4);
        let effects =
            [10, 13].map(|tick| json!({"type": "ping", "tick": tick, "position": [0, 0]}));
        for subscription in [1, 2] {
            scene.apply(&view(
                subscription,
                json!({"tick": 14, "seconds": 1.4, "effects": effects}),
            ));
        }
        let frames = [0.05, 0.2, 0.1, 0.1].map(|seconds| {
            scene.advance(seconds);
            Vec::from_iter(scene.effects().iter().map(|it| it.tick))
        });
        assert_eq!(frames, [vec![10], vec![], vec![13], vec![]]);
    }
}
