//! Items and ships that players buy, sell, store and hand to each other.

use orrery_kernel::{Id, Rng, Tick};
use orrery_model::sight::{ActorQuery, StationMarket};
use orrery_model::{Input, Json, PlayerCommand};
use serde_json::{Value, json};

use crate::rig::*;

const YARD: &str = "sites = [{ system = 'A', owner = 'Azure', kind = 'shipyard' }]
    players.credits = 1_000_000
    recipes.coolants.time = '1m'";

fn docked(rig: &mut Rig, player: &str) -> (Id, Value) {
    let id = rig.create_player(player);
    let deploy = json!({"type": "deploy_ship", "zone": "A", "design": "hauler", "player": player, "station": "0"});
    (id, rig.as_backend(deploy).must())
}

fn market(rig: &mut Rig) -> StationMarket {
    rig.ask::<Vec<StationMarket>>(zone('A').actor(), ActorQuery::Markets).remove(0)
}

#[test]
fn a_better_item_costs_more_and_none_is_sold_back_at_a_profit() {
    let mut rig = Rig::new("A-B", &[YARD]);
    let (ada, ship) = docked(&mut rig, "ada");
    let mut items = market(rig.run_for(10.0 * MINUTE)).items;
    items.sort_by(|a, b| a.0.quality.total_cmp(&b.0.quality));
    assert!(items.len() == 4 && items.is_sorted_by_key(|it| it.1) && items[0].1 < items[3].1);
    let item = items[3].0.id.to_string();
    let price = items[3].1;
    let buy = |limit| json!({"type": "buy_item", "ship": ship, "item": item, "limit": limit});
    assert_eq!(rig.as_pilot(ada, buy(price - 1)).refusal(), "no_credits");
    rig.as_pilot(ada, buy(price)).must();
    assert_eq!(rig.as_pilot(ada, buy(price)).refusal(), "no_such_item");
    assert_eq!(rig.player(ada).credits, 1_000_000 - price);
    rig.as_pilot(ada, json!({"type": "sell_item", "ship": ship, "item": item})).must();
    assert!((1_000_000 - price + 1..1_000_000).contains(&rig.player(ada).credits));
}

#[test]
fn a_ship_that_is_bought_and_sold_is_a_loss() {
    let mut rig = Rig::new("A-B", &[YARD]);
    let ada = rig.create_player("ada");
    let (design, price) = market(&mut rig).ships.remove(0);
    let ship =
        rig.as_pilot(ada, json!({"type": "buy_ship", "station": "0", "design": design})).must();
    assert_eq!((rig.player(ada).credits, rig.player(ada).ships.len()), (1_000_000 - price, 1));
    rig.as_pilot(ada, json!({"type": "sell_ship", "ship": ship})).must();
    let ada = rig.player(ada);
    assert!(ada.ships.is_empty() && (1_000_000 - price + 1..1_000_000).contains(&ada.credits));
}

#[test]
fn an_offer_moves_things_only_by_consent_and_for_its_price() {
    let mut rig = Rig::new("A-B", &[YARD]);
    let [(ada, ship), (bob, _), (eve, _)] =
        ["ada", "bob", "eve"].map(|name| docked(&mut rig, name));
    let offer = json!({"type": "offer", "to": "bob", "give": {"ships": [ship]}, "price": 70});
    let accept = |offer: &Value| json!({"type": "accept_offer", "offer": offer});
    let lapsed = rig.as_pilot(ada, offer.clone()).must();
    assert!(rig.player(ada).ships.is_empty());
    assert_eq!(
        rig.run_for(11.0 * MINUTE).as_pilot(bob, accept(&lapsed)).refusal(),
        "no_such_offer"
    );
    let open = rig.as_pilot(ada, offer).must();
    for other in [ada, eve] {
        assert_eq!(rig.as_pilot(other, accept(&open)).refusal(), "no_such_offer");
    }
    rig.reload().as_pilot(bob, accept(&open)).must();
    let held = [ada, bob].map(|player| rig.player(player)).map(|it| (it.credits, it.ships.len()));
    assert_eq!(held, [(1_000_070, 0), (999_930, 2)]);
}

/// Commands overlap in every way, since none waits for the one before. The rig's audit is the check
/// that nothing is lost or doubled.
#[test]
fn players_who_trade_at_random_gain_nothing_between_them() {
    let pawn = r#"
        const PILOT_CALLS = #{ swap: #{} };
        fn pilot_swap(pilot, fields) {
            if random() < 0.3 { refuse("no") }
            for id in parcels() { if id != given().parcel { deliver(pilot.id, id, #{ ship: pilot.ship?.id }) } }
            pay(pilot.id, credits());
        }"#;
    for seed in 0..6 {
        let mut rig = Rig::new("A-B", &[YARD, &script("pawn", "", pawn)]);
        let names = ["ada", "bob", "eve"];
        let players = names.map(|name| docked(&mut rig, name).0);
        let mut rng = Rng::new(seed, Id::root(0), "trades", Tick(0));
        for name in names {
            rig.as_backend(json!({"type": "grant_to_hangar", "player": name, "station": "0", "good": "ore", "units": 100})).must();
        }
        let mut items = vec![json!("0.0:0")];
        for step in 0..1200 {
            let player = *rng.pick(&players[..if step < 1000 { 3 } else { 2 }]);
            let own = rig.player(player);
            let ship =
                json!(rng.pick(&Vec::from_iter(own.ships.keys().copied().chain([Id::root(9)]))));
            let offer =
                json!(rng.pick(&Vec::from_iter(own.offers.keys().copied().chain([Id::root(9)]))));
            items.extend(
                market(&mut rig)
                    .items
                    .first()
                    .map(|it| json!(it.0.id.to_string()))
                    .filter(|it| !items.contains(it)),
            );
            let item = rng.pick(&items).clone();
            let goods = json!({"ore": 1 + rng.below(20)});
            let give = match rng.below(5) {
                0 => json!({"ships": [ship]}),
                1 => json!({"goods": goods, "from_ship": ship}),
                2 => json!({"goods": goods, "from_hangar": "0", "credits": 5}),
                3 => json!({"items": [item], "from_ship": ship}),
                _ => json!({"credits": 50}),
            };
            let command = match rng.below(14) {
                0 => json!({"type": "store", "ship": ship, "goods": goods}),
                1 => json!({"type": "retrieve", "ship": ship, "station": "0", "goods": goods}),
                2 | 3 => {
                    json!({"type": "offer", "to": rng.pick(&names), "give": give, "price": rng.below(100)})
                }
                4 | 5 => json!({"type": "accept_offer", "offer": offer}),
                6 => json!({"type": "cancel_offer", "offer": offer}),
                7 => json!({"type": "buy_item", "ship": ship, "item": item, "limit": 9000}),
                8 => json!({"type": "sell_item", "ship": ship, "item": item}),
                9 => json!({"type": "buy_ship", "station": "0", "design": "fighter"}),
                10 => json!({"type": "sell_ship", "ship": ship}),
                11 => json!({"type": "jettison", "ship": ship, "goods": {"ore": 1}}),
                _ => {
                    json!({"type": "call", "service": "pawn", "call": {"type": "swap"}, "give": give})
                }
            };
            let command =
                (rig.next_command_id(player), PlayerCommand::Text(Json::of(&command), None));
            rig.submit(player, Input::PlayerCommand(Box::new(command)));
            rig.run_for(*rng.pick(&[0.0, 0.04, 0.1, 1.0]));
            if step == 1000 {
                rig.as_backend(json!({"type": "delete_player", "player": "eve"})).must();
            }
        }
        rig.reload().run_for(11.0 * MINUTE);
        let [ada, bob] = [0, 1].map(|place| rig.player(players[place]));
        assert!(
            ada.offers.is_empty() && bob.offers.is_empty() && ada.credits + bob.credits < 2_200_000
        );
        assert!(
            rig.events("offer_ended", &["end"])
                .iter()
                .filter(|it| it.ends_with("accepted"))
                .count()
                > 5
        );
        assert_eq!(rig.failures(), NO_EVENTS);
    }
}
