//! One ship on a test catalog, which a test steps by hand.

use orrery_kernel::{Id, Rng, Tick};
use orrery_model::{
    Action, Condition, ConfigError, Exposure, FactionId, ItemId, Ledger, Lot, PackedShip, Refusal,
    Vec2,
};
use orrery_ships::*;

/// The interior cells of a hull of five by five, the centre first.
const PLACES: [[u8; 2]; 9] =
    [[2, 2], [2, 1], [2, 3], [1, 2], [3, 2], [1, 1], [3, 1], [1, 3], [3, 3]];
pub const CENTRE: usize = 12;

/// A reactor that gives any amount of energy, with no heat to speak of.
pub const REACTOR: &str = "{ reactor = { output_w = 1e9, efficiency = 1e12, overload_efficiency = 1e12, throttling = 1e12 } }";
pub const BAY: &str = "{ cargo_bay = { grid = ['###', '###'] } }";

/// Writes a catalog with one design that has these items. Each item is given as its behaviours, and
/// then after a `|` any other keys. An item weighs nothing and conducts nothing, so 100 kJ warm it
/// by exactly 1 K. The ship weighs 2,500 kg.
pub fn catalog(items: &[&str], rest: &str) -> String {
    let item = |(n, text): (usize, &&str)| {
        let (behaviours, keys) =
            text.split_once('|').map_or((*text, String::new()), |it| (it.0, format!(", {}", it.1)));
        format!(
            "items.i{n} = {{ mass_kg = 0, durability_hp = 100, conductivity = 0, behaviours = [{behaviours}] {keys} }}\n"
        )
    };
    let fittings = (0..items.len()).map(|n| format!("{{ item = 'i{n}', at = {:?} }},", PLACES[n]));
    format!(
        "goods.ore = {{ price = 1, mass_kg = 10, max_stack = 5 }}
         goods.ice = {{ price = 1, mass_kg = 0, max_stack = 1000 }}
         hulls.h.grid = ['#####', '#####', '#####', '#####', '#####']
         hulls.h.mass_kg = 2500\n hulls.h.specific_heat_j_kg_k = 1000
         hulls.h.durability_hp = 1000\n hulls.h.armour_hp = 10
         designs.d.hull = 'h'\n designs.d.fittings = [{}]\n{}{rest}",
        String::from_iter(fittings),
        String::from_iter(items.iter().enumerate().map(item)),
    )
}

pub fn compile(catalog: &str, hz: u32) -> Result<Designs, ConfigError> {
    Designs::compile(&toml::from_str(catalog).unwrap(), &Behaviours::default(), 1.0 / f64::from(hz))
}

pub fn packed() -> PackedShip {
    PackedShip::new(Id::root(1), "d".into(), FactionId(0), None)
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64) {
    assert!(
        (actual - expected).abs() <= 1e-6 * expected.abs().max(1.0),
        "{actual} is not {expected}"
    );
}

pub struct Rig {
    pub designs: Designs,
    pub ship: Ship,
    pub situation: Situation<'static>,
    pub dt: f64,
    pub steps: u32,
    pub drive: Drive,
    /// The launches so far, each with its step, counted from 1.
    pub launches: Vec<(u32, Launch)>,
    pub risks: Vec<(u32, Exposure)>,
    pub yielded: StepOutput,
    pub rng: Rng,
    pub drawn_j: f64,
}

impl Rig {
    pub fn new(items: &[&str]) -> Rig {
        Rig::of(&catalog(items, ""), 30, |_| {})
    }

    pub fn with(items: &[&str], rest: &str) -> Rig {
        Rig::of(&catalog(items, rest), 30, |_| {})
    }

    pub fn of(catalog: &str, hz: u32, change: impl FnOnce(&mut Condition)) -> Rig {
        Rig::from(compile(catalog, hz).unwrap(), hz, change)
    }

    pub fn from(designs: Designs, hz: u32, change: impl FnOnce(&mut Condition)) -> Rig {
        let mut packed = packed();
        let ledger = &mut Ledger::default();
        change(designs.furnish(&mut packed, ledger));
        Rig {
            ship: Ship::activate(packed, &designs, ledger),
            designs,
            situation: Situation::default(),
            dt: 1.0 / f64::from(hz),
            steps: 0,
            drive: Drive::default(),
            launches: Vec::new(),
            risks: Vec::new(),
            yielded: StepOutput::default(),
            rng: Rng::new(1, Id::root(0), "rig", Tick(0)),
            drawn_j: 0.0,
        }
    }

    #[track_caller]
    pub fn order(&mut self, action: Action) -> &mut Rig {
        self.ship.obey(action, self.dt).unwrap();
        self
    }

    pub fn consume(&mut self, item: ItemId) -> Result<Lot, Refusal> {
        self.ship.consume(item, &self.designs)
    }

    pub fn fire(&mut self, held: bool) -> &mut Rig {
        self.order(Action::Fire { group: 0, held })
    }

    pub fn switch(&mut self, on: bool) -> &mut Rig {
        self.order(Action::Switch { control: 0, on })
    }

    pub fn run(&mut self, steps: u32) -> &mut Rig {
        for _ in 0..steps {
            self.step(&[]);
        }
        self
    }

    pub fn step(&mut self, blows: &[Blow]) {
        self.steps += 1;
        self.ship.prepare(self.dt, Fading::over(self.dt));
        let step_context = &mut StepContext {
            designs: &self.designs,
            roll: &mut || self.rng.unit(),
            yielded: &mut self.yielded,
        };
        self.drive = self.ship.execute(&self.situation, step_context);
        self.launches.extend(self.yielded.launches.drain(..).map(|launch| (self.steps, launch)));
        for blow in blows {
            self.ship.suffer(blow);
        }
        self.risks.extend(self.ship.settle(self.dt).map(|risk| (self.steps, risk)));
        self.drawn_j += self.ship.meter().drawn_j;
        self.ship.expire(&self.designs);
    }

    pub fn shot_steps(&self) -> Vec<u32> {
        self.launches.iter().map(|launch| launch.0).collect()
    }

    /// The damage at the muzzle of every shot so far.
    pub fn damages(&self) -> Vec<f64> {
        let damage = |it: &(u32, Launch)| {
            it.1.shot.blow(Vec2::ZERO, Vec2::ZERO, it.1.shot.range_m).damage_hp
        };
        self.launches.iter().map(damage).collect()
    }

    /// The heat that the first item has been given, in joules.
    pub fn heat_j(&self) -> f64 {
        (self.ship.cell_temperatures()[CENTRE] - 280.0) * 1e5
    }

    pub fn durability(&self, fitting: usize) -> f64 {
        self.ship.belongings().fittings[fitting].item.durability_hp
    }

    pub fn units_of(&self, good: &str) -> u64 {
        self.ship.belongings().hold.units_of(&good.into())
    }

    /// The ship's visibility, less the hull's own, which a ship with an inert item has as well.
    pub fn glow(&self) -> f64 {
        self.ship.visibility()
            - Rig::of(&catalog(&[""], ""), 30, |_| {}).run(self.steps).ship.visibility()
    }
}

/// A blow from dead ahead, down the middle column.
pub fn blow(damage_hp: f64, spread_cells: f64, penetration_cells: f64) -> Blow {
    let offset = Vec2::new(9.0, 0.0);
    let direction = Vec2::new(-1.0, 0.0);
    Blow { by: Id::root(7), offset, direction, damage_hp, spread_cells, penetration_cells }
}
