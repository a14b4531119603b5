//! A battle as its zone reports it to a gateway, step by step, with a pilot in its midst.

use orrery_galaxy::Galaxy;
use orrery_kernel::{Id, Lockstep, Query, Tick, codec};
use orrery_model::sight::{ActorQuery, Registration, ZoneView};
use orrery_model::{
    AdminCommand, AdminEnvelope, CommandId, Controls, ControlsBatch, FactionId, Input, Owner,
    REGISTRAR, ZoneId,
};
use orrery_replication::Names;
use serde::de::DeserializeOwned;

pub const TICK_RATE: u32 = 30;
pub const ZONE: ZoneId = ZoneId(0);
/// The design that pilots fly in a battle: a fighter that outlasts the measurement.
pub const STURDY_FIGHTER: &str = "sturdy_fighter";

pub struct Recording {
    pub player: Id,
    pub ship: Id,
    /// Each tick, with the zone's answer at that tick.
    answers: Vec<(Tick, Vec<u8>)>,
}

pub struct PlainNames;

impl Names for PlainNames {
    fn zone(&self, zone: ZoneId) -> String {
        format!("Zone {}", zone.0)
    }

    fn faction(&self, faction: FactionId) -> String {
        ["Azure", "Crimson"][faction.index()].into()
    }

    fn player(&self, _: Id) -> Option<String> {
        Some("ada".into())
    }
}

/// The scenario keys that add [`STURDY_FIGHTER`] to the catalog, with their values.
pub fn sturdy_fighter() -> [(String, String); 2] {
    let mut hull = dart_hull();
    hull["armour_hp"] = 1e9.into();
    let design = "{ extends = 'fighter', hull = 'sturdy_dart' }";
    [
        ("catalog.hulls.sturdy_dart".into(), hull.to_string()),
        (format!("catalog.designs.{STURDY_FIGHTER}"), design.into()),
    ]
}

/// The fighter's hull in the default catalog.
pub fn dart_hull() -> toml::Value {
    let catalog: toml::Table =
        include_str!("../../config/catalog.toml").parse().expect("it is TOML");
    catalog["catalog"]["hulls"]["dart"].clone()
}

struct Studio {
    stage: Lockstep<Galaxy>,
    now: Tick,
}

impl Studio {
    fn run(&mut self, target: Id, input: Input, ticks: u64) {
        self.stage.submit(self.now, target, input);
        self.now = self.now.after(ticks);
        self.stage.run_until(self.now).expect("nothing panics");
    }

    fn command(&mut self, sequence: u64, command: AdminCommand) {
        let envelope = AdminEnvelope {
            command_id: CommandId {
                account: REGISTRAR,
                client: 1,
                sequence,
                fingerprint: 0,
                tick: Tick(0),
            },
            by: "bench".into(),
            text: "{}".into(),
            trace: None,
            key: None,
            command,
            unix_ms: 0,
            timeline: 0,
        };
        self.run(REGISTRAR, Input::AdminEnvelope(Box::new(envelope)), 30);
    }

    fn answer(&mut self, actor: Id, query: &ActorQuery) -> Vec<u8> {
        let query = Query { question: codec::to_frame(query).into(), cursor: 0 };
        self.stage.sole_worker().inquire(actor, query).expect("it answers").1
    }

    fn ask<T: DeserializeOwned>(&mut self, actor: Id, query: &ActorQuery) -> T {
        codec::from_frame(&self.answer(actor, query)).expect("it is that type")
    }
}

impl Recording {
    /// Records `battle` from its third second on. The pilot circles, and holds its trigger.
    pub fn of_battle(ships: u64, steps: u64) -> Recording {
        let ships = ships.to_string();
        let additions = sturdy_fighter();
        let additions = additions.iter().map(|(key, value)| (&key[..], &value[..]));
        let scenario =
            crate::load("battle", &Vec::from_iter(additions.chain([("ships", &ships[..])])));
        let mut studio = Studio { stage: crate::stage(&scenario), now: Tick(1) };
        studio.command(1, AdminCommand::Enrol("ada".into(), FactionId(0)));
        let owner = Owner::Player("ada".into());
        studio.command(2, AdminCommand::Spawn { zone: ZONE, design: STURDY_FIGHTER.into(), owner });
        let registration: Option<Registration> =
            studio.ask(REGISTRAR, &ActorQuery::Registration("ada".into()));
        let player = registration.expect("the player was made").player;
        studio.run(REGISTRAR, Input::Sessions(Box::new((1, vec![player]))), 30);
        let query =
            |effects_from| ActorQuery::ZoneView { players: vec![player], all: false, effects_from };
        let view: ZoneView = studio.ask(ZONE.actor(), &query(studio.now));
        let ship = view.players[0].ships[0].ship;
        let mut answers = Vec::new();
        for stamp in 0..steps as u32 {
            let tick = studio.now;
            let axes = [Some(60), None, Some(20)];
            let controls = Controls {
                player,
                ship,
                tick: Some(tick),
                view_delay: 5,
                axes,
                aim: None,
                triggers: Some(u8::MAX),
            };
            studio.run(
                ZONE.actor(),
                Input::Controls(Box::new(ControlsBatch { stamp, controls: vec![controls] })),
                1,
            );
            answers.push((studio.now, studio.answer(ZONE.actor(), &query(tick))));
        }
        Recording { player, ship, answers }
    }

    pub fn views(&self) -> impl Iterator<Item = (Tick, ZoneView)> {
        self.answers
            .iter()
            .map(|(tick, answer)| (*tick, codec::from_frame(answer).expect("it is a view")))
    }
}
