//! An operator stops the world, restores it to an earlier tick, and serves the copy.

use orrery_cluster::{StoreReplay, pack_checkpoint};
use orrery_kernel::Tick;
use orrery_store::{Build, CommandNumber, Error, Packed, RestorePoint, Store};

use crate::database::Database;
use crate::lanes::Sabotage;
use crate::simulation::Simulation;
use crate::world::{Gossip, Input};

fn command_of(input: &Packed) -> Result<Option<CommandNumber>, Error> {
    Ok(match input.open()? {
        Input::Command { client, sequence } => Some(CommandNumber { client, sequence }),
        Input::Poison => None,
    })
}

impl Simulation {
    pub fn restore(&mut self) {
        let mut history = self.store.history().unwrap();
        let checkpoint = history.checkpoints().unwrap().remove(0);
        let end = history.view().unwrap().event_range.until;
        let tick =
            checkpoint.tick.after(self.rng.below((end.0 - checkpoint.tick.0) as usize + 1) as u64);
        // Its checkpoint may be the one that was damaged on purpose.
        let Ok(mut replay) = StoreReplay::from(&Gossip::default(), &mut history, &checkpoint)
        else {
            return;
        };
        replay.run_until(tick, false).unwrap();
        let (manifest, parts) = pack_checkpoint(0, &replay.save());
        let keeps_cursors = self.lanes.sabotage == Sabotage::NoCursorRewind;
        let point = RestorePoint {
            build: &Build::default(),
            manifest: &manifest,
            parts: &parts,
            outage_until: None::<Tick>,
            command_of: if keeps_cursors { |_| Ok(None) } else { command_of },
        };
        let mut copy = Database::new(false);
        history.restore(&mut Store::new(Box::new(copy.clone())), &point).unwrap();
        drop(history);

        self.kill(|_| true);
        // What the old shards still have on its way goes to the old store.
        self.lanes.store_generation += 1;
        self.database.replace_rows(copy.all_rows());
        self.checker.go_back_to(tick);
        self.checker.count("restores");
    }
}
