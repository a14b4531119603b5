//! Device networks in their stations: their clock, and what their chutes reach.

use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_devices::{Cause, Dormant, Network, NetworkPlan, Outside, Program};
use orrery_kernel::{Rng, Tick, TickRate};
use orrery_model::{
    Event, FieldWrite, Goods, Lot, Name, NewProgram, Origin, Timer, TransferCause, Turn,
};
use serde::{Deserialize, Serialize};

use crate::context::ZoneContext;
use crate::players::CargoEnd;
use crate::space::DockHost;
use crate::{Zone, ZoneRules};

/// A scenario's device networks, checked and compiled.
#[derive(Default)]
pub struct Networks {
    /// The number of device ticks in a second.
    pub rate: u32,
    pub plans: BTreeMap<Name, Arc<NetworkPlan>>,
    /// The name of the network that each device is in.
    pub homes: BTreeMap<Name, Name>,
}

impl Networks {
    /// The network that a path such as `valve.Open` leads into.
    pub fn holding(&self, path: &str) -> Option<(&Name, &Arc<NetworkPlan>)> {
        let device = path.split_once('.').map_or(path, |it| it.0);
        self.plans.get_key_value(self.homes.get(device)?)
    }

    /// When a device tick runs, by the economy's clock.
    pub fn time_of(&self, device_tick: u64, tick_rate: TickRate) -> Tick {
        Tick(
            device_tick
                .saturating_mul(tick_rate.ticks_per_second.into())
                .div_ceil(self.rate.into()),
        )
    }

    /// The first device tick that runs at `working` or later.
    fn upcoming(&self, working: Tick, tick_rate: TickRate) -> u64 {
        let passed =
            |before: u64| before * u64::from(self.rate) / u64::from(tick_rate.ticks_per_second);
        working.0.checked_sub(1).map_or(0, |before| passed(before) + 1)
    }
}

/// A device network in one of the zone's stations.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Installation {
    name: Name,
    /// The station's index in the zone's list.
    station: usize,
    network: Dormant,
    /// When the network's earliest timer is due.
    alarm: Tick,
    /// A hash of the docked ships and their cargo, as the network's last tick left them.
    berths: u64,
}

impl Zone {
    pub fn install(&mut self, name: Name, station: usize, network: Network) {
        let network = Dormant::new(network);
        self.installations.push(Installation { name, station, network, alarm: Tick(0), berths: 0 });
    }

    pub fn network(&mut self, name: &Name, rules: &ZoneRules) -> Option<&mut Network> {
        let installation = self.installations.iter_mut().find(|it| it.name == *name)?;
        Some(installation.network.wake(|| rules.networks.plans[name].clone()))
    }

    /// One line for each network that has halted, and for each chip that has failed.
    pub fn device_faults(&self) -> impl Iterator<Item = String> {
        self.installations.iter().flat_map(|Installation { name, network, .. }| {
            let halt = network.fault().map(|why| format!("network `{name}` has halted: {why}"));
            halt.into_iter().chain(network.chip_faults())
        })
    }

    pub(crate) fn count_device_goods(&self, goods: &mut Goods) {
        for installation in &self.installations {
            installation.network.count_goods(goods);
        }
    }

    /// Writes a device's field, in time for the next device tick. Returns false if there is no such
    /// field here.
    pub(crate) fn write_field(
        &mut self,
        write: &FieldWrite,
        cause: Cause,
        rules: &ZoneRules,
    ) -> bool {
        let Some((name, plan)) = rules.networks.holding(&write.path) else { return false };
        let Some(network) = self.network(name, rules) else { return false };
        let Ok(cell) = plan.find_cell("", &write.path) else { return false };
        network.stimulate(cell, write.value, cause);
        true
    }

    /// Replaces a chip's program. Returns `None` if there is no such chip here.
    pub(crate) fn load_program(&mut self, new: &NewProgram, rules: &ZoneRules) -> Option<()> {
        let (name, _) = rules.networks.holding(&new.device)?;
        let program = Program::compile(&new.source).ok()?;
        self.network(name, rules)?.load_program(&new.device, program).ok()
    }

    /// Runs the device ticks that are due. Call this after the whole inbox, so that a write is in
    /// time for a device tick that it arrives with.
    #[inline]
    pub fn work_devices(&mut self, rules: &ZoneRules, turn: &mut Turn) {
        if !self.installations.is_empty() {
            let mut all = std::mem::take(&mut self.installations);
            for installation in &mut all {
                self.work(installation, rules, turn);
            }
            self.installations = all;
        }
    }

    fn work(&mut self, installation: &mut Installation, rules: &ZoneRules, turn: &mut Turn) {
        let Installation { name, station, network, alarm, berths } = installation;
        let networks = &rules.networks;
        let downtime = &turn.chart().downtime;
        let now = turn.now();
        let tick_rate = turn.tick_rate();
        let network = network.wake(|| networks.plans[name].clone());
        let soonest = networks.upcoming(downtime.working_ticks(now), tick_rate);
        while let Some(tick) = network.next_tick(soonest, || self.hash_berths(*station) != *berths)
        {
            let due = downtime.tick_of(networks.time_of(tick, tick_rate));
            if due > now {
                if *alarm <= now || due < *alarm {
                    *alarm = due;
                    turn.set_timer(due, Timer::Devices);
                }
                return;
            }
            let mut context = ZoneContext::of(self.id, rules, turn);
            network
                .run(tick, &mut DeviceIo { zone: self, station: *station, context: &mut context });
            if let Some(why) = network.fault() {
                context.emit(|zone| Event::DevicesHalted {
                    zone,
                    network: name.clone(),
                    why: why.into(),
                });
            }
            self.remit(&mut context);
            context.commit(turn);
            *berths = self.hash_berths(*station);
        }
    }

    fn hash_berths(&self, station: usize) -> u64 {
        let guests = self.guests_of(DockHost::Station(station)).map(|it| &it.ship);
        let words = guests.flat_map(|ship| {
            let lots = ship.hold.lots().map(|it| it.units());
            [ship.id.to_bits(), ship.hold.0.len() as u64].into_iter().chain(lots)
        });
        words.fold(0, |hash, word| {
            (hash ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
        })
    }
}

/// Gives a network access to its station's stock and to the ships that are docked there.
struct DeviceIo<'z, 'm> {
    zone: &'z mut Zone,
    station: usize,
    context: &'z mut ZoneContext<'m>,
}

impl Outside for DeviceIo<'_, '_> {
    fn docked(&self) -> usize {
        self.zone.guests_of(DockHost::Station(self.station)).count()
    }

    fn stock(&mut self, good: &Name) -> u64 {
        self.zone.change_stock(self.station, good, self.context, |held, _| held).1
    }

    fn take_stock(&mut self, good: &Name, units: u64) -> u64 {
        let (before, after) =
            self.zone.change_stock(self.station, good, self.context, |held, _| {
                held.saturating_sub(units)
            });
        before - after
    }

    fn add_stock(&mut self, good: &Name, units: u64) -> u64 {
        let (before, after) =
            self.zone.change_stock(self.station, good, self.context, |held, room| {
                held + units.min(room)
            });
        after - before
    }

    /// The docked ships are filled in the order of their ids.
    fn load_hold(&mut self, good: &Name, units: u64) -> u64 {
        let host = Some(DockHost::Station(self.station));
        let designs = self.context.designs();
        let origin = Origin::Loaded(self.zone.id);
        let mut left = units;
        for (&ship, guest) in self.zone.parked.iter_mut().filter(|it| it.1.host() == host) {
            let Ok::<_, std::convert::Infallible>(units) =
                designs.load(&mut guest.ship, good, left, self.context.ledger(), Ok);
            if units > 0 {
                if guest.ship.player().is_some() {
                    guest.ship.hold.note_origin(good, origin, units);
                }
                self.context.emit(|zone| Event::Loaded {
                    ship,
                    zone,
                    good: good.clone(),
                    units,
                    credits: 0,
                });
                if let owner @ Some(_) = guest.ship.player() {
                    let from = CargoEnd::stations_of(self.context.zone);
                    let to = CargoEnd { owner, ship: Some(ship) };
                    let lot = Lot::Stack { good: good.clone(), units };
                    self.context.log_cargo(TransferCause::Device, from, to, &lot);
                }
            }
            left -= units;
        }
        units - left
    }

    fn emit(&mut self, by: &Name, signal: &Name) {
        self.context.emit(|zone| Event::Signal { zone, source: by.clone(), name: signal.clone() });
    }

    fn dice(&self, housing: &Name, tick: u64) -> Rng {
        Rng::new(self.context.seed, self.zone.id.actor(), &format!("chip {housing}"), Tick(tick))
    }

    fn report_chip_fault(&mut self, housing: &Name, line: u32, why: &str) {
        self.context.emit(|zone| Event::ChipFailed {
            zone,
            device: housing.clone(),
            line,
            why: why.into(),
        });
    }
}
