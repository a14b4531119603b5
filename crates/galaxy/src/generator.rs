//! A galaxy from a seed: scattered stars and Delaunay links, pruned but connected.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use orrery_kernel::{Id, Rng, Tick};
use orrery_model::{Atlas, Name, Vec2, ZoneId};
use petgraph::unionfind::UnionFind;
use spade::{DelaunayTriangulation, HasPosition, Point2, Triangulation};

struct Star(Vec2, u32);

impl HasPosition for Star {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        Point2::new(self.0.x, self.0.y)
    }
}

/// Generates a map. `gates_per_zone` is the mean number of gates that a system has.
pub fn generate(seed: u64, zones: usize, gates_per_zone: f64) -> Atlas {
    let mut rng = Rng::new(seed, Id::root(0), "galaxy", Tick(0));
    let stars = scatter(zones, &mut rng);
    let links = link(&stars, (zones as f64 * gates_per_zone / 2.0) as usize, &mut rng);
    let jumps = links.into_iter().flat_map(|[a, b]| [(a, b), (b, a)]);
    let sites = names(zones, &mut rng).into_iter().zip(stars).collect();
    Atlas::new(sites, jumps.map(|(from, to)| (ZoneId(from), ZoneId(to))).collect())
}

/// Works as [`generate`] does, and adds `added` systems around the rim. More of those change
/// nothing about the systems and the gates that there were, so a stored world can take them.
pub fn generate_with_rim(seed: u64, zones: usize, gates_per_zone: f64, added: usize) -> Atlas {
    let core = generate(seed, zones, gates_per_zone);
    if added == 0 {
        return core;
    }
    let rng = |purpose| Rng::new(seed, Id::root(0), purpose, Tick(0));
    let stars = scatter(zones + added, &mut rng("galaxy"));
    let mut sites = Vec::from_iter(core.systems().iter().map(|it| (it.name.clone(), it.position)));
    let mut jumps = Vec::from_iter(core.jumps());
    let mut uses = BTreeMap::new();
    for (name, _) in &sites {
        *uses.entry(name.split(' ').next().unwrap_or(name).to_owned()).or_insert(0) += 1;
    }
    let mut rim_rng = rng("rim");
    for index in zones..zones + added {
        sites.push((next_name(&mut uses, &mut rim_rng), stars[index]));
        // On a sunflower, a star's neighbours are a Fibonacci number of places before it.
        let steps = std::iter::successors(Some((1, 2)), |&(a, b)| Some((b, a + b))).map(|(a, _)| a);
        let mut earlier = Vec::from_iter(steps.map_while(|step| index.checked_sub(step)));
        let distance = |other: usize| (stars[other] - stars[index]).length();
        earlier.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        let links = (gates_per_zone / 2.0 + rim_rng.unit()) as usize;
        for other in earlier.into_iter().take(links) {
            let [a, b] = [index, other].map(|it| ZoneId(it as u32));
            jumps.extend([(a, b), (b, a)]);
        }
    }
    Atlas::new(sites, jumps)
}

/// Scatters stars as a shaken sunflower: a disc of stars about two units apart, no two in one
/// place.
fn scatter(count: usize, rng: &mut Rng) -> Vec<Vec2> {
    let star = |index: usize| {
        let on_spiral =
            Vec2::from_angle(TAU * Vec2::GOLDEN_TURN * index as f64) * (index as f64 + 0.5).sqrt();
        on_spiral + Vec2::new(rng.between(-0.5, 0.5), rng.between(-0.5, 0.5))
    };
    (0..count).map(star).collect()
}

/// Links the stars by a spanning tree of short links, and then by the next shortest, up to `wanted`
/// links.
fn link(stars: &[Vec2], wanted: usize, rng: &mut Rng) -> Vec<[u32; 2]> {
    let points = stars.iter().zip(0..).map(|(&at, index)| Star(at, index)).collect();
    let mesh = DelaunayTriangulation::<Star>::bulk_load(points).expect("the stars are finite");
    let ends = mesh.undirected_edges().map(|edge| edge.vertices().map(|end| end.data().1));
    let mut edges: Vec<_> = ends.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    // The library's order of edges is not part of its contract.
    edges.sort_unstable();
    let length = |[a, b]: [u32; 2]| (stars[a as usize] - stars[b as usize]).length();
    let mut edges: Vec<_> =
        edges.into_iter().map(|e| (length(e) * rng.between(1.0, 2.0), e)).collect();
    edges.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut joined = UnionFind::<u32>::new(stars.len());
    let edges = edges.into_iter().map(|(_, edge)| edge);
    let (mut links, spare): (Vec<_>, Vec<_>) = edges.partition(|&[a, b]| joined.union(a, b));
    links.extend(spare.into_iter().take(wanted.saturating_sub(links.len())));
    links
}

fn names(count: usize, rng: &mut Rng) -> Vec<Name> {
    let mut uses = BTreeMap::new();
    (0..count).map(|_| next_name(&mut uses, rng)).collect()
}

/// Makes a pronounceable name, and numbers it if it has come up before.
fn next_name(uses: &mut BTreeMap<String, u32>, rng: &mut Rng) -> Name {
    const STARTS: [&str; 20] = [
        "Al", "Bel", "Cor", "Dra", "El", "Fen", "Gal", "Hes", "Ish", "Kel", "Lor", "Mar", "Nor",
        "Or", "Pel", "Ras", "Sel", "Tal", "Ul", "Ves",
    ];
    const MIDDLES: [&str; 10] = ["", "a", "e", "i", "o", "an", "er", "il", "om", "ur"];
    const ENDS: [&str; 12] =
        ["da", "dis", "kar", "lon", "mir", "na", "ris", "sa", "the", "tus", "va", "x"];
    let name = [*rng.pick(&STARTS), *rng.pick(&MIDDLES), *rng.pick(&ENDS)].concat();
    match *uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1u32) {
        1 => name.into(),
        number => format!("{name} {number}").into(),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_galaxy_is_connected_and_its_names_are_distinct() {
        for (seed, zones) in (0..).zip([1, 2, 3, 4, 17, 200, 3000]) {
            let atlas = generate(seed, zones, 3.0);
            let names: BTreeSet<_> = atlas.systems().iter().map(|system| &system.name).collect();
            assert_eq!((atlas.core().len(), names.len()), (zones, zones));
            assert!(zones < 17 || atlas.gate_count() == zones * 3 / 2);
        }
    }
}
