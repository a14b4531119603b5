//! What ships detect, and what a view hides.

use orrery_kernel::Rng;

use super::*;

/// An arena with the design `probe`: one cell that is too cold to show, with a lamp of 100 and the
/// given sensor arrays.
fn probes(arrays: &str, rest: &str) -> Arena {
    Arena::new(&format!(
        "{rest}
         catalog.hulls.dot = {{ grid = ['#'], mass_kg = 1, durability_hp = 1, armour_hp = 0, hardpoints = [{{ type = 'any', at = [0, 0] }}] }}
         catalog.items.kit = {{ mass_kg = 0, durability_hp = 1, hardpoint = 'any', behaviours = [
             {arrays}, {{ heat = {{ heat_w = -1e9 }} }}, {{ visibility = {{ visibility = 100 }} }},
         ] }}
         catalog.designs.probe = {{ hull = 'dot', fittings = [{{ item = 'kit', at = [0, 0] }}] }}"
    ))
}

const TWO_ARRAYS: &str = "{ sensor = { sensitivity = 0.3 } }, { sensor = { sensitivity = 0.4 } }";

fn pair(arena: Arena, x: f64, y: f64) -> Arena {
    arena.with(&[("probe", US, FAR), ("probe", THEM, far(x, y))])
}

#[test]
fn example_11_information_gathers_to_a_contact_within_reach() {
    let mut arena = pair(probes(TWO_ARRAYS, ""), 500.0, 0.0);
    assert_eq!((arena.run(41).contacts(US), NOTICES.take()), (vec![], vec![]));
    assert_eq!(arena.run(1).contacts(US), [2]);
    assert!(NOTICES.take().contains(&Notice::ContactGained { ship: id(1), contact: id(2) }));
    assert_eq!(
        format!("{:.6}", arena.run(18).ship(1).track_table.find(1).unwrap().information),
        "0.126424"
    );
    assert_eq!(
        [999.0, 1001.0].map(|x| pair(probes(TWO_ARRAYS, ""), x, 0.0).run(900).contacts(US).len()),
        [1, 0]
    );
}

#[test]
fn a_contact_shows_more_as_it_clears_and_its_loss_clears_the_target() {
    let detail = |arena: &mut Arena| {
        arena.view(US, |view| {
            view.contacts().first().map(|it| {
                (it.hostile, view.armour_of(it).is_some(), view.fittings_of(it).is_some())
            })
        })
    };
    let mut arena = pair(probes(TWO_ARRAYS, ""), 5000.0, 0.0);
    assert_eq!(arena.attempt(1, Action::Target(Some(id(2)))), Some(Refusal::NotAContact));
    for (x, shown) in
        [(510.0, (true, false, false)), (490.0, (true, true, false)), (120.0, (true, true, true))]
    {
        assert_eq!(detail(arena.put(2, far(x, 0.0), Vec2::ZERO).run(600)), Some(shown));
    }
    assert_eq!(arena.attempt(1, Action::Target(Some(id(2)))), None);
    assert_eq!(
        (
            detail(arena.put(2, far(5000.0, 0.0), Vec2::ZERO).run(200)),
            arena.ship(1).track_table.target
        ),
        (None, None)
    );
}

#[test]
fn an_array_hears_by_its_curve() {
    let ahead = "{ sensor = { sensitivity = 1, curve = [1, 0.5, 0] } }";
    let hears = |x, y| pair(probes(ahead, ""), x, y).run(900).contacts(US).len();
    assert_eq!(
        [hears(1990.0, 0.0), hears(0.0, -990.0), hears(0.0, 1010.0), hears(-9.0, 0.0)],
        [1, 1, 0, 0]
    );
}

#[test]
fn a_ping_adds_to_what_its_front_crosses_once() {
    let array = "{ sensor = { sensitivity = 0.01, ping_range_m = 2000, ping_boost = 500, ping_visibility = 1e5 } }";
    let mut arena = probes(array, "").with(&[
        ("probe", US, FAR),
        ("probe", THEM, far(1001.0, 0.0)),
        ("probe", THEM, far(0.0, 2001.0)),
    ]);
    // The front is at 1,000 m after 15 steps.
    assert_eq!(arena.run(1).take(1, "ping").run(14).contacts(US), [0; 0]);
    assert_eq!((arena.run(1).contacts(US), arena.contacts(THEM)), (vec![2], vec![1]));
    let information = |arena: &mut Arena| arena.ship(1).track_table.find(1).unwrap().information;
    assert!(
        (information(&mut arena) - 0.5).abs() < 0.001
            && (information(arena.run(60)) - 0.185).abs() < 0.001
    );
    assert!(arena.contacts(US) == [2] && arena.ship(1).track_table.pings.is_empty());
}

#[test]
fn in_a_crowd_the_target_then_hostiles_then_the_strongest_are_kept() {
    let at = |x| far(x, 0.0);
    let others = [
        (NEUTRAL, 50.0),
        (NEUTRAL, 60.0),
        (THEM, 300.0),
        (THEM, 9000.0),
        (THEM, 9100.0),
        (THEM, 9200.0),
    ];
    let ships = Vec::from_iter(
        [(US, 0.0)].into_iter().chain(others).map(|(side, x)| ("probe", side, at(x))),
    );
    let mut arena = probes("{ sensor = { sensitivity = 0.5, track_limit = 3 } }", "").with(&ships);
    assert_eq!(arena.run(90).contacts(US), [2, 3, 4]);
    arena.attempt(1, Action::Target(Some(id(3))));
    assert_eq!(arena.put(5, at(400.0), Vec2::ZERO).run(90).contacts(US), [3, 4, 5]);
    assert_eq!(arena.put(6, at(200.0), Vec2::ZERO).run(90).contacts(US), [3, 4, 6]);
}

#[test]
fn detection_takes_as_long_at_any_tick_rate() {
    for (crowd, distance) in [(0, 150.0), (0, 500.0), (0, 900.0), (40, 500.0), (40, 900.0)] {
        let seconds = [15, 30, 60].map(|hz| {
            let distant = (0..crowd).map(|n| ("probe", THEM, far(1e5, 9.0 * f64::from(n))));
            let ships = Vec::from_iter(
                [("probe", US, FAR), ("probe", THEM, far(distance, 0.0))]
                    .into_iter()
                    .chain(distant),
            );
            probes(TWO_ARRAYS, &format!("tick_rate = {hz}"))
                .with(&ships)
                .run_until(|it| it.contacts(US) == [2])
        });
        let slack = (0.02 * seconds[2]).max(1.0 / 15.0) + 1e-9;
        assert!(
            seconds.iter().all(|it| (it - seconds[2]).abs() <= slack),
            "{crowd} {distance}: {seconds:?}"
        );
    }
}

/// All that a side can learn from its view.
fn everything(view: &PilotView) -> String {
    let of_ship = |it: &OwnShip| {
        let contacts = Vec::from_iter(view.contacts_of(it));
        format!(
            "{it:?} {contacts:?} {:?} {:?} {:?}",
            view.weapons_of(it),
            view.actions_of(it.id),
            view.loose_near(it)
        )
    };
    let of_contact =
        |it: &Contact| format!("{it:?} {:?} {:?}", view.armour_of(it), view.fittings_of(it));
    String::from_iter(
        view.ships().iter().map(of_ship).chain(view.contacts().iter().map(of_contact)),
    )
}

#[test]
fn a_view_does_not_change_when_an_undetected_enemy_is_moved() {
    for (seed, crowd) in [(1, 3), (2, 3), (3, 60), (4, 60), (5, 60)] {
        // The spy is the last. It is never detected, though it comes close enough that it would
        // be if it stayed, and would then displace a neutral.
        let views = |path: &dyn Fn(u64) -> Vec2| {
            let mut rng = Rng::new(seed, id(0), "crowd", Tick(0));
            let mut ship = |n| {
                (
                    "probe",
                    if n < 2 { US } else { NEUTRAL },
                    far(rng.between(-300.0, 300.0), rng.between(-300.0, 300.0)),
                )
            };
            let mut ships = Vec::from_iter((0..crowd).map(&mut ship));
            ships.push(("probe", THEM, path(0)));
            let mut arena = probes(TWO_ARRAYS, "").with(&ships);
            Vec::from_iter((0..120).map(|step| {
                (
                    arena.put(crowd + 1, path(step), Vec2::ZERO).run(1).view(US, everything),
                    ours(NOTICES.take()),
                )
            }))
        };
        let away = views(&|_| far(9000.0, 0.0));
        assert!(
            away == views(&|step| if (70..100).contains(&step) {
                far(0.0, 750.0)
            } else {
                far(-1e6, step as f64)
            }),
            "seed {seed}"
        );
        assert!(away != views(&|_| far(0.0, 350.0)), "a detected one does show");
    }
}

fn ours(notices: Vec<Notice>) -> Vec<Notice> {
    let is_ours = |it: &Notice| matches!(it, Notice::ContactGained { ship, .. } | Notice::ContactLost { ship, .. } if *ship <= id(2));
    notices.into_iter().filter(is_ours).collect()
}

#[test]
fn a_trespasser_and_the_owner_are_hostile_within_the_security_radius() {
    for (security, distance, expected) in
        [("critical", 290.0, true), ("critical", 330.0, false), ("secure", 290.0, false)]
    {
        let changes = format!(
            "stations = {{ security = '{security}', security_radius_m = 310.0 }}\nsystems.gravity_m_s2 = 0.0"
        );
        let mut arena = Arena::new(&changes).with_station().with(&[("fighter", NEUTRAL, FAR)]);
        let station = arena.run(1).motion(0);
        arena
            .put(1, station.position + station.position.direction() * distance, station.velocity)
            .run(120);
        for side in [US, NEUTRAL] {
            let hostile = arena.view(side, |view| {
                Vec::from_iter(view.contacts_of(&view.ships()[0]).map(|it| it.hostile))
            });
            assert_eq!(hostile, [expected], "{security} at {distance} m");
        }
    }
}
