//! Who tracks whom. A side always knows its own ships, so they take no tracks.

mod signature_index;
mod track_selection;

use std::collections::BTreeMap;

use orrery_kernel::Id;
use orrery_model::{FactionId, Notice, OwnStandings, Security, Vec2, Visitor};
use orrery_ships::{Fading, Needs, SensorScratch, Signature, Track, TrackTable, fetch_ahead};

use super::parts::{for_each_part, helpers_for};
use super::{FlyingMember, Live};
use crate::context::ZoneContext;
use crate::stations::security_among;
use signature_index::SignatureIndex;
use track_selection::TrackSelection;

/// How often an observer in a crowded zone looks for new candidates.
const LOOK_EVERY_S: f64 = 0.5;

#[derive(Default)]
pub(super) struct SensingScratch {
    signature_index: SignatureIndex,
    /// The signatures of each part's ships.
    signatures: Vec<Vec<Signature>>,
    parts: Vec<PartScratch>,
    /// How many ships each side has.
    strengths: Vec<usize>,
    factions: Vec<FactionId>,
}

/// What one part's observers work with, one after another.
#[derive(Default)]
struct PartScratch {
    track_selection: TrackSelection,
    sensor_scratch: SensorScratch,
    gains: Vec<f32>,
    tracks: Vec<Track>,
    /// The new notices for each side.
    notices: Vec<Vec<Notice>>,
}

/// One ship, as it senses.
struct Observer<'a> {
    own: FlyingMember,
    sensor_scratch: &'a SensorScratch,
    track_table: &'a mut TrackTable,
    roster: &'a [FlyingMember],
    notices: &'a mut Vec<Notice>,
    /// Scratch space for the gain of each track.
    gains: &'a mut Vec<f32>,
    tracks: &'a mut Vec<Track>,
}

impl Live {
    /// Marks the owner's ships, and those that are where it forbids them to be.
    pub fn mark_trespassers(
        &mut self,
        owner: FactionId,
        guarded: &[(Vec2, Security)],
        standings: &BTreeMap<Id, OwnStandings>,
        context: &ZoneContext,
    ) {
        for (body, member) in (self.charted..).zip(&mut self.scratch.roster) {
            let security =
                security_among(guarded.iter().copied(), self.scene.bodies.position(body), context);
            member.is_warden = member.faction == owner;
            let mut visitor = Visitor::from(member.faction);
            // A brain never fires on its own side, so a player cannot trespass on its own faction.
            if member.is_players && !member.is_warden && !standings.is_empty() {
                let player = self.ships[body - self.charted].owner;
                visitor.standings = player.and_then(|player| standings.get(&player));
            }
            member.is_trespassing = !security.lets_in(context.chart.standing_of(owner, visitor));
        }
    }

    pub(super) fn sense(&mut self, context: &ZoneContext) {
        let SensingScratch { signature_index, signatures, parts, strengths, factions } =
            &mut self.scratch.sensing;
        let roster = &self.scratch.roster[..];
        let bodies = &self.scene.bodies;
        let charted = self.charted;
        for_each_part(&mut self.ships, signatures, context.helpers, |first, ships, signatures| {
            signatures.clear();
            signatures.extend((charted + first..).zip(ships).map(|(body, ship)| Signature {
                position: bodies.position(body),
                visibility: ship.visibility(),
            }));
        });
        signature_index.refill(signatures);
        // Left to the first observer that needs them, the grids would keep the other threads waiting.
        let helpers = helpers_for(roster.len(), context.helpers);
        if helpers.count() > 0 {
            signature_index.file(roster, helpers);
        }
        factions.clear();
        factions.extend(self.sides.iter().map(|side| side.faction));
        strengths.clear();
        strengths.resize(self.sides.len(), 0);
        for member in roster {
            strengths[usize::from(member.side)] += 1;
        }

        let dt = context.dt();
        let period = context.tick_rate.ticks(LOOK_EVERY_S);
        let fading = Fading::over(dt);
        let since_last_look = Fading::over(dt * (period - 1) as f64);
        let phase = context.now.0 % period;
        let signature_index = &*signature_index;
        for_each_part(&mut self.ships, parts, context.helpers, |first, ships, part| {
            let PartScratch { track_selection, sensor_scratch, gains, tracks, notices } = part;
            notices.resize_with(factions.len(), Vec::new);
            for index in 0..ships.len() {
                fetch_ahead(ships, index, Needs::Sensing);
                let ship = &mut ships[index];
                let own = roster[first + index];
                let body = charted + first + index;
                ship.listen(bodies.position(body), bodies.facing(body), sensor_scratch);
                let track_table = &mut ship.track_table;
                let notices = &mut notices[usize::from(own.side)];
                let mut observer =
                    Observer { own, sensor_scratch, track_table, roster, notices, gains, tracks };
                let others = roster.len() - strengths[usize::from(own.side)];
                if others <= sensor_scratch.track_limit {
                    observer.track_all(others);
                } else if sensor_scratch.track_limit > 0 && own.id.counter() % period == phase {
                    track_selection.choose_tracks(
                        &mut observer,
                        signature_index,
                        context.chart,
                        factions,
                        since_last_look,
                    );
                }
                let mut has_news = observer.gather(&signature_index.signatures, fading);
                if !observer.track_table.pings.is_empty() {
                    has_news = true;
                    observer.hear_echoes(signature_index, dt);
                }
                if has_news {
                    observer.review_contacts();
                }
            }
        });
        for part in parts {
            for (side, notices) in self.sides.iter_mut().zip(&mut part.notices) {
                side.notices.append(notices);
            }
        }
    }
}

impl Observer<'_> {
    fn track_all(&mut self, others: usize) {
        if self.track_table.places().len() != others {
            let places = (0..).zip(self.roster).filter(|it| it.1.side != self.own.side);
            self.tracks.clear();
            self.tracks.extend(
                places.map(|(place, _)| {
                    self.track_table.find(place).unwrap_or(Track::of(place, 0.0))
                }),
            );
            self.track_table.replace(self.tracks);
        }
    }

    /// Gathers information on each track. Returns true if a contact may have been gained or lost.
    #[inline]
    fn gather(&mut self, signatures: &[Signature], fading: Fading) -> bool {
        self.sensor_scratch.gains(self.track_table.places(), signatures, self.gains);
        self.track_table.gather(self.gains, fading, self.sensor_scratch.track_limit)
    }

    fn hear_echoes(&mut self, signature_index: &SignatureIndex, dt: f64) {
        let mut pings = std::mem::take(&mut self.track_table.pings);
        for ping in &mut pings {
            let origin = ping.origin;
            let radius = ping.spread(dt);
            signature_index.filed(self.roster).within(origin, radius, self.own.side, |place| {
                if let Some(echo) = ping.echo(
                    self.roster[place as usize].id,
                    &signature_index.signatures[place as usize],
                ) {
                    self.track_table.add_echo(place, echo);
                }
            });
        }
        pings.retain(|ping| !ping.is_spent());
        self.track_table.pings = pings;
    }

    fn review_contacts(&mut self) {
        let Observer { own, roster, notices, .. } = self;
        self.track_table.review(self.sensor_scratch.track_limit, |place, is_gained| {
            notices.push(notice(own, &roster[place as usize], is_gained))
        });
    }
}

#[inline]
fn notice(own: &FlyingMember, other: &FlyingMember, is_gained: bool) -> Notice {
    let ship = own.id;
    let contact = other.id;
    if is_gained {
        Notice::ContactGained { ship, contact }
    } else {
        Notice::ContactLost { ship, contact }
    }
}
