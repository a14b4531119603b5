//! Checks a network as it was written, and turns every name into an index in a flat list.

mod devices;
mod drivers;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

pub(crate) use devices::MAX_UNITS;
pub(crate) use drivers::{Act, Driver, DriverCondition, Observable, Port};
use orrery_model::{Clause, ConfigError, Name, Relation, within};

use crate::chips::{ChipPlan, Directory};
use crate::models::Model;
use crate::{DeviceModels, NetworkEntry};

const MAX_DEVICES: usize = 10_000;
const MAX_DRIVERS: usize = 10_000;

/// A compiled network: all about it that never changes.
pub struct NetworkPlan {
    pub(crate) devices: Vec<DevicePlan>,
    pub(crate) drivers: Vec<Driver>,
    /// The chips, in the order of their housings.
    pub(crate) chips: Vec<ChipPlan>,
    pub(crate) directory: Directory,
    /// The drivers whose conditions are tested on every tick.
    pub(crate) controllers: Vec<u32>,
    /// The devices that act at the end of a tick.
    pub(crate) tick_enders: Vec<u32>,
    /// The devices that act at the start of a tick.
    pub(crate) tick_starters: Vec<u32>,
    /// Every field, memory cell and private counter.
    pub(crate) cells: Vec<CellPlan>,
    /// Each device's run of cells, sorted by name.
    cells_by_name: Vec<u32>,
    /// The contents of every slot at tick 0.
    pub(crate) slots: Vec<Stack>,
    /// Who hears a write to each cell. This list and `slot_owners` are kept apart from the rest, so
    /// that a tick reads little memory.
    pub(crate) hearers: Vec<Hearers>,
    /// The device that each slot belongs to.
    pub(crate) slot_owners: Vec<u32>,
    /// The names of all goods, sorted. All of a scenario's networks share the list.
    pub(crate) goods: Arc<[Name]>,
    /// The number of device ticks in a second.
    pub(crate) rate: u32,
    device_indices: BTreeMap<Name, u32>,
    /// Warnings about what is legal, but probably not meant.
    pub lints: Vec<String>,
}

/// A field or a memory cell that can be written.
#[derive(Clone, Copy)]
pub struct Cell(pub(crate) u32);

pub(crate) struct DevicePlan {
    pub layout: DeviceLayout,
    /// Its cells from this one on are its memory.
    pub first_memory: u32,
    pub name: Name,
    pub prefab: Name,
    pub model: Box<Model>,
    /// The devices that this one lists as connections, and then those that list this one.
    pub connections: Vec<u32>,
}

/// Where a device's cells and slots are. Its cells are, in order, its model's fields, its counters,
/// its own fields, and its memory.
#[derive(Clone)]
pub(crate) struct DeviceLayout {
    pub cells: Range<u32>,
    pub slots: Range<u32>,
    /// The slot that a vending machine or a valve passes to, or else [`NOWHERE`].
    pub chute: u32,
    pub role: DeviceRole,
}

/// Which logic a tick must run for a device.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DeviceRole {
    Inert,
    Vendor,
    Valve,
    Custom,
}

/// Stands for a slot that does not exist, such as the end of an unconnected chute.
pub(crate) const NOWHERE: u32 = u32::MAX;

pub(crate) struct CellPlan {
    /// The cell's name within its device, such as `Open`, `memory.0` or `counters.passed`.
    pub name: Name,
    /// The cell's value at tick 0.
    pub first: f64,
    /// The drivers that a write to the cell triggers.
    pub drivers: Vec<u32>,
}

/// Who must be told of a write to one cell.
#[derive(Clone, Copy)]
pub(crate) struct Hearers {
    pub device: u32,
    pub has_model: bool,
    pub has_drivers: bool,
}

/// The contents of a slot. A stack of no units is an empty slot.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Stack {
    pub good: u32,
    pub units: u32,
}

impl NetworkPlan {
    /// Checks and compiles a network. `key` is the entry's key in the scenario, for errors. `goods`
    /// must be sorted.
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
            chips: Vec::new(),
            directory: Directory::default(),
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
            device_indices: BTreeMap::new(),
            lints: Vec::new(),
        };
        debug_assert!(goods.is_sorted());
        for (index, device) in entry.devices.iter().enumerate() {
            plan.add_device(&format!("{key}.devices.{index}"), device, models)?;
        }
        plan.connect(key, &entry.devices)?;
        plan.add_chips(key, &entry.devices)?;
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

    /// Lists the devices' names in the scenario's order.
    pub fn device_names(&self) -> impl Iterator<Item = &Name> {
        self.devices.iter().map(|it| &it.name)
    }

    /// Returns a device's prefab, its model as `model@version` or `passive`, and its connections.
    pub fn describe(&self, device: &str) -> Option<(&Name, String, Vec<&Name>)> {
        let device = &self.devices[*self.device_indices.get(device)? as usize];
        let connections = device.connections.iter().map(|&it| &self.devices[it as usize].name);
        Some((&device.prefab, device.model.label(), connections.collect()))
    }

    /// Lists the signals that the drivers emit, each after its driver's name. Returns `None` if the
    /// network has a custom model, which may emit others.
    pub fn signals(&self) -> Option<impl Iterator<Item = (&Name, &Name)>> {
        let all = self.drivers.iter().flat_map(|driver| {
            driver.steps.iter().filter_map(|it| {
                if let Act::Emit(name) = &it.act { Some((&driver.name, name)) } else { None }
            })
        });
        self.tick_starters.is_empty().then_some(all)
    }

    /// Lists the goods that the drivers take from the station's stock, or ask about.
    pub fn stocked_goods(&self) -> impl Iterator<Item = &Name> {
        self.drivers.iter().flat_map(Driver::stocked_goods).map(|it| &self.goods[it as usize])
    }

    pub(crate) fn find_device(&self, key: &str, name: &str) -> Result<u32, ConfigError> {
        let unknown =
            || ConfigError::unknown(key, "device", name, self.device_names().map(|it| &**it));
        self.device_indices.get(name).copied().ok_or_else(unknown)
    }

    /// Finds one of a device's cells by name. The cell may be of any kind, even a private counter.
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

    /// Finds a writable cell by a path such as `valve.Open` or `chip.memory.3`.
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

    /// Splits text such as `valve.Open = 1` into its path and its value.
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
