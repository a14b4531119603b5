//! The account view: a player's credits, ships, jobs, offers and hangars.

use orrery_protocol::wire::COMPONENTS;

use super::snapshot::{JsonArena, RowKey, ViewSnapshot, components};
use super::{ServedSubscription, ViewSink};
use crate::problem::Result;
use crate::state::accounts::{self, TimedPlayerState};
use crate::state::belongings;
use crate::util::fingerprint;

impl<S: ViewSink> ServedSubscription<S> {
    pub(super) async fn follow_account(&mut self, player: Option<String>) -> Result<()> {
        let account = self.principal.account_of(player.as_deref()).await?;
        let mut player_state = account.player_state.clone();
        loop {
            let turn = self.turn().await;
            let latest = player_state.borrow_and_update().clone().expect("it was waited for");
            let TimedPlayerState { tick, state: own } = &*latest;
            let map = self.principal.gateway.map_that(|map| accounts::is_on_map(own, map)).await;
            let mut arena = JsonArena::default();
            let key = |group, number| RowKey { group, number };
            let summary = arena.component(COMPONENTS.account, &accounts::summary(own, &map));
            let mut rows = vec![arena.row(key(0, 0), &account.id, components![summary])];
            for (&ship, it) in &own.ships {
                let holding =
                    arena.component(COMPONENTS.holding, &accounts::holding(ship, it, &map));
                rows.push(arena.row(key(1, ship.to_bits()), &ship, components![holding]));
            }
            for (&number, it) in &own.jobs {
                let job = arena.component(COMPONENTS.job, &map.accepted_job(it));
                rows.push(arena.row(key(2, number), &format!("job:{number}"), components![job]));
            }
            for (&id, terms) in &own.offers {
                let offer = arena.component(COMPONENTS.offer, &belongings::offer(id, terms));
                rows.push(arena.row(
                    key(3, id.to_bits()),
                    &format!("offer:{id}"),
                    components![offer],
                ));
            }
            let mut lots = Vec::from_iter(
                belongings::stored(own, &map).map(|(id, lot)| (fingerprint(&id), id, lot)),
            );
            lots.sort_by_key(|&(number, ..)| number);
            for (number, id, lot) in lots {
                let stored = arena.component(COMPONENTS.stored, &lot);
                rows.push(arena.row(key(4, number), &id, components![stored]));
            }
            self.show(ViewSnapshot::new(*tick, arena.into(), rows), turn).await?;
            let _ = player_state.changed().await;
        }
    }
}
