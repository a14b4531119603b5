//! Answers the queries of services, in the form in which a backend is answered.

use orrery_model::{Json, ZoneQuestion};
use orrery_ships::Rarity;
use serde_json::json;

use crate::context::ZoneContext;
use crate::{Station, Zone};

impl Zone {
    pub(super) fn answer_service(&self, question: ZoneQuestion, context: &ZoneContext) -> Json {
        let chart = context.chart;
        let occupant = |(id, faction)| json!({"id": id, "faction": chart.faction_name(faction), "player": self.player_of(id)});
        let stall = |station: &Station| {
            let market = station.market(context);
            let site = chart.station(market.station);
            let item = |(item, price): &(orrery_model::Item, u64)| {
                json!({
                    "id": item.id.to_string(),
                    "kind": item.kind,
                    "quality": item.quality,
                    "rarity": Rarity::of(item.quality).to_string(),
                    "durability_hp": item.durability_hp,
                    "price": price,
                })
            };
            let ships = market
                .ships
                .iter()
                .map(|(design, price)| json!({"design": design, "price": price}));
            json!({
                "station": market.station.0.to_string(),
                "kind": site.kind,
                "capacity": market.capacity,
                "wares": market.wares,
                "keeper": site.keeper,
                "items": Vec::from_iter(market.items.iter().map(item)),
                "ships": Vec::from_iter(ships),
            })
        };
        Json::of(&match question {
            ZoneQuestion::Occupants => json!({
                "fleets": Vec::from_iter(self.fleets()),
                "ships": Vec::from_iter(self.ships().map(occupant)),
            }),
            ZoneQuestion::Market => {
                json!({"stations": Vec::from_iter(self.stations.iter().map(stall))})
            }
        })
    }
}
