//! A running copy of a player's or the registrar's account, shared by all who need it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use orrery_kernel::{Id, Tick};
use orrery_model::Holder;
use orrery_model::sight::{Holding, Portfolio, Question, Receipt, Statement};
use tokio::sync::watch;

use crate::hub::{Hub, Seen, Watching};
use crate::map::Map;
use crate::wire;

pub(crate) struct Account {
    pub id: Id,
    /// `None` until the first answer, and for the registrar.
    pub portfolio: watch::Receiver<Option<Arc<(Tick, Portfolio)>>>,
    pub receipts: watch::Receiver<Receipts>,
    _watching: Watching,
}

#[derive(Default)]
pub(crate) struct Receipts {
    latest: VecDeque<Receipt>,
    issued: u64,
}

impl Receipts {
    pub fn find(&self, client: u64, sequence: u64) -> Option<Receipt> {
        self.latest.iter().rev().find(|it| (it.0, it.1) == (client, sequence)).copied()
    }

    pub fn have_overflowed(&self) -> bool {
        self.issued > self.latest.len() as u64
    }
}

impl Account {
    pub fn watch(id: Id, hub: &Arc<Hub>) -> Account {
        let ((revise, portfolio), (issue, receipts)) =
            (watch::channel(None), watch::channel(Receipts::default()));
        let hear = move |seen: Seen| {
            let Some(Statement { player, receipts, issued, kept }) = seen.open() else { return };
            player
                .into_iter()
                .for_each(|it| drop(revise.send_replace(Some(Arc::new((seen.tick, *it))))));
            issue.send_if_modified(|own| {
                let fresh =
                    issued.saturating_sub(std::mem::replace(&mut own.issued, issued)) as usize;
                own.latest.extend(&receipts[receipts.len().saturating_sub(fresh)..]);
                own.latest.drain(..own.latest.len().saturating_sub(kept));
                fresh > 0
            });
        };
        Account {
            id,
            portfolio,
            receipts,
            _watching: hub.watch(id, &Question::Statement, Duration::ZERO, hear),
        }
    }

    /// Of a player whose first answer has come.
    pub fn read<T>(&self, read: impl FnOnce(&Portfolio) -> T) -> T {
        read(&self.portfolio.borrow().as_ref().expect("it was waited for").1)
    }
}

pub(crate) fn summary(own: &Portfolio, map: &Map) -> wire::Account {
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
    Holding { design, holder, fleet, .. }: &Holding,
    map: &Map,
) -> wire::Holding {
    let (zone, journey) = match *holder {
        Holder::Zone(zone) => (Some(map.zone_name(zone)), None),
        Holder::Journey(journey) => (None, Some(journey.to_string())),
    };
    wire::Holding {
        ship: ship.to_string(),
        design: design.to_string(),
        zone,
        journey,
        fleet: fleet.as_ref().map(ToString::to_string),
    }
}
