//! A child process of `--shards`, and what its parent tells it.

use orrery_galaxy::Registry;
use orrery_gateway::GatewaySettings;
use orrery_store::Packed;
use orrery_worlds::Content;
use serde::{Deserialize, Serialize};

use crate::error::CliError;

/// What a parent sends to each child process, so that the child can make its own galaxy and
/// gateway.
#[derive(Serialize, Deserialize)]
struct ChildConfig {
    content: Packed,
    gateway: Option<GatewaySettings>,
}

pub(super) fn pack_config(content: &Content, gateway: Option<GatewaySettings>) -> Packed {
    Packed::of(&ChildConfig { content: content.pack(), gateway })
}

/// Runs the hidden `shard` command, with which a parent starts each of its child processes.
pub(crate) fn shard(registry: Registry) -> Result<(), CliError> {
    let set_up = |config: Packed| {
        let ChildConfig { content, gateway } = config.open().expect("the parent packed it");
        let content = Content::unpack(&content).expect("the parent packed it");
        let galaxy = content.galaxy("the store", registry).expect("the parent checked them");
        let gateway_factory =
            gateway.map(|settings| orrery_gateway::gateway_factory(galaxy.clone(), settings));
        (galaxy, gateway_factory)
    };
    Ok(orrery_engine::run_as_child(Box::new(set_up))?)
}
