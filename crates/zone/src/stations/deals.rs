//! Players buy and sell items and ships at stations.

use orrery_kernel::Id;
use orrery_model::{
    Assets, Cargo, CargoList, CommandId, CommandOutput, Deal, Delivery, Event, FactionId, Item,
    ItemId, Lot, Mail, Name, PackedShip, Parcel, PlayerMail, Rejection, StationId, TransferCause,
};

use super::Station;
use crate::context::ZoneContext;
use crate::players::CargoEnd;
use crate::{Zone, ZoneRules};

type Dealt = Result<CommandOutput, Rejection>;

/// A player at a station, and the credits that it has there.
struct Customer {
    player: Id,
    faction: FactionId,
    credits: u64,
}

impl Station {
    /// The items on sale, each with its price.
    pub(super) fn items_on_sale(&self, context: &ZoneContext) -> Vec<(Item, u64)> {
        self.shelf.items.iter().map(|item| (item.clone(), price_of_item(item, context))).collect()
    }
}

fn price_of_item(item: &Item, context: &ZoneContext) -> u64 {
    context.designs().value_of_item(item).max(1)
}

impl ZoneRules {
    /// What a player pays for a ship of a design, if yards build it.
    pub fn price_of_ship(&self, design: &Name) -> Option<u64> {
        let quality = self.industry.blueprints.get(design)?.quality;
        Some(self.designs.price_of_new_ship(design, quality, self.market.ask(0.0)))
    }
}

impl Zone {
    /// Makes a deal for a player, and returns the credits that are left to it.
    pub(crate) fn deal(
        &mut self,
        command_id: CommandId,
        faction: FactionId,
        deal: Deal,
        payment: Assets,
        context: &mut ZoneContext,
        new_id: &mut dyn FnMut() -> Id,
    ) {
        let player = command_id.account;
        let customer = &mut Customer { player, faction, credits: payment.credits };
        let result = match deal {
            Deal::BuyItem { ship, item } => self.sell_item_to(customer, ship, item, context),
            Deal::SellItem { ship, item } => self.buy_item_from(customer, ship, item, context),
            Deal::BuyShip { station, design } => {
                self.sell_ship_to(customer, station, design, context, new_id)
            }
            Deal::SellShip { ship } => self.buy_ship_from(customer, ship, context),
            Deal::Jettison { ship, cargo } => self.jettison(player, ship, &cargo, context),
        };
        if customer.credits > 0 {
            context.output.mail.push((player, Mail::Payment(customer.credits)));
        }
        context.settle(command_id, result.map_err(Into::into));
    }

    fn station_serving(
        &mut self,
        customer: &Customer,
        ship: Id,
        context: &mut ZoneContext,
    ) -> Result<usize, Rejection> {
        self.check_owner(ship, customer.player)?;
        self.station_for_trade(ship, context)
    }

    fn sell_item_to(
        &mut self,
        customer: &mut Customer,
        ship: Id,
        id: ItemId,
        context: &mut ZoneContext,
    ) -> Dealt {
        let station = self.station_serving(customer, ship, context)?;
        let items = &self.stations[station].shelf.items;
        let place = items.iter().position(|item| item.id == id).ok_or(Rejection::NoSuchItem)?;
        let price = price_of_item(&items[place], context);
        let lot = Lot::Item(items[place].clone());
        let left = customer.credits.checked_sub(price).ok_or(Rejection::NoCredits)?;
        self.stow_all(ship, [lot.clone()], context)?;
        self.stations[station].shelf.items.remove(place);
        customer.credits = left;
        context.ledger().spent.purchases += price;
        let hold = self.cargo_end(ship, context);
        context.log_cargo(TransferCause::Trade, CargoEnd::stations_of(self.id), hold, &lot);
        context.log_credits(TransferCause::Trade, customer.player, self.id.actor(), price);
        self.review_station(station, false, context);
        Ok(CommandOutput::Traded { units: 1, credits: price })
    }

    /// The station scraps what it buys, so that nobody can fill its shelf with junk.
    fn buy_item_from(
        &mut self,
        customer: &mut Customer,
        ship: Id,
        id: ItemId,
        context: &mut ZoneContext,
    ) -> Dealt {
        let station = self.station_serving(customer, ship, context)?;
        if !self.stations[station].plant(context).deals_in_items() {
            return Err(Rejection::NotTraded);
        }
        let list = CargoList { items: vec![id], ..CargoList::default() };
        let item = self.take_cargo(ship, &list, context)?.items.remove(0);
        let value = context.designs().value_of_item(&item);
        let lot = Lot::Item(item);
        context.ledger().write_off(&lot);
        let hold = self.cargo_end(ship, context);
        context.log_cargo(TransferCause::Trade, hold, CargoEnd::stations_of(self.id), &lot);
        Ok(self.pay_for_used(customer, station, value, context))
    }

    /// The player's actor has checked that the player may dock at the station.
    fn sell_ship_to(
        &mut self,
        customer: &mut Customer,
        yard: StationId,
        design: Name,
        context: &mut ZoneContext,
        new_id: &mut dyn FnMut() -> Id,
    ) -> Dealt {
        let station = self.find_station(yard).ok_or(Rejection::NoSuchStation)?;
        let is_yard = self.stations[station].plant(context).is_yard;
        let recipe = context.rules.industry.blueprints.get(&design).filter(|_| is_yard);
        let recipe = recipe.ok_or(Rejection::NotTraded)?;
        let price = context.rules.price_of_ship(&design).expect("it has a recipe");
        let left = customer.credits.checked_sub(price).ok_or(Rejection::NoCredits)?;
        self.settle(station, context);
        if !self.stations[station].stock.has_inputs(recipe) {
            return Err(Rejection::OutOfStock);
        }
        self.stations[station].stock.run(1, recipe, context.ledger());
        customer.credits = left;
        context.ledger().spent.shipbuilding += price;
        let id = new_id();
        let mut ship = PackedShip::new(id, design, customer.faction, Some(customer.player));
        super::yard::launch(&mut ship, false, context);
        context.log_ship(TransferCause::Trade, Some(self.id.actor()), &ship);
        context.log_credits(TransferCause::Trade, customer.player, self.id.actor(), price);
        self.put_in_station(ship, station, context);
        self.review_station(station, false, context);
        Ok(CommandOutput::Bought { ship: id, credits: price })
    }

    fn buy_ship_from(
        &mut self,
        customer: &mut Customer,
        id: Id,
        context: &mut ZoneContext,
    ) -> Dealt {
        let station = self.station_serving(customer, id, context)?;
        if !self.stations[station].plant(context).is_yard {
            return Err(Rejection::NotTraded);
        }
        self.check_no_guests(id)?;
        let mut ship = self.take_docked_ship(id, context);
        context.designs().furnish(&mut ship, context.ledger());
        let mut cargo = Cargo::default();
        for stowed in std::mem::take(&mut ship.hold.0) {
            cargo.put(stowed.lot);
        }
        let site = self.stations[station].id;
        let assets = Assets::of_parcel(Parcel::of_cargo(site, cargo));
        context.send_player_mail(
            customer.player,
            PlayerMail::Deliver(Delivery { assets, ship: None }),
        );
        let value = context.designs().value_of_ship(&ship);
        let giver = Some(customer.player);
        let receiver = self.id.actor();
        let design = ship.design.clone();
        let cause = TransferCause::Trade;
        let faction = Some(context.chart.faction_name(ship.faction));
        context.emit(|zone| Event::ShipTransferred {
            faction,
            giver,
            receiver,
            cause,
            ship: id,
            design,
            zone,
        });
        Parcel { station: site, cargo: Cargo::default(), ships: vec![ship] }
            .write_off(context.ledger());
        Ok(self.pay_for_used(customer, station, value, context))
    }

    /// Pays a player for an item or a ship that is worth `value`.
    fn pay_for_used(
        &mut self,
        customer: &mut Customer,
        station: usize,
        value: u64,
        context: &mut ZoneContext,
    ) -> CommandOutput {
        let credits = self.pay_seller(station, value as f64 * context.rules.market.resale, context);
        customer.credits += credits;
        context.log_credits(TransferCause::Trade, self.id.actor(), customer.player, credits);
        CommandOutput::Traded { units: 1, credits }
    }
}
