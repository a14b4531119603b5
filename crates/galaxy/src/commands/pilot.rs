//! Translates the commands that only a pilot may give.

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::Id;
use orrery_model::{
    AtBlockade, Bid, CargoList, CargoSource, CommandError, Deal, Handover, ItemId, Name, Party,
    PilotCommand, PlayerCommand, Preference, Rejection, Routing, ServiceCall, ShipOrder, Steering,
};
use orrery_protocol::wire::{self, CommandOfPilot, PlainAtBlockade, PlainPreference};
use serde_json::Value;

use super::{
    Intent, Result, TranslationError, Translator, actions, malformed, name, ship, ships, station,
    units,
};

const MAX_AVOIDED: usize = 64;
/// The most goods, items or ships in one list, and the most players in a rule for docking.
const MAX_LISTED: usize = 64;

fn job(text: &str) -> Result<u64> {
    Ok(text.parse().or(Err(Rejection::NoSuchJob))?)
}

fn item(text: &str) -> Result<ItemId> {
    Ok(ItemId::parse(text).ok_or(Rejection::NoSuchItem)?)
}

fn offer(text: &str) -> Result<Id> {
    Ok(Id::parse(text).ok_or(Rejection::NoSuchOffer)?)
}

/// Translates each entry of a list, which must be short and name nothing twice.
fn distinct<T: Ord>(
    what: &str,
    texts: &[String],
    read: impl Fn(&str) -> Result<T>,
) -> Result<Vec<T>> {
    if texts.len() > MAX_LISTED {
        return malformed(format!("`{what}` may have {MAX_LISTED} entries"));
    }
    let entries = texts.iter().map(|text| read(text)).collect::<Result<BTreeSet<T>>>()?;
    if entries.len() < texts.len() {
        return malformed(format!("`{what}` names something twice"));
    }
    Ok(entries.into_iter().collect())
}

fn players(what: &str, names: &[String]) -> Result<Vec<Name>> {
    distinct(what, names, |it| name(what, it))
}

impl Translator<'_> {
    fn bid(&self, good: &str, count: u64, limit: Option<f64>) -> Result<Bid> {
        Ok(Bid { units: units(count)?, good: self.good(good)?, limit })
    }

    fn routing(&self, route: &wire::Route) -> Result<Routing> {
        if route.avoid.len() > MAX_AVOIDED {
            return malformed(format!("a route may avoid {MAX_AVOIDED} systems"));
        }
        Ok(Routing {
            prefer: match route.prefer.into_plain() {
                PlainPreference::Shortest => Preference::Shortest,
                PlainPreference::Cheapest => Preference::Cheapest,
                PlainPreference::Safest => Preference::Safest,
            },
            at_blockade: match route.at_blockade.into_plain() {
                PlainAtBlockade::Reroute => AtBlockade::Reroute,
                PlainAtBlockade::Halt => AtBlockade::Halt,
                PlainAtBlockade::Force => AtBlockade::Force,
            },
            avoid: route.avoid.iter().map(|it| self.zone(it)).collect::<Result<_>>()?,
        })
    }

    fn cargo(&self, goods: &BTreeMap<String, u64>, items: &[String]) -> Result<CargoList> {
        if goods.len() > MAX_LISTED {
            return malformed(format!("`goods` may have {MAX_LISTED} entries"));
        }
        let mut list = CargoList { items: distinct("items", items, item)?, ..CargoList::default() };
        for (good, &count) in goods {
            list.goods.put(&self.good(good)?, units(count)?);
        }
        Ok(list)
    }

    fn some_cargo(&self, goods: &BTreeMap<String, u64>, items: &[String]) -> Result<CargoList> {
        let list = self.cargo(goods, items)?;
        if list.is_empty() { malformed("name some `goods` or `items`") } else { Ok(list) }
    }

    fn handover(&self, given: &wire::Handover) -> Result<Handover> {
        let list = self.cargo(&given.goods, &given.items)?;
        let source = match (&given.from_ship, &given.from_hangar) {
            _ if list.is_empty() => None,
            (Some(id), None) => Some(CargoSource::Ship(ship(id)?)),
            (None, Some(id)) => Some(CargoSource::Hangar(station(id)?)),
            _ => return malformed("goods and items need either a `from_ship` or a `from_hangar`"),
        };
        let ships = distinct("ships", &given.ships, ship)?;
        Ok(Handover { credits: given.credits, cargo: source.map(|it| (it, list)), ships })
    }

    pub(super) fn pilot_call(
        &self,
        service: &str,
        call: &Value,
        about: Option<&str>,
        give: Option<wire::Handover>,
    ) -> Result<PlayerCommand> {
        let (to, data) = self.call(service, call, true)?;
        let handover = give.map_or(Ok(Handover::default()), |given| self.handover(&given))?;
        let call = ServiceCall { to, data, ship: about.map(ship).transpose()?, trace: None };
        Ok(PlayerCommand::Call(Box::new((call, handover))))
    }

    // The match has no wildcard, so that a new command does not compile without a translation.
    pub(super) fn pilot_command(&self, command: &CommandOfPilot) -> Result<Intent> {
        use CommandOfPilot::*;
        let order = |id: &str, ship_order| ship(id).map(|it| PlayerCommand::Order(it, ship_order));
        let steer = |id: &str, steering| {
            Id::parse(id)
                .map(|it| PlayerCommand::Steer(it, steering))
                .ok_or(Rejection::NoSuchJourney)
        };
        Ok(Intent::PlayerCommand(match command {
            Act { ship: id, action } => {
                let action = actions::from_wire(action.clone())
                    .map_err(|it| TranslationError::Denied(CommandError::Action(it)))?;
                return Ok(Intent::Act(PilotCommand { ship: ship(id)?, action }));
            }
            Dock { ship, station: it } => order(ship, ShipOrder::Dock(station(it)?))?,
            Undock { ship } => order(ship, ShipOrder::Undock)?,
            RideAlong { ship, allowed } => order(ship, ShipOrder::RideAlong(*allowed))?,
            Buy { ship, good, units, limit } => {
                order(ship, ShipOrder::Buy(self.bid(good, *units, *limit)?))?
            }
            Sell { ship, good, units, limit } => {
                order(ship, ShipOrder::Sell(self.bid(good, *units, *limit)?))?
            }
            Repair { ship } => order(ship, ShipOrder::Repair)?,
            Mine { ship } => order(ship, ShipOrder::Mine)?,
            Survey { ship } => order(ship, ShipOrder::Survey)?,
            Patrol { ship } => order(ship, ShipOrder::Patrol)?,
            Tow { ship, station: it } => order(ship, ShipOrder::Tow(station(it)?))?,
            FormFleet { fleet, ships: ids } => {
                PlayerCommand::Form { fleet: name("fleet", fleet)?, ships: ships(ids)?, from: None }
            }
            SplitFleet { fleet, ships: ids, into } => PlayerCommand::Form {
                fleet: name("into", into)?,
                from: Some(name("fleet", fleet)?),
                ships: ships(ids)?,
            },
            DisbandFleet { fleet } => PlayerCommand::Disband(name("fleet", fleet)?),
            Travel { ship: id, fleet, to, route, purse } => {
                let routing =
                    route.as_ref().map_or(Ok(Routing::default()), |it| self.routing(it))?;
                let party = match (id, fleet) {
                    (Some(id), None) => Party::Ship(ship(id)?),
                    (None, Some(fleet)) => Party::Fleet(name("fleet", fleet)?),
                    _ => return malformed("name either a `ship` or a `fleet`"),
                };
                PlayerCommand::Travel { party, to: self.zone(to)?, routing, purse: *purse }
            }
            Cancel { journey } => steer(journey, Steering::Cancel)?,
            Reroute { journey, to } => steer(journey, Steering::Reroute(self.zone(to)?))?,
            TopUp { journey, credits } => steer(journey, Steering::TopUp(*credits))?,
            Choose { journey, choice } => {
                steer(journey, Steering::Choose(name("choice", choice)?))?
            }
            TakeJob { job: it } => PlayerCommand::TakeJob(job(it)?),
            AbandonJob { job: it } => PlayerCommand::AbandonJob(job(it)?),
            JoinCorporation { corporation } => PlayerCommand::Join(
                corporation
                    .as_ref()
                    .map(|it| Id::parse(it).ok_or(Rejection::NoSuchCorporation))
                    .transpose()?,
            ),
            GiveCredits { to, credits } => PlayerCommand::GiveCredits(name("to", to)?, *credits),
            GiveShip { to, ship: id } => PlayerCommand::GiveShip(name("to", to)?, ship(id)?),
            SetToll { zone, credits } => PlayerCommand::SetToll(self.zone(zone)?, *credits),
            BuyItem { ship: id, item: it, limit } => {
                PlayerCommand::Deal(Deal::BuyItem { ship: ship(id)?, item: item(it)? }, *limit)
            }
            SellItem { ship: id, item: it } => {
                PlayerCommand::Deal(Deal::SellItem { ship: ship(id)?, item: item(it)? }, None)
            }
            BuyShip { station: id, design } => PlayerCommand::Deal(
                Deal::BuyShip { station: station(id)?, design: self.design(design)? },
                None,
            ),
            SellShip { ship: id } => PlayerCommand::Deal(Deal::SellShip { ship: ship(id)? }, None),
            Jettison { ship: id, goods, items } => {
                let cargo = self.some_cargo(goods, items)?;
                PlayerCommand::Deal(Deal::Jettison { ship: ship(id)?, cargo }, None)
            }
            Store { ship: id, goods, items } => {
                let cargo = self.some_cargo(goods, items)?;
                PlayerCommand::Store(ship(id)?, cargo)
            }
            Retrieve { ship: id, station: at, goods, items } => {
                let cargo = self.some_cargo(goods, items)?;
                PlayerCommand::Retrieve(ship(id)?, station(at)?, cargo)
            }
            Offer { to, give, price } => {
                let handover = Box::new(self.handover(give)?);
                if handover.credits == 0 && handover.cargo.is_none() && handover.ships.is_empty() {
                    return malformed("an offer must `give` something");
                }
                PlayerCommand::Offer { to: name("to", to)?, handover, price: *price }
            }
            AcceptOffer { offer: id } => PlayerCommand::AcceptOffer(offer(id)?),
            CancelOffer { offer: id } => PlayerCommand::CancelOffer(offer(id)?),
            SetDocking { station: id, guests, barred } => PlayerCommand::SetDocking {
                guests: guests.as_ref().map(|it| players("guests", it)).transpose()?,
                barred: players("barred", barred)?,
                station: station(id)?,
            },
        }))
    }
}
