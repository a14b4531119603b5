//! Logs the credits that players gain and lose, and the cargo that they trade.

use orrery_kernel::Id;
use orrery_model::{Assets, Event, Lot, OrderReply, ShipOrder, TransferCause, Turn};

/// Logs credits that have changed hands. Does nothing if there are none, or if they have gone back
/// to their giver.
pub(crate) fn log_credits(
    cause: TransferCause,
    giver: Option<Id>,
    receiver: Option<Id>,
    credits: u64,
    turn: &mut Turn,
) {
    if credits > 0 && giver != receiver {
        turn.emit(Event::CreditsTransferred { giver, receiver, cause, credits, zone: None });
    }
}

/// Logs what an order of the player whose turn it is has bought, sold or paid for. `sent` is the
/// credits that the order took along. The zone stands for its stations.
pub(crate) fn log_trade(
    ship: Id,
    order: &ShipOrder,
    sent: u64,
    reply: &OrderReply,
    turn: &mut Turn,
) {
    let (cause, bid, is_sale) = match order {
        ShipOrder::Buy(bid) => (TransferCause::Trade, Some(bid), false),
        ShipOrder::Sell(bid) => (TransferCause::Trade, Some(bid), true),
        ShipOrder::Repair => (TransferCause::Repair, None, false),
        ShipOrder::Dock(_)
        | ShipOrder::Undock
        | ShipOrder::Mine
        | ShipOrder::Survey
        | ShipOrder::Patrol
        | ShipOrder::Tow(_)
        | ShipOrder::RideAlong(_) => return,
    };
    let player = Some(turn.id());
    let stations = Some(reply.zone.actor());
    let (seller, buyer) = if is_sale { (player, stations) } else { (stations, player) };
    let zone = turn.chart().zone_name(reply.zone);
    if let (Some(bid), Ok(units @ 1..)) = (bid, reply.result) {
        turn.emit(Event::CargoTransferred {
            giver: seller,
            receiver: buyer,
            cause,
            good: bid.good.clone(),
            units,
            item: None,
            from_ship: is_sale.then_some(ship),
            to_ship: (!is_sale).then_some(ship),
            zone: zone.clone(),
        });
    }
    let credits = sent.abs_diff(reply.credits);
    if credits > 0 {
        let zone = Some(zone);
        turn.emit(Event::CreditsTransferred {
            giver: buyer,
            receiver: seller,
            cause,
            credits,
            zone,
        });
    }
}

/// Logs all the credits, cargo and ships that have gone from one holder to another.
pub(crate) fn log_assets(
    cause: TransferCause,
    giver: Option<Id>,
    receiver: Option<Id>,
    assets: &Assets,
    turn: &mut Turn,
) {
    log_credits(cause, giver, receiver, assets.credits, turn);
    let Some(parcel) = &assets.parcel else { return };
    let chart = turn.chart();
    let zone_id = chart.station(parcel.station).zone;
    let zone = chart.zone_name(zone_id);
    for lot in parcel.cargo.lots() {
        turn.emit(Event::CargoTransferred {
            giver,
            receiver,
            cause,
            good: lot.kind().clone(),
            units: lot.units(),
            item: if let Lot::Item(item) = &lot { Some(item.id.to_string().into()) } else { None },
            from_ship: None,
            to_ship: None,
            zone: zone.clone(),
        });
    }
    for ship in &parcel.ships {
        turn.emit(Event::ShipTransferred {
            faction: Some(turn.chart().faction_name(ship.faction)),
            giver,
            // A ship that leaves the galaxy is scrapped where it is.
            receiver: receiver.unwrap_or(zone_id.actor()),
            cause,
            ship: ship.id,
            design: ship.design.clone(),
            zone: zone.clone(),
        });
    }
}

/// Takes things from the actor whose turn it is out of the galaxy, in the log and in the ledger.
pub(crate) fn write_off(assets: Assets, turn: &mut Turn) {
    log_assets(TransferCause::Taking, Some(turn.id()), None, &assets, turn);
    let ledger = &mut turn.totals().ledger;
    ledger.spent.withdrawals += assets.credits;
    if let Some(parcel) = assets.parcel {
        parcel.write_off(ledger);
    }
}
