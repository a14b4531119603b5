//! Two players who work together at one station gain nothing except by work and by trade.
//!
//! Seeded random commands are played, and what the two have between them is checked after each.
//! A failure is shrunk to the fewest commands that show it.

use orrery_kernel::Id;
use orrery_model::sight::{ActorQuery, GoodOnMarket, ShipView, StationMarket};
use orrery_model::{
    Action, AdminCommand, CommandOutput, CommandResult, PlayerAdminOp, PlayerCommand, ShipChange,
    ShipOrder, StationId, Steering, Trade,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestError, TestRng, TestRunner};

use crate::rig::*;

const WORLD: &str = "
    factions = [{ name = 'Azure' }]
    sites = [{ system = 'A', owner = 'Azure', kind = 'mine' }]
    players = { credits = 20_000, grace = '1s' }
    market = { reorder_level = 0.9, tax = 0.1 }
    jobs.mining_units = 200
    trades.mine.reward = 2000
    systems.radius_m = 600.0
    systems.star_radius_m = 30.0
    systems.planet_radius_m = 10.0";
const TAX: f64 = 0.1;
const REWARD_PER_UNIT: u64 = 10;
const ROUNDS_PER_SLUG: u64 = 200;
/// The least that a repair may charge for a unit of stores, which is the price of a slug.
const CHEAPEST_STORE: u64 = 5;

const NAMES: [&str; 2] = ["ada", "bob"];
const DESIGNS: [&str; 3] = ["hauler", "miner", "fighter"];
const ORES: [&str; 2] = ["ore", "ice"];
const GOODS: [&str; 4] = ["ore", "ice", "fuel", "slugs"];
/// The actions that are tried, by how their adverts begin.
const ACTIONS: [&str; 5] = ["fire.", "unfit.", "fit.", "transfer.", "undock"];

/// One thing that the players do. A ship, a player or a good is an index into the lists above.
#[derive(Clone, Debug)]
enum Move {
    Buy {
        ship: usize,
        good: usize,
        units: u64,
    },
    Sell {
        ship: usize,
        good: usize,
        units: u64,
    },
    Repair(usize),
    Dock(usize),
    Undock(usize),
    Mine(usize),
    TravelAndCancel(usize),
    GiveShip(usize),
    GiveCredits {
        from: usize,
        credits: u64,
    },
    TakeJob(usize),
    AbandonJobs(usize),
    /// Takes the advertised action of a kind that `choice` picks.
    Act {
        ship: usize,
        kind: usize,
        choice: usize,
    },
    Connect([bool; 2]),
    Pin(bool),
    Wait(u8),
    /// A gift from a backend, of which the checker is not told.
    Cheat(Cheat),
}

#[derive(Clone, Copy, Debug)]
enum Cheat {
    Credit,
    Cargo(&'static str),
}

fn any_move() -> impl Strategy<Value = Move> {
    let ship = || 0..DESIGNS.len();
    let player = || 0..NAMES.len();
    let trade = || (ship(), 0..ORES.len(), prop_oneof![1..4u64, 1..120u64]);
    let action = (ship(), 0..ACTIONS.len(), 0..32usize);
    prop_oneof![
        4 => trade().prop_map(|(ship, good, units)| Move::Buy { ship, good, units }),
        5 => trade().prop_map(|(ship, good, units)| Move::Sell { ship, good, units }),
        2 => ship().prop_map(Move::Repair),
        4 => ship().prop_map(Move::Dock),
        1 => ship().prop_map(Move::Undock),
        1 => Just(Move::Mine(1)),
        1 => ship().prop_map(Move::TravelAndCancel),
        3 => ship().prop_map(Move::GiveShip),
        1 => (player(), 0..30_000u64).prop_map(|(from, credits)| Move::GiveCredits { from, credits }),
        3 => player().prop_map(Move::TakeJob),
        1 => player().prop_map(Move::AbandonJobs),
        6 => action.prop_map(|(ship, kind, choice)| Move::Act { ship, kind, choice }),
        2 => Just(Move::Act { ship: 2, kind: 0, choice: 0 }),
        3 => [prop::bool::weighted(0.7), prop::bool::weighted(0.7)].prop_map(Move::Connect),
        1 => any::<bool>().prop_map(Move::Pin),
        1 => (1..20u8).prop_map(Move::Wait),
    ]
}

/// What the two players have between them.
#[derive(Debug)]
struct Wealth {
    credits: u64,
    /// The units of each of `GOODS`.
    cargo: [u64; 4],
    /// The rounds that their slugs make, less those that their magazines lack.
    ammunition: i64,
    hit_points: f64,
}

/// What the players have honestly come by in one move.
#[derive(Default)]
struct Earned {
    credits: i64,
    cargo: [i64; 4],
    /// What they have paid for a repair.
    repair_bill: u64,
}

/// One game, with the tallies that outlast a move.
struct Game {
    rig: Rig,
    players: [Id; 2],
    ships: [Id; 3],
    /// The credits that the players would have if no job had paid them.
    credits_by_trade: i64,
    units_mined: u64,
    has_ordered_mining: bool,
}

impl Game {
    /// Starts with every ship docked but the fighter, and with mining jobs on the board.
    fn new() -> Game {
        let mut rig = Rig::new("A-B", &[&economy(Trade::Tow, 1), WORLD]);
        let players = NAMES.map(|name| rig.create_player(name));
        let ships = DESIGNS.map(|design| rig.give_new_ship(players[0], design, 'A'));
        for owned in &ships[..2] {
            rig.dock(*owned, 0);
        }
        rig.run_for(MINUTE);
        let ships = ships.map(|owned| owned.ship);
        Game {
            rig,
            players,
            ships,
            credits_by_trade: 40_000,
            units_mined: 0,
            has_ordered_mining: false,
        }
    }

    /// A ship with its present owner, unless it has been destroyed.
    fn owned(&mut self, ship: usize) -> Option<Owned> {
        let ship = self.ships[ship];
        let player =
            self.players.into_iter().find(|&it| self.rig.player(it).ships.contains_key(&ship));
        Some(Owned { player: player?, ship })
    }

    fn wealth(&mut self) -> Wealth {
        let owned = Vec::from_iter((0..DESIGNS.len()).filter_map(|ship| self.owned(ship)));
        let insides = Vec::from_iter(owned.into_iter().map(|it| self.rig.inside(it)));
        let total = |good| insides.iter().map(|ship| units_in(ship, good)).sum::<u64>();
        let fired: u64 = insides.iter().map(rounds_fired).sum();
        Wealth {
            credits: self.players.map(|it| self.rig.player(it).credits).iter().sum(),
            cargo: GOODS.map(total),
            ammunition: (total("slugs") * ROUNDS_PER_SLUG) as i64 - fired as i64,
            hit_points: insides.iter().map(hit_points).sum(),
        }
    }

    fn ware(&mut self, good: usize) -> GoodOnMarket {
        let markets: Vec<StationMarket> = self.rig.ask(zone('A').actor(), ActorQuery::Markets);
        markets[0].wares.iter().find(|it| &*it.good == GOODS[good]).unwrap().clone()
    }

    /// The units of each ore that have ever been made. Only the players mine.
    fn ore_made(&mut self) -> [u64; 2] {
        let ledger = self.rig.summary().totals.ledger;
        ORES.map(|ore| ledger.goods_produced.of(&ore.into()))
    }

    /// Gives an order that trades, and returns the units and the credits that changed hands.
    fn trade(&mut self, ship: usize, ship_order: ShipOrder) -> (u64, u64) {
        match self.order(ship, ship_order) {
            Some(Ok(CommandOutput::Traded { units, credits })) => (units, credits),
            _ => (0, 0),
        }
    }

    fn order(&mut self, ship: usize, ship_order: ShipOrder) -> Option<CommandResult> {
        self.owned(ship).map(|owned| self.rig.order(owned, ship_order))
    }

    /// Orders a ship, and gives it up to a minute to finish.
    fn carry_out(&mut self, ship: usize, ship_order: ShipOrder) {
        self.order(ship, ship_order);
        for _ in 0..12 {
            match self.owned(ship).and_then(|it| self.rig.vessel(it).status) {
                Some(status) if status.is_under_orders => self.rig.run_for(5.0),
                _ => return,
            };
        }
    }

    fn act(&mut self, ship: usize, kind: usize, choice: usize) -> Option<CommandResult> {
        let owned = self.owned(ship)?;
        let mut adverts = self.rig.inside(owned).adverts;
        adverts.retain(|it| it.id.starts_with(ACTIONS[kind]) && it.is_available);
        let action = match adverts.get(choice % adverts.len().max(1))?.action {
            Action::Fire { group, held } => Action::Fire { group, held: !held },
            action => action,
        };
        Some(self.rig.act(owned, action))
    }

    /// Makes a move. A trade is held against the price that the market showed before it.
    fn play(&mut self, step: &Move) -> Result<Earned, TestCaseError> {
        let mut earned = Earned::default();
        match *step {
            Move::Buy { ship, good, units } => {
                let ask = self.ware(good).ask.unwrap_or(0.0);
                let (units, cost) = self.trade(ship, ShipOrder::Buy(bid(GOODS[good], units)));
                prop_assert!(cost as f64 >= ask * units as f64 - 1e-6, "a purchase was too cheap");
                earned.credits = -(cost as i64);
                earned.cargo[good] = units as i64;
            }
            Move::Sell { ship, good, units } => {
                let offer = self.ware(good).offer.unwrap_or(0.0) * (1.0 - TAX);
                let (units, pay) = self.trade(ship, ShipOrder::Sell(bid(GOODS[good], units)));
                prop_assert!(pay as f64 <= offer * units as f64 + 1e-6, "a sale paid too much");
                earned.credits = pay as i64;
                earned.cargo[good] = -(units as i64);
            }
            Move::Repair(ship) => {
                earned.repair_bill = self.trade(ship, ShipOrder::Repair).1;
                earned.credits = -(earned.repair_bill as i64);
            }
            Move::Dock(ship) => self.carry_out(ship, ShipOrder::Dock(StationId(0))),
            Move::Undock(ship) => _ = self.order(ship, ShipOrder::Undock),
            Move::Mine(ship) => {
                self.has_ordered_mining = true;
                self.carry_out(ship, ShipOrder::Mine);
            }
            Move::TravelAndCancel(ship) => {
                if let Some(owned) = self.owned(ship)
                    && let Ok(CommandOutput::Made(journey)) = self.rig.travel(owned, 'B')
                {
                    _ = self
                        .rig
                        .command(owned.player, PlayerCommand::Steer(journey, Steering::Cancel));
                }
            }
            Move::GiveShip(ship) => {
                if let Some(Owned { player, ship }) = self.owned(ship) {
                    let other = NAMES[usize::from(player == self.players[0])];
                    _ = self.rig.command(player, PlayerCommand::GiveShip(other.into(), ship));
                }
            }
            Move::GiveCredits { from, credits } => {
                let gift = PlayerCommand::GiveCredits(NAMES[1 - from].into(), credits);
                _ = self.rig.command(self.players[from], gift);
            }
            Move::TakeJob(player) => {
                if let Some(number) = self.rig.open_jobs(Trade::Mine).pop().and_then(|it| it.number)
                {
                    _ = self.rig.command(self.players[player], PlayerCommand::TakeJob(number));
                }
            }
            Move::AbandonJobs(player) => {
                for number in self.rig.player(self.players[player]).jobs.into_keys() {
                    _ = self.rig.command(self.players[player], PlayerCommand::AbandonJob(number));
                }
            }
            Move::Act { ship, kind, choice } => _ = self.act(ship, kind, choice),
            Move::Connect(are_connected) => {
                let players = self.players.into_iter().zip(are_connected).filter(|it| it.1);
                self.rig.connect(&Vec::from_iter(players.map(|it| it.0))).run_for(1.0);
            }
            Move::Pin(is_pinned) => _ = self.rig.pin(is_pinned),
            Move::Wait(seconds) => _ = self.rig.run_for(seconds.into()),
            Move::Cheat(Cheat::Credit) => {
                _ = self.rig.admin(AdminCommand::Player(NAMES[0].into(), PlayerAdminOp::Grant(1)))
            }
            Move::Cheat(Cheat::Cargo(good)) => {
                let change = ShipChange::Grant(good.into(), 1);
                _ = self.rig.admin(AdminCommand::Ship {
                    zone: zone('A'),
                    ship: self.ships[0],
                    change,
                });
            }
        }
        Ok(earned)
    }

    /// Makes a move, and checks that the players have gained only what they earned by it.
    fn check(&mut self, step: &Move) -> Result<(), TestCaseError> {
        let before = self.wealth();
        let ore_before = self.ore_made();
        let earned = self.play(step)?;
        let after = self.wealth();

        let mut allowed = earned.cargo;
        // The ledger also counts a grant as made, so only a grant's move mines nothing.
        if self.has_ordered_mining && !matches!(step, Move::Cheat(_)) {
            for (ore, made) in self.ore_made().into_iter().enumerate() {
                allowed[ore] += (made - ore_before[ore]) as i64;
                self.units_mined += made - ore_before[ore];
            }
        }
        let stores_paid_for = (earned.repair_bill / CHEAPEST_STORE) as i64;
        for (index, good) in GOODS.into_iter().enumerate() {
            let stores = if ORES.contains(&good) { 0 } else { stores_paid_for };
            let gain = after.cargo[index] as i64 - before.cargo[index] as i64;
            prop_assert!(gain <= allowed[index] + stores, "they gained {gain} {good}");
        }
        // A ship that is lost takes its empty magazines with it.
        let has_fighter = self.owned(2).is_some();
        let rounds = after.ammunition - before.ammunition;
        let rounds_paid_for = stores_paid_for * ROUNDS_PER_SLUG as i64;
        prop_assert!(rounds <= rounds_paid_for || !has_fighter, "they gained {rounds} rounds");
        let mended = after.hit_points - before.hit_points;
        prop_assert!(mended <= 1e-6 || earned.repair_bill > 0, "they gained {mended} hit points");

        self.credits_by_trade += earned.credits;
        let rewards = after.credits as i64 - self.credits_by_trade;
        let due = (self.units_mined * REWARD_PER_UNIT) as i64;
        prop_assert!(rewards <= due, "they gained {rewards} credits, and mined for {due}");
        Ok(())
    }
}

fn hit_points(ship: &ShipView) -> f64 {
    let armour: f64 = ship.cells.iter().map(|cell| cell.2).sum();
    ship.hull_hp[0] + armour + items_of(ship).map(|item| item.durability_hp).sum::<f64>()
}

/// Plays random games, each of which ends with the players cashing in their jobs.
fn search(moves: impl Strategy<Value = Move>, games: u32) -> Result<(), TestError<Vec<Move>>> {
    let config = Config {
        cases: games,
        max_shrink_iters: 2000,
        failure_persistence: None,
        ..Config::default()
    };
    let rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    TestRunner::new_with_rng(config, rng).run(&prop::collection::vec(moves, 1..50), |moves| {
        let mut game = Game::new();
        let ending = [Move::AbandonJobs(0), Move::AbandonJobs(1), Move::Wait(1)];
        moves.iter().chain(&ending).try_for_each(|step| game.check(step))
    })
}

#[test]
fn two_players_gain_nothing_except_by_work_and_trade() {
    let games = std::env::var("GAMES").map_or(48, |count| count.parse().unwrap());
    if let Err(failure) = search(any_move(), games) {
        panic!("{failure}");
    }
}

#[test]
fn the_search_finds_a_gain_and_shrinks_it_to_one_move() {
    for (cheat, complaint) in
        [(Cheat::Credit, "gained 1 credits"), (Cheat::Cargo("slugs"), "gained 1 slugs")]
    {
        let honest = (1..3u8).prop_map(Move::Wait);
        let moves = prop_oneof![3 => honest, 1 => Just(Move::Cheat(cheat))];
        let Err(TestError::Fail(why, moves)) = search(moves, 8) else { panic!("it was not found") };
        assert!(why.message().contains(complaint), "{why}");
        assert!(matches!(moves[..], [Move::Cheat(_)]), "{moves:?}");
    }
}
