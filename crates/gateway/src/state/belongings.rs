//! Describes items, hangars and offers to clients.

use orrery_galaxy::Rarity;
use orrery_kernel::Id;
use orrery_model::sight::PlayerState;
use orrery_model::{Item, ItemSummary, Name, OfferTerms};
use orrery_protocol::wire;

use crate::state::map::GalaxyMap;

fn described(id: String, kind: &Name, quality: f64, durability_hp: f64) -> wire::Item {
    let rarity = Rarity::of(quality).to_string();
    wire::PlainItem { id, kind: kind.to_string(), quality, rarity, durability_hp }.build()
}

pub(crate) fn item(item: &Item) -> wire::Item {
    described(item.id.to_string(), &item.kind, item.quality, item.durability_hp)
}

/// Every lot in a player's hangars, with an id that stays the same while the lot is there.
pub(crate) fn stored<'a>(
    own: &'a PlayerState,
    map: &'a GalaxyMap,
) -> impl Iterator<Item = (String, wire::Stored)> + 'a {
    own.hangars.iter().flat_map(move |(&station, cargo)| {
        let stacks = cargo.goods.iter().map(|(good, units)| (good.to_string(), units, None));
        let items = cargo.items.iter().map(|it| (it.kind.to_string(), 1, Some(item(it))));
        stacks.chain(items).map(move |(good, units, item)| {
            let id = format!("stored:{}:{}", station.0, item.as_ref().map_or(&good, |it| &it.id));
            let zone = map.home_of(station);
            (
                id,
                wire::PlainStored { station: station.0.to_string(), zone, good, units, item }
                    .build(),
            )
        })
    })
}

pub(crate) fn offer(id: Id, terms: &OfferTerms) -> wire::Offer {
    let contents = terms.contents.as_ref();
    let item = |it: &ItemSummary| described(it.id.clone(), &it.kind, it.quality, it.durability_hp);
    let ships = contents.iter().flat_map(|it| &it.ships).map(|ship| {
        wire::PlainOfferedShip {
            id: ship.id.to_string(),
            design: ship.design.to_string(),
            hull_hp: ship.hull_hp,
            fittings: ship
                .fittings
                .as_ref()
                .map(|kinds| kinds.iter().map(Name::to_string).collect()),
        }
        .build()
    });
    wire::PlainOffer {
        id: id.to_string(),
        giver: terms.giver.to_string(),
        giver_name: terms.giver_name.to_string(),
        receiver: terms.receiver.to_string(),
        price: terms.price,
        credits: terms.credits,
        goods: contents
            .iter()
            .flat_map(|it| &it.goods)
            .map(|(good, &units)| (good.to_string(), units))
            .collect(),
        items: contents.iter().flat_map(|it| &it.items).map(item).collect(),
        ships: ships.collect(),
        station: contents.map(|it| it.station.clone()),
        lapses: terms.lapses.0,
    }
    .build()
}
