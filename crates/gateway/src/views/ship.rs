//! The ship view, which shows one ship from the inside, and the view of that ship's contacts.

use std::sync::Arc;
use std::time::Duration;

use orrery_kernel::{Id, Tick};
use orrery_model::sight::{ActorQuery, ContactScan, ShipView};
use orrery_model::{Lot, ZoneId};
use orrery_protocol::wire::{self, COMPONENTS};
use orrery_replication::json::rounded;
use tokio::sync::watch;

use super::{ServedSubscription, ViewSink};
use crate::commands::actions;
use crate::problem::Result;
use crate::state::shard_client::RawUpdate;
use crate::views::snapshot::{JsonArena, RowKey, ViewSnapshot, components};

const VIEW_INTERVAL: Duration = Duration::from_millis(200);
/// Each view is work for a worker. So after every this many of a subject's subscriptions to ships,
/// the next ones are slower.
const VIEWS_AT_FULL_RATE: usize = 64;
/// Each list is cut to this length, so that the ship fits in a message.
const MAX_LISTED: usize = 200;

impl<S: ViewSink> ServedSubscription<S> {
    pub(super) async fn follow_ship(&mut self, ship: Id, zone: ZoneId) -> Result<()> {
        let query = ActorQuery::ShipView { ship, player: self.principal.player_id() };
        self.follow_slowly(zone, query, |update| draw(update.tick, ship, update.decode())).await
    }

    pub(super) async fn follow_contacts(&mut self, ship: Id, zone: ZoneId) -> Result<()> {
        let query = ActorQuery::Scans { ship, player: self.principal.player_id() };
        self.follow_slowly(zone, query, draw_scans).await
    }

    async fn follow_slowly(
        &mut self,
        zone: ZoneId,
        query: ActorQuery,
        draw: impl Fn(&RawUpdate) -> ViewSnapshot,
    ) -> Result<()> {
        let (sender, mut latest) = watch::channel(None);
        let on_update = move |update| drop(sender.send_replace(Some(update)));
        let counted = self.principal.allowance.ship_views.clone();
        let pause =
            VIEW_INTERVAL * (Arc::strong_count(&counted) - 1).div_ceil(VIEWS_AT_FULL_RATE) as u32;
        let _watch_guard =
            self.principal.gateway.shard_client.watch(zone.actor(), &query, pause, on_update);
        loop {
            let _ = latest.changed().await;
            let turn = self.turn().await;
            let snapshot = latest.borrow_and_update().as_ref().map(&draw);
            self.show(snapshot.expect("it has changed"), turn).await?;
        }
    }
}

fn draw_scans(update: &RawUpdate) -> ViewSnapshot {
    let mut scans: Vec<ContactScan> = update.decode().unwrap_or_default();
    scans.sort_by_key(|scan| scan.contact);
    let mut arena = JsonArena::default();
    let mut rows = Vec::new();
    for ContactScan { contact, information, armour, fittings } in scans {
        let scan = wire::PlainScan {
            // It is rounded down, so that it never promises what the scan lacks.
            information: (f64::from(information) * 100.0).floor() / 100.0,
            cells: armour.as_ref().map(|cells| cells.iter().map(|&(place, _)| place).collect()),
            armour: armour.map(|cells| cells.iter().map(|(_, hp)| hp.round()).collect()),
            fittings: fittings.map(|kinds| kinds.iter().map(ToString::to_string).collect()),
        };
        let scan = arena.component(COMPONENTS.scan, &scan.build());
        let key = RowKey { group: 0, number: contact.to_bits() };
        rows.push(arena.row(key, &contact, components![scan]));
    }
    ViewSnapshot::new(update.tick, arena.into(), rows)
}

fn draw(tick: Tick, ship: Id, ship_view: Option<ShipView>) -> ViewSnapshot {
    let Some(ShipView {
        cells,
        hull_hp: [hp, most_hp],
        power,
        fittings,
        numbering,
        cargo,
        contacts,
        adverts,
        loose,
    }) = ship_view
    else {
        return ViewSnapshot::new(tick, Default::default(), Vec::new());
    };
    let lot = |(number, lot): &(u16, Lot)| {
        wire::PlainLot {
            kind: lot.kind().to_string(),
            units: if let Lot::Stack { units, .. } = lot { *units } else { 1 },
            item: if let Lot::Item(item) = lot { Some(item.id.to_string()) } else { None },
            number: *number,
        }
        .build()
    };
    let advert = |it: orrery_model::Advert| {
        let range = it.range.map(|it| [*it.start(), *it.end()]);
        Some(
            wire::PlainAdvert {
                id: it.id,
                action: actions::to_wire(it.action)?,
                range,
                available: it.is_available,
            }
            .build(),
        )
    };
    let sensors = wire::PlainSensors {
        contacts: contacts.iter().take(MAX_LISTED).map(Id::to_string).collect(),
        loose: loose
            .iter()
            .take(MAX_LISTED)
            .map(|(kind, at)| {
                wire::PlainLooseLot {
                    kind: kind.to_string(),
                    position: [at.x.round(), at.y.round()],
                }
                .build()
            })
            .collect(),
    }
    .build();
    let power = power.map(|power| wire::PlainPower {
        charge: power.charge_j.round(),
        capacity: power.capacity_j.round(),
        output: power.output_w.round(),
        drawn: power.drawn_w.round(),
    });
    let places = cells.iter().map(|&(place, _, _)| place).collect();
    let hull = wire::PlainHull { cells: places, hp: hp.round(), most_hp };
    let cargo = cargo.iter().take(MAX_LISTED).map(lot).collect();
    let adverts = adverts.into_iter().filter_map(advert).take(MAX_LISTED).collect();

    let mut arena = JsonArena::default();
    let slots = components![
        arena.component(COMPONENTS.hull, &hull.build()),
        arena.integers(COMPONENTS.heat, cells.iter().map(|&(_, temperature_k, _)| temperature_k)),
        arena.integers(COMPONENTS.armour, cells.iter().map(|&(_, _, armour)| armour)),
        power.map(|power| arena.component(COMPONENTS.power, &power.build())).unwrap_or_default(),
        arena.component(COMPONENTS.cargo, &cargo),
        arena.component(COMPONENTS.sensors, &sensors),
        arena.component(COMPONENTS.actions, &adverts)
    ];
    let mut rows = vec![arena.row(RowKey { group: 0, number: 0 }, &ship, slots)];
    let parent = arena.component(COMPONENTS.parent, &ship.to_string());
    // Rows must be in the order of their keys, and numbers that have run out start again from 0.
    let mut fittings = Vec::from_iter(numbering.fittings().zip(fittings));
    fittings.sort_by_key(|(number, _)| *number);
    for (number, (fitting, cells, running)) in fittings {
        let item = fitting.item;
        let facing = actions::facing_to_wire(fitting.facing);
        let kind = item.kind.to_string();
        let quality = rounded(item.quality);
        let hp = item.durability_hp.round();
        let fitting = arena.component(
            COMPONENTS.fitting,
            &wire::PlainFitting { number, kind, cells, facing, quality, hp, running }.build(),
        );
        rows.push(arena.row(
            RowKey { group: 1, number: number.into() },
            &item.id.to_string(),
            components![parent, fitting],
        ));
    }
    ViewSnapshot::new(tick, arena.into(), rows)
}
