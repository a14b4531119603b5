//! Lets `--set` reach into what an item or a design inherits through `extends`.

use toml::{Table, Value};

/// A longer chain is a cycle, or is refused when the catalog is checked.
const MAX_CHAIN: usize = 32;

/// A key that reaches into a list or a table which its item or design leaves to an ancestor.
pub(super) struct InheritedKey<'k> {
    /// `items` or `designs`.
    section: &'k str,
    name: &'k str,
    field: &'k str,
    /// How many ancestors the entry has.
    pub depth: usize,
}

impl<'k> InheritedKey<'k> {
    pub fn of(key: &'k str, root: &Table) -> Option<InheritedKey<'k>> {
        let ["catalog", section, name, field, _] = Vec::from_iter(key.splitn(5, '.'))[..] else {
            return None;
        };
        let entries = entries(root, section)?;
        let entry = entries.get(name)?.as_table()?;
        let can_inherit = section == "items" || (section, field) == ("designs", "fittings");
        let is_inherited = can_inherit
            && !has(entry, field)
            && ancestors(entries, entry).any(|ancestor| has(ancestor, field));
        let depth = ancestors(entries, entry).count();
        is_inherited.then_some(InheritedKey { section, name, field, depth })
    }

    /// Gives the entry its own copy of the field, so that a change leaves the ancestor alone.
    pub fn copy_down(&self, root: &mut Table) -> Option<()> {
        let entries = root.get_mut("catalog")?.get_mut(self.section)?.as_table_mut()?;
        let mut entry = entries.get(self.name)?.as_table()?.clone();
        let ancestors = Vec::from_iter(ancestors(entries, &entry));
        let nearest = ancestors.iter().position(|ancestor| has(ancestor, self.field))?;
        entry.insert(self.field.to_owned(), ancestors[nearest][self.field].clone());
        if self.section == "designs" {
            // A design has its ancestors' fittings besides its own, so it must take their place.
            for ancestor in &ancestors[..=nearest] {
                absorb(&mut entry, ancestor);
            }
        }
        entries.insert(self.name.to_owned(), entry.into());
        Some(())
    }
}

/// Returns the count to which a key such as `catalog.designs.NAME.stores.GOOD` adds, if any.
pub(super) fn inherited_stores(key: &str, root: &Table) -> Option<i64> {
    let ["catalog", "designs", name, "stores", good] = Vec::from_iter(key.splitn(5, '.'))[..]
    else {
        return None;
    };
    let entries = entries(root, "designs")?;
    let ancestors = ancestors(entries, entries.get(name)?.as_table()?);
    let counts = ancestors.filter_map(|it| it.get("stores")?.get(good)?.as_integer());
    counts.reduce(i64::saturating_add)
}

/// Whether a key reaches into the fittings of a design that extends another.
pub(super) fn is_among_added_fittings(key: &str, root: &Table) -> bool {
    let ["catalog", "designs", name, "fittings", _] = Vec::from_iter(key.splitn(5, '.'))[..] else {
        return false;
    };
    entries(root, "designs").and_then(|designs| designs.get(name)?.get("extends")).is_some()
}

fn entries<'t>(root: &'t Table, section: &str) -> Option<&'t Table> {
    root.get("catalog")?.get(section)?.as_table()
}

/// Whether an entry gives a field. An empty list of fittings adds none, and so is as good as absent.
fn has(entry: &Table, field: &str) -> bool {
    let adds_nothing = |it: &Value| field == "fittings" && it.as_array().is_some_and(Vec::is_empty);
    entry.get(field).is_some_and(|value| !adds_nothing(value))
}

/// Lists the entry that `entry` extends, the one which that extends, and so on.
fn ancestors<'t>(entries: &'t Table, entry: &Table) -> impl Iterator<Item = &'t Table> + use<'t> {
    let parent_of = move |entry: &Table| entries.get(entry.get("extends")?.as_str()?)?.as_table();
    std::iter::successors(parent_of(entry), move |it| parent_of(it)).take(MAX_CHAIN)
}

/// Gives a design all but the fittings of its parent, and makes it extend the parent's parent.
fn absorb(design: &mut Table, parent: &Table) {
    design.remove("extends");
    for (key, value) in parent {
        match (design.get_mut(key), value) {
            (None, _) => _ = design.insert(key.clone(), value.clone()),
            (Some(Value::Table(own)), Value::Table(stores)) => add_stores(own, stores),
            (Some(_), _) => {}
        }
    }
}

fn add_stores(own: &mut Table, inherited: &Table) {
    for (good, count) in inherited {
        if let (Value::Integer(sum), Some(count)) =
            (own.entry(good).or_insert(0.into()), count.as_integer())
        {
            *sum = sum.saturating_add(count);
        }
    }
}
