//! The figures of one design. Its power and heat are measured by flying it.

use orrery_kernel::Id;
use orrery_model::{Action, Death, Facing, Name, Place, Vec2};
use serde::Serialize;

use crate::{
    Designs, Fading, Rarity, SensorScratch, Ship, Situation, StepContext, StepOutput, TargetInfo,
    price,
};

/// The figures of one design, for a designer to read.
#[derive(Serialize)]
pub struct Datasheet {
    pub design: Name,
    pub hull: Name,
    /// The grid by row and column. A cell is `None` outside the hull, `Some(None)` if it is empty,
    /// and otherwise has the index of its fitting.
    #[serde(skip)]
    pub cells: Vec<Vec<Option<Option<usize>>>>,
    pub fittings: Vec<ListedFitting>,
    /// The mass, including the design's stores.
    pub mass_kg: f64,
    /// The price of the hull and fittings.
    pub price: u64,
    pub hull_hp: f64,
    pub armour_hp: f64,
    pub cargo_cells: usize,
    pub forward_m_s2: f64,
    pub backward_m_s2: f64,
    pub sideways_m_s2: f64,
    pub turn_rad_s: f64,
    pub top_speed_m_s: f64,
    pub reactor_w: f64,
    pub capacitor_j: f64,
    /// How far the sensors detect a visibility of 100, on their best bearing.
    pub reach_m: f64,
    pub track_limit: usize,
    pub weapons: Vec<ListedGroup>,
    pub optimum_range_m: f64,
    pub idle: TestFlight,
    /// A flight at full forward thrust, firing every group whenever it is ready.
    pub flat_out: TestFlight,
}

#[derive(Serialize)]
pub struct ListedFitting {
    pub item: Name,
    pub at: Place,
    pub facing: Facing,
    pub mass_kg: f64,
    pub quality: f64,
    pub rarity: Rarity,
    pub price: u64,
}

/// One weapon group on a datasheet.
#[derive(Serialize)]
pub struct ListedGroup {
    pub items: Vec<Name>,
    pub min_range_m: f64,
    pub range_m: f64,
    /// The damage rate at `min_range_m`, leaving out reloads.
    pub near_hp_s: f64,
    /// The damage rate at `range_m`, leaving out reloads.
    pub far_hp_s: f64,
}

/// The result of a test flight: power, heat and visibility as means, and temperatures as they were
/// at the end.
#[derive(Serialize)]
pub struct TestFlight {
    /// The flight's length, which is less than [`TestFlight::SECONDS`] if the crew died.
    pub seconds: f64,
    pub death: Option<Death>,
    pub power_w: f64,
    pub heat_w: f64,
    pub visibility: f64,
    pub cockpit_k: Option<f64>,
    pub hottest_k: f64,
    /// The items that stopped running at any time.
    pub stopped: Vec<Name>,
}

impl Datasheet {
    /// Panics if there is no such design.
    pub fn of(name: &Name, designs: &Designs) -> Datasheet {
        let mut ship = designs.specimen(name);
        let design = designs.get(name);
        // Modifiers count from the second step.
        for _ in 0..2 {
            step(&mut ship, designs);
        }
        let frame = design.frame();
        let handling = ship.handling();
        let hull = &frame.hull;
        let shape = &frame.hull.shape;
        let cell = |column, row| hull.find([column, row]).map(|cell| frame.occupants[cell]);
        let listed =
            frame.mounts.iter().zip(ship.belongings().fittings).map(|(mount, it)| ListedFitting {
                item: it.item.kind.clone(),
                at: it.at,
                facing: it.facing,
                mass_kg: mount.kind.mass_kg,
                quality: it.item.quality,
                rarity: Rarity::of(it.item.quality),
                price: price(mount.kind.price, it.item.quality),
            });
        let fittings = Vec::from_iter(listed);
        let weapons = list_groups(&ship, &fittings, designs);
        let (reactor_w, capacitor_j) = ship.power_ratings();
        let mass_kg = ship.own_mass_kg();
        let mut scratch = SensorScratch::default();
        ship.listen(Vec2::ZERO, Vec2::new(1.0, 0.0), &mut scratch);
        Datasheet {
            design: name.clone(),
            hull: hull.name.clone(),
            cells: (0..shape.rows.len())
                .map(|row| (0..shape.width).map(|it| cell(it, row)).collect())
                .collect(),
            mass_kg,
            price: design.rating.price,
            fittings,
            hull_hp: hull.durability_hp,
            armour_hp: hull.armour_hp.iter().sum(),
            cargo_cells: frame.cargo_bays.iter().map(|bay| bay.1.cells.len()).sum(),
            forward_m_s2: handling.forward,
            backward_m_s2: handling.backward,
            sideways_m_s2: handling.sideways,
            turn_rad_s: handling.turn_rate,
            top_speed_m_s: handling.top_speed,
            reactor_w,
            capacitor_j,
            reach_m: 100.0 * scratch.reach(SensorScratch::FAINTEST_GAIN),
            track_limit: scratch.track_limit,
            weapons,
            optimum_range_m: handling.optimum_range,
            idle: TestFlight::run(name, designs, false),
            flat_out: TestFlight::run(name, designs, true),
        }
    }
}

fn list_groups(ship: &Ship, fittings: &[ListedFitting], designs: &Designs) -> Vec<ListedGroup> {
    let mut buffer = Default::default();
    let groups = ship.weapon_groups(designs.dt, &mut buffer).iter().enumerate();
    let list = |(index, group): (usize, &orrery_model::WeaponGroup)| ListedGroup {
        items: ship.guns_of(index).map(|item| fittings[item].item.clone()).collect(),
        min_range_m: group.min_range,
        range_m: group.range,
        near_hp_s: ship.damage_rate(index, group.min_range),
        far_hp_s: ship.damage_rate(index, group.range),
    };
    groups.map(list).collect()
}

/// Runs one step in the dark, with an enemy dead ahead at the ship's optimum range.
fn step(ship: &mut Ship, designs: &Designs) {
    let offset = Vec2::new(ship.handling().optimum_range, 0.0);
    let target = Some(TargetInfo { id: Id::root(1), offset, is_hostile: true, information: 1.0 });
    ship.prepare(designs.dt, Fading::over(designs.dt));
    ship.execute(
        &Situation { target, ..Situation::default() },
        &mut StepContext { designs, roll: &mut || 0.5, yielded: &mut StepOutput::default() },
    );
    ship.settle(designs.dt);
}

impl TestFlight {
    pub const SECONDS: f64 = 120.0;

    fn run(name: &Name, designs: &Designs, is_flat_out: bool) -> TestFlight {
        let mut ship = designs.specimen(name);
        let dt = designs.dt;
        let mut steps = 0.0;
        let mut sums = [0.0; 3];
        let mut stopped = std::collections::BTreeSet::new();
        while steps * dt < TestFlight::SECONDS - crate::TOLERANCE_S && ship.death().is_none() {
            if is_flat_out {
                let mut buffer = Default::default();
                let groups = (0..).zip(ship.weapon_groups(dt, &mut buffer));
                let fire = groups
                    .map(|(group, it)| Action::Fire { group, held: it.is_ready || it.is_charging });
                for action in fire.chain([Action::Move(Vec2::new(1.0, 0.0))]) {
                    ship.obey(action, dt).expect("every ship offers these");
                }
            }
            step(&mut ship, designs);
            let readings = [ship.meter().drawn_j / dt, ship.meter().heat_j / dt, ship.visibility()];
            for (sum, reading) in sums.iter_mut().zip(readings) {
                *sum += reading;
            }
            stopped.extend(
                ship.equipment()
                    .into_iter()
                    .filter(|it| !it.is_running)
                    .map(|it| it.fitting.item.kind),
            );
            steps += 1.0;
        }
        let [power_w, heat_w, visibility] = sums.map(|sum| sum / steps);
        TestFlight {
            seconds: steps * dt,
            death: ship.death().map(|death| death.0),
            power_w,
            heat_w,
            visibility,
            cockpit_k: ship.frame().cockpit.map(|_| ship.temperature_k()),
            hottest_k: ship.cell_temperatures().into_iter().fold(0.0, f64::max),
            stopped: stopped.into_iter().collect(),
        }
    }
}
