//! An auction house. The engine holds the lots and the bids, so this code cannot lose or double them.

use std::collections::BTreeMap;

use orrery::service::{
    Audience, Destination, NoCall, ParcelId, Pilot, ServiceContext, ServiceError,
};
use orrery::{Id, Service};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// These keep one house's state within its budget, and keep one seller from filling it.
const MAX_LOTS: usize = 200;
const MAX_LOTS_OF_A_SELLER: usize = 10;
const MAX_SECONDS: u32 = 7 * 86_400;
const PAGE: usize = 20;

#[derive(Default, Serialize, Deserialize)]
pub struct AuctionHouse {
    lots: BTreeMap<u64, Lot>,
    listed: u64,
}

#[derive(Serialize, Deserialize)]
struct Lot {
    seller: Id,
    parcel: ParcelId,
    reserve: u64,
    best_bid: Option<(Id, u64)>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Call {
    /// Puts up for sale the things that come with the call.
    Sell { reserve: u64, seconds: u32 },
    /// Bids the credits that come with the call.
    Bid { lot: u64 },
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    lot: u64,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Query {
    /// The number of the first lot to show.
    from: u64,
}

/// A lot as one reader sees it. Nobody is told who else has bid.
#[derive(Serialize, JsonSchema)]
pub struct ShownLot {
    lot: u64,
    contents: Value,
    lowest_bid: u64,
    is_yours: bool,
    is_your_bid: bool,
}

impl Lot {
    fn lowest_bid(&self) -> u64 {
        self.best_bid.map_or(self.reserve.max(1), |(_, credits)| credits + 1)
    }
}

impl AuctionHouse {
    fn sell(
        &mut self,
        seller: Id,
        reserve: u64,
        seconds: u32,
        context: &mut ServiceContext,
    ) -> Result<u64, ServiceError> {
        let given = context.given();
        let parcel = given
            .parcel
            .filter(|_| given.credits == 0)
            .ok_or(ServiceError::refuse("give_only_things"))?;
        if !(1..=MAX_SECONDS).contains(&seconds) {
            return Err(ServiceError::refuse("bad_duration"));
        }
        let own_lots = self.lots.values().filter(|lot| lot.seller == seller).count();
        if self.lots.len() >= MAX_LOTS || own_lots >= MAX_LOTS_OF_A_SELLER {
            return Err(ServiceError::refuse("too_many_lots"));
        }
        self.listed += 1;
        self.lots.insert(self.listed, Lot { seller, parcel, reserve, best_bid: None });
        context.set_timer(&self.listed.to_string(), seconds.into(), self.listed)?;
        Ok(self.listed)
    }

    fn bid(
        &mut self,
        bidder: Id,
        number: u64,
        context: &mut ServiceContext,
    ) -> Result<u64, ServiceError> {
        let given = context.given();
        let lot = self.lots.get_mut(&number).ok_or(ServiceError::refuse("no_such_lot"))?;
        if given.parcel.is_some() {
            return Err(ServiceError::refuse("give_only_credits"));
        }
        if bidder == lot.seller {
            return Err(ServiceError::refuse("own_lot"));
        }
        if given.credits < lot.lowest_bid() {
            return Err(ServiceError::refuse("bid_too_low"));
        }
        if let Some((outbid, credits)) = lot.best_bid.replace((bidder, given.credits)) {
            context.pay(outbid, credits)?;
            context.emit(Audience::Players(vec![outbid]), "outbid", json!({"lot": number}))?;
        }
        Ok(number)
    }
}

impl Service for AuctionHouse {
    const ID: &'static str = "auction.v1";

    type PilotCall = Call;
    type BackendCall = NoCall;
    type Answer = Answer;
    type Query = Option<Query>;
    type View = Vec<ShownLot>;

    fn pilot_call(
        &mut self,
        pilot: &Pilot,
        call: Call,
        context: &mut ServiceContext,
    ) -> Result<Answer, ServiceError> {
        let lot = match call {
            Call::Sell { reserve, seconds } => self.sell(pilot.id, reserve, seconds, context)?,
            Call::Bid { lot } => self.bid(pilot.id, lot, context)?,
        };
        Ok(Answer { lot })
    }

    /// Closes a lot. One that has no bid goes back to its seller.
    fn timer(
        &mut self,
        _: &str,
        data: &Value,
        context: &mut ServiceContext,
    ) -> Result<(), ServiceError> {
        let closed = data.as_u64().and_then(|number| self.lots.remove_entry(&number));
        let (number, lot) = closed.ok_or(ServiceError::fault("a timer is for no lot"))?;
        let (buyer, price) = lot.best_bid.unwrap_or((lot.seller, 0));
        context.deliver(buyer, lot.parcel, Destination::default())?;
        context.pay(lot.seller, price)?;
        context.emit(
            Audience::Players(vec![lot.seller, buyer]),
            "closed",
            json!({"lot": number, "price": price}),
        )
    }

    fn view(
        &self,
        reader: Option<&Pilot>,
        query: Option<Query>,
        context: &ServiceContext,
    ) -> Result<Vec<ShownLot>, ServiceError> {
        let reader = reader.map(|pilot| pilot.id);
        let show = |(&number, lot): (&u64, &Lot)| ShownLot {
            lot: number,
            contents: json!(context.parcel(lot.parcel)),
            lowest_bid: lot.lowest_bid(),
            is_yours: reader == Some(lot.seller),
            is_your_bid: lot.best_bid.is_some_and(|(bidder, _)| reader == Some(bidder)),
        };
        Ok(self.lots.range(query.unwrap_or_default().from..).take(PAGE).map(show).collect())
    }
}
