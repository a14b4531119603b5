//! A running copy of a player's or the registrar's account, shared by all who need it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use orrery_kernel::{Id, Tick};
use orrery_model::ShipHolder;
use orrery_model::sight::{AccountUpdate, ActorQuery, OwnedShip, PlayerState, Receipt};
use orrery_protocol::wire;
use tokio::sync::watch;

use crate::state::map::GalaxyMap;
use crate::state::shard_client::{RawUpdate, ShardClient, WatchGuard};
use crate::util::lock;

/// Follows one account's state and receipts, for as long as anyone holds it.
pub(crate) struct AccountCopy {
    pub id: Id,
    /// This is `None` until the first answer has come, and always for the registrar.
    pub player_state: watch::Receiver<Option<Arc<TimedPlayerState>>>,
    /// This channel changes whenever receipts may have been issued that were not passed on.
    gaps: watch::Receiver<()>,
    awaited: Arc<AwaitedReceipts>,
    _watch_guard: WatchGuard,
}

/// A player's state as it was at one tick.
pub(crate) struct TimedPlayerState {
    pub tick: Tick,
    pub state: PlayerState,
}

/// The receipts that commands wait for, by client and sequence number.
type AwaitedReceipts = Mutex<HashMap<(u64, u64), watch::Sender<Option<Receipt>>>>;

/// One command's wait for its receipt.
pub(crate) struct AwaitedReceipt {
    pub receipt: watch::Receiver<Option<Receipt>>,
    pub gaps: watch::Receiver<()>,
    key: (u64, u64),
    awaited: Arc<AwaitedReceipts>,
}

impl Drop for AwaitedReceipt {
    fn drop(&mut self) {
        let mut awaited = lock(&self.awaited);
        // The receiver must be dropped under the lock. Otherwise two waits that end at once could
        // each count the other, and neither remove the entry.
        self.receipt = watch::channel(None).1;
        if awaited.get(&self.key).is_some_and(|it| it.is_closed()) {
            awaited.remove(&self.key);
        }
    }
}

impl AccountCopy {
    pub fn watch(id: Id, shard_client: &Arc<ShardClient>) -> AccountCopy {
        let (state_sender, player_state) = watch::channel(None::<Arc<TimedPlayerState>>);
        let (gap_sender, gaps) = watch::channel(());
        let awaited = Arc::<AwaitedReceipts>::default();
        let waiters = awaited.clone();
        let on_update = move |update: RawUpdate| {
            // The actor of a deleted player ends, and answers no more.
            let last_account_update = || {
                let last = state_sender.borrow().as_ref()?.state.clone();
                let player = Some(Box::new(PlayerState { is_deleted: true, ..last }));
                Some(AccountUpdate { player, receipts: Vec::new(), has_gap: true })
            };
            let Some(account_update) = update.decode().or_else(last_account_update) else { return };
            if let Some(player) = account_update.player {
                state_sender.send_replace(Some(Arc::new(TimedPlayerState {
                    tick: update.tick,
                    state: *player,
                })));
            }
            let waiters = lock(&waiters);
            for receipt in account_update.receipts {
                if let Some(waiter) = waiters.get(&(receipt.client, receipt.sequence)) {
                    waiter.send_replace(Some(receipt));
                }
            }
            if account_update.has_gap {
                gap_sender.send_replace(());
            }
        };
        let _watch_guard =
            shard_client.watch(id, &ActorQuery::AccountUpdate, Duration::ZERO, on_update);
        AccountCopy { id, player_state, gaps, awaited, _watch_guard }
    }

    /// Begins to wait for a receipt. It must be called before the command is sent, so that the
    /// receipt cannot slip by.
    pub fn await_receipt(&self, client: u64, sequence: u64) -> AwaitedReceipt {
        let key = (client, sequence);
        let receipt = lock(&self.awaited).entry(key).or_default().subscribe();
        let mut gaps = self.gaps.clone();
        gaps.mark_unchanged();
        AwaitedReceipt { receipt, gaps, key, awaited: self.awaited.clone() }
    }

    /// Reads the state of a player, whose first answer must have come.
    pub fn read<T>(&self, read: impl FnOnce(&PlayerState) -> T) -> T {
        read(&self.player_state.borrow().as_ref().expect("it was waited for").state)
    }
}

pub(crate) fn summary(own: &PlayerState, map: &GalaxyMap) -> wire::Account {
    wire::PlainAccount {
        name: own.name.to_string(),
        faction: map.faction_name(own.faction),
        corporation: own.corporation.map(|it| it.to_string()),
        credits: own.credits,
        banned: own.is_banned,
        presence: format!("{:?}", own.presence).to_lowercase(),
        standings: (own.standings.iter())
            .map(|(&faction, standing)| (map.faction_name(faction), standing.name().into()))
            .collect(),
    }
    .build()
}

pub(crate) fn holding(ship: Id, owned: &OwnedShip, map: &GalaxyMap) -> wire::Holding {
    let OwnedShip { design, holder, fleet, .. } = owned;
    let journey = owned.journey().map(|journey| journey.to_string());
    let zone = match *holder {
        ShipHolder::Zone(zone) => journey.is_none().then(|| map.zone_name(zone)),
        ShipHolder::Journey(_) => None,
    };
    wire::PlainHolding {
        ship: ship.to_string(),
        design: design.to_string(),
        zone,
        journey,
        fleet: fleet.as_ref().map(ToString::to_string),
    }
    .build()
}

/// Whether a map has the player's faction and every system in which the player has a ship.
pub(crate) fn is_on_map(own: &PlayerState, map: &GalaxyMap) -> bool {
    let is_known = |ship: &OwnedShip| match ship.holder {
        ShipHolder::Zone(zone) => map.chart.atlas.has(zone),
        ShipHolder::Journey(_) => true,
    };
    own.faction.index() < map.chart.factions.len() && own.ships.values().all(is_known)
}
