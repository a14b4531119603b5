//! Designs, checked and worked out once from the catalog.

use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_model::{Condition, Flaw, Name, Vec2};

use crate::catalog::{Behaviour, DesignEntry, Facing};
use crate::hull::HullGrid;
use crate::{Catalog, Outfit};

pub(crate) struct Fitting {
    pub item: Name,
    pub offset: Vec2,
    pub direction: Vec2,
    pub behaviours: Vec<Behaviour>,
}

pub(crate) struct Design {
    pub grid: HullGrid,
    pub mass_kg: f64,
    pub drag_per_s: f64,
    pub fittings: Vec<Fitting>,
    /// The fitting on each cell.
    pub occupants: Vec<Option<usize>>,
    pub new_condition: Condition,
}

/// Each design's outfit when undamaged.
#[derive(Clone)]
pub struct Designs(BTreeMap<Name, Arc<Outfit>>);

impl Designs {
    pub fn compile(catalog: &Catalog) -> Result<Designs, Flaw> {
        catalog.check_figures()?;
        for (name, hull) in &catalog.hulls {
            HullGrid::parse(&format!("catalog.hulls.{name}.grid"), &hull.grid)?;
        }
        let mut outfits = BTreeMap::new();
        for (name, entry) in &catalog.designs {
            let design = Arc::new(compile(&format!("catalog.designs.{name}"), entry, catalog)?);
            outfits.insert(name.clone(), Arc::new(Outfit::of(&design, &design.new_condition)));
        }
        Ok(Designs(outfits))
    }

    /// For a name that `key` gives.
    pub fn find(&self, key: &str, name: &str) -> Result<&Arc<Outfit>, Flaw> {
        self.0.get(name).ok_or_else(|| Flaw::unknown(key, "design", name, keys(&self.0)))
    }

    /// For the design of a ship that exists.
    pub fn get(&self, name: &str) -> &Arc<Outfit> {
        self.0.get(name).expect("every ship's design is in the catalog")
    }
}

fn keys<T>(map: &BTreeMap<Name, T>) -> impl Iterator<Item = &str> {
    map.keys().map(|name| &**name)
}

fn compile(key: &str, entry: &DesignEntry, catalog: &Catalog) -> Result<Design, Flaw> {
    let hull = catalog.hulls.get(&entry.hull).ok_or_else(|| {
        Flaw::unknown(format!("{key}.hull"), "hull", &entry.hull, keys(&catalog.hulls))
    })?;
    let grid = HullGrid::parse(key, &hull.grid)?;
    let armour = vec![hull.armour_hp; grid.len()];
    let mut design = Design {
        mass_kg: hull.mass_kg,
        drag_per_s: hull.drag_per_s,
        fittings: Vec::new(),
        occupants: vec![None; grid.len()],
        new_condition: Condition { hull: hull.durability_hp, armour, fittings: Vec::new() },
        grid,
    };
    for (index, fitting) in entry.fittings.iter().enumerate() {
        let (key, name, at) = (format!("{key}.fittings.{index}"), &fitting.item, fitting.at);
        let item = catalog.items.get(name).ok_or_else(|| {
            Flaw::unknown(format!("{key}.item"), "item", name, keys(&catalog.items))
        })?;
        let misplaced = |why: String| {
            let fix = "give the [column, row] of a free `#` in the hull's grid, counting from 0";
            Flaw::new(format!("{key}.at"), format!("`{name}` at {at:?} {why}"), fix)
        };
        let cell = design.grid.find(at).ok_or_else(|| misplaced("is outside the hull".into()))?;
        if let Some(other) = design.occupants[cell].replace(index) {
            return Err(misplaced(format!("is on top of `{}`", design.fittings[other].item)));
        }
        let direction = match fitting.facing {
            Facing::Forward => Vec2::new(1.0, 0.0),
            Facing::Backward => Vec2::new(-1.0, 0.0),
            Facing::Left => Vec2::new(0.0, 1.0),
            Facing::Right => Vec2::new(0.0, -1.0),
        };
        let (offset, behaviours) = (design.grid.offset(cell), item.behaviours.clone());
        design.fittings.push(Fitting { item: name.clone(), offset, direction, behaviours });
        design.mass_kg += item.mass_kg;
        design.new_condition.fittings.push(item.durability_hp);
    }
    Ok(design)
}
