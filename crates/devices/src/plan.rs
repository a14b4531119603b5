//! A network, checked, with every name turned into a place in a flat list.

mod devices;
mod drivers;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

pub(crate) use drivers::{Act, Driver, Observable, Port, Test};
use orrery_model::{Clause, ConfigError, Name, Relation, within};

use crate::models::Model;
use crate::{DeviceModels, NetworkEntry};

const MAX_DEVICES: usize = 10_000;
const MAX_DRIVERS: usize = 10_000;

pub struct NetworkPlan {
    pub(crate) devices: Vec<DevicePlan>,
    pub(crate) drivers: Vec<Driver>,
    /// Those that are asked on every tick, and the devices that have a hook at its end, and at its start.
    pub(crate) controllers: Vec<u32>,
    pub(crate) tick_enders: Vec<u32>,
    pub(crate) tick_starters: Vec<u32>,
    /// Every field, memory cell and private counter.
    pub(crate) cells: Vec<CellPlan>,
    /// Each device's run of cells, sorted by name.
    cells_by_name: Vec<u32>,
    /// As they are at first.
    pub(crate) slots: Vec<Stack>,
    /// By cell and by slot, apart from the rest so that a tick reads little.
    pub(crate) hearers: Vec<Hearers>,
    pub(crate) slot_owners: Vec<u32>,
    /// Sorted, and shared by all of a scenario's networks.
    pub(crate) goods: Arc<[Name]>,
    /// Device ticks in a second.
    pub(crate) rate: u32,
    places: BTreeMap<Name, u32>,
    /// What is legal, and probably not meant.
    pub lints: Vec<String>,
}

/// A field or a memory cell that can be written.
#[derive(Clone, Copy)]
pub struct Cell(pub(crate) u32);

pub(crate) struct DevicePlan {
    pub layout: DeviceLayout,
    pub name: Name,
    pub prefab: Name,
    pub model: Box<Model>,
    /// Those that it lists, then those that list it.
    pub connections: Vec<u32>,
}

/// Its cells are its model's fields, its counters, its own fields, and its memory.
#[derive(Clone)]
pub(crate) struct DeviceLayout {
    pub cells: Range<u32>,
    pub slots: Range<u32>,
    /// The slot that a vending machine or a valve passes to, or else [`NOWHERE`].
    pub chute: u32,
    pub role: DeviceRole,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DeviceRole {
    Inert,
    Vendor,
    Valve,
    Custom,
}

pub(crate) const NOWHERE: u32 = u32::MAX;

pub(crate) struct CellPlan {
    /// Within its device: `Open`, `memory.0` or `counters.passed`.
    pub name: Name,
    pub first: f64,
    pub drivers: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Hearers {
    pub device: u32,
    pub has_model: bool,
    pub has_drivers: bool,
}

/// No units is an empty slot.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stack {
    pub good: u32,
    pub units: u32,
}

impl NetworkPlan {
    /// `key` is the entry's own. `goods` must be sorted.
    pub fn compile(
        key: &str,
        entry: &NetworkEntry,
        models: &DeviceModels,
        goods: &Arc<[Name]>,
        rate: u32,
    ) -> Result<NetworkPlan, ConfigError> {
        within(format!("{key}.devices"), entry.devices.len(), 1..=MAX_DEVICES)?;
        within(format!("{key}.drivers"), entry.drivers.len(), 0..=MAX_DRIVERS)?;
        let mut plan = NetworkPlan {
            devices: Vec::new(),
            drivers: Vec::new(),
            controllers: Vec::new(),
            tick_enders: Vec::new(),
            tick_starters: Vec::new(),
            cells: Vec::new(),
            cells_by_name: Vec::new(),
            slots: Vec::new(),
            hearers: Vec::new(),
            slot_owners: Vec::new(),
            goods: goods.clone(),
            rate,
            places: BTreeMap::new(),
            lints: Vec::new(),
        };
        debug_assert!(goods.is_sorted());
        for (index, device) in entry.devices.iter().enumerate() {
            plan.add_device(&format!("{key}.devices.{index}"), device, models)?;
        }
        plan.connect(key, &entry.devices)?;
        let mut driver_names = BTreeSet::new();
        for (index, driver) in entry.drivers.iter().enumerate() {
            let key = format!("{key}.drivers.{index}");
            if !driver_names.insert(&driver.name) {
                let problem = format!("two drivers are called `{}`", driver.name);
                return Err(ConfigError::new(format!("{key}.name"), problem, "rename one"));
            }
            plan.add_driver(&key, driver)?;
        }
        Ok(plan)
    }

    /// In scenario order.
    pub fn device_names(&self) -> impl Iterator<Item = &Name> {
        self.devices.iter().map(|it| &it.name)
    }

    /// A device's prefab, its `model@version` or `passive`, and what it is connected to.
    pub fn describe(&self, device: &str) -> Option<(&Name, String, Vec<&Name>)> {
        let device = &self.devices[*self.places.get(device)? as usize];
        let connections = device.connections.iter().map(|&it| &self.devices[it as usize].name);
        Some((&device.prefab, device.model.label(), connections.collect()))
    }

    /// The signals that its drivers emit, each with its driver. `None` if a user's model may emit others.
    pub fn signals(&self) -> Option<impl Iterator<Item = (&Name, &Name)>> {
        let all = self.drivers.iter().flat_map(|driver| {
            driver.steps.iter().filter_map(|it| {
                if let Act::Emit(name) = &it.act { Some((&driver.name, name)) } else { None }
            })
        });
        self.tick_starters.is_empty().then_some(all)
    }

    /// The goods that its drivers take from the station's stock, or ask about.
    pub fn stocked_goods(&self) -> impl Iterator<Item = &Name> {
        self.drivers.iter().flat_map(Driver::stocked_goods).map(|it| &self.goods[it as usize])
    }

    pub(crate) fn find_device(&self, key: &str, name: &str) -> Result<u32, ConfigError> {
        let unknown =
            || ConfigError::unknown(key, "device", name, self.device_names().map(|it| &**it));
        self.places.get(name).copied().ok_or_else(unknown)
    }

    /// Of any kind, counters too.
    pub(crate) fn cell_of(&self, device: u32, name: &str) -> Option<u32> {
        let cells = &self.devices[device as usize].layout.cells;
        let sorted = &self.cells_by_name[cells.start as usize..cells.end as usize];
        let name_of = |cell: u32| &*self.cells[cell as usize].name;
        let place = sorted.partition_point(|&cell| name_of(cell) < name);
        sorted.get(place).copied().filter(|&cell| name_of(cell) == name)
    }

    pub(crate) fn is_counter(&self, cell: u32) -> bool {
        self.cells[cell as usize].name.starts_with("counters.")
    }

    /// By a path such as `valve.Open` or `chip.memory.3`.
    pub fn find_cell(&self, key: &str, path: &str) -> Result<Cell, ConfigError> {
        let (device, name) = path.split_once('.').unwrap_or((path, ""));
        let place = self.find_device(key, device)?;
        self.cell_of(place, name).filter(|&it| !self.is_counter(it)).map(Cell).ok_or_else(|| {
            let open = self.devices[place as usize]
                .layout
                .cells
                .clone()
                .filter(|&it| !self.is_counter(it));
            let fix = ConfigError::suggest(name, open.map(|it| &*self.cells[it as usize].name));
            let fix = if name.starts_with("counters.") {
                "counters are private: only a test can read them".into()
            } else {
                fix
            };
            ConfigError::new(key, format!("device `{device}` has no field `{name}`"), fix)
        })
    }

    /// Splits such as `valve.Open = 1`.
    pub fn parse_write<'t>(key: &str, text: &'t str) -> Result<(&'t str, f64), ConfigError> {
        match Clause::parse_all(key, text).as_deref() {
            Ok([clause @ Clause { relation: Relation::Equal, .. }]) => {
                Ok((clause.subject, clause.number(key)?))
            }
            _ => Err(ConfigError::new(
                key,
                format!("`{text}` does not set one field"),
                "write such as `valve.Open = 1`",
            )),
        }
    }

    pub(crate) fn find_good(&self, key: &str, name: &str) -> Result<u32, ConfigError> {
        let unknown =
            |_| ConfigError::unknown(key, "good", name, self.goods.iter().map(|it| &**it));
        self.goods.binary_search(&name.into()).map(|it| it as u32).map_err(unknown)
    }

    pub(crate) fn path_of_cell(&self, cell: u32) -> String {
        let device = &self.devices[self.hearers[cell as usize].device as usize];
        format!("{}.{}", device.name, self.cells[cell as usize].name)
    }

    pub(crate) fn path_of_slot(&self, slot: u32) -> String {
        let device = &self.devices[self.slot_owners[slot as usize] as usize];
        format!("{}.slots.{}", device.name, slot - device.layout.slots.start)
    }
}
