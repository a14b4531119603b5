//! Tolls, blockades, transit events, steering and late wakes: each hop happens exactly once.

use orrery_galaxy::{Actor, JourneyProgress};
use orrery_kernel::{Id, Outage, Tick};
use orrery_model::{FactionId, Halt, Input, Steering};

use crate::support::{Sandbox, Stage, of_kind};

/// A line from A to E, and a longer way round C.
const GATES: &str = "A-B B-C C-D D-E B-F F-G G-D";
/// A hop is 300 ticks. Crimson takes 10 at B, 25 at C and 40 at D.
const TRIP: &str = "
    galaxy.hop = '10s'
    journeys.sweep = '1m'
    claims = [
      { system = 'B', owner = 'Crimson', toll = 10 },
      { system = 'C', owner = 'Crimson', toll = 25 },
      { system = 'D', owner = 'Crimson', toll = 40 },
    ]
    fleets = [{ faction = 'Azure', ships = ['hauler', 'fighter'], from = 'A', to = 'E', purse = 100 }]";
/// After the coordinator, seven zones and two governments.
const FLEET: Id = Id::root(10);
const WHOLE: [&str; 12] = [
    "left A",
    "entered B",
    "toll_paid B 10",
    "left B",
    "entered C",
    "toll_paid C 25",
    "left C",
    "entered D",
    "toll_paid D 40",
    "left D",
    "entered E",
    "arrived E",
];
const SQUALL: &str = "transit_events.squall={chance=1,wait='20s',default='wait',choices={wait={delay='5s'},pay={costs=7},bribe={costs=999}}}";

fn trip(settings: &[&str]) -> Stage {
    Stage::new(GATES, TRIP, settings)
}

impl Stage {
    fn steer(&mut self, at: u64, steering: Steering) -> &mut Stage {
        self.submit(at, FLEET, Input::Steer(Box::new(steering)))
    }

    fn hops(&self) -> Vec<String> {
        self.story(&["left", "entered", "toll_paid", "arrived"], &["zone", "credits"])
    }

    fn ticks_of(&self, kind: &str) -> Vec<u64> {
        of_kind(&self.events, kind).map(|it| it["tick"].as_u64().unwrap()).collect()
    }

    /// Azure's and Crimson's credits, once the zones have passed on all that they took.
    fn treasuries(&mut self) -> [u64; 2] {
        let census = self.run_until(self.now + 4000).audited().census;
        [0, 1].map(|it| census.factions[&FactionId(it)].credits)
    }

    fn progress<T>(&mut self, read: impl Fn(JourneyProgress) -> T) -> T {
        let Some((_, Actor::Journey(journey))) = self.actors().find(|it| it.0 == FLEET) else {
            panic!("it has ended")
        };
        let atlas = self.workers.save().shared.chart.atlas;
        read(journey.progress(Tick(self.now), &atlas, &self.galaxy))
    }
}

#[test]
fn a_fleet_pays_each_gates_owner_and_its_eta_is_right_at_every_moment() {
    let mut stage = trip(&[]);
    for (now, zone, to_go) in
        [(1, 'A', 4), (294, 'A', 4), (299, 'A', 4), (300, 'B', 3), (1194, 'D', 1)]
    {
        let read = stage.run_until(now).progress(|it| (it.zone, it.route.len(), it.eta));
        assert_eq!(read, (Stage::zone(zone), to_go, Some(Tick(1200))), "at {now}");
    }
    assert_eq!(stage.treasuries(), [25, 75]);
    assert_eq!(
        (stage.hops(), stage.ticks_of("entered")),
        (WHOLE.map(String::from).into(), vec![300, 600, 900, 1200])
    );
}

#[test]
fn the_cheapest_route_goes_round_a_toll_and_an_enemy_takes_none() {
    let entered = |stage: &mut Stage| {
        (stage.treasuries(), stage.story(&["entered"], &["zone"]).concat().replace("entered ", ""))
    };
    assert_eq!(entered(&mut trip(&["fleets.0.prefer=cheapest"])), ([50, 50], "BFGDE".into()));
    assert_eq!(entered(&mut trip(&["fleets.0.avoid=['C']"])), ([50, 50], "BFGDE".into()));
    assert_eq!(
        entered(&mut trip(&["wars=[{between=['Azure','Crimson']}]"])),
        ([100, 0], "BCDE".into())
    );
}

#[test]
fn a_cancel_that_collides_with_a_hop_stops_the_fleet_on_one_side_of_it() {
    // The hop from B is committed at tick 594, and made at 600.
    for at in 592..=602 {
        let mut stage = trip(&[]);
        let treasuries = stage.steer(at, Steering::Cancel).treasuries();
        let has_hopped = at > 594;
        let (zone, hops, toll) = if has_hopped { ('C', 5, 10) } else { ('B', 2, 0) };
        assert_eq!(
            stage.hops(),
            [&WHOLE[..hops], &[&format!("arrived {zone}")]].concat(),
            "at {at}"
        );
        let told = format!("cancelled {zone} {}", (595..600).contains(&at));
        assert_eq!(
            (stage.story(&["cancelled"], &["zone", "after_jump"]), treasuries),
            (vec![told], [100 - toll, toll])
        );
    }
}

#[test]
fn a_reroute_makes_the_old_timer_stale_and_keeps_the_time_dwelt() {
    for (at, expected) in [(400, "BFG"), (594, "BFG"), (595, "BCDG")] {
        let mut stage = trip(&[]);
        stage
            .steer(at, Steering::Reroute(Stage::zone('G')))
            .steer(at, Steering::Reroute(orrery_model::ZoneId(99)));
        assert_eq!(stage.run_until(at + 1).progress(|it| it.version), 1);
        stage.treasuries();
        assert_eq!(stage.story(&["entered"], &["zone"]).concat().replace("entered ", ""), expected);
        assert_eq!(
            stage.ticks_of("entered").iter().map(|it| (it + 1) / 300).collect::<Vec<_>>(),
            [1, 2, 3, 4][..expected.len()]
        );
        assert_eq!(stage.story(&["steering_refused"], &["reason"]), ["steering_refused no_route"]);
    }
}

#[test]
fn a_repeated_a_deleted_and_a_ten_minute_late_timer_each_give_every_hop_once() {
    type Disturbance = fn(Tick) -> Vec<Tick>;
    let cases: [(Disturbance, &str, [u64; 4], usize); 4] = [
        (|at| vec![at, at, at.after(1), at.after(300)], "1m", [300, 600, 900, 1200], 0),
        // B's sweep comes a minute after the fleet entered it.
        (|_| vec![], "1m", [300, 2112, 2118, 2124], 1),
        (|at| vec![at.after(18_000)], "1h", [300, 18_600, 18_606, 18_612], 0),
        (|at| vec![at.after(18_000)], "1m", [300, 2112, 2118, 2124], 1),
    ];
    for (disturb, sweep, ticks, swept) in cases {
        let mut stage = trip(&[&format!("journeys.sweep={sweep}")]);
        stage
            .run_until(400)
            .restore(|saved| saved.disturb_timers(FLEET, disturb))
            .run_until(130_000);
        assert_eq!((stage.treasuries(), stage.hops()), ([25, 75], WHOLE.map(String::from).into()));
        assert_eq!(
            (stage.ticks_of("entered"), stage.ticks_of("woken_late").len()),
            (ticks.into(), swept)
        );
    }
}

#[test]
fn a_late_wake_has_the_same_luck_and_stops_where_a_hop_halts() {
    let story = |is_late: bool| {
        let mut stage = trip(&[
            SQUALL,
            "transit_events.squall.chance=0.4",
            "fleets.0.purse=74",
            "journeys.sweep=1h",
        ]);
        stage.run_until(2).restore(|saved| {
            saved.disturb_timers(FLEET, |at| vec![at.after(18_000 * u64::from(is_late))])
        });
        stage.run_until(40_000).audited();
        stage.story(
            &["entered", "toll_paid", "transit_event", "choice_made", "stranded"],
            &["zone", "credits"],
        )
    };
    let on_time = story(false);
    assert!(
        on_time.iter().any(|it| it.starts_with("transit_event"))
            && on_time.last().unwrap() == "stranded D"
    );
    assert_eq!(story(true), on_time);
}

#[test]
fn a_ten_minute_outage_changes_no_journey() {
    let mut calm = trip(&[SQUALL]);
    let mut cut = trip(&[SQUALL]);
    cut.run_until(400).workers.note_outage(Outage {
        from: Tick(400),
        until: Tick(18_400),
        whole_world: false,
    });
    assert_eq!(
        [calm.run_until(20_000).treasuries(), cut.run_until(20_000).treasuries()],
        [[25, 75]; 2]
    );
    assert!(calm.events == cut.events && cut.hops() == WHOLE);
}

#[test]
fn a_fleet_that_cannot_pay_is_stranded_at_that_gate_until_it_is_topped_up() {
    let mut stage = trip(&["fleets.0.purse=34"]);
    let halt = stage.run_until(9000).progress(|it| (it.zone, it.halt.cloned(), it.eta));
    assert_eq!(halt, (Stage::zone('C'), Some(Halt::Stranded { since: Tick(894), short: 1 }), None));
    assert_eq!(stage.hops(), WHOLE[..5]);
    stage.steer(9000, Steering::TopUp(1)).steer(12_000, Steering::TopUp(50)).run_until(13_000);
    assert_eq!(
        stage.story(&["stranded"], &["zone", "to", "toll", "purse"]),
        ["stranded C D 25 24", "stranded D E 40 0"]
    );
    assert_eq!((stage.treasuries(), stage.hops()), ([10, 75], WHOLE.map(String::from).into()));
    assert_eq!(stage.ticks_of("entered"), [300, 600, 9007, 12_007]);
}

#[test]
fn a_blockade_reroutes_a_fleet_or_halts_it_until_it_is_lifted() {
    let told = |more: &[&str]| {
        let blockade = "blockades=[{system='C',by='Crimson',from='15s',until='100s'}]";
        let mut stage = trip(&[&[blockade], more].concat());
        stage.treasuries();
        let story = stage.story(&["entered", "rerouted", "blockaded"], &["zone", "to"]);
        (story.join(", ").replace("entered ", ""), *stage.ticks_of("entered").last().unwrap())
    };
    assert_eq!(told(&[]), ("B, rerouted B E, F, G, D, E".into(), 1500));
    assert_eq!(told(&["fleets.0.at_blockade=halt"]), ("B, blockaded B C, C, D, E".into(), 3900));
    let in_turn = "blockades=[{system='E',by='Crimson',from='1m',until='100s'},{system='E',by='Crimson',until='1m'}]";
    assert_eq!(told(&[in_turn]), ("B, C, D, blockaded D E, E".into(), 3300));
    assert_eq!(told(&["fleets.0.avoid=['G']"]), ("B, blockaded B C, C, D, E".into(), 3900));
    assert_eq!(
        told(&["fleets.0.at_blockade=force", "wars=[{between=['Azure','Crimson']}]"]),
        ("B, C, D, E".into(), 1200)
    );
}

#[test]
fn a_transit_event_waits_for_a_choice_and_then_takes_its_default() {
    let mut stage = trip(&[SQUALL, "fleets.0.to=C"]);
    for (at, choice) in [(297, "pay"), (310, "pray"), (320, "bribe"), (330, "pay"), (340, "pay")] {
        stage.steer(at, Steering::Choose(choice.into()));
    }
    assert_eq!(stage.treasuries(), [83, 10]);
    let kinds = ["transit_event", "choice_made", "steering_refused", "arrived"];
    let expected = [
        "steering_refused 297 no_such_choice",
        "transit_event 300",
        "steering_refused 310 no_such_choice",
        "steering_refused 320 no_credits",
        "choice_made 330 pay false",
        "steering_refused 340 no_such_choice",
        "transit_event 600",
        "choice_made 1200 wait true",
        "arrived 1356",
    ];
    assert_eq!(stage.story(&kinds, &["tick", "reason", "choice", "by_default"]), expected);
}

#[test]
fn a_picket_intercepts_an_enemy_and_hands_its_ships_to_the_zone() {
    let fleets = "fleets=[{faction='Azure',ships=['hauler'],from='A',to='E',purse=9},{faction='Crimson',ships=['gunship'],from='C'}]";
    let told = |war: &str, chance: &str| {
        let mut stage = trip(&[
            fleets,
            war,
            chance,
            "claims=[]",
            "fights.settle=strength_ratio",
            "fights.strength_ratio.loser_losses=1",
        ]);
        let treasuries = stage.treasuries();
        let story = stage
            .story(&["intercepted", "arrived", "destroyed", "battle"], &["zone", "winner"])
            .join(", ");
        // The purse goes home, or else to the victor.
        assert_eq!(treasuries, if story.contains("destroyed") { [0, 9] } else { [9, 0] });
        story
    };
    let war = "wars=[{between=['Azure','Crimson']}]";
    let always = "journeys.interception_chance=1";
    assert_eq!(told(war, always), "intercepted C, arrived C, destroyed C, battle C Crimson");
    assert_eq!(
        [told("wars=[]", always), told(war, "journeys.interception_chance=0")],
        ["arrived E"; 2]
    );
}

/// Each fleet is listed by one zone, which is where its journey says that it is.
fn misplaced(stage: &mut Stage) -> Vec<String> {
    let actors = Vec::from_iter(stage.actors());
    let last_run = Tick(stage.now - 1);
    let atlas = stage.workers.save().shared.chart.atlas;
    let journeys = actors
        .iter()
        .filter_map(|(id, it)| if let Actor::Journey(it) = it { Some((id, it)) } else { None });
    let fault = |(&fleet, journey): (&Id, &orrery_galaxy::Journey)| {
        let listing = actors
            .iter()
            .filter(|it| matches!(&it.1, Actor::Zone(zone) if zone.fleets().any(|it| it == fleet)));
        let listing = Vec::from_iter(listing.map(|it| it.0));
        let here = journey.progress(last_run, &atlas, &stage.galaxy).zone;
        (listing != [here.actor()])
            .then(|| format!("{fleet} is in {}, and listed by {listing:?}", here.actor()))
    };
    journeys.filter_map(fault).collect()
}

#[test]
fn at_every_tick_each_fleet_is_in_exactly_one_system() {
    let busy = [
        "galaxy.hop=0.5s",
        "traffic={fleets=30,purse=200}",
        "journeys.sweep=2s",
        SQUALL,
        "transit_events.squall={chance=0.1,wait='1s'}",
        "blockades=[{system='C',by='Crimson',from='3s',until='9s'}]",
    ];
    let mut stage = trip(&busy);
    stage.steer(20, Steering::Reroute(Stage::zone('G')));
    for fleet in 11..41 {
        let steering =
            if fleet % 5 == 0 { Steering::Cancel } else { Steering::Reroute(Stage::zone('A')) };
        stage.submit(u64::from(fleet) * 7, Id::root(fleet), Input::Steer(Box::new(steering)));
    }
    for tick in 1..500 {
        if tick == 300 {
            stage.restore(|saved| {
                for it in 11..20 {
                    saved.disturb_timers(Id::root(it), |_| vec![]);
                }
            });
        }
        assert_eq!(misplaced(stage.run_until(tick)), [""; 0], "at tick {tick}");
        stage.audited();
    }
    for kind in ["cancelled", "rerouted", "stranded", "woken_late", "choice_made"] {
        assert!(of_kind(&stage.events, kind).count() > 0, "no {kind}");
    }

    let mut doubled = trip(&[]);
    doubled.run_until(9).restore(|saved| {
        let Actor::Zone(zone) = &mut saved.partitions[3].slots[0].actor else {
            panic!("C is the third zone")
        };
        zone.list_fleet(FLEET, Tick(0));
    });
    assert_eq!(misplaced(&mut doubled), ["10 is in 1, and listed by [1, 3]"]);
}

#[test]
fn an_operator_finds_a_stranded_fleet_and_sends_it_on() {
    let sandbox = Sandbox::new();
    sandbox.write_map(GATES);
    sandbox.write(
        "trip.toml",
        format!("seed = 1\nlength = '1m'\nmap.folder = 'map'\n{}", TRIP.replace("100", "34")),
    );
    let store = sandbox.store("world.db");
    store.run("run trip.toml --json").json();
    assert_eq!(store.run("ctl system c").json()["fleets"], serde_json::json!(["10"]));
    let progress = store.run("ctl fleet 10").json();
    assert!(
        progress["halt"]["short"] == 1 && progress["route"] == serde_json::json!(["D", "E"]),
        "{progress}"
    );

    let serve = store.start("serve trip.toml --for 1d --outage off --events events.jsonl --json");
    store.wait_for("it is served", |status| status["state"] == "running");
    for verb in ["fleet 10 --reroute D", "fleet 10 --top-up 1", "speed 1000000"] {
        store.order(verb);
    }
    assert_eq!(serve.wait().json()["counts"]["tolls"], 35);
    assert!(
        sandbox
            .read("events.jsonl")
            .ends_with("\"kind\":\"arrived\",\"fleet\":\"10\",\"zone\":\"D\"}\n")
    );
    assert_eq!(sandbox.json("replay world.db")["tick"], 2_592_000);
}
