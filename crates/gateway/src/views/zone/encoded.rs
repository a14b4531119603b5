//! Encodes a zone's view as JSON, and picks out what each client may see of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_kernel::{Id, Tick};
use orrery_model::sight::{BodyView, PlayerVisibility, Stance, VesselView, ZoneView};
use orrery_model::{FactionId, Name, Vec2, ZoneId};
use orrery_protocol::wire::{self, COMPONENTS};

use crate::state::map::GalaxyMap;
use crate::views::snapshot::{
    EncodedComponent, EntityRow, JsonArena, RowKey, ViewSnapshot, components, rounded,
};

/// About this much JSON is written for each ship or station.
const BYTES_PER_VESSEL: usize = 200;

/// A stance as the wire names it, and the `stance` component that says so.
#[derive(Clone, Copy)]
struct EncodedStance {
    stance: wire::Stance,
    component: EncodedComponent,
}

/// Has an entry for each number by which a zone sends a stance. A hidden vessel's entry is `None`.
type StanceTable = [Option<EncodedStance>; Stance::ALL.len()];

/// Returns `None` for a vessel that the pilot is not told of at all.
fn stance_to_wire(stance: Stance) -> Option<wire::Stance> {
    match stance {
        Stance::Hidden => None,
        Stance::Charted => Some(wire::Stance::Charted),
        Stance::Contact => Some(wire::Stance::Contact),
        Stance::Hostile => Some(wire::Stance::Hostile),
        Stance::Ally => Some(wire::Stance::Ally),
        Stance::Own => Some(wire::Stance::Own),
    }
}

/// The rows of a zone's bodies and gates.
#[derive(Default)]
struct Landmarks {
    whole: Vec<EntityRow>,
    for_pilots: Vec<EntityRow>,
}

/// The parts of a zone's view that seldom change, and so are written once and then copied.
#[derive(Default)]
pub(super) struct StaticCache {
    bodies: Vec<BodyView>,
    arena: JsonArena,
    landmarks: Arc<Landmarks>,
    stances: StanceTable,
    /// The `firing` component for `false` and for `true`.
    firing: [EncodedComponent; 2],
    looks: BTreeMap<(FactionId, Option<u32>, Name), EncodedComponent>,
    /// The zone's name, as a JSON string.
    name: String,
}

/// One tick's view of a zone, with everything that any client may see.
pub(super) struct EncodedZone {
    pub tick: Tick,
    heading: String,
    arena: Arc<JsonArena>,
    landmarks: Arc<Landmarks>,
    craft: Vec<EntityRow>,
    stances: StanceTable,
    has_every_status: bool,
    visibilities: Vec<PlayerVisibility>,
}

impl EncodedZone {
    pub fn of(
        zone_view: ZoneView,
        tick: Tick,
        zone: ZoneId,
        map: &GalaxyMap,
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
        let mut arena = static_cache.arena.copy(BYTES_PER_VESSEL * craft.len());
        let craft = craft
            .into_iter()
            .zip(looks)
            .map(|(vessel, [look, firing])| write_vessel(vessel, look, firing, &mut arena))
            .collect();
        let heading = format!(
            r#","zone":{},"seconds":{seconds:.4},"dilation":{dilation},"applied":"#,
            static_cache.name
        );
        let landmarks = static_cache.landmarks.clone();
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

    /// Returns the sequence number of the client's last action that the zone has dealt with.
    /// Returns `None` if this view was asked for before the client subscribed.
    pub fn applied(&self, player: Option<Id>, client: u64) -> Option<u64> {
        let Some(player) = player else { return self.has_every_status.then_some(0) };
        let by_client = &self.visibility(player)?.applied;
        let found = by_client.iter().find(|(other, _)| *other == client);
        Some(found.map_or(0, |&(_, sequence)| sequence))
    }

    /// Returns what a client may see, or `None` for a pilot that has no ship here.
    pub fn snapshot(&self, player: Option<Id>, applied: u64) -> Option<ViewSnapshot> {
        let mut rows = Vec::with_capacity(self.landmarks.whole.len() + self.craft.len());
        match player {
            Some(player) => {
                let stances = &self.visibility(player).filter(|it| !it.stances.is_empty())?.stances;
                rows.extend_from_slice(&self.landmarks.for_pilots);
                for (row, &number) in self.craft.iter().zip(stances) {
                    if let Some(EncodedStance { stance, component }) =
                        self.stances[usize::from(number)]
                    {
                        rows.push(row.with_last(component).seen_as(stance));
                    }
                }
            }
            None => {
                rows.extend_from_slice(&self.landmarks.whole);
                rows.extend_from_slice(&self.craft);
            }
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
}

fn look(kind: &str, radius: f64) -> wire::PlainLook {
    wire::PlainLook {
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
        for (number, body) in (0..).zip(&bodies).filter(|(_, body)| !body.is_depleted) {
            let look = wire::PlainLook {
                body: Some(number),
                ..look(&format!("{:?}", body.kind).to_lowercase(), body.radius_m)
            }
            .build();
            let look = arena.component(COMPONENTS.look, &look);
            let orbit = arena.component(COMPONENTS.orbit, &body.orbit.unwrap_or([0.0, 1.0, 0.0]));
            rows.push(arena.row(
                RowKey { group: 0, number: number.into() },
                &format!("body:{number}"),
                components![look, orbit],
            ));
        }
        for (to, at, radius) in gates {
            let look = arena.component(
                COMPONENTS.look,
                &wire::PlainLook { to: Some(map.zone_name(to)), ..look("gate", radius) }.build(),
            );
            let motion =
                arena.figures(COMPONENTS.motion, &[at.x, at.y, 0.0, 0.0, at.y.atan2(at.x)]);
            rows.push(arena.row(
                RowKey { group: 1, number: to.0.into() },
                &format!("gate:{}", map.zone_name(to)),
                components![look, motion],
            ));
        }
        let for_pilots = rows.iter().map(|row| row.seen_as(wire::Stance::Contact)).collect();
        let stances = Stance::ALL.map(|stance| {
            let stance = stance_to_wire(stance)?;
            Some(EncodedStance { stance, component: arena.component(COMPONENTS.stance, &stance) })
        });
        let firing = [false, true].map(|it| arena.component(COMPONENTS.firing, &it));
        let looks = BTreeMap::new();
        StaticCache {
            bodies,
            arena,
            landmarks: Arc::new(Landmarks { whole: rows, for_pilots }),
            stances,
            firing,
            looks,
            name: serde_json::Value::from(map.zone_name(zone)).to_string(),
        }
    }

    fn look_of(&mut self, craft: &VesselView, map: &GalaxyMap) -> EncodedComponent {
        let number = craft.station.map(|(station, _)| station.0);
        let write = || {
            let faction = map.faction_name(craft.faction);
            let design = craft.design.to_string();
            let station = number.map(|it| it.to_string());
            let bare = look(if number.is_some() { "station" } else { "ship" }, craft.radius_m);
            self.arena.component(
                COMPONENTS.look,
                &wire::PlainLook { faction: Some(faction), design: Some(design), station, ..bare }
                    .build(),
            )
        };
        *self.looks.entry((craft.faction, number, craft.design.clone())).or_insert_with(write)
    }
}

/// Writes the row of a ship or a station. Its last slot is left for the stance.
fn write_vessel(
    craft: VesselView,
    look: EncodedComponent,
    firing: EncodedComponent,
    arena: &mut JsonArena,
) -> EntityRow {
    let number = craft.station.map(|(station, _)| station.0);
    let status = craft.status.map(|it| {
        wire::PlainStatus {
            hull: rounded(it.hull),
            temperature: it.temperature_k.round(),
            charge: it.charge_j.round(),
            target: it.target.map(|it| it.to_string()),
            docked_at: it.docked_at.map(|it| it.0.to_string()),
            docked_in: it.docked_in.map(|it| it.to_string()),
            under_orders: it.is_under_orders,
        }
        .build()
    });
    let motion = craft.motion.map(|[at, velocity, nose]| {
        arena
            .figures(COMPONENTS.motion, &[at.x, at.y, velocity.x, velocity.y, nose.y.atan2(nose.x)])
    });
    let orbit = craft.station.map(|(_, orbit)| arena.component(COMPONENTS.orbit, &orbit));
    let status = status.map(|status| arena.component(COMPONENTS.status, &status));
    let slots = components![
        look,
        motion.unwrap_or_default(),
        orbit.unwrap_or_default(),
        firing,
        status.unwrap_or_default();
        spare 1
    ];
    match (craft.id, number.unwrap_or_default()) {
        (Some(id), _) => arena.row(RowKey { group: 3, number: id.to_bits() }, &id, slots),
        (None, number) => arena.row(
            RowKey { group: 2, number: number.into() },
            &format!("station:{number}"),
            slots,
        ),
    }
}
