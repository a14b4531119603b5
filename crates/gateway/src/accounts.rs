//! A running copy of a player's or the registrar's account, shared by all who need it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use orrery_kernel::{Id, Tick};
use orrery_model::ShipHolder;
use orrery_model::sight::{AccountUpdate, ActorQuery, OwnedShip, PlayerState, Receipt};
use tokio::sync::watch;

use crate::map::GalaxyMap;
use crate::shard_client::{RawUpdate, ShardClient, Watching};
use crate::{lock, wire};

pub(crate) struct AccountCopy {
    pub id: Id,
    /// `None` until the first answer, and for the registrar.
    pub player_state: watch::Receiver<Option<Arc<(Tick, PlayerState)>>>,
    /// Changes whenever receipts may have been issued that were not passed on.
    gaps: watch::Receiver<()>,
    awaited: Arc<Awaited>,
    _watching: Watching,
}

/// By client and sequence number.
type Awaited = Mutex<HashMap<(u64, u64), watch::Sender<Option<Receipt>>>>;

/// One command's wait for its receipt.
pub(crate) struct AwaitedReceipt {
    pub receipt: watch::Receiver<Option<Receipt>>,
    pub gaps: watch::Receiver<()>,
    key: (u64, u64),
    awaited: Arc<Awaited>,
}

impl Drop for AwaitedReceipt {
    fn drop(&mut self) {
        let mut awaited = lock(&self.awaited);
        // The receiver must go under the lock, or two that end at once could each count the other.
        self.receipt = watch::channel(None).1;
        if awaited.get(&self.key).is_some_and(|it| it.is_closed()) {
            awaited.remove(&self.key);
        }
    }
}

impl AccountCopy {
    pub fn watch(id: Id, shard_client: &Arc<ShardClient>) -> AccountCopy {
        let (revise, player_state) = watch::channel(None::<Arc<(Tick, PlayerState)>>);
        let (note_gap, gaps) = watch::channel(());
        let awaited = Arc::<Awaited>::default();
        let waiters = awaited.clone();
        let hear = move |seen: RawUpdate| {
            // The actor of a deleted player ends, and answers no more.
            let last_account_update = || {
                let last = revise.borrow().as_ref()?.1.clone();
                let player = Some(Box::new(PlayerState { is_deleted: true, ..last }));
                Some(AccountUpdate { player, receipts: Vec::new(), has_gap: true })
            };
            let Some(account_update) = seen.open().or_else(last_account_update) else { return };
            if let Some(player) = account_update.player {
                revise.send_replace(Some(Arc::new((seen.tick, *player))));
            }
            let waiters = lock(&waiters);
            for receipt @ Receipt { client, sequence, .. } in account_update.receipts {
                if let Some(waiter) = waiters.get(&(client, sequence)) {
                    waiter.send_replace(Some(receipt));
                }
            }
            if account_update.has_gap {
                note_gap.send_replace(());
            }
        };
        let _watching = shard_client.watch(id, &ActorQuery::AccountUpdate, Duration::ZERO, hear);
        AccountCopy { id, player_state, gaps, awaited, _watching }
    }

    /// Must be called before the command is sent, so that its receipt cannot slip by.
    pub fn await_receipt(&self, client: u64, sequence: u64) -> AwaitedReceipt {
        let key = (client, sequence);
        let receipt = lock(&self.awaited).entry(key).or_default().subscribe();
        let mut gaps = self.gaps.clone();
        gaps.mark_unchanged();
        AwaitedReceipt { receipt, gaps, key, awaited: self.awaited.clone() }
    }

    /// Of a player whose first answer has come.
    pub fn read<T>(&self, read: impl FnOnce(&PlayerState) -> T) -> T {
        read(&self.player_state.borrow().as_ref().expect("it was waited for").1)
    }
}

pub(crate) fn summary(own: &PlayerState, map: &GalaxyMap) -> wire::Account {
    wire::Account {
        name: own.name.to_string(),
        faction: map.faction_name(own.faction),
        corporation: own.corporation.map(|it| it.to_string()),
        credits: own.credits,
        banned: own.is_banned,
        presence: format!("{:?}", own.presence).to_lowercase(),
    }
}

pub(crate) fn holding(
    ship: Id,
    OwnedShip { design, holder, fleet, .. }: &OwnedShip,
    map: &GalaxyMap,
) -> wire::Holding {
    let (zone, journey) = match *holder {
        ShipHolder::Zone(zone) => (Some(map.zone_name(zone)), None),
        ShipHolder::Journey(journey) => (None, Some(journey.to_string())),
    };
    wire::Holding {
        ship: ship.to_string(),
        design: design.to_string(),
        zone,
        journey,
        fleet: fleet.as_ref().map(ToString::to_string),
    }
}
