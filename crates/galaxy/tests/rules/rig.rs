//! A small galaxy on one worker, which a test can run, command and question.

mod clients;
mod ships;

pub use clients::*;
pub use ships::*;

use orrery_galaxy::{Actor, Galaxy, Registry, Settings, audit};
use orrery_kernel::{Id, Lockstep, Logged, Query, Summary, Tick, codec};
use orrery_model::sight::{AccountUpdate, ActorQuery, PlayerState, ReceiptSearch};
use orrery_model::{
    AdminCommand, AdminEnvelope, Atlas, Chart, CommandId, CommandOutput, CommandResult, Controls,
    ControlsBatch, Event, FactionId, Input, Name, Owner, PlayerCommand, REGISTRAR, Rejection,
    Steering, Trade, Vec2, ZoneId,
};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

pub const AZURE: FactionId = FactionId(0);
pub const CRIMSON: FactionId = FactionId(1);
pub const MINUTE: f64 = 60.0;
pub const DONE: CommandResult = Ok(CommandOutput::Done);
/// What [`Rig::events`] returns when there are no events of the kind.
pub const NO_EVENTS: [&str; 0] = [];

const DEFAULTS: [&str; 6] = [
    "seed = 1\nlength = '1d'",
    include_str!("../../../../config/defaults.toml"),
    include_str!("../../../../config/economy.toml"),
    include_str!("../../../../config/politics.toml"),
    include_str!("../../../../config/matchup.toml"),
    include_str!("../../../../config/catalog.toml"),
];

/// A running galaxy. Dropping it runs the audit, so every test ends with one.
pub struct Rig {
    galaxy: Galaxy,
    lockstep: Lockstep<Galaxy>,
    now: Tick,
    log: Vec<Logged<Event>>,
    /// The journeys of the scenario's own fleets.
    journeys: Vec<Id>,
    commands_sent: u64,
    /// The time of day that a backend's commands carry.
    pub unix_ms: u64,
}

impl Rig {
    /// `gates` lists two-way gates between zones that have one letter each, such as `A-B B-C`.
    /// Each of `changes` is TOML, which is merged over the defaults in turn.
    pub fn new(gates: &str, changes: &[&str]) -> Rig {
        Rig::with_registry(gates, changes, Registry::default())
    }

    pub fn with_registry(gates: &str, changes: &[&str], registry: Registry) -> Rig {
        let galaxy = Galaxy::new(settings(changes), registry).unwrap();
        let start = galaxy.found(atlas(gates)).unwrap();
        let mut lockstep = Lockstep::new(&galaxy, start, 1);
        let worker = &*lockstep.sole_worker();
        let actors = worker.holders().map(|(id, _)| id);
        let mut journeys =
            Vec::from_iter(actors.filter(|&id| matches!(worker.peek(id), Some(Actor::Journey(_)))));
        journeys.sort_unstable();
        journeys.dedup();
        Rig {
            lockstep,
            galaxy,
            now: Tick(0),
            log: Vec::new(),
            journeys,
            commands_sent: 0,
            unix_ms: 0,
        }
    }

    /// Runs up to a time, in seconds since the galaxy was founded.
    pub fn run_until(&mut self, seconds: f64) -> &mut Rig {
        self.run_to_tick(Tick(self.galaxy.settings().tick_rate().ticks(seconds)))
    }

    pub fn run_for(&mut self, seconds: f64) -> &mut Rig {
        self.run_to_tick(self.galaxy.settings().tick_rate().later(self.now, seconds))
    }

    pub fn now(&self) -> Tick {
        self.now
    }

    pub fn step(&mut self) -> &mut Rig {
        self.run_to_tick(self.now.after(1))
    }

    /// Sends a batch of controls to zone A, without running.
    pub fn submit_controls(&mut self, stamp: u32, controls: &[Controls]) -> &mut Rig {
        let batch = ControlsBatch { stamp, controls: controls.to_vec() };
        self.lockstep.submit(self.now, zone('A').actor(), Input::Controls(Box::new(batch)));
        self
    }

    /// Goes on from a saved copy of the galaxy, as after a crash.
    pub fn reload(&mut self) -> &mut Rig {
        let saved = codec::to_saved(&self.lockstep.save());
        self.lockstep = Lockstep::new(&self.galaxy, codec::from_saved(&saved).unwrap(), 1);
        self
    }

    fn run_to_tick(&mut self, end: Tick) -> &mut Rig {
        assert!(end >= self.now, "that time has passed");
        self.log.extend(self.lockstep.run_until(end).unwrap());
        self.now = end;
        self
    }

    /// Describes each event of one kind so far, by its time to a tenth of a second and then the
    /// values of the given fields, such as `30s B`.
    pub fn events(&self, kind: &str, fields: &[&str]) -> Vec<String> {
        let is_kind = |variant: &str| variant.eq_ignore_ascii_case(&kind.replace('_', ""));
        assert!(Event::KINDS.iter().any(|(variant, _)| is_kind(variant)), "no event is `{kind}`");
        let mut lines = Vec::new();
        for logged in self.log.iter().filter(|logged| is_kind(logged.event.variant())) {
            let seconds = self.galaxy.settings().tick_rate().seconds(logged.tick);
            let mut words = vec![format!("{}s", (seconds * 10.0).round() / 10.0)];
            let event = serde_json::to_value(&logged.event).unwrap();
            for &field in fields {
                words.push(match event.get(field).filter(|it| !it.is_null()) {
                    Some(serde_json::Value::String(text)) => text.clone(),
                    Some(value) => value.to_string(),
                    None => "none".into(),
                });
            }
            lines.push(words.join(" "));
        }
        lines
    }

    pub fn chart(&mut self) -> &Chart {
        self.lockstep.sole_worker().chart()
    }

    pub fn summary(&mut self) -> Summary<Galaxy> {
        self.lockstep.summarise()
    }

    pub fn ask<T: DeserializeOwned>(&mut self, actor: Id, question: ActorQuery) -> T {
        let query = Query { question: codec::to_frame(&question).into(), cursor: 0 };
        let (_, answer) = self.lockstep.sole_worker().inquire(actor, query).expect("it answers");
        codec::from_frame(&answer).unwrap()
    }

    /// The journey of the scenario's only travelling fleet.
    pub fn journey(&self) -> Id {
        let [journey] = self.journeys[..] else { panic!("the scenario must have one journey") };
        journey
    }

    /// Steers the scenario's only travelling fleet, as an operator would.
    pub fn steer(&mut self, steering: Steering) -> &mut Rig {
        self.lockstep.submit(self.now, self.journey(), Input::Steer(Box::new(steering)));
        self
    }

    /// Sends a backend's command, and runs by whole seconds until it has a result.
    pub fn admin(&mut self, command: AdminCommand) -> CommandResult {
        let command_id = self.submit_admin(None, command);
        self.await_result(command_id)
    }

    /// Sends a backend's command without running. An idempotency key comes with the fingerprint
    /// by which a gateway tells one command from another.
    pub fn submit_admin(&mut self, key: Option<(&str, u64)>, command: AdminCommand) -> CommandId {
        let command_id = self.next_command_id(REGISTRAR);
        let envelope = AdminEnvelope {
            command_id,
            by: "backend".into(),
            text: "{}".into(),
            key: key.map(|(key, fingerprint)| (key.into(), fingerprint)),
            command,
            unix_ms: self.unix_ms,
            timeline: 0,
            trace: None,
        };
        self.lockstep.submit(self.now, REGISTRAR, Input::AdminEnvelope(Box::new(envelope)));
        command_id
    }

    /// Sends a player's command, and runs by whole seconds until it has a result.
    pub fn command(&mut self, player: Id, command: PlayerCommand) -> CommandResult {
        let command_id = self.next_command_id(player);
        let input = Input::PlayerCommand(Box::new((command_id, command)));
        self.lockstep.submit(self.now, player, input);
        self.await_result(command_id)
    }

    pub fn submit(&mut self, actor: Id, input: Input) {
        self.lockstep.submit(self.now, actor, input);
    }

    pub fn next_command_id(&mut self, account: Id) -> CommandId {
        self.commands_sent += 1;
        let sequence = self.commands_sent;
        CommandId { account, client: 1, sequence, fingerprint: 0, tick: Tick(0) }
    }

    fn await_result(&mut self, command_id: CommandId) -> CommandResult {
        let CommandId { account, client, sequence, .. } = command_id;
        for _ in 0..5 {
            let search: ReceiptSearch =
                self.run_for(1.0).ask(account, ActorQuery::Receipt { client, sequence });
            if let Some(receipt) = search.found {
                return receipt.result;
            }
        }
        panic!("the command has no result")
    }

    pub fn result_of(&mut self, command_id: CommandId) -> CommandResult {
        let CommandId { account, client, sequence, .. } = command_id;
        let search: ReceiptSearch = self.ask(account, ActorQuery::Receipt { client, sequence });
        search.found.expect("the command has a result").result
    }

    /// Creates a player in the Azure faction.
    pub fn create_player(&mut self, name: &str) -> Id {
        made(self.admin(AdminCommand::Enrol(name.into(), AZURE)))
    }

    /// Gives a player a new fighter.
    pub fn spawn_ship(&mut self, player: &str, zone: ZoneId) -> Id {
        let owner = Owner::Player(player.into());
        made(self.admin(AdminCommand::Spawn { zone, design: "fighter".into(), owner }))
    }

    pub fn player(&mut self, player: Id) -> PlayerState {
        let update: AccountUpdate = self.ask(player, ActorQuery::AccountUpdate);
        *update.player.expect("a first update has the player's state")
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            let summary = self.summary();
            assert_eq!(audit(&summary.census, &summary.totals.ledger), [""; 0]);
            assert_eq!(summary.lost_mail, 0);
        }
    }
}

/// The zone with a one-letter name.
pub fn zone(name: char) -> ZoneId {
    ZoneId(u32::from(name) - u32::from('A'))
}

/// The id of the player, ship or journey that a command made.
#[track_caller]
pub fn made(result: CommandResult) -> Id {
    match result {
        Ok(CommandOutput::Made(id)) => id,
        other => panic!("the command made nothing: {other:?}"),
    }
}

pub fn rejected(reason: Rejection) -> CommandResult {
    Err(reason.into())
}

/// The settings of an economy in which all ships are of one trade, each faction has one
/// corporation and no navy, and only the scenario's own claims and sites are settled.
pub fn economy(trade: Trade, ships: usize) -> String {
    let shares = Trade::ALL.map(|other| format!("{other}.share = {}", u8::from(other == trade)));
    format!(
        "economy = {{ ships = {ships}, systems = 0, corporations_per_faction = 1 }}
        navy.share = 0
        trades = {{ {} }}
        strategies.balanced = {{ stations_per_week = 0, wars_per_week = 0 }}",
        shares.join(", ")
    )
}

fn settings(changes: &[&str]) -> Settings {
    let mut table = Table::new();
    for text in DEFAULTS.iter().chain(changes) {
        merge(&mut table, text.parse().unwrap());
    }
    // The scenario loader reads these keys itself, and fills in the other strategies from `balanced`.
    table.remove("include");
    table.remove("arena");
    table["strategies"].as_table_mut().unwrap().retain(|name, _| name == "balanced");
    table.try_into().unwrap()
}

/// Merges tables key by key, and replaces any other value.
fn merge(base: &mut Table, changes: Table) {
    for (key, value) in changes {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(inner)), Value::Table(changes)) => merge(inner, changes),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

fn atlas(gates: &str) -> Atlas {
    let mut jumps = Vec::new();
    for gate in gates.split(' ') {
        let [from, '-', to] = Vec::from_iter(gate.chars())[..] else { panic!("bad gate `{gate}`") };
        jumps.push((zone(from), zone(to)));
        jumps.push((zone(to), zone(from)));
    }
    let mut sites = Vec::new();
    for letter in 'A'..=gates.chars().max().unwrap() {
        let position = Vec2::new(f64::from(zone(letter).0), 0.0);
        sites.push((Name::from(letter.to_string()), position));
    }
    Atlas::new(sites, jumps)
}
