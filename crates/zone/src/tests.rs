//! One zone on the default catalog, with a substitute clock and coordinator.

mod docking_and_towing;
mod flight;
mod misaddressed;
mod numbers;
mod phases;
mod sensing;
mod stations;
mod transfers;
mod work;

use std::cell::RefCell;
use std::sync::Arc;

use orrery_kernel::{Id, Sum, Tick, TickRate};
use orrery_model::*;
use orrery_pilot::Brain;
use orrery_ships::{Designs, Ship};
use serde::{Deserialize, Serialize};

use crate::context::{ZoneContext, ZoneOutput};
use crate::{
    FightSettings, Industry, Registry, Station, StationSettings, Surroundings, SystemSettings,
    Zone, ZoneRules,
};

/// `US` owns the station, and is at war with `THEM`. `NEUTRAL` is at peace with both.
const US: FactionId = FactionId(0);
const THEM: FactionId = FactionId(1);
const NEUTRAL: FactionId = FactionId(2);
/// A point that is out of the star's light and gravity.
const FAR: Vec2 = Vec2::new(0.0, 10_000.0);

thread_local! {
    static NOTICES: RefCell<Vec<Notice>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Idle;

impl Brain for Idle {
    const ID: &'static str = "idle";

    fn fly(&mut self, view: &PilotView, _: &mut Vec<PilotCommand>) {
        NOTICES.with_borrow_mut(|all| all.extend_from_slice(view.notices()));
    }
}

fn id(number: u32) -> Id {
    Id::root(100 + number)
}

struct Arena {
    rules: ZoneRules,
    chart: Chart,
    tick_rate: TickRate,
    now: Tick,
    zone: Zone,
    events: Vec<Event>,
    mail: Vec<Mail>,
    timers: Vec<(Tick, Timer)>,
    totals: Totals,
}

/// Merges `over` into `base`. Tables merge, and anything else is replaced.
fn merge(base: &mut toml::Table, over: toml::Table) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(toml::Value::Table(inner)), toml::Value::Table(over)) => merge(inner, over),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

impl Arena {
    /// Makes a zone with these `changes` to the defaults. With `brain = ".."`, that brain flies
    /// every side.
    fn new(changes: &str) -> Arena {
        let mut table = toml::Table::new();
        for text in [
            "brain = 'idle'",
            include_str!("../../../config/defaults.toml"),
            include_str!("../../../config/economy.toml"),
            include_str!("../../../config/politics.toml"),
            include_str!("../../../config/catalog.toml"),
            changes,
        ] {
            merge(&mut table, text.parse().unwrap());
        }
        let read = |key: &str| table[key].clone();
        let tick_rate = TickRate {
            ticks_per_second: read("tick_rate").try_into().unwrap(),
            mail_delay_ticks: 1,
        };
        let registry = Registry::default().with_brain::<Idle>().unwrap();
        let catalog = read("catalog").try_into().unwrap();
        let designs = Designs::compile(&catalog, registry.behaviours(), tick_rate.dt()).unwrap();
        let systems: SystemSettings = read("systems").try_into().unwrap();
        let stations: StationSettings = read("stations").try_into().unwrap();
        let around = Surroundings {
            designs: &designs,
            tick_rate,
            ores: &systems.ores,
            store_units: stations.store_units,
        };
        let recipes = read("recipes").try_into().unwrap();
        let kinds = read("station_kinds").try_into().unwrap();
        let fights: FightSettings = read("fights").try_into().unwrap();
        let rules = ZoneRules {
            raiders: Vec::new(),
            industry: Industry::compile(&recipes, &kinds, &around).unwrap(),
            brains: ["0", "1", "2"]
                .map(|name| (name.into(), read("brain").try_into().unwrap()))
                .into(),
            // Taking stock would wake a station that has nothing to do.
            market: crate::Market {
                stocktake: orrery_model::Seconds(0.0),
                ..read("market").try_into().unwrap()
            },
            journeys: read("journeys").try_into().unwrap(),
            players: read("players").try_into().unwrap(),
            war: read("war").try_into().unwrap(),
            predictor: fights.predictor(&catalog).unwrap(),
            networks: Default::default(),
            hop_ticks: 1,
            unrest: None,
            designs,
            registry,
            systems,
            stations,
            fights,
        };
        let atlas = Arc::new(Atlas::new(vec![("Sol".into(), Vec2::ZERO)], Vec::new()));
        let mut chart = Chart::new(atlas, &["0", "1", "2"].map(Name::from));
        chart.amend(ChartUpdate::Relations { between: [US, THEM], standing: Standing::Hated });
        Arena {
            rules,
            chart,
            tick_rate,
            now: Tick(0),
            zone: Zone::new(ZoneId(0)),
            events: Vec::new(),
            mail: Vec::new(),
            timers: Vec::new(),
            totals: Totals::default(),
        }
    }

    /// Adds a mine, whose hull gets the id 0.
    fn with_station(self) -> Arena {
        self.with_station_of("mine", &[])
    }

    fn with_station_of(mut self, kind: &str, stock: &[(&str, u64)]) -> Arena {
        let zone = ZoneId(0);
        let kind = kind.into();
        let security = self.rules.stations.security;
        let mut goods = Goods::default();
        self.chart.amend(ChartUpdate::Owner { zone, owner: US, conquered: None });
        self.chart.amend(ChartUpdate::Station(StationSite::new(zone, US, kind, security)));
        for &(good, units) in stock {
            goods.put(&good.into(), units);
        }
        self.totals.ledger.goods_produced.add(&goods);
        self.zone.add_station(Station::new(StationId(0), goods, Tick(0)));
        self
    }

    /// Goes live, with ships that get the ids from 1, and face along x.
    fn with(mut self, ships: &[(&str, FactionId, Vec2)]) -> Arena {
        for (number, &(design, faction, at)) in (1..).zip(ships) {
            self.zone.add_ship(PackedShip::new(id(number), design.into(), faction, None), at);
        }
        let rally = Vec2::new(1e15, 0.0);
        self.zone.pin(rally);
        self.at_once(|zone, context| zone.go_live(rally, context, &mut || id(0)));
        self
    }

    /// Does something within one turn, commits it, and audits the zone.
    fn at_once<T>(&mut self, work: impl FnOnce(&mut Zone, &mut ZoneContext) -> T) -> T {
        let Arena { ref rules, ref chart, tick_rate, now, .. } = *self;
        let mut context = ZoneContext {
            rules,
            chart,
            helpers: orrery_kernel::Helpers::NONE,
            zone: ZoneId(0),
            seed: 1,
            tick_rate,
            now,
            lag: 0,
            output: Box::<ZoneOutput>::default(),
        };
        let result = work(&mut self.zone, &mut context);
        self.events.append(&mut context.output.events);
        self.mail.extend(context.output.mail.into_iter().map(|mail| mail.1));
        self.timers.append(&mut context.output.timers);
        self.totals.add(&context.output.totals);

        let ledger = &self.totals.ledger;
        let mut goods = ledger.goods_consumed.clone();
        let mut items = ledger.items_destroyed;
        goods.add(&ledger.goods_destroyed);
        self.zone.count_belongings(&mut goods, &mut items);
        assert!(goods == ledger.goods_produced && items == ledger.items_made, "the audit fails");
        result
    }

    /// Runs the zone for some steps. Every order is cleared, and all mail takes one tick.
    fn run(&mut self, steps: u64) -> &mut Arena {
        for _ in 0..steps {
            let mail = std::mem::take(&mut self.mail);
            let now = self.now;
            let due = Vec::from_iter(self.timers.extract_if(.., |timer| timer.0 <= now));
            self.at_once(|zone, context| {
                for mail in mail {
                    match mail {
                        Mail::Order(order) => {
                            zone.obey(*order, context, &mut |_, _| unreachable!())
                        }
                        Mail::Reply(reply) => zone.handle_docking_reply(&reply, context),
                        _ => {}
                    }
                }
                for (_, timer) in due {
                    match timer {
                        Timer::ActiveOrder { ship, serial } => {
                            zone.handle_order_timer(ship, serial, context)
                        }
                        Timer::Rebuild(station) => zone.rebuild(station as usize, id(99), context),
                        _ => {}
                    }
                }
                zone.step(context);
            });
            self.now = now.after(1);
        }
        self
    }

    /// Runs until the condition holds, and returns the seconds that this took.
    #[track_caller]
    fn run_until(&mut self, is_so: impl Fn(&mut Arena) -> bool) -> f64 {
        let steps = (1..=self.tick_rate.ticks(400.0)).find(|_| is_so(self.run(1)));
        steps.expect("it happens") as f64 * self.tick_rate.dt()
    }

    fn command(&mut self, side: FactionId, ship: u32, action: Action) -> &mut Arena {
        let commands = self.zone.commands_of(side).expect("the side is here");
        commands.push(PilotCommand { ship: id(ship), action });
        self
    }

    /// Takes a step with one command of ours, and returns why it was refused.
    fn attempt(&mut self, ship: u32, action: Action) -> Option<Refusal> {
        NOTICES.take();
        self.command(US, ship, action).run(1).refusal()
    }

    fn refusal(&self) -> Option<Refusal> {
        NOTICES.take().into_iter().find_map(|it| {
            if let Notice::Refused { reason, .. } = it { Some(reason) } else { None }
        })
    }

    /// Takes a step with the advertised action whose id starts so.
    #[track_caller]
    fn take(&mut self, ship: u32, advert: &str) -> &mut Arena {
        let adverts = self.view(US, |view| view.actions_of(id(ship)));
        let found = adverts.iter().find(|it| it.id.starts_with(advert) && it.is_available);
        let action = match found.unwrap_or_else(|| panic!("no `{advert}` in {adverts:?}")).action {
            Action::Switch { control, on } => Action::Switch { control, on: !on },
            action => action,
        };
        assert_eq!(self.attempt(ship, action), None);
        self
    }

    fn view<T>(&mut self, side: FactionId, read: impl FnOnce(&PilotView) -> T) -> T {
        self.at_once(|zone, context| {
            let layout = zone.layout(context);
            let mut picture = SidePicture::default();
            let mut result = None;
            zone.show(side, &[], &mut picture, &layout, context, |view| result = Some(read(view)));
            result.expect("the side has a ship here")
        })
    }

    fn ship(&mut self, number: u32) -> &Ship {
        self.zone.live().ship(id(number)).expect("it is flying")
    }

    fn motion(&mut self, ship: u32) -> Waypoint {
        let live = self.zone.live();
        live.scene().bodies.motion(live.body(live.place_of(id(ship)).expect("it is flying")))
    }

    fn put(&mut self, ship: u32, position: Vec2, velocity: Vec2) -> &mut Arena {
        let live = self.zone.live();
        let body = live.body(live.place_of(id(ship)).expect("it is flying"));
        live.scene_mut().bodies.set_motion(body, position, velocity);
        self
    }

    /// Deals a ship one blow, of which it dies in the next step.
    fn destroy(&mut self, ship: u32) -> &mut Arena {
        let live = self.zone.live();
        let direction = Vec2::new(1.0, 0.0);
        let place = live.place_of(id(ship)).expect("it is flying");
        let offset = direction * -99.0;
        live.ships[place].suffer(&orrery_ships::Blow {
            by: id(77),
            offset,
            direction,
            damage_hp: 1e9,
            spread_cells: 0.0,
            penetration_cells: 0.0,
        });
        self
    }

    /// The numbers of a side's contacts.
    fn contacts(&mut self, side: FactionId) -> Vec<u32> {
        let mut all = self.view(side, |view| {
            Vec::from_iter(view.contacts().iter().map(|it| it.id.root_index() - 100))
        });
        all.sort_unstable();
        all
    }
}

fn far(x: f64, y: f64) -> Vec2 {
    FAR + Vec2::new(x, y)
}
