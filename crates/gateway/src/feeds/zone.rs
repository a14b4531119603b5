//! One zone's panorama, written once for all of this gateway's clients, and each one's share of it.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use orrery_client::wire;
use orrery_kernel::{Id, Tick};
use orrery_model::ZoneId;
use orrery_model::sight::{Craft, Outlook, Panorama, Question, Stance};
use tokio::sync::watch;

use super::Subscription;
use crate::hub::{Hub, Seen, Watching};
use crate::lock;
use crate::map::Map;
use crate::picture::{Picture, Row, Sheet, Span, rounded};
use crate::problem::Result;

/// The places of a craft's components that not everyone gets.
const MOTION: usize = 1;
const FIRING: usize = 3;
const STATUS: usize = 4;
const STANCE: usize = 5;

pub(crate) struct ZoneFeed {
    latest: watch::Receiver<Option<Arc<Frame>>>,
    /// How many subscriptions each player has. `None` stands for those who see everything.
    audience: Mutex<(BTreeMap<Option<Id>, usize>, Watching)>,
}

/// It is written by the first who wants it, so one that nobody can take costs nothing.
struct Frame {
    seen: Seen,
    written: OnceLock<Option<Written>>,
}

struct Written {
    heading: String,
    sheet: Arc<Sheet>,
    landmarks: Vec<Row>,
    craft: Vec<Row>,
    /// By stance.
    stances: [Span; 5],
    has_every_status: bool,
    outlooks: Vec<Outlook>,
}

/// A place in a feed's audience.
struct Ticket(Arc<ZoneFeed>, Option<Id>);

impl ZoneFeed {
    fn watch(zone: ZoneId, hub: &Arc<Hub>) -> ZoneFeed {
        let (tell, latest) = watch::channel(None);
        let hear = move |seen| {
            drop(tell.send_replace(Some(Arc::new(Frame { seen, written: OnceLock::new() }))))
        };
        let watching = hub.watch(
            zone.actor(),
            &Question::Panorama { players: Vec::new(), all: false },
            Duration::ZERO,
            hear,
        );
        ZoneFeed { latest, audience: Mutex::new((BTreeMap::new(), watching)) }
    }

    fn count(&self, player: Option<Id>, change: isize) {
        let (audience, watching) = &mut *lock(&self.audience);
        let (before, count) = (audience.len(), audience.entry(player).or_default());
        *count = count.saturating_add_signed(change);
        audience.retain(|_, count| *count > 0);
        if audience.len() != before {
            let players = audience.keys().flatten().copied().collect();
            watching.rephrase(&Question::Panorama { players, all: audience.contains_key(&None) });
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.count(self.1, -1);
    }
}

impl Subscription {
    pub(super) async fn follow_zone(&mut self, zone: ZoneId) -> Result<()> {
        let (gateway, player) = (self.reader.gateway.clone(), self.reader.player_id());
        let ticket = Ticket(
            gateway.zone_feeds.get_or(zone.actor(), || ZoneFeed::watch(zone, &gateway.hub)),
            player,
        );
        ticket.0.count(player, 1);
        let mut latest = ticket.0.latest.clone();
        loop {
            let picture = latest.borrow_and_update().clone().and_then(|frame| {
                let write = || frame.seen.open().map(|it| write(it, zone, &gateway.map()));
                frame.written.get_or_init(write).as_ref()?.picture(
                    frame.seen.tick,
                    player,
                    self.client,
                )
            });
            if let Some(picture) = picture {
                self.show(if picture.rows.is_empty() { self.blank() } else { picture }).await?;
            }
            let _ = latest.changed().await;
        }
    }
}

impl Written {
    /// `None` if it was asked for before this reader came.
    fn picture(&self, tick: Tick, player: Option<Id>, client: u64) -> Option<Picture> {
        let (mut rows, mut applied) =
            (Vec::with_capacity(self.landmarks.len() + self.craft.len()), 0);
        rows.extend(&self.landmarks);
        if let Some(player) = player {
            let outlook = self.outlooks.iter().find(|it| it.player == player)?;
            if outlook.known.is_empty() {
                return Some(Picture::default());
            }
            rows.extend(
                outlook
                    .known
                    .iter()
                    .map(|&(place, stance)| self.as_known(self.craft[place as usize], stance)),
            );
            applied = outlook.applied.iter().find(|it| it.0 == client).map_or(0, |it| it.1);
        } else {
            rows.extend(self.has_every_status.then_some(&self.craft)?);
        }
        let heading = [&self.heading, itoa::Buffer::new().format(applied)].concat();
        Some(Picture { tick, heading, is_ticking: true, sheet: self.sheet.clone(), rows })
    }

    fn as_known(&self, mut row: Row, stance: Stance) -> Row {
        let hidden: &[usize] = match stance {
            Stance::Own => &[],
            Stance::Ally | Stance::Contact | Stance::Hostile => &[STATUS],
            Stance::Charted => &[STATUS, MOTION, FIRING],
        };
        hidden.iter().for_each(|&place| row.components[place] = Span::default());
        row.components[STANCE] = self.stances[stance as usize];
        row
    }
}

fn look(kind: &str, radius: f64) -> wire::Look {
    wire::Look {
        kind: kind.into(),
        radius: rounded(radius),
        faction: None,
        design: None,
        station: None,
        body: None,
        to: None,
    }
}

fn write(panorama: Panorama, zone: ZoneId, map: &Map) -> Written {
    let Panorama { dilation, seconds, bodies, gates, craft, has_every_status, outlooks, .. } =
        panorama;
    let (mut sheet, mut landmarks) = (Sheet::default(), Vec::new());
    for (number, body) in (0..).zip(bodies).filter(|it| !it.1.is_depleted) {
        let look = sheet.component(
            "look",
            &wire::Look {
                body: Some(number),
                ..look(&format!("{:?}", body.kind).to_lowercase(), body.radius_m)
            },
        );
        let orbit = sheet.component("orbit", &body.orbit.unwrap_or([0.0, 1.0, 0.0]));
        landmarks.push(sheet.row((0, number.into()), &format!("body:{number}"), &[look, orbit]));
    }
    for (to, at, radius) in gates {
        let look = sheet
            .component("look", &wire::Look { to: Some(map.zone_name(to)), ..look("gate", radius) });
        let motion =
            sheet.component("motion", &[at.x, at.y, 0.0, 0.0, at.y.atan2(at.x)].map(rounded));
        landmarks.push(sheet.row(
            (1, to.0.into()),
            &format!("gate:{}", map.zone_name(to)),
            &[look, motion],
        ));
    }
    let craft = craft.into_iter().map(|it| write_craft(it, map, &mut sheet)).collect();
    use wire::Stance::*;
    let stances = [Own, Ally, Contact, Hostile, Charted].map(|it| sheet.component("stance", &it));
    let mut heading = format!(r#","zone":{}"#, serde_json::Value::from(map.zone_name(zone)));
    let _ = write!(heading, r#","seconds":{seconds:.4},"dilation":{dilation},"applied":"#);
    Written { heading, sheet: sheet.into(), landmarks, craft, stances, has_every_status, outlooks }
}

fn write_craft(craft: Craft, map: &Map, sheet: &mut Sheet) -> Row {
    let number = craft.station.map(|it| it.0.0);
    let look = wire::Look {
        faction: Some(map.faction_name(craft.faction)),
        design: Some(craft.design.to_string()),
        station: number.map(|it| it.to_string()),
        ..look(if number.is_some() { "station" } else { "ship" }, craft.radius_m)
    };
    let motion = craft.motion.map(|[at, velocity, nose]| {
        [at.x, at.y, velocity.x, velocity.y, nose.y.atan2(nose.x)].map(rounded)
    });
    let status = craft.status.map(|it| wire::Status {
        hull: rounded(it.hull),
        temperature: it.temperature_k.round(),
        charge: it.charge_j.round(),
        target: it.target.map(|it| it.to_string()),
        docked_at: it.docked_at.map(|it| it.0.to_string()),
        docked_in: it.docked_in.map(|it| it.to_string()),
        under_orders: it.is_under_orders,
    });
    let components = [
        Some(sheet.component("look", &look)),
        motion.map(|it| sheet.component("motion", &it)),
        craft.station.map(|it| sheet.component("orbit", &it.1)),
        Some(sheet.component("firing", &craft.is_firing)),
        status.map(|it| sheet.component("status", &it)),
    ];
    let components = components.map(Option::unwrap_or_default);
    match (craft.id, number.unwrap_or_default()) {
        (Some(id), _) => sheet.row((3, id.to_bits()), &id, &components),
        (None, number) => sheet.row((2, number.into()), &format!("station:{number}"), &components),
    }
}
