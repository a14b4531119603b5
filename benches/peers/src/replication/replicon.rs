//! bevy_replicon, with components that are packed by hand, and clients that acknowledge at once.

use std::collections::HashMap;
use std::f64::consts::TAU;

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::test_app::{ServerTestAppExt, TestClientEntity};
use orrery_benches::seconds_of;
use orrery_kernel::{Id, Tick};
use orrery_model::sight::{VesselView, ZoneView};
use serde::{Deserialize, Serialize};

use super::Cost;

/// Eighty bits hold a position within 10 km, a velocity within 200 m/s, and a heading. One
/// component is shorter than three, since each has a header and all change at every step.
#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Motion([u8; 10]);

/// The hull in hundredths, and a bit each for the shield and the trigger.
#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Condition([u8; 2]);

fn components(vessel: &VesselView) -> (Motion, Condition) {
    let [position, velocity, facing] = vessel.motion.expect("it is in space");
    let fields = [
        (position.x * 100.0, 21),
        (position.y * 100.0, 21),
        (velocity.x * 20.0, 13),
        (velocity.y * 20.0, 13),
        (facing.y.atan2(facing.x) / TAU * 4096.0, 12),
    ];
    let append = |bits: u128, (value, width): (f64, u32)| {
        bits << width | (value.round() as i64 as u128 & ((1 << width) - 1))
    };
    let bytes = fields.into_iter().fold(0, append).to_le_bytes();
    let flags = u8::from(vessel.is_shielded) << 1 | u8::from(vessel.is_firing);
    (Motion(*bytes.first_chunk().expect("it has 16")), Condition([vessel.hull, flags]))
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        StatesPlugin,
        RepliconPlugins.set(ServerPlugin::new(PostUpdate)),
    ));
    app.replicate::<Motion>().replicate::<Condition>().finish();
    app
}

pub fn replicate(steps: &[(Tick, ZoneView)], client_count: usize) -> Vec<Cost> {
    let mut server = app();
    let mut clients = Vec::from_iter((0..client_count).map(|_| app()));
    for client in &mut clients {
        server.connect_client(client);
    }
    let mut entities = HashMap::new();
    let mut costs = Vec::new();
    for (_, view) in steps {
        // A game's own systems would write the components, so only the update is timed.
        write_ships(server.world_mut(), &mut entities, view);
        let (seconds, ()) = seconds_of(|| server.update());
        costs.push(Cost { bytes: deliver(&mut server, &mut clients), seconds });
    }
    let world = clients[0].world_mut();
    assert_eq!(
        world.query::<&Motion>().iter(world).len(),
        entities.len(),
        "a client has every ship"
    );
    costs
}

fn write_ships(world: &mut World, entities: &mut HashMap<Id, Entity>, view: &ZoneView) {
    entities.retain(|&id, &mut entity| {
        view.craft.binary_search_by_key(&Some(id), |it| it.id).is_ok() || !world.despawn(entity)
    });
    for vessel in &view.craft {
        let (motion, condition) = components(vessel);
        let id = vessel.id.expect("a ship has an id");
        let entity = *entities
            .entry(id)
            .or_insert_with(|| world.spawn((Replicated, motion, condition)).id());
        world.get_mut::<Motion>(entity).expect("it has one").set_if_neq(motion);
        world.get_mut::<Condition>(entity).expect("it has one").set_if_neq(condition);
    }
}

/// Gives the clients their messages, and the server their acknowledgements. Returns the bytes that
/// the server has sent.
fn deliver(server: &mut App, clients: &mut [App]) -> usize {
    let sent = Vec::from_iter(server.world_mut().resource_mut::<ServerMessages>().drain_sent());
    for client in clients {
        let own = **client.world().resource::<TestClientEntity>();
        for (_, channel, message) in sent.iter().filter(|it| it.0 == own) {
            client
                .world_mut()
                .resource_mut::<ClientMessages>()
                .insert_received(*channel, message.clone());
        }
        client.update();
        server.exchange_with_client(client);
    }
    sent.iter().map(|it| it.2.len()).sum()
}
