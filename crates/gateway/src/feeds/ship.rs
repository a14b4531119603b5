//! One ship from the inside.

use std::sync::Arc;
use std::time::Duration;

use orrery_kernel::{Id, Tick};
use orrery_model::sight::{ActorQuery, ShipView};
use orrery_model::{Lot, ZoneId};
use tokio::sync::watch;

use super::Subscription;
use crate::commands::actions;
use crate::problem::Result;
use crate::view_snapshot::{JsonArena, JsonSpan, ViewSnapshot, rounded};
use crate::wire;

const PAUSE: Duration = Duration::from_millis(200);
/// Each view is a worker's work. So after every so many of a subject's subscriptions, the next ones are slower.
const VIEWS_AT_FULL_RATE: usize = 64;
/// Of each list, so that the ship fits in a message.
const MAX_LISTED: usize = 200;

impl Subscription {
    pub(super) async fn follow_ship(&mut self, ship: Id, zone: ZoneId) -> Result<()> {
        let (tell, mut latest) = watch::channel(None);
        let player = self.principal.player_id();
        let hear = move |seen| drop(tell.send_replace(Some(seen)));
        let counted = self.principal.allowance.ship_views.clone();
        let pause = PAUSE * (Arc::strong_count(&counted) - 1).div_ceil(VIEWS_AT_FULL_RATE) as u32;
        let _watching = self.principal.gateway.shard_client.watch(
            zone.actor(),
            &ActorQuery::ShipView { ship, player },
            pause,
            hear,
        );
        loop {
            let _ = latest.changed().await;
            let turn = self.turn().await;
            let snapshot =
                latest.borrow_and_update().as_ref().map(|seen| draw(seen.tick, ship, seen.open()));
            self.show(snapshot.expect("it has changed"), turn).await?;
        }
    }
}

fn draw(tick: Tick, ship: Id, ship_view: Option<ShipView>) -> ViewSnapshot {
    let Some(ShipView {
        cells,
        hull_hp: [hp, most_hp],
        power,
        fittings,
        cargo,
        contacts,
        adverts,
        loose,
    }) = ship_view
    else {
        return ViewSnapshot::still(tick, Default::default(), Vec::new());
    };
    let lot = |lot: &Lot| wire::Lot {
        kind: lot.kind().to_string(),
        units: if let Lot::Stack { units, .. } = lot { *units } else { 1 },
        item: if let Lot::Item(item) = lot { Some(item.id.to_string()) } else { None },
    };
    let advert = |it: orrery_model::Advert| {
        let range = it.range.map(|it| [*it.start(), *it.end()]);
        Some(wire::Advert {
            id: it.id,
            action: actions::to_wire(it.action)?,
            range,
            available: it.is_available,
        })
    };
    let sensors = wire::Sensors {
        contacts: contacts.iter().take(MAX_LISTED).map(Id::to_string).collect(),
        loose: loose
            .iter()
            .take(MAX_LISTED)
            .map(|(kind, at)| wire::LooseLot {
                kind: kind.to_string(),
                position: [at.x.round(), at.y.round()],
            })
            .collect(),
    };
    let power =
        power.map(|it| [it.charge_j, it.capacity_j, it.output_w, it.drawn_w].map(f64::round));
    let mut arena = JsonArena::default();
    let places = cells.iter().map(|it| it.0).collect();
    let components = [
        arena.component("hull", &wire::Hull { cells: places, hp: hp.round(), most_hp }),
        arena.component("heat", &Vec::from_iter(cells.iter().map(|it| it.1.round() as i64))),
        arena.component("armour", &Vec::from_iter(cells.iter().map(|it| it.2.round() as i64))),
        power.map_or(JsonSpan::default(), |[charge, capacity, output, drawn]| {
            arena.component("power", &wire::Power { charge, capacity, output, drawn })
        }),
        arena.component("cargo", &Vec::from_iter(cargo.iter().take(MAX_LISTED).map(lot))),
        arena.component("sensors", &sensors),
        arena.component(
            "actions",
            &Vec::from_iter(adverts.into_iter().filter_map(advert).take(MAX_LISTED)),
        ),
    ];
    let mut rows = vec![arena.row((0, 0), &ship, &components)];
    let parent = arena.component("parent", &ship);
    for (number, (fitting, cells, running)) in (0..).zip(fittings) {
        let item = fitting.item;
        let facing = actions::facing_to_wire(fitting.facing);
        let kind = item.kind.to_string();
        let quality = rounded(item.quality);
        let hp = item.durability_hp.round();
        let fitting = arena.component(
            "fitting",
            &wire::Fitting { number, kind, cells, facing, quality, hp, running },
        );
        rows.push(arena.row((1, number.into()), &item.id.to_string(), &[parent, fitting]));
    }
    ViewSnapshot::still(tick, arena.into(), rows)
}
