//! Builds each side's view, which is the only way by which a brain learns of a zone.

use orrery_kernel::Tick;
use orrery_model::{FactionId, Notice, PilotView, ShipTask, SidePicture, Sighting, Vec2, Waypoint};

use orrery_ships::{Needs, fetch_ahead};

use super::details::DetailReader;
use crate::Zone;
use crate::context::ZoneContext;
use crate::live::Live;
use crate::live::parts::helpers_for;
use crate::players::Controller;
use crate::space::ZoneLayout;

impl Zone {
    /// Shows each side its view, and keeps its commands for the next step.
    pub(crate) fn run_brains(&mut self, context: &mut ZoneContext) {
        let layout = self.layout(context);
        let live = self.live();
        let helpers = helpers_for(live.ships.len(), context.helpers);
        let mut pictures = std::mem::take(&mut live.scratch.pictures);
        let mut sides = std::mem::take(&mut live.sides);
        pictures.resize_with(sides.len(), SidePicture::default);
        let zone = &*self;
        let context = &*context;
        helpers.for_each(sides.iter_mut().zip(&mut pictures), |(side, picture)| {
            zone.show(side.faction, &side.notices, picture, &layout, context, |view| {
                side.brain_instance.fly(view, &mut side.commands, &context.rules.registry.brains);
            });
            side.notices.clear();
        });
        let live = self.live();
        live.scratch.pictures = pictures;
        live.sides = sides;
    }

    /// Calls `pilot` with the side's view, if the side has a ship here.
    pub(crate) fn show(
        &self,
        side: FactionId,
        notices: &[Notice],
        picture: &mut SidePicture,
        layout: &ZoneLayout,
        context: &ZoneContext,
        pilot: impl FnOnce(&PilotView),
    ) {
        let live = self.live.as_ref().expect("only a live zone has views");
        if self.draw(side, live, picture, context)
            || self.parked.values().any(|it| it.ship.faction == side)
        {
            let reader = DetailReader {
                zone: self,
                live,
                layout,
                context,
                side,
                controller: Controller::Brain(side),
                notices,
            };
            let seconds = context.tick_rate.seconds(Tick(context.now.0 + 1 - context.lag));
            pilot(&PilotView::new(seconds, context.dt(), live.rally, picture, &reader));
        }
    }

    /// Puts a side's own ships into the picture. Returns false if none of them is flying.
    fn draw(
        &self,
        side: FactionId,
        live: &Live,
        picture: &mut SidePicture,
        context: &ZoneContext,
    ) -> bool {
        let bodies = &live.scene.bodies;
        let roster = &live.scratch.roster[..];
        let dt = context.dt();
        let is_warden = context.owner() == Some(side);
        picture.refill(roster.iter().enumerate().map(|(place, member)| Sighting {
            id: member.id,
            motion: bodies.motion(live.body(place)),
            is_hostile: member.is_hostile_to(side, is_warden, context.chart),
            is_carried: member.is_carried,
            is_warden: member.is_warden,
        }));
        let mut groups = Default::default();
        let mut routed = self.conflict.routed_ships().peekable();
        let mut has_ships = false;
        for (place, member) in roster
            .iter()
            .enumerate()
            .filter(|it| self.flies(Controller::Brain(side), live, it.0, context))
        {
            fetch_ahead(&live.ships, place, Needs::Viewing);
            let ship = &live.ships[place];
            let body = live.body(place);
            let own = picture.add_ship(
                member.id,
                place as u32,
                ship.track_table.contacts(),
                ship.weapon_groups(dt, &mut groups),
            );
            ship.describe(own);
            own.position = bodies.position(body);
            own.velocity = bodies.velocity(body);
            own.facing = bodies.facing(body);
            own.is_carried = member.is_carried;
            own.is_trespassing = member.is_trespassing;
            own.target = ship.track_table.target.map(|target| roster[target as usize].id);
            own.destination = self.destination(place, live);
            own.task = self.task_of(place, live);
            if let Some(position) = self.departures.gate_of(member.id) {
                own.task = Some(ShipTask::Depart);
                own.destination = Some(Waypoint { position, velocity: Vec2::ZERO });
            }
            while routed.next_if(|&ship| ship < member.id).is_some() {}
            own.is_routed = routed.peek() == Some(&member.id);
            has_ships = true;
        }
        has_ships
    }
}
