//! The events worth telling, in words, and the battles.

use std::collections::BTreeMap;

use orrery_model::{Event, Takeover};

/// Of each rank.
const MAX_TOLD: usize = 5000;
/// Losses in one system with no longer a lull than this are one battle.
const LULL_S: f64 = 900.0;

#[derive(Default)]
pub(super) struct Highlights {
    /// Seconds, the kind of news, and the news.
    pub lines: Vec<(f64, &'static str, String)>,
    /// How many there were: of minor news, and of major.
    pub counts: [usize; 2],
    pub battles: Vec<Battle>,
    /// By system, its latest battle.
    latest: BTreeMap<u32, usize>,
}

pub(super) struct Battle {
    pub began: f64,
    ended: f64,
    pub zone: u32,
    /// By faction.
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
            self.battles.push(Battle {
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
        let Some((is_major, kind, text)) = tell(event) else { return };
        let count = &mut self.counts[usize::from(is_major)];
        *count += 1;
        self.lines.extend((*count <= MAX_TOLD).then_some((seconds, kind, text)));
    }
}

fn tell(event: &Event) -> Option<(bool, &'static str, String)> {
    Some(match event {
        Event::WarDeclared { by, on, is_coalition: true } => {
            (true, "war", format!("{by} joins the coalition against {on}"))
        }
        Event::WarDeclared { by, on, .. } => (true, "war", format!("{by} declares war on {on}")),
        Event::PeaceMade { by, with } => (true, "peace", format!("{by} makes peace with {with}")),
        Event::FactionFell { faction } => {
            (true, "fall", format!("{faction} has lost its last system"))
        }
        Event::OwnerChanged { zone, from: Some(from), to, cause: Takeover::Revolt } => {
            (true, "revolt", format!("{zone} rises against {from}, and returns to {to}"))
        }
        Event::OwnerChanged { zone, from: Some(from), to, .. } => {
            (true, "conquest", format!("{to} takes {zone} from {from}"))
        }
        Event::StationFounded { zone, faction, station } => {
            (true, "station", format!("{faction} founds a station in {zone}: {station}"))
        }
        Event::SiegeBegun { zone, by } => (false, "siege", format!("{by} lays siege to {zone}")),
        Event::SiegeLifted { zone } => (false, "siege", format!("The siege of {zone} is lifted")),
        Event::BlockadeBegun { zone, by } => (false, "blockade", format!("{by} closes {zone}")),
        Event::BlockadeLifted { zone } => (false, "blockade", format!("{zone} is open again")),
        Event::TollSet { faction, credits } => {
            (false, "toll", format!("{faction} sets its toll to {credits}"))
        }
        _ => return None,
    })
}
