//! All that one handler has asked for. None of it happens unless the handler succeeds.

use std::sync::Arc;

use orrery_kernel::{Id, Rng, Tick};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::escrow::DraftEscrow;
use super::{Audience, Escrow, Gift, ParcelId, ServiceError};
use crate::{Assets, Delivery, Json, Name, Parcel, ServiceAddress};

/// One thing that a handler has asked for.
pub enum Output {
    Deliver(Id, Delivery),
    Mint(u64),
    /// The assets leave the galaxy.
    Burn(Assets),
    Emit {
        audience: Audience,
        name: Name,
        data: Json,
    },
    SetTimer {
        name: Name,
        seconds: f64,
        data: Json,
    },
    CancelTimer(Name),
    Request(Request),
    /// If the call is refused, its parcel comes back under the id that it had.
    Call {
        to: ServiceAddress,
        data: Json,
        assets: Assets,
        parcel: Option<ParcelId>,
        tag: Option<Json>,
    },
}

/// A command or a query of the kind that a backend sends.
#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    pub text: Json,
    pub is_query: bool,
    /// What the service's `reply` handler is given with the result.
    pub tag: Option<Json>,
}

impl Request {
    /// The `type` of the command or the query.
    pub fn kind(&self) -> String {
        self.text.value()["type"].as_str().unwrap_or_default().into()
    }

    /// Names the request, for the report of a failure.
    pub fn describe(&self) -> String {
        format!("the {} `{}`", if self.is_query { "query" } else { "command" }, self.kind())
    }
}

/// One run of a handler. It borrows nothing, so that an interpreter can keep it.
pub struct Transaction {
    pub(super) address: ServiceAddress,
    pub(super) settings: Arc<Value>,
    pub(super) seconds: f64,
    pub(super) escrow: DraftEscrow,
    pub(super) given: Gift,
    pub(super) outputs: Vec<Output>,
    /// The first thing that the handler has asked for and could not have. The handler fails for
    /// that, even if it goes on.
    pub(super) fault: Option<ServiceError>,
    rng_key: (u64, Tick, u32),
    rng: Option<Box<Rng>>,
}

impl Transaction {
    /// `rng_key` is the world's seed, the tick, and how many handlers the actor has run in it.
    pub fn new(
        address: ServiceAddress,
        settings: Arc<Value>,
        escrow: &Escrow,
        seconds: f64,
        rng_key: (u64, Tick, u32),
    ) -> Transaction {
        Transaction {
            address,
            settings,
            seconds,
            escrow: DraftEscrow::of(escrow),
            given: Gift::default(),
            outputs: Vec::new(),
            fault: None,
            rng_key,
            rng: None,
        }
    }

    /// Puts a copy of what came with a call into the escrow.
    pub fn receive(&mut self, assets: &Assets) {
        self.escrow.credits += assets.credits;
        let parcel = assets.parcel.as_deref().map(|parcel| self.escrow.add(Parcel::clone(parcel)));
        self.given = Gift { credits: assets.credits, parcel };
    }

    pub(super) fn rng(&mut self) -> &mut Rng {
        let (seed, tick, ordinal) = self.rng_key;
        let actor = self.address.actor();
        let new = || Box::new(Rng::new(seed, actor, &format!("service {ordinal}"), tick));
        self.rng.get_or_insert_with(new)
    }

    pub fn fault(&self) -> Option<&ServiceError> {
        self.fault.as_ref()
    }

    /// How many parcels the escrow will have if the handler succeeds.
    pub fn parcel_count(&self) -> usize {
        self.escrow.parcel_count()
    }

    pub fn outputs(&self) -> &[Output] {
        &self.outputs
    }

    /// Changes the escrow as the handler has, and returns what is left to do.
    pub fn commit(self, escrow: &mut Escrow) -> Vec<Output> {
        self.escrow.commit(escrow);
        self.outputs
    }
}
