//! A child process of `--shards`, and what its parent tells it.

use orrery_galaxy::{Galaxy, Registry};
use orrery_gateway::GatewaySettings;
use orrery_store::Packed;
use orrery_worlds::Content;
use serde::{Deserialize, Serialize};

use crate::error::CliError;

/// All that a child needs in order to make its own galaxy and gateway.
#[derive(Serialize, Deserialize)]
struct ChildSetup {
    content: Packed,
    gateway: Option<GatewaySettings>,
}

pub(super) fn pack_setup(content: &Content, gateway: Option<GatewaySettings>) -> Packed {
    Packed::of(&ChildSetup { content: content.pack(), gateway })
}

pub(crate) fn shard(registry: Registry) -> Result<(), CliError> {
    let set_up = |setup: Packed| {
        let ChildSetup { content, gateway } = setup.open().expect("the parent packed it");
        let content = Content::unpack(&content).expect("the parent packed it");
        let galaxy = Galaxy::new(content.settings, registry).expect("the parent checked them");
        let gateway_factory = gateway.map(|it| orrery_gateway::gateway_factory(galaxy.clone(), it));
        (galaxy, gateway_factory)
    };
    Ok(orrery_engine::run_as_child(Box::new(set_up))?)
}
