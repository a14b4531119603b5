//! Makes, flies and looks at players' ships.

use orrery_kernel::{Id, Tick};
use orrery_model::sight::{ActorQuery, ShipView, Traffic, VesselView, ZoneView};
use orrery_model::{
    Action, AdminCommand, Bid, CommandResult, FactionId, Input, Item, Job, Lot, Owner, Party,
    PilotCommand, PlayerCommand, REGISTRAR, Routing, ShipChange, ShipHolder, ShipOrder, StationId,
    Trade, ZoneId,
};
use serde_json::json;

use super::{DONE, Outcome, Rig, made, zone};

pub const WAR_WITH_CRIMSON: &str = "wars = [{ between = ['Azure', 'Crimson'] }]";

/// A ship, with the player who owns it.
#[derive(Clone, Copy)]
pub struct Owned {
    pub player: Id,
    pub ship: Id,
}

impl Rig {
    /// Gives a player a new ship in a zone.
    pub fn give_new_ship(&mut self, player: Id, design: &str, place: char) -> Owned {
        let owner = Owner::Player(self.player(player).name);
        let spawn = AdminCommand::Spawn { zone: zone(place), design: design.into(), owner };
        Owned { player, ship: made(self.admin(spawn)) }
    }

    /// Creates an Azure player with one ship in A.
    pub fn pilot(&mut self, name: &str, design: &str) -> Owned {
        let player = self.create_player(name);
        self.give_new_ship(player, design, 'A')
    }

    /// Gives a player a new ship at a point in A.
    pub fn deploy(&mut self, player: Id, design: &str, position: [i32; 2]) -> Owned {
        let name = self.player(player).name;
        let command = json!({"type": "deploy_ship", "zone": "A", "design": design, "player": name, "position": position});
        Owned { player, ship: serde_json::from_value(self.as_backend(command).must()).unwrap() }
    }

    /// Gives a faction a new ship in A.
    pub fn spawn_for(&mut self, faction: FactionId, design: &str) -> Id {
        let owner = Owner::Faction(faction);
        made(self.admin(AdminCommand::Spawn { zone: zone('A'), design: design.into(), owner }))
    }

    /// Has just these players connected, and runs until their zones know it.
    pub fn connect(&mut self, players: &[Id]) -> &mut Rig {
        self.lockstep.submit(self.now, REGISTRAR, Input::Sessions(Box::new((1, players.to_vec()))));
        self.run_for(1.0)
    }

    /// Keeps A live, or lets it go off screen.
    pub fn pin(&mut self, is_pinned: bool) -> &mut Rig {
        self.lockstep.submit(self.now, zone('A').actor(), Input::Pin(is_pinned));
        self.run_for(0.1)
    }

    pub fn is_live(&mut self) -> bool {
        self.ask::<Traffic>(zone('A').actor(), ActorQuery::Traffic).is_live
    }

    pub fn order(&mut self, owned: Owned, ship_order: ShipOrder) -> CommandResult {
        self.command(owned.player, PlayerCommand::Order(owned.ship, ship_order))
    }

    pub fn travel(&mut self, owned: Owned, to: char) -> CommandResult {
        let party = Party::Ship(owned.ship);
        let routing = Routing::default();
        self.command(
            owned.player,
            PlayerCommand::Travel { party, to: zone(to), routing, purse: None },
        )
    }

    /// Sends an action for a ship, and runs for a second to get its result.
    pub fn act(&mut self, owned: Owned, action: Action) -> CommandResult {
        let command_id = self.next_command_id(owned.player);
        let input = Input::Act(Box::new((command_id, PilotCommand { ship: owned.ship, action })));
        let zone = self.zone_of(owned);
        self.lockstep.submit(self.now, zone.actor(), input);
        self.run_for(1.0).result_of(command_id)
    }

    /// Docks a ship at a station, and runs until it is there.
    #[track_caller]
    pub fn dock(&mut self, owned: Owned, station: u32) {
        assert_eq!(self.order(owned, ShipOrder::Dock(StationId(station))), DONE);
        self.run_until_idle(owned);
        assert_eq!(self.vessel(owned).status.unwrap().docked_at, Some(StationId(station)));
    }

    /// Runs until a ship has no order.
    pub fn run_until_idle(&mut self, owned: Owned) {
        while self.vessel(owned).status.unwrap().is_under_orders {
            self.run_for(1.0);
        }
    }

    /// Moves every fitting of one kind into the hold of a docked ship whose player is connected.
    #[track_caller]
    pub fn unfit_all(&mut self, owned: Owned, kind: &str) {
        loop {
            let inside = self.inside(owned);
            let Some(place) = inside.fittings.iter().position(|it| &*it.0.item.kind == kind) else {
                return;
            };
            let mut unfits = inside.adverts.iter().filter(|it| it.id.starts_with("unfit."));
            assert_eq!(self.act(owned, unfits.nth(place).unwrap().action), DONE);
        }
    }

    #[track_caller]
    pub fn change(&mut self, owned: Owned, change: ShipChange) {
        let zone = self.zone_of(owned);
        assert_eq!(self.admin(AdminCommand::Ship { zone, ship: owned.ship, change }), DONE);
    }

    #[track_caller]
    pub fn zone_of(&mut self, owned: Owned) -> ZoneId {
        match self.player(owned.player).ships[&owned.ship].holder {
            ShipHolder::Zone(zone) => zone,
            ShipHolder::Journey(_) => panic!("the ship has left its zone"),
        }
    }

    /// Zone A as it is shown for one player, with the effects from a tick on.
    pub fn zone_view(&mut self, player: Id, effects_from: Tick) -> ZoneView {
        self.ask(
            zone('A').actor(),
            ActorQuery::ZoneView { players: vec![player], all: false, effects_from },
        )
    }

    /// A ship as it shows in its zone.
    #[track_caller]
    pub fn vessel(&mut self, owned: Owned) -> VesselView {
        let zone = self.zone_of(owned);
        let view: ZoneView = self.ask(
            zone.actor(),
            ActorQuery::ZoneView { players: Vec::new(), all: true, effects_from: Tick(0) },
        );
        view.craft.into_iter().find(|it| it.id == Some(owned.ship)).expect("the zone shows it")
    }

    #[track_caller]
    pub fn inside(&mut self, owned: Owned) -> ShipView {
        let zone = self.zone_of(owned);
        self.ask(zone.actor(), ActorQuery::ShipView { ship: owned.ship, player: None })
    }

    /// The jobs of one trade that Azure's board keeps open for players.
    pub fn open_jobs(&mut self, trade: Trade) -> Vec<Job> {
        let government = self.chart().government(super::AZURE);
        let mut jobs: Vec<Job> = self.ask(government, ActorQuery::Jobs);
        jobs.retain(|job| job.work.trade() == trade);
        jobs
    }
}

pub fn bid(good: &str, units: u64) -> Bid {
    Bid { good: good.into(), units, limit: None }
}

/// The units of a good in a ship's hold.
pub fn units_in(ship: &ShipView, good: &str) -> u64 {
    ship.cargo.iter().filter(|(_, lot)| &**lot.kind() == good).map(|(_, lot)| lot.units()).sum()
}

/// A ship's items, whether they are fitted or stowed.
pub fn items_of(ship: &ShipView) -> impl Iterator<Item = &Item> {
    let stowed = ship
        .cargo
        .iter()
        .filter_map(|(_, lot)| if let Lot::Item(it) = lot { Some(it) } else { None });
    ship.fittings.iter().map(|it| &it.0.item).chain(stowed)
}

/// The rounds that are missing from a ship's magazines.
pub fn rounds_fired(ship: &ShipView) -> u64 {
    items_of(ship).flat_map(|item| &item.fired).map(|&rounds| u64::from(rounds)).sum()
}
