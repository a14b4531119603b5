//! Who tracks whom. A side always knows its own ships, so they take no tracks.

mod look;
mod sky;

use orrery_model::{FactionId, Notice, Security, Vec2};
use orrery_ships::{Ears, Fading, Needs, Signature, Track, Watch, fetch_ahead};

use super::{Live, Member};
use crate::moment::Moment;
use crate::station::security_among;
use look::Look;
use sky::Sky;

/// How often an observer in a crowded zone looks for new candidates.
const LOOK_EVERY_S: f64 = 0.5;

#[derive(Default)]
pub(super) struct Scratch {
    sky: Sky,
    look: Look,
    ears: Ears,
    gains: Vec<f64>,
    tracks: Vec<Track>,
    /// How many ships each side has.
    strengths: Vec<usize>,
    factions: Vec<FactionId>,
}

/// One ship, as it senses.
struct Observer<'a> {
    own: Member,
    ears: &'a Ears,
    watch: &'a mut Watch,
    roster: &'a [Member],
    notices: &'a mut Vec<Notice>,
    /// Room to work in.
    gains: &'a mut Vec<f64>,
    tracks: &'a mut Vec<Track>,
}

impl Live {
    /// Marks the owner's ships, and those that are where it forbids them to be.
    pub fn judge_presence(
        &mut self,
        owner: FactionId,
        guarded: &[(Vec2, Security)],
        moment: &Moment,
    ) {
        for (body, member) in (self.charted..).zip(&mut self.scratch.roster) {
            let security =
                security_among(guarded.iter().copied(), self.scene.bodies.position(body), moment);
            member.is_warden = member.faction == owner;
            member.is_trespassing = !security.lets_in(moment.chart.standing(owner, member.faction));
        }
    }

    pub fn sense(&mut self, moment: &Moment) {
        let Scratch { sky, look, ears, gains, tracks, strengths, factions } =
            &mut self.scratch.sensing;
        let (roster, bodies) = (&self.scratch.roster[..], &self.scene.bodies);
        let signatures = (self.charted..).zip(&self.ships);
        sky.refill(signatures.map(|(body, it)| Signature {
            position: bodies.position(body),
            visibility: it.visibility(),
        }));
        factions.clear();
        factions.extend(self.sides.iter().map(|side| side.faction));
        strengths.clear();
        strengths.resize(self.sides.len(), 0);
        roster.iter().for_each(|member| strengths[usize::from(member.side)] += 1);

        let (dt, period) = (moment.dt(), moment.tempo.ticks(LOOK_EVERY_S));
        let (fading, since_last_look) = (Fading::over(dt), Fading::over(dt * (period - 1) as f64));
        let phase = moment.now.0 % period;
        for (place, &own) in roster.iter().enumerate() {
            fetch_ahead(&self.ships, place, Needs::Sensing);
            let (ship, body) = (&mut self.ships[place], self.charted + place);
            ship.listen(bodies.position(body), bodies.facing(body), ears);
            let (watch, notices) =
                (&mut ship.watch, &mut self.sides[usize::from(own.side)].notices);
            let mut observer = Observer { own, ears, watch, roster, notices, gains, tracks };
            let others = roster.len() - strengths[usize::from(own.side)];
            if others <= ears.track_limit {
                observer.track_all(others);
            } else if ears.track_limit > 0 && own.id.counter() % period == phase {
                look.choose_tracks(
                    &mut observer,
                    sky.filed(roster),
                    (moment.chart, factions),
                    since_last_look,
                );
            }
            let mut has_news = observer.gather(&sky.signatures, fading);
            if !observer.watch.pings.is_empty() {
                has_news = true;
                observer.hear_echoes(sky.filed(roster), dt);
            }
            if has_news {
                observer.review_contacts();
            }
        }
    }
}

impl Observer<'_> {
    fn track_all(&mut self, others: usize) {
        if self.watch.places().len() != others {
            let places = (0..).zip(self.roster).filter(|it| it.1.side != self.own.side);
            self.tracks.clear();
            self.tracks.extend(
                places.map(|(place, _)| self.watch.find(place).unwrap_or(Track::of(place, 0.0))),
            );
            self.watch.replace(self.tracks);
        }
    }

    /// True if a contact may have been gained or lost.
    #[inline]
    fn gather(&mut self, signatures: &[Signature], fading: Fading) -> bool {
        self.ears.gains(self.watch.places(), signatures, self.gains);
        self.watch.gather(self.gains, fading, self.ears.track_limit)
    }

    fn hear_echoes(&mut self, sky: &Sky, dt: f64) {
        let mut pings = std::mem::take(&mut self.watch.pings);
        for ping in &mut pings {
            let (origin, radius) = (ping.origin, ping.spread(dt));
            sky.within(origin, radius, self.own.side, |place| {
                if let Some(echo) =
                    ping.echo(self.roster[place as usize].id, &sky.signatures[place as usize])
                {
                    self.watch.add_echo(place, echo);
                }
            });
        }
        pings.retain(|ping| !ping.is_spent());
        self.watch.pings = pings;
    }

    fn review_contacts(&mut self) {
        let Observer { own, roster, notices, .. } = self;
        self.watch.review(self.ears.track_limit, |place, is_gained| {
            notices.push(notice(own, &roster[place as usize], is_gained))
        });
    }
}

#[inline]
fn notice(own: &Member, other: &Member, is_gained: bool) -> Notice {
    let (ship, contact) = (own.id, other.id);
    if is_gained {
        Notice::ContactGained { ship, contact }
    } else {
        Notice::ContactLost { ship, contact }
    }
}
