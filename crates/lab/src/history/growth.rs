//! The systems, gates and factions that a run adds to its galaxy.

use std::collections::BTreeMap;

use orrery_model::{Event, Name, Vec2};

use super::{FRAMES, Level, RunHistory};

#[derive(Default)]
pub(super) struct Growth {
    /// The added systems that are on the report's map, in the order of their numbers.
    pub systems: Vec<(Name, Vec2)>,
    /// Each gate that has been opened, as its two systems, the lower first.
    pub gates: Vec<(u32, u32)>,
    /// The systems in which nothing has happened yet. Most instances never come onto the map.
    unseen: BTreeMap<Name, Vec2>,
}

impl RunHistory {
    /// Returns a system's number, and puts the system on the map if it is new.
    pub(super) fn zone(&mut self, name: &Name) -> u32 {
        if let Some(&number) = self.zones.get(&**name) {
            return number;
        }
        let number = self.owners.len() as u32;
        let position = self.growth.unseen.remove(name).unwrap_or_default();
        self.growth.systems.push((name.clone(), position));
        self.owners.push(None);
        self.zones.insert(name.to_string(), number);
        number
    }

    pub(super) fn note_growth(&mut self, event: &Event, frame: usize) {
        match event {
            Event::SystemCreated { zone, x, y } => {
                _ = self.growth.unseen.insert(zone.clone(), Vec2::new(*x, *y))
            }
            Event::SystemRemoved { zone } => {
                self.growth.unseen.remove(zone);
                let owner = self.zones.get(&**zone).and_then(|&it| self.owners[it as usize].take());
                if let Some(owner) = owner {
                    self.systems[owner].changes[frame] -= 1;
                }
            }
            Event::GateOpened { zone, to } => {
                let [from, to] = [zone, to].map(|name| self.zone(name));
                self.growth.gates.push((from.min(to), from.max(to)));
            }
            // A faction that an upgrade has added is in the scenario's own chart already.
            Event::FactionCreated { faction } if !self.factions.contains(faction) => {
                self.factions.push(faction.clone());
                for levels in
                    [&mut self.systems, &mut self.ships, &mut self.credits, &mut self.idle]
                {
                    levels.push(Level::starting_at(0));
                }
                self.lost.push(vec![0; FRAMES]);
            }
            _ => {}
        }
    }
}
