//! A panorama as JSON, and each reader's share of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_kernel::{Id, Tick};
use orrery_model::sight::{Body, Craft, Outlook, Panorama, Stance};
use orrery_model::{FactionId, Name, Vec2, ZoneId};

use crate::map::Map;
use crate::picture::{Picture, Row, Sheet, Span, rounded};
use crate::wire;

/// The places of a craft's components that not everyone gets.
const MOTION: usize = 1;
const FIRING: usize = 3;
const STATUS: usize = 4;
const STANCE: usize = 5;
const BYTES_A_CRAFT: usize = 200;

/// What seldom changes, and so is written once and copied.
#[derive(Default)]
pub(super) struct Backdrop {
    bodies: Vec<Body>,
    sheet: Sheet,
    rows: Arc<[Row]>,
    /// By stance.
    stances: [Span; 6],
    /// For `false` and `true`.
    firing: [Span; 2],
    looks: BTreeMap<(FactionId, Option<u32>, Name), Span>,
    /// A zone's name, as a JSON string.
    name: String,
}

pub(super) struct Stage {
    pub tick: Tick,
    heading: String,
    sheet: Arc<Sheet>,
    landmarks: Arc<[Row]>,
    craft: Vec<Row>,
    stances: [Span; 6],
    has_every_status: bool,
    outlooks: Vec<Outlook>,
}

impl Stage {
    pub fn of(
        panorama: Panorama,
        tick: Tick,
        (zone, map): (ZoneId, &Map),
        backdrop: &mut Backdrop,
    ) -> Stage {
        let Panorama { dilation, seconds, bodies, gates, craft, has_every_status, outlooks } =
            panorama;
        if backdrop.bodies != bodies {
            *backdrop = Backdrop::of(bodies, gates, zone, map);
        }
        let looks = Vec::from_iter(
            craft
                .iter()
                .map(|it| [backdrop.look_of(it, map), backdrop.firing[usize::from(it.is_firing)]]),
        );
        let mut sheet = backdrop.sheet.copy(BYTES_A_CRAFT * craft.len());
        let craft = craft
            .into_iter()
            .zip(looks)
            .map(|(it, look)| write_craft(it, look, &mut sheet))
            .collect();
        let heading = format!(
            r#","zone":{},"seconds":{seconds:.4},"dilation":{dilation},"applied":"#,
            backdrop.name
        );
        let (landmarks, stances) = (backdrop.rows.clone(), backdrop.stances);
        Stage {
            tick,
            heading,
            sheet: sheet.into(),
            landmarks,
            craft,
            stances,
            has_every_status,
            outlooks,
        }
    }

    fn outlook(&self, player: Id) -> Option<&Outlook> {
        self.outlooks.iter().find(|it| it.player == player)
    }

    /// The client's last action. `None` if the panorama was asked for before this reader came.
    pub fn applied(&self, player: Option<Id>, client: u64) -> Option<u64> {
        let Some(player) = player else { return self.has_every_status.then_some(0) };
        Some(self.outlook(player)?.applied.iter().find(|it| it.0 == client).map_or(0, |it| it.1))
    }

    /// `None` for a pilot who has no ship here.
    pub fn picture(&self, player: Option<Id>, applied: u64) -> Option<Picture> {
        let mut rows = Vec::with_capacity(self.landmarks.len() + self.craft.len());
        rows.extend_from_slice(&self.landmarks);
        match player {
            Some(player) => {
                let stances = &self.outlook(player).filter(|it| !it.stances.is_empty())?.stances;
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
        Some(Picture {
            tick: self.tick,
            heading,
            is_ticking: true,
            sheet: self.sheet.clone(),
            rows: rows.into(),
        })
    }

    fn as_known(&self, row: &Row, stance: usize) -> Option<Row> {
        let hidden: &[usize] = match Stance::ALL[stance] {
            Stance::Hidden => return None,
            Stance::Charted => &[STATUS, MOTION, FIRING],
            Stance::Contact | Stance::Hostile | Stance::Ally => &[STATUS],
            Stance::Own => &[],
        };
        let mut row = *row;
        hidden.iter().for_each(|&place| row.components[place] = Span::default());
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

impl Backdrop {
    fn of(bodies: Vec<Body>, gates: Vec<(ZoneId, Vec2, f64)>, zone: ZoneId, map: &Map) -> Backdrop {
        let (mut sheet, mut rows) = (Sheet::default(), Vec::new());
        for (number, body) in (0..).zip(&bodies).filter(|it| !it.1.is_depleted) {
            let look = wire::Look {
                body: Some(number),
                ..look(&format!("{:?}", body.kind).to_lowercase(), body.radius_m)
            };
            let components = [
                sheet.component("look", &look),
                sheet.component("orbit", &body.orbit.unwrap_or([0.0, 1.0, 0.0])),
            ];
            rows.push(sheet.row((0, number.into()), &format!("body:{number}"), &components));
        }
        for (to, at, radius) in gates {
            let look = sheet.component(
                "look",
                &wire::Look { to: Some(map.zone_name(to)), ..look("gate", radius) },
            );
            let motion = sheet.figures("motion", &[at.x, at.y, 0.0, 0.0, at.y.atan2(at.x)]);
            rows.push(sheet.row(
                (1, to.0.into()),
                &format!("gate:{}", map.zone_name(to)),
                &[look, motion],
            ));
        }
        use wire::Stance::*;
        let stances =
            [Other, Charted, Contact, Hostile, Ally, Own].map(|it| sheet.component("stance", &it));
        let (firing, looks) =
            ([false, true].map(|it| sheet.component("firing", &it)), BTreeMap::new());
        Backdrop {
            bodies,
            sheet,
            rows: rows.into(),
            stances,
            firing,
            looks,
            name: serde_json::Value::from(map.zone_name(zone)).to_string(),
        }
    }

    fn look_of(&mut self, craft: &Craft, map: &Map) -> Span {
        let number = craft.station.map(|it| it.0.0);
        let write = || {
            let (faction, design, station) = (
                map.faction_name(craft.faction),
                craft.design.to_string(),
                number.map(|it| it.to_string()),
            );
            let bare = look(if number.is_some() { "station" } else { "ship" }, craft.radius_m);
            self.sheet.component(
                "look",
                &wire::Look { faction: Some(faction), design: Some(design), station, ..bare },
            )
        };
        *self.looks.entry((craft.faction, number, craft.design.clone())).or_insert_with(write)
    }
}

fn write_craft(craft: Craft, [look, firing]: [Span; 2], sheet: &mut Sheet) -> Row {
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
            sheet.figures("motion", &[at.x, at.y, velocity.x, velocity.y, nose.y.atan2(nose.x)])
        }),
        craft.station.map(|it| sheet.component("orbit", &it.1)),
        Some(firing),
        status.map(|it| sheet.component("status", &it)),
    ];
    let components = components.map(Option::unwrap_or_default);
    match (craft.id, number.unwrap_or_default()) {
        (Some(id), _) => sheet.row((3, id.to_bits()), &id, &components),
        (None, number) => sheet.row((2, number.into()), &format!("station:{number}"), &components),
    }
}
