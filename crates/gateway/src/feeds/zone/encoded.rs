//! A zone view as JSON, and each reader's share of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_kernel::{Id, Tick};
use orrery_model::sight::{BodyView, PlayerVisibility, Stance, VesselView, ZoneView};
use orrery_model::{FactionId, Name, Vec2, ZoneId};

use crate::map::GalaxyMap;
use crate::view_snapshot::{EntityRow, JsonArena, JsonSpan, ViewSnapshot, rounded};
use crate::wire;

/// The places of a craft's components that not everyone gets.
const MOTION: usize = 1;
const FIRING: usize = 3;
const STATUS: usize = 4;
const STANCE: usize = 5;
const BYTES_A_CRAFT: usize = 200;

/// What seldom changes, and so is written once and copied.
#[derive(Default)]
pub(super) struct StaticCache {
    bodies: Vec<BodyView>,
    arena: JsonArena,
    rows: Arc<[EntityRow]>,
    /// By stance.
    stances: [JsonSpan; 6],
    /// For `false` and `true`.
    firing: [JsonSpan; 2],
    looks: BTreeMap<(FactionId, Option<u32>, Name), JsonSpan>,
    /// A zone's name, as a JSON string.
    name: String,
}

pub(super) struct EncodedZone {
    pub tick: Tick,
    heading: String,
    arena: Arc<JsonArena>,
    landmarks: Arc<[EntityRow]>,
    craft: Vec<EntityRow>,
    stances: [JsonSpan; 6],
    has_every_status: bool,
    visibilities: Vec<PlayerVisibility>,
}

impl EncodedZone {
    pub fn of(
        zone_view: ZoneView,
        tick: Tick,
        (zone, map): (ZoneId, &GalaxyMap),
        static_cache: &mut StaticCache,
    ) -> EncodedZone {
        let ZoneView { dilation, seconds, bodies, gates, craft, has_every_status, visibilities } =
            zone_view;
        if static_cache.bodies != bodies {
            *static_cache = StaticCache::of(bodies, gates, zone, map);
        }
        let looks = Vec::from_iter(craft.iter().map(|it| {
            [static_cache.look_of(it, map), static_cache.firing[usize::from(it.is_firing)]]
        }));
        let mut arena = static_cache.arena.copy(BYTES_A_CRAFT * craft.len());
        let craft = craft
            .into_iter()
            .zip(looks)
            .map(|(it, look)| write_craft(it, look, &mut arena))
            .collect();
        let heading = format!(
            r#","zone":{},"seconds":{seconds:.4},"dilation":{dilation},"applied":"#,
            static_cache.name
        );
        let landmarks = static_cache.rows.clone();
        let stances = static_cache.stances;
        EncodedZone {
            tick,
            heading,
            arena: arena.into(),
            landmarks,
            craft,
            stances,
            has_every_status,
            visibilities,
        }
    }

    fn visibility(&self, player: Id) -> Option<&PlayerVisibility> {
        self.visibilities.iter().find(|it| it.player == player)
    }

    /// The client's last action. `None` if the zone view was asked for before this reader came.
    pub fn applied(&self, player: Option<Id>, client: u64) -> Option<u64> {
        let Some(player) = player else { return self.has_every_status.then_some(0) };
        Some(self.visibility(player)?.applied.iter().find(|it| it.0 == client).map_or(0, |it| it.1))
    }

    /// `None` for a pilot who has no ship here.
    pub fn snapshot(&self, player: Option<Id>, applied: u64) -> Option<ViewSnapshot> {
        let mut rows = Vec::with_capacity(self.landmarks.len() + self.craft.len());
        rows.extend_from_slice(&self.landmarks);
        match player {
            Some(player) => {
                let stances = &self.visibility(player).filter(|it| !it.stances.is_empty())?.stances;
                rows.extend(
                    self.craft
                        .iter()
                        .zip(stances)
                        .filter_map(|(row, &stance)| self.as_known(row, stance.into())),
                );
            }
            None => rows.extend_from_slice(&self.craft),
        }
        let heading = [&self.heading, itoa::Buffer::new().format(applied)].concat();
        Some(ViewSnapshot {
            tick: self.tick,
            heading,
            is_ticking: true,
            arena: self.arena.clone(),
            rows: rows.into(),
        })
    }

    fn as_known(&self, row: &EntityRow, stance: usize) -> Option<EntityRow> {
        let hidden: &[usize] = match Stance::ALL[stance] {
            Stance::Hidden => return None,
            Stance::Charted => &[STATUS, MOTION, FIRING],
            Stance::Contact | Stance::Hostile | Stance::Ally => &[STATUS],
            Stance::Own => &[],
        };
        let mut row = *row;
        for &place in hidden.iter() {
            row.components[place] = JsonSpan::default();
        }
        row.components[STANCE] = self.stances[stance];
        Some(row)
    }
}

fn look(kind: &str, radius: f64) -> wire::Look {
    wire::Look {
        kind: kind.into(),
        radius: rounded(radius),
        faction: None,
        design: None,
        station: None,
        body: None,
        to: None,
    }
}

impl StaticCache {
    fn of(
        bodies: Vec<BodyView>,
        gates: Vec<(ZoneId, Vec2, f64)>,
        zone: ZoneId,
        map: &GalaxyMap,
    ) -> StaticCache {
        let mut arena = JsonArena::default();
        let mut rows = Vec::new();
        for (number, body) in (0..).zip(&bodies).filter(|it| !it.1.is_depleted) {
            let look = wire::Look {
                body: Some(number),
                ..look(&format!("{:?}", body.kind).to_lowercase(), body.radius_m)
            };
            let components = [
                arena.component("look", &look),
                arena.component("orbit", &body.orbit.unwrap_or([0.0, 1.0, 0.0])),
            ];
            rows.push(arena.row((0, number.into()), &format!("body:{number}"), &components));
        }
        for (to, at, radius) in gates {
            let look = arena.component(
                "look",
                &wire::Look { to: Some(map.zone_name(to)), ..look("gate", radius) },
            );
            let motion = arena.figures("motion", &[at.x, at.y, 0.0, 0.0, at.y.atan2(at.x)]);
            rows.push(arena.row(
                (1, to.0.into()),
                &format!("gate:{}", map.zone_name(to)),
                &[look, motion],
            ));
        }
        use wire::Stance::*;
        let stances =
            [Other, Charted, Contact, Hostile, Ally, Own].map(|it| arena.component("stance", &it));
        let firing = [false, true].map(|it| arena.component("firing", &it));
        let looks = BTreeMap::new();
        StaticCache {
            bodies,
            arena,
            rows: rows.into(),
            stances,
            firing,
            looks,
            name: serde_json::Value::from(map.zone_name(zone)).to_string(),
        }
    }

    fn look_of(&mut self, craft: &VesselView, map: &GalaxyMap) -> JsonSpan {
        let number = craft.station.map(|it| it.0.0);
        let write = || {
            let faction = map.faction_name(craft.faction);
            let design = craft.design.to_string();
            let station = number.map(|it| it.to_string());
            let bare = look(if number.is_some() { "station" } else { "ship" }, craft.radius_m);
            self.arena.component(
                "look",
                &wire::Look { faction: Some(faction), design: Some(design), station, ..bare },
            )
        };
        *self.looks.entry((craft.faction, number, craft.design.clone())).or_insert_with(write)
    }
}

fn write_craft(
    craft: VesselView,
    [look, firing]: [JsonSpan; 2],
    arena: &mut JsonArena,
) -> EntityRow {
    let number = craft.station.map(|it| it.0.0);
    let status = craft.status.map(|it| wire::Status {
        hull: rounded(it.hull),
        temperature: it.temperature_k.round(),
        charge: it.charge_j.round(),
        target: it.target.map(|it| it.to_string()),
        docked_at: it.docked_at.map(|it| it.0.to_string()),
        docked_in: it.docked_in.map(|it| it.to_string()),
        under_orders: it.is_under_orders,
    });
    let components = [
        Some(look),
        craft.motion.map(|[at, velocity, nose]| {
            arena.figures("motion", &[at.x, at.y, velocity.x, velocity.y, nose.y.atan2(nose.x)])
        }),
        craft.station.map(|it| arena.component("orbit", &it.1)),
        Some(firing),
        status.map(|it| arena.component("status", &it)),
    ];
    let components = components.map(Option::unwrap_or_default);
    match (craft.id, number.unwrap_or_default()) {
        (Some(id), _) => arena.row((3, id.to_bits()), &id, &components),
        (None, number) => arena.row((2, number.into()), &format!("station:{number}"), &components),
    }
}
