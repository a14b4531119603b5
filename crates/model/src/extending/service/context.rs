//! All that a handler can read and do.

use orrery_kernel::Id;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Output, ParcelId, Request, ServiceError, SystemFacts, Transaction};
use crate::{
    Assets, CargoList, Chart, Delivery, ItemId, Json, Name, Parcel, ParcelContents, ServiceAddress,
    StationId, player_behind,
};

/// The longest JSON of a call, an answer, a tag, or the data of an event or a timer.
pub const MAX_DATA_BYTES: usize = 4096;
/// A command may have metadata in it, which can be as long as other data.
const MAX_COMMAND_BYTES: usize = 2 * MAX_DATA_BYTES;
const MAX_OUTPUTS: usize = 256;
const MAX_AUDIENCE: usize = 1000;
const MAX_NAME_CHARACTERS: usize = 64;
const MAX_MINTED: u64 = 1_000_000_000;
const MAX_TIMER_S: f64 = 10.0 * 365.0 * 86_400.0;

/// Which pilots may read an event. Backends and observers may read every event.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Audience {
    /// Every pilot may.
    Everyone,
    /// No pilot may.
    Backends,
    /// These players may, of whom there can be up to 1,000.
    Players(Vec<Id>),
    /// The players of the faction with this name may.
    Faction(Name),
}

/// Credits and a parcel that go with a call.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gift {
    /// The number of credits.
    pub credits: u64,
    /// The parcel, if any things go with the call.
    pub parcel: Option<ParcelId>,
}

/// Where a parcel is delivered. By default its ships dock at the station where it was handed over,
/// and its cargo waits in the player's hangar there.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Destination {
    /// Another station, by its id.
    pub station: Option<String>,
    /// One of the player's ships, whose hold takes the cargo if all of it fits.
    pub ship: Option<Id>,
}

/// A handler's access to its escrow, its timers and the galaxy.
///
/// A method fails if it is asked for what cannot be done, such as to pay more than the escrow
/// holds. The handler is then undone, even if it ignores the error.
pub struct ServiceContext<'a> {
    transaction: &'a mut Transaction,
    chart: &'a Chart,
}

type Done = Result<(), ServiceError>;

impl<'a> ServiceContext<'a> {
    #[doc(hidden)]
    pub fn new(transaction: &'a mut Transaction, chart: &'a Chart) -> ServiceContext<'a> {
        ServiceContext { transaction, chart }
    }

    /// The key whose state this is: a player's id, a system's name, or any name. It is empty for a
    /// service without keys.
    pub fn key(&self) -> &str {
        &self.transaction.address.key
    }

    /// The simulated seconds since the world began.
    pub fn seconds(&self) -> f64 {
        self.transaction.seconds
    }

    /// The `settings` that the scenario gives the service.
    pub fn settings(&self) -> &Value {
        &self.transaction.settings
    }

    /// A random number from 0 up to but not including 1, which is the same in every replay.
    pub fn random(&mut self) -> f64 {
        self.transaction.rng().unit()
    }

    /// What the map shows of the system with this name, if there is one.
    pub fn system(&self, name: &str) -> Option<SystemFacts> {
        SystemFacts::of(name, self.chart)
    }

    /// How one faction regards another: `hated`, which is war, `hostile`, `neutral`, `friendly` or
    /// `beloved`. Returns `None` if either does not exist.
    pub fn standing(&self, faction: &str, other: &str) -> Option<&'static str> {
        let chart = self.chart;
        Some(chart.standing(chart.faction_named(faction)?, chart.faction_named(other)?).name())
    }

    /// What came with the call that is being handled. It is in the escrow already, and goes back
    /// to the caller if the handler is undone.
    pub fn given(&self) -> Gift {
        self.transaction.given
    }

    /// The credits in the escrow.
    pub fn credits(&self) -> u64 {
        self.transaction.escrow.credits
    }

    /// The parcels in the escrow, oldest first.
    pub fn parcels(&self) -> Vec<ParcelId> {
        self.transaction.escrow.ids()
    }

    /// What is in a parcel, if the escrow has it.
    pub fn parcel(&self, parcel: ParcelId) -> Option<ParcelContents> {
        Some(self.transaction.escrow.get(parcel)?.contents(self.chart))
    }

    /// Pays a player out of the escrow.
    pub fn pay(&mut self, player: Id, credits: u64) -> Done {
        let assets = self.withdraw(Gift { credits, parcel: None })?;
        self.send_to_player(player, Delivery { assets, ship: None })
    }

    /// Delivers a parcel to a player.
    pub fn deliver(&mut self, player: Id, parcel: ParcelId, to: Destination) -> Done {
        let mut parcel = self.take_parcel(parcel)?;
        if let Some(station) = to.station {
            let found =
                station.parse().ok().map(StationId).filter(|&it| self.chart.has_station(it));
            parcel.station = self.need(found, || format!("there is no station `{station}`"))?;
        }
        self.send_to_player(player, Delivery { assets: Assets::of_parcel(parcel), ship: to.ship })
    }

    /// Moves part of a parcel into a new one, and returns that. `what` is a good, of which `units`
    /// are moved, or the id of an item or a ship. A parcel that is left empty is gone.
    pub fn split(
        &mut self,
        parcel: ParcelId,
        what: &str,
        units: u64,
    ) -> Result<ParcelId, ServiceError> {
        let mut rest = self.take_parcel(parcel)?;
        let mut list = CargoList::default();
        let ship = rest.ships.iter().position(|ship| Some(ship.id) == Id::parse(what));
        let ships = Vec::from_iter(ship.map(|place| rest.ships.remove(place)));
        match ItemId::parse(what) {
            _ if ship.is_some() => {}
            Some(item) => list.items.push(item),
            None => list.goods.put(&what.into(), units),
        }
        let part =
            rest.cargo.take(&list).map(|cargo| Parcel { station: rest.station, cargo, ships });
        let lacks = || format!("parcel {} does not have {units} of `{what}`", parcel.0);
        let part = self.need(part.filter(|it| !it.is_empty()), lacks)?;
        if !rest.is_empty() {
            self.transaction.escrow.put(parcel, rest);
        }
        Ok(self.transaction.escrow.add(part))
    }

    /// Makes new credits in the escrow, up to a billion at a time. The ledger has them as a grant.
    pub fn mint(&mut self, credits: u64) -> Done {
        self.require(credits <= MAX_MINTED, || {
            format!("at most {MAX_MINTED} credits can be minted")
        })?;
        self.transaction.escrow.credits += credits;
        self.push(Output::Mint(credits))
    }

    /// Takes credits of the escrow out of the galaxy, as for a fee.
    pub fn burn(&mut self, credits: u64) -> Done {
        let assets = self.withdraw(Gift { credits, parcel: None })?;
        self.push(Output::Burn(assets))
    }

    /// Takes a parcel of the escrow out of the galaxy.
    pub fn destroy(&mut self, parcel: ParcelId) -> Done {
        let parcel = self.take_parcel(parcel)?;
        self.push(Output::Burn(Assets::of_parcel(parcel)))
    }

    /// Adds an event of the service's own to the event log.
    pub fn emit(&mut self, audience: Audience, name: &str, data: impl Serialize) -> Done {
        let is_within_limit =
            !matches!(&audience, Audience::Players(all) if all.len() > MAX_AUDIENCE);
        self.require(is_within_limit, || format!("an event can go to {MAX_AUDIENCE} players"))?;
        let name = self.name("an event", name)?;
        let data = self.encode("an event's data", &data, MAX_DATA_BYTES)?;
        self.push(Output::Emit { audience, name, data })
    }

    /// Has the `timer` handler run after so many seconds. This replaces any timer of the same name.
    pub fn set_timer(&mut self, name: &str, seconds: f64, data: impl Serialize) -> Done {
        let is_in_range = (0.0..=MAX_TIMER_S).contains(&seconds);
        self.require(is_in_range, || format!("a timer cannot run for {seconds} seconds"))?;
        let name = self.name("a timer", name)?;
        let data = self.encode("a timer's data", &data, MAX_DATA_BYTES)?;
        self.push(Output::SetTimer { name, seconds, data })
    }

    /// Cancels the timer of this name, if there is one.
    pub fn cancel_timer(&mut self, name: &str) -> Done {
        self.push(Output::CancelTimer(name.into()))
    }

    /// Gives a backend's command, which needs no `key`. With a tag, the `reply` handler hears the
    /// result. Without one, a refusal is reported as a failure of the service.
    ///
    /// A handler's commands are given in order, and those after one that changes the map wait for it.
    pub fn command(&mut self, command: impl Serialize, tag: Option<Value>) -> Done {
        let text = self.encode("a command", &command, MAX_COMMAND_BYTES)?;
        let tag = self.tag(tag)?;
        self.push(Output::Request(Request { text, is_query: false, tag }))
    }

    /// Asks a backend's `player`, `system` or `market` query. The `reply` handler hears the answer.
    pub fn query(&mut self, query: impl Serialize, tag: Value) -> Done {
        let text = self.encode("a query", &query, MAX_DATA_BYTES)?;
        let tag = self.tag(Some(tag))?;
        self.push(Output::Request(Request { text, is_query: true, tag }))
    }

    /// Calls another service, or another key of this one, by its address. The gift leaves the
    /// escrow, and comes back if the call is refused. A tag works as for [`Self::command`].
    pub fn call(
        &mut self,
        address: &str,
        call: impl Serialize,
        gift: Gift,
        tag: Option<Value>,
    ) -> Done {
        let data = self.encode("a call", &call, MAX_DATA_BYTES)?;
        let tag = self.tag(tag)?;
        let assets = self.withdraw(gift)?;
        let to = ServiceAddress::parse(address);
        self.push(Output::Call { to, data, assets, parcel: gift.parcel, tag })
    }

    fn send_to_player(&mut self, player: Id, delivery: Delivery) -> Done {
        let is_player = player_behind(player) == Some(player);
        self.require(is_player, || format!("`{player}` is not the id of a player"))?;
        self.push(Output::Deliver(player, delivery))
    }

    fn withdraw(&mut self, Gift { credits, parcel }: Gift) -> Result<Assets, ServiceError> {
        let held = self.credits();
        let too_few = || format!("it spends {credits} credits, but its escrow holds {held}");
        self.transaction.escrow.credits = self.need(held.checked_sub(credits), too_few)?;
        let parcel = parcel.map(|id| self.take_parcel(id)).transpose()?;
        Ok(Assets { credits, parcel: parcel.map(Box::new) })
    }

    fn take_parcel(&mut self, id: ParcelId) -> Result<Parcel, ServiceError> {
        let parcel = self.transaction.escrow.take(id);
        self.need(parcel, || format!("its escrow holds no parcel {}", id.0))
    }

    fn tag(&mut self, tag: Option<Value>) -> Result<Option<Json>, ServiceError> {
        tag.map(|tag| self.encode("a tag", &tag, MAX_DATA_BYTES)).transpose()
    }

    fn name(&mut self, what: &str, name: &str) -> Result<Name, ServiceError> {
        let fits = (1..=MAX_NAME_CHARACTERS).contains(&name.chars().count());
        self.require(fits, || {
            format!("the name of {what} needs 1 to {MAX_NAME_CHARACTERS} characters")
        })?;
        Ok(name.into())
    }

    fn encode(
        &mut self,
        what: &str,
        value: &impl Serialize,
        max_bytes: usize,
    ) -> Result<Json, ServiceError> {
        let json = Json::try_of(value)
            .map_err(|error| self.fail(format!("{what} is not JSON: {error}")))?;
        let bytes = json.text().len();
        self.require(bytes <= max_bytes, || {
            format!("{what} has {bytes} bytes, and may have {max_bytes}")
        })?;
        Ok(json)
    }

    fn push(&mut self, output: Output) -> Done {
        let has_room = self.transaction.outputs.len() < MAX_OUTPUTS;
        self.require(has_room, || format!("a handler may ask for at most {MAX_OUTPUTS} things"))?;
        self.transaction.outputs.push(output);
        Ok(())
    }

    fn require(&mut self, holds: bool, cause: impl FnOnce() -> String) -> Done {
        self.need(holds.then_some(()), cause)
    }

    fn need<T>(
        &mut self,
        it: Option<T>,
        cause: impl FnOnce() -> String,
    ) -> Result<T, ServiceError> {
        it.ok_or_else(|| self.fail(cause()))
    }

    fn fail(&mut self, cause: String) -> ServiceError {
        self.transaction.fault.get_or_insert_with(|| ServiceError::fault(cause)).clone()
    }
}
