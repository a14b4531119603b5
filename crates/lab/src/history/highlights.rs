//! Gathers a run's battles, and puts the events that are worth telling into words.

use std::collections::BTreeMap;

use orrery_model::{Event, Takeover};

/// At most this many major headlines are kept, and as many minor ones.
const MAX_HEADLINES: usize = 5000;
/// Losses in one system are one battle if no lull between them is longer than this.
const LULL_S: f64 = 900.0;

#[derive(Default)]
pub(super) struct Highlights {
    pub headlines: Vec<Headline>,
    /// How many minor headlines there were, including those that were not kept.
    pub minor_count: usize,
    /// How many major headlines there were, including those that were not kept.
    pub major_count: usize,
    pub battles: Vec<BattleRecord>,
    /// For each system, the index of its latest battle.
    latest: BTreeMap<u32, usize>,
}

/// One event, in words.
pub(super) struct Headline {
    pub seconds: f64,
    pub kind: &'static str,
    pub text: String,
    is_major: bool,
}

/// A series of losses in one system. Its times are in seconds.
pub(super) struct BattleRecord {
    pub began: f64,
    ended: f64,
    pub zone: u32,
    /// How many ships and stations each faction lost.
    pub lost: BTreeMap<usize, u64>,
}

impl Highlights {
    pub fn note_loss(&mut self, seconds: f64, zone: u32, faction: usize) {
        let ongoing = self
            .latest
            .get(&zone)
            .copied()
            .filter(|&it| seconds - self.battles[it].ended <= LULL_S);
        let index = ongoing.unwrap_or_else(|| {
            self.battles.push(BattleRecord {
                began: seconds,
                ended: seconds,
                zone,
                lost: BTreeMap::new(),
            });
            self.battles.len() - 1
        });
        self.latest.insert(zone, index);
        self.battles[index].ended = seconds;
        *self.battles[index].lost.entry(faction).or_default() += 1;
    }

    pub fn note(&mut self, seconds: f64, event: &Event) {
        let Some(headline) = headline(seconds, event) else { return };
        let count = if headline.is_major { &mut self.major_count } else { &mut self.minor_count };
        *count += 1;
        if *count <= MAX_HEADLINES {
            self.headlines.push(headline);
        }
    }
}

/// Puts an event into words, if it is worth telling.
fn headline(seconds: f64, event: &Event) -> Option<Headline> {
    let major = |kind, text| Headline { seconds, kind, text, is_major: true };
    let minor = |kind, text| Headline { seconds, kind, text, is_major: false };
    Some(match event {
        Event::WarDeclared { by, on, is_coalition: true } => {
            major("war", format!("{by} joins the coalition against {on}"))
        }
        Event::WarDeclared { by, on, .. } => major("war", format!("{by} declares war on {on}")),
        Event::PeaceMade { by, with } => major("peace", format!("{by} makes peace with {with}")),
        Event::FactionFell { faction } => {
            major("fall", format!("{faction} has lost its last system"))
        }
        Event::OwnerChanged { zone, from: Some(from), to, cause: Takeover::Revolt } => {
            major("revolt", format!("{zone} rises against {from}, and returns to {to}"))
        }
        Event::OwnerChanged { zone, from: Some(from), to, .. } => {
            major("conquest", format!("{to} takes {zone} from {from}"))
        }
        Event::StationFounded { zone, faction, station } => {
            major("station", format!("{faction} founds a station in {zone}: {station}"))
        }
        Event::FactionCreated { faction } => major("faction", format!("{faction} is founded")),
        Event::GateOpened { zone, to } => {
            minor("gate", format!("A gate opens from {zone} to {to}"))
        }
        Event::GateClosed { zone, to } => {
            minor("gate", format!("The gate from {zone} to {to} closes"))
        }
        Event::SiegeBegun { zone, by } => minor("siege", format!("{by} lays siege to {zone}")),
        Event::SiegeLifted { zone } => minor("siege", format!("The siege of {zone} is lifted")),
        Event::BlockadeBegun { zone, by } => minor("blockade", format!("{by} closes {zone}")),
        Event::BlockadeLifted { zone } => minor("blockade", format!("{zone} is open again")),
        Event::TollSet { faction, credits } => {
            minor("toll", format!("{faction} sets its toll to {credits}"))
        }
        _ => return None,
    })
}
