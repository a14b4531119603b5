use orrery_kernel::Id;
use orrery_model::{Action, Death, FactionId, PackedShip, Vec2};
use orrery_ships::*;

const CATALOG: &str = r####"
goods = {}
hulls.bar = { grid = ["#", "#", "#"], mass_kg = 1000, durability_hp = 100, armour_hp = 10 }
hulls.block = { grid = ["###", "###", "###"], mass_kg = 1000, durability_hp = 100, armour_hp = 10 }
[items]
cockpit = { mass_kg = 0, durability_hp = 15, behaviours = [{ cockpit = {} }] }
jet = { mass_kg = 0, durability_hp = 15, behaviours = [{ thruster = { thrust_n = 10000, visibility = 8 } }] }
ear = { mass_kg = 0, durability_hp = 1, behaviours = [{ sensor = { sensitivity = 0.3, track_limit = 4 } }, { sensor = { sensitivity = 0.4, track_limit = 2 } }] }
[items.gun]
mass_kg = 0
durability_hp = 15
[[items.gun.behaviours]]
[items.gun.behaviours.automatic_weapon]
damage_hp = 8
cooldown = "250ms"
speed_m_s = 100
range_m = 640
falloff = 0
arc_deg = 120
scatter_deg = 0
spread_cells = 0
penetration_cells = 0
visibility = 0
[designs]
gunner = { hull = "bar", fittings = [{ item = "gun", at = [0, 1] }] }
crewed = { hull = "block", fittings = [{ item = "cockpit", at = [1, 1] }, { item = "ear", at = [0, 0] }] }
flyer = { hull = "bar", fittings = [{ item = "jet", at = [0, 0], facing = "left" }, { item = "jet", at = [0, 2] }] }
"####;

fn designs(catalog: &str) -> Result<Designs, orrery_model::Flaw> {
    Designs::compile(&toml::from_str(catalog).unwrap())
}

fn ship(design: &str, actions: &[Action]) -> Ship {
    let packed = PackedShip::new(Id::root(1), design.into(), FactionId(0), None);
    let mut ship = Ship::unpack(packed, 0.0, &designs(CATALOG).unwrap());
    actions.iter().for_each(|&action| ship.obey(action, Id::root).unwrap());
    ship
}

fn blow_on_the_nose(damage_hp: f64, spread_cells: f64, penetration_cells: f64) -> Blow {
    let (offset, direction) = (Vec2::new(9.0, 0.0), Vec2::new(-1.0, 0.0));
    Blow { by: Id::root(9), offset, direction, damage_hp, spread_cells, penetration_cells }
}

const FIRE: Action = Action::Fire { group: 0, held: true };

#[test]
fn fire_rate_is_the_same_at_any_tick_rate() {
    for rate in [2, 10, 30, 60] {
        let (mut ship, mut shots) = (ship("gunner", &[FIRE]), 0);
        (0..10 * rate).for_each(|_| ship.fire(1.0 / f64::from(rate), || 0.5, |_, _, _| shots += 1));
        assert_eq!(shots, 40, "at {rate} Hz");
    }
}

#[test]
fn aim_is_clamped_to_the_arc_and_damage_falls_off() {
    let mut shots = Vec::new();
    let mut ship = ship("gunner", &[FIRE, Action::Aim(Vec2::new(0.0, -5.0))]);
    ship.fire(0.1, || 0.5, |shot, _, velocity| shots.push((shot, velocity)));
    let [(shot, velocity)] = shots[..] else { panic!("one shot is expected") };
    assert!((velocity.angle().to_degrees() + 60.0).abs() < 1e-9);
    assert_eq!(shot.blow(Vec2::ZERO, velocity, 160.0).damage_hp, 2.0);
    assert_eq!(ship.outfit().handling.optimum_range, 130.0);
}

#[test]
fn damage_takes_armour_then_item_then_hull() {
    let mut ship = ship("gunner", &[FIRE]);
    ship.suffer(&blow_on_the_nose(90.0, 0.0, 9.0));
    ship.fire(0.1, || 0.5, |_, _, _| panic!("a broken gun fired"));
    assert_eq!((ship.death(), ship.outfit().handling.optimum_range), (None, 0.0));
    let condition = ship.pack().condition.unwrap();
    assert_eq!(
        (condition.armour, condition.fittings, condition.hull),
        (vec![0.0; 3], vec![0.0], 55.0)
    );
}

#[test]
fn a_ship_dies_of_its_hull_before_its_cockpit() {
    let death = |blow| {
        let mut ship = ship("crewed", &[]);
        ship.suffer(&blow);
        ship.death().map(|(cause, _)| cause)
    };
    // One ring around the nose is six cells, the cockpit's among them.
    assert_eq!(death(blow_on_the_nose(6.0 * 24.0, 1.0, 0.0)), None);
    assert_eq!(death(blow_on_the_nose(6.0 * 25.0, 1.0, 0.0)), Some(Death::Cockpit));
    assert_eq!(death(blow_on_the_nose(900.0, 1.0, 0.0)), Some(Death::Hull));
}

#[test]
fn thrusters_push_turn_and_show() {
    let mut ship = ship("flyer", &[Action::Move(Vec2::new(7.0, 0.0)), Action::Turn(0.5)]);
    assert_eq!(ship.thrust(1.0), Vec2::new(10.0, 5.0));
    assert!((ship.facing.angle() - 0.5).abs() < 1e-12);
    assert_eq!(ship.visibility(), 12.0);
    ship.fade(Fading::over(2.0));
    assert!((ship.visibility() - 4.414_553).abs() < 1e-6);
}

#[test]
fn a_contact_takes_time_to_form() {
    let sensitivity = ship("crewed", &[]).outfit().sensitivity;
    let target = Signature { position: Vec2::new(500.0, 0.0), visibility: 100.0 };
    let mut track = Track::of(0);
    let formed = (1..99).find(|_| {
        track.gather(target.gain(Vec2::ZERO, sensitivity), Fading::over(1.0 / 30.0));
        track.is_contact()
    });
    assert_eq!((formed, Signature::reach(100.0, sensitivity)), (Some(42), 1000.0));
}

#[test]
fn bad_commands_are_refused() {
    let refusal = |action| ship("gunner", &[]).obey(action, Id::root).unwrap_err();
    assert_eq!(refusal(Action::Turn(f64::NAN)), Refusal::NotFinite);
    assert_eq!(refusal(Action::Aim(Vec2::new(1e200, 0.0))), Refusal::NotFinite);
    assert_eq!(refusal(Action::Fire { group: 1, held: true }), Refusal::NoSuchGroup);
    assert_eq!(refusal(Action::Target(Some(Id::root(0)))), Refusal::NotAContact);
}

#[test]
fn a_flawed_catalog_names_its_key() {
    let check = |from: &str, to: &str, key: &str, words: &str| {
        let flaw = designs(&CATALOG.replace(from, to)).err().unwrap();
        assert_eq!(flaw.key, format!("catalog.{key}"));
        assert!(format!("{} {}", flaw.problem, flaw.fix).contains(words), "{flaw:?}");
    };
    check("at = [0, 1]", "at = [1, 1]", "designs.gunner.fittings.0.at", "outside the hull");
    check("at = [1, 1]", "at = [0, 0]", "designs.crewed.fittings.1.at", "on top of `cockpit`");
    check("item = \"gun\"", "item = \"gum\"", "designs.gunner.fittings.0.item", "mean `gun`");
    check("[\"#\", \"#\", \"#\"]", "[\"x\"]", "hulls.bar.grid", "has a `x`");
    check(
        "falloff = 0",
        "falloff = nan",
        "items.gun.behaviours.0.automatic_weapon.falloff",
        "0 to 1",
    );
}
