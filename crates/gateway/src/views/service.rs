//! A service's view, which is made for its one reader.

use std::time::Duration;

use orrery_protocol::wire::COMPONENTS;
use serde_json::Value;
use tokio::sync::watch;

use super::snapshot::{JsonArena, RowKey, ViewSnapshot, components};
use super::{ServedSubscription, ViewSink};
use crate::problem::Result;
use crate::queries::shown;
use crate::state::shard_client::RawUpdate;

const VIEW_INTERVAL: Duration = Duration::from_millis(200);

impl<S: ViewSink> ServedSubscription<S> {
    pub(super) async fn follow_service(&mut self, service: &str, query: &Value) -> Result<()> {
        let (actor, query) = self.principal.service_query(service, query).await?;
        let (sender, mut views) = watch::channel(None);
        let on_update = move |update: RawUpdate| {
            if let Some(view) = update.decode() {
                sender.send_replace(Some((update.tick, view)));
            }
        };
        let _guard =
            self.principal.gateway.shard_client.watch(actor, &query, VIEW_INTERVAL, on_update);
        loop {
            let _ = views.changed().await;
            let turn = self.turn().await;
            let Some((tick, view)) = views.borrow_and_update().clone() else { continue };
            let mut arena = JsonArena::default();
            let data = arena.component(COMPONENTS.data, &shown(view, &self.principal)?);
            let row = arena.row(RowKey { group: 0, number: 0 }, &service, components![data]);
            self.show(ViewSnapshot::new(tick.max(self.tick), arena.into(), vec![row]), turn)
                .await?;
        }
    }
}
