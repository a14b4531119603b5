//! Brains that use the advertised actions, in a whole galaxy.

use std::collections::BTreeSet;

use orrery::{Action, Brain, PilotCommand, PilotView, Registry, Vec2};
use orrery_galaxy::audit;
use orrery_kernel::{Lockstep, Rng, Tick, codec};
use orrery_model::Event;
use serde::{Deserialize, Serialize};

use crate::support::{Sandbox, load_with};

/// Four live systems, between which squadrons keep moving.
const PATROLS: [&str; 6] = [
    "zones=4",
    "live=4",
    "galaxy.hop=1s",
    "galaxy.strategic_tick=1s",
    "navy.rest=8s",
    "economy.corporations_per_faction=1",
];

/// Each stretch runs on another number of workers, from the saved bytes of the last.
fn patrols(warships: &str, more: &[&str], ticks: u64, stretch: usize) -> (String, Vec<Event>) {
    let brain = format!("factions=[{{name='A',brain='{0}'}},{{name='B',brain='{0}'}}]", Fidget::ID);
    let warships = format!("navy.designs={warships}");
    let scenario = load_with(
        "frontier",
        &[&PATROLS, &[&*brain, &warships][..], more].concat(),
        Registry::default().with_brain::<Fidget>().unwrap(),
    );
    let mut saved = codec::to_saved(&scenario.start);
    let mut events = Vec::new();
    let mut digest = String::new();
    for (workers, from) in (1..=3).cycle().zip((0..ticks).step_by(stretch)) {
        let mut stage =
            Lockstep::new(&scenario.galaxy, codec::from_saved(&saved).unwrap(), workers);
        events.extend(
            stage
                .run_until(Tick(ticks.min(from + stretch as u64)))
                .unwrap()
                .into_iter()
                .map(|it| it.event),
        );
        let summary = stage.summarise();
        assert_eq!(audit(&summary.census, &summary.totals.ledger), [""; 0], "after tick {from}");
        saved = codec::to_saved(&stage.save());
        digest = summary.digest.to_string();
    }
    (digest, events)
}

#[test]
fn a_ship_docked_in_a_carrier_jumps_with_it_to_another_shard_and_undocks() {
    let settings = Vec::from_iter(PATROLS.map(|it| format!("--set {it}"))).join(" ");
    let sandbox = Sandbox::faulty();
    sandbox.json(&format!(
        "run frontier --for 100s --shards 4 --threads 1 --events events.jsonl {settings} \
        --set factions=[{{name='A',brain='stowaway'}},{{name='B',brain='stowaway'}}] \
        --set navy.designs=['carrier','fighter'] --set ships=6 --set wars=[] \
        --set navy.share=1 --set navy.squadron_ships=2"
    ));
    let events: Vec<Event> = sandbox.json_lines("events.jsonl");
    let carried = events.iter().enumerate().filter(|(index, event)| {
        let Event::Docked { ship, zone } = event else { return false };
        let next = events[*index..].iter().find_map(|it| match it {
            Event::Undocked { ship: other, zone } if other == ship => Some(zone),
            _ => None,
        });
        next.is_some_and(|next| next != zone)
    });
    assert!(carried.count() > 0);
}

/// Sends any advertised action, with any setting.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Fidget;

impl Brain for Fidget {
    const ID: &'static str = "fidget";

    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        let docked = view.docked().into_iter().map(|it| it.id);
        for ship in view.ships().iter().map(|it| it.id).chain(docked) {
            let rng = &mut Rng::new(1, ship, "fidget", Tick((view.seconds * 1000.0) as u64));
            if rng.below(5) > 0 {
                continue;
            }
            // By kind first, or else the fittings' many switches would drown the rest.
            let adverts = view.actions_of(ship);
            let kind_of = |id: &str| id.split('.').next().unwrap_or_default().to_owned();
            let kinds =
                Vec::from_iter(BTreeSet::from_iter(adverts.iter().map(|it| kind_of(&it.id))));
            let kind = rng.pick(&kinds);
            let of_kind = Vec::from_iter(adverts.iter().filter(|it| kind_of(&it.id) == *kind));
            let on = rng.below(4) > 0;
            let other = view.contacts().first().map(|it| (it.id, it.position));
            let from =
                view.ships().iter().find(|it| it.id == ship).map_or(Vec2::ZERO, |it| it.position);
            let action = match rng.pick(&of_kind).action {
                Action::Move(_) => Action::Move(Vec2::new(rng.between(-0.05, 0.05), 0.0)),
                Action::Turn(_) => Action::Turn(rng.between(-2.0, 2.0)),
                Action::Aim(_) => Action::Aim(other.map_or(Vec2::ZERO, |it| it.1 - from)),
                Action::Target(_) => Action::Target(other.map(|it| it.0)),
                Action::TargetBody(_) => Action::TargetBody(Some(rng.below(14) as u16)),
                Action::Fire { group, .. } => Action::Fire { group, held: on },
                Action::Switch { control, .. } => Action::Switch { control, on },
                Action::Enable { fitting, .. } => Action::Enable { fitting, on },
                Action::Override { fitting, .. } => Action::Override { fitting, on },
                as_advertised => as_advertised,
            };
            commands.push(PilotCommand { ship, action });
        }
    }
}

#[test]
fn whatever_pilots_do_the_audit_holds_and_a_restored_galaxy_goes_on_the_same() {
    let warships =
        "['carrier','interceptor','tug','lancer','miner','surveyor','gunship','fighter']";
    for seed in ["seed=1", "seed=2", "seed=3"] {
        let frail = [
            "catalog.hulls.barge.durability_hp=9",
            "catalog.hulls.ring.durability_hp=9",
            "catalog.hulls.ring.armour_hp=0",
        ];
        let rest = [
            seed,
            "ships=60",
            "navy.share=0.8",
            "navy.squadron_ships=8",
            "wars=[{between=['A','B'],from='15s'}]",
            "systems.radius_m=600",
            "stations.design=fortress",
            "stations.rebuild_time=5s",
        ];
        let more = [&frail[..], &rest].concat();
        let unbroken = patrols(warships, &more, 1800, 1800);
        assert!(patrols(warships, &more, 1800, 13) == unbroken, "{seed}");
        let has = |wanted: fn(&Event) -> bool| unbroken.1.iter().any(wanted);
        assert!(
            has(|it| matches!(it, Event::Undocked { .. }))
                && has(|it| matches!(it, Event::Destroyed { .. })),
            "{seed}"
        );
    }
}
