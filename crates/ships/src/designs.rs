//! The catalog, checked and worked out once.

use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_kernel::Id;
use orrery_model::{
    Condition, ConfigError, FactionId, Fitting, Hold, Item, ItemId, Ledger, Lot, Name, PackedShip,
    within,
};

use crate::catalog::behaviours::Vocabulary;
use crate::catalog::inherit::Lineage;
use crate::catalog::item_kind::ItemKind;
use crate::catalog::{Catalog, FittingEntry, GoodEntry, find};
use crate::frame::Frame;
use crate::graph::Graph;
use crate::hull::Hull;
use crate::shape::Shape;
use crate::thermal_grid::STARTING_KELVIN;
use crate::{Behaviours, DesignRating, HUGE, Ship, price};

/// The quality of whatever is given none.
pub const USUAL_QUALITY: f64 = 0.5;
const MAX_STORES: u64 = 1_000_000;

/// A compiled catalog: its goods, kinds of item and designs.
pub struct Designs {
    /// The length in seconds of the step that the graphs are worked out for.
    pub(crate) dt: f64,
    pub goods: BTreeMap<Name, Good>,
    pub(crate) items: BTreeMap<Name, Arc<ItemKind>>,
    designs: BTreeMap<Name, Design>,
}

pub struct Good {
    /// The price of one unit at its producer, in credits.
    pub price: f64,
    pub mass_kg: f64,
    pub(crate) max_stack: u64,
    /// The shape of a stack at each facing.
    pub(crate) shapes: [Shape; 4],
}

/// A hull with its standard fittings and stores, from which ships are built.
pub struct Design {
    pub(crate) graph: Arc<Graph>,
    /// The quality of the hull.
    pub(crate) quality: f64,
    /// The quality of each fitting.
    pub(crate) qualities: Vec<f64>,
    /// What a new ship has in its hold. The items get their ids when a ship is furnished.
    stores: Hold,
    /// The mass of the hull and fittings.
    empty_kg: f64,
    pub rating: DesignRating,
}

impl Designs {
    /// Checks a catalog, and compiles it for a step of `dt` seconds.
    pub fn compile(
        catalog: &Catalog,
        custom: &Behaviours,
        dt: f64,
    ) -> Result<Designs, ConfigError> {
        let goods = compile_all(&catalog.goods, |name, entry| compile_good(name, entry, catalog))?;
        let hulls =
            compile_all(&catalog.hulls, |name, entry| Hull::compile(name, entry).map(Arc::new))?;
        let vocabulary = Vocabulary { catalog, custom };
        let items = compile_all(&catalog.items, |name, _| {
            ItemKind::compile(name, vocabulary).map(Arc::new)
        })?;
        let mut all = Designs { dt, goods, items, designs: BTreeMap::new() };
        all.designs =
            compile_all(&catalog.designs, |name, _| all.compile_design(name, catalog, &hulls))?;
        for name in catalog.designs.keys() {
            let specimen = all.specimen(name);
            let design = all.designs.get_mut(name).expect("it has just been compiled");
            design.rating = design.rate(&specimen);
            let stats = specimen.into_stats();
            Arc::get_mut(&mut design.graph).expect("no ship has it yet").usual_stats = stats;
        }
        Ok(all)
    }

    fn compile_design(
        &self,
        name: &Name,
        catalog: &Catalog,
        hulls: &BTreeMap<Name, Arc<Hull>>,
    ) -> Result<Design, ConfigError> {
        let lineage = Lineage::of(&catalog.designs, "design", name, |it| it.extends.as_ref())?;
        let (key, hull) =
            lineage.get("hull", |it| it.hull.as_ref()).ok_or_else(|| lineage.missing("hull"))?;
        let mut frame = Frame::bare(find(hulls, key, "hull", hull)?.clone());
        let (key, quality) =
            lineage.get("quality", |it| it.quality).unwrap_or((String::new(), USUAL_QUALITY));
        within(key, quality, 0.0..=1.0)?;
        let mut qualities = Vec::new();
        let mut stores = Hold::default();
        for (key, entry) in lineage.0.iter().rev() {
            for (index, fitting) in entry.fittings.iter().enumerate() {
                let key = format!("{key}.fittings.{index}");
                self.fit(&key, name, fitting, &mut frame)?;
                qualities.push(fitting.quality.unwrap_or(quality));
                within(format!("{key}.quality"), qualities[qualities.len() - 1], 0.0..=1.0)?;
            }
        }
        for (key, entry) in lineage.0.iter().rev() {
            for (kind, &count) in &entry.stores {
                self.store(
                    &format!("{key}.stores.{kind}"),
                    kind,
                    count,
                    quality,
                    &frame,
                    &mut stores,
                )?;
            }
        }
        let empty_kg =
            frame.mounts.iter().fold(frame.hull.mass_kg, |sum, it| sum + it.kind.mass_kg);
        let graph = Arc::new(Graph::of(Arc::new(frame), self.dt));
        Ok(Design { graph, quality, qualities, stores, empty_kg, rating: DesignRating::default() })
    }

    fn fit(
        &self,
        key: &str,
        design: &Name,
        entry: &FittingEntry,
        frame: &mut Frame,
    ) -> Result<(), ConfigError> {
        let FittingEntry { item, at, facing, .. } = entry;
        let kind = find(&self.items, format!("{key}.item"), "item", item)?;
        let error = |field: &str, (why, fix): (String, String)| {
            ConfigError::new(
                format!("{key}.{field}"),
                format!("in design `{design}`, `{item}` at {at:?} {why}"),
                fix,
            )
        };
        let fitted = frame.fit(kind, *at, facing.unwrap_or_default()).map(|mount| mount.facing);
        let fitted = fitted.map_err(|misfit| error("at", frame.explain(misfit, kind, *at)))?;
        if facing.is_some_and(|facing| facing != fitted) {
            return Err(error(
                "facing",
                ("must face the way that its hardpoint does".into(), "leave out `facing`".into()),
            ));
        }
        Ok(())
    }

    fn store(
        &self,
        key: &str,
        kind: &Name,
        count: u64,
        quality: f64,
        frame: &Frame,
        hold: &mut Hold,
    ) -> Result<(), ConfigError> {
        within(key, count, 0..=MAX_STORES)?;
        let stowed = match self.items.get(kind) {
            Some(item) => {
                let item = Item::new(
                    ItemId::new(Id::root(0), 0),
                    kind.clone(),
                    quality,
                    item.durability_hp,
                );
                self.stow_copies(frame, hold, &item, count)
            }
            None => {
                let known = self.goods.keys().chain(self.items.keys()).map(|it| &**it);
                self.goods
                    .get(kind)
                    .ok_or_else(|| ConfigError::unknown(key, "good or item", kind, known))?;
                self.stow_up_to(frame, hold, kind, count)
            }
        };
        if stowed < count {
            let problem = format!("`{key}` is {count}, but the cargo bays have room for {stowed}");
            return Err(ConfigError::new(key, problem, "carry less, or fit another cargo bay"));
        }
        Ok(())
    }

    /// Looks up a design that the scenario names at `key`.
    pub fn find(&self, key: &str, name: &str) -> Result<&Design, ConfigError> {
        find(&self.designs, key, "design", name)
    }

    /// Returns the design of a ship that exists. Panics if there is no such design.
    #[inline]
    pub fn get(&self, name: &Name) -> &Design {
        self.designs.get(name).expect("every ship's design is in the catalog")
    }

    /// Looks up a good that the scenario names at `key`.
    pub fn find_good(&self, key: impl std::fmt::Display, name: &str) -> Result<&Good, ConfigError> {
        find(&self.goods, key, "good", name)
    }

    /// Lists the designs' names, sorted.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.designs.keys()
    }

    /// A new ship that is no part of any world.
    pub fn specimen(&self, design: &Name) -> Ship {
        let packed = PackedShip::new(Id::root(0), design.clone(), FactionId(0), None);
        Ship::activate(packed, self, &mut Ledger::default())
    }

    /// Gives a ship its own items and stores, if it has none yet, and enters them in the ledger.
    /// Returns the ship's condition.
    pub fn furnish<'s>(&self, ship: &'s mut PackedShip, ledger: &mut Ledger) -> &'s mut Condition {
        ship.condition.get_or_insert_with(|| {
            let (condition, stores) = self.get(&ship.design).issue(ship.id);
            ledger.enter(orrery_model::Belongings { fittings: &condition.fittings, hold: &stores });
            // The stores have room, since a ship with stores is furnished before anything else is
            // loaded.
            for stowed in stores.0 {
                ship.hold.push(stowed);
            }
            Box::new(condition)
        })
    }

    pub fn frame_of(&self, ship: &PackedShip) -> Arc<Frame> {
        let design = self.get(&ship.design);
        let own = ship.own_fittings().and_then(|fittings| self.refitted(design, fittings));
        own.map_or_else(|| design.frame().clone(), Arc::new)
    }

    pub(crate) fn graph_of(&self, design: &Name, fittings: &[Fitting]) -> Arc<Graph> {
        let design = self.get(design);
        let own = self.refitted(design, fittings).map(|frame| Graph::of(Arc::new(frame), self.dt));
        own.map_or_else(|| design.graph.clone(), Arc::new)
    }

    /// Builds the frame of a refitted ship. Returns `None` if the fittings are the design's own
    /// kinds, in the design's own places.
    fn refitted(&self, design: &Design, fittings: &[Fitting]) -> Option<Frame> {
        let standard = design.frame().mounts.iter().map(|it| (&it.kind.name, it.at, it.facing));
        let is_standard = standard.eq(fittings.iter().map(|it| (&it.item.kind, it.at, it.facing)));
        (!is_standard).then(|| self.assemble(design, fittings))
    }

    pub(crate) fn assemble(&self, design: &Design, fittings: &[Fitting]) -> Frame {
        let mut frame = Frame::bare(design.frame().hull.clone());
        for Fitting { item, at, facing, .. } in fittings {
            let fitted = frame.fit(&self.items[&item.kind], at.map(usize::from), *facing);
            assert!(fitted.is_ok(), "every fitting was checked when it was made");
        }
        frame
    }

    /// The mass of a ship with its cargo, but without the ships that are docked in it.
    pub fn mass_of(&self, ship: &PackedShip) -> f64 {
        let design = self.get(&ship.design);
        let own_kg = match (&ship.condition, ship.own_fittings()) {
            (None, _) => design.rating.mass_kg,
            (Some(_), None) => design.empty_kg,
            (_, Some(fittings)) => fittings.iter().fold(design.frame().hull.mass_kg, |sum, it| {
                sum + self.items[&it.item.kind].mass_kg
            }),
        };
        own_kg + self.weigh(&ship.hold)
    }
}

impl Design {
    /// Rates a ship of this design, which may have been refitted or damaged.
    pub(crate) fn rate(&self, specimen: &Ship) -> DesignRating {
        let frame = self.frame();
        let mut tools = specimen.tools();
        tools.drill = tools.drill.filter(|it| it.rate_hp_s * it.units_per_hp > 0.0);
        let fittings = frame.mounts.iter().zip(&self.qualities);
        DesignRating {
            handling: specimen.handling(),
            mass_kg: specimen.own_mass_kg(),
            price: price(frame.hull.price, self.quality)
                + fittings.map(|(mount, &quality)| price(mount.kind.price, quality)).sum::<u64>(),
            damage_hp_s: specimen.weighted_damage_rate(&[]),
            endurance_hp: frame.hull.durability_hp + frame.hull.armour_hp.iter().sum::<f64>(),
            tools,
        }
    }

    pub fn frame(&self) -> &Arc<Frame> {
        &self.graph.frame
    }

    /// What a new ship has in its hold.
    pub fn stores(&self) -> &Hold {
        &self.stores
    }

    /// Makes a new ship's condition and hold, with new ids for its items.
    pub fn issue(&self, ship: Id) -> (Condition, Hold) {
        let hull = &self.frame().hull;
        let mut serials = 0..;
        let mut next_id = || ItemId::new(ship, serials.next().expect("serials are endless"));
        let fittings = self.frame().mounts.iter().zip(&self.qualities).map(|(mount, &quality)| {
            let item =
                Item::new(next_id(), mount.kind.name.clone(), quality, mount.kind.durability_hp);
            Fitting::new(item, mount.at, mount.facing)
        });
        let condition = Condition {
            hull_hp: hull.durability_hp,
            armour_hp: hull.armour_hp.clone(),
            kelvin: vec![STARTING_KELVIN; hull.len()],
            heatstroke: 0.0,
            hypothermia: 0.0,
            fittings: fittings.collect(),
            is_as_designed: true,
            numbering: Default::default(),
        };
        let mut stores = self.stores.clone();
        for stowed in &mut stores.0 {
            if let Lot::Item(item) = &mut stowed.lot {
                item.id = next_id();
            }
        }
        (condition, stores)
    }
}

fn compile_all<E, T>(
    entries: &BTreeMap<Name, E>,
    compile: impl Fn(&Name, &E) -> Result<T, ConfigError>,
) -> Result<BTreeMap<Name, T>, ConfigError> {
    entries.iter().map(|(name, entry)| Ok((name.clone(), compile(name, entry)?))).collect()
}

fn compile_good(name: &Name, entry: &GoodEntry, catalog: &Catalog) -> Result<Good, ConfigError> {
    let key = format!("catalog.goods.{name}");
    if catalog.items.contains_key(name) {
        return Err(ConfigError::new(
            key,
            format!("`{name}` is both a good and an item"),
            "rename one",
        ));
    }
    let mass_kg = entry.mass_kg.unwrap_or(1.0);
    let max_stack = entry.max_stack.unwrap_or(25);
    within(format!("{key}.price"), entry.price, 0.01..=1e6)?;
    within(format!("{key}.mass_kg"), mass_kg, 0.0..=HUGE)?;
    within(format!("{key}.max_stack"), max_stack, 1..=1_000_000)?;
    let drawing = entry.shape.clone().unwrap_or(vec!["#".into()]);
    let shapes = Shape::parse(&format!("{key}.shape"), &drawing)?.turned();
    Ok(Good { price: entry.price, mass_kg, max_stack, shapes })
}
