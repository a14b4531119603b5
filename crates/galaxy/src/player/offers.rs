//! Players hand things to each other by consent.
//!
//! What is offered is set aside with the giver, so it cannot be changed or sold twice. The giver
//! alone decides how an offer ends, so an acceptance and a withdrawal that cross cannot both count.

use orrery_kernel::Id;
use orrery_model::{
    Assets, CommandId, CommandOutput, Delivery, Event, OfferEnd, OfferTerms, PlayerMail, Rejection,
    Timer, TransferCause, Turn,
};

use super::Player;
use crate::transfers::log_assets;

const OFFER_LASTS_S: f64 = 600.0;
const MAX_OFFERS_MADE: usize = 16;
const MAX_OFFERS_RECEIVED: usize = 64;
/// One player cannot crowd out the offers of all others.
const MAX_OFFERS_FROM_ONE: usize = 4;

impl Player {
    pub(super) fn check_room_for_offer(&self, turn: &Turn) -> Result<(), Rejection> {
        let has_room = self.offered.len() < MAX_OFFERS_MADE && turn.ids_left() > 0;
        if has_room { Ok(()) } else { Err(Rejection::OverLimit) }
    }

    pub(super) fn make_offer(
        &mut self,
        command_id: CommandId,
        receiver: Id,
        assets: Assets,
        price: u64,
        turn: &mut Turn,
    ) {
        let offer = turn.new_id();
        let terms = OfferTerms {
            giver: turn.id(),
            giver_name: self.player_state.name.clone(),
            receiver,
            credits: assets.credits,
            contents: assets.parcel.as_ref().map(|parcel| parcel.contents(turn.chart())),
            price,
            lapses: turn.in_seconds(OFFER_LASTS_S),
        };
        turn.set_timer(terms.lapses, Timer::Lapse);
        turn.emit(Event::OfferMade { offer, giver: turn.id(), receiver, price });
        self.offered.insert(offer, assets);
        self.player_state.offers.insert(offer, terms.clone());
        PlayerMail::Offered { command_id, offer, terms: Box::new(terms) }.send(receiver, turn);
    }

    /// Takes note of another's offer, or declines it at once if there is no room for it.
    pub(super) fn hear_offer(
        &mut self,
        command_id: CommandId,
        offer: Id,
        terms: OfferTerms,
        turn: &mut Turn,
    ) {
        let offers = &mut self.player_state.offers;
        let from_giver = offers.values().filter(|other| other.giver == terms.giver).count();
        let is_full = from_giver >= MAX_OFFERS_FROM_ONE
            || offers.len() - self.offered.len() >= MAX_OFFERS_RECEIVED;
        if is_full || self.player_state.is_deleted {
            PlayerMail::OfferCancelled(offer).send(terms.giver, turn);
            let why = if is_full { Rejection::OverLimit } else { Rejection::NoSuchPlayer };
            return command_id.answer(Err(why.into()), turn);
        }
        offers.insert(offer, terms);
        command_id.answer(Ok(CommandOutput::Made(offer)), turn);
    }

    pub(super) fn accept_offer(
        &mut self,
        command_id: CommandId,
        offer: Id,
        turn: &mut Turn,
    ) -> Result<(), Rejection> {
        let terms =
            self.player_state.offers.get(&offer).filter(|terms| terms.receiver == turn.id());
        let &OfferTerms { giver, price, ref contents, .. } = terms.ok_or(Rejection::NoSuchOffer)?;
        // Nobody should pay for things that they cannot fetch.
        let station =
            contents.as_ref().and_then(|it| it.station.parse().ok()).map(orrery_model::StationId);
        if station.is_some_and(|station| !turn.chart().may_dock(self.as_visitor(turn), station)) {
            return Err(Rejection::NoClearance);
        }
        let payment = Assets::of_credits(self.pay(price)?);
        self.player_state.offers.remove(&offer);
        PlayerMail::OfferAccepted { command_id, offer, payment }.send(giver, turn);
        Ok(())
    }

    /// Completes the exchange, or returns the payment if the offer has ended meanwhile.
    pub(super) fn hand_over_offered(
        &mut self,
        command_id: CommandId,
        offer: Id,
        payment: Assets,
        turn: &mut Turn,
    ) {
        let receiver = command_id.account;
        let Some(assets) = self.end_offer(offer, OfferEnd::Accepted, turn) else {
            PlayerMail::Deliver(Delivery { assets: payment, ship: None }).send(receiver, turn);
            return command_id.answer(Err(Rejection::NoSuchOffer.into()), turn);
        };
        log_assets(TransferCause::Offer, Some(turn.id()), Some(receiver), &assets, turn);
        log_assets(TransferCause::Offer, Some(receiver), Some(turn.id()), &payment, turn);
        self.player_state.credits += payment.credits;
        PlayerMail::Deliver(Delivery { assets, ship: None }).send(receiver, turn);
        command_id.answer(Ok(CommandOutput::Done), turn);
    }

    /// Withdraws the player's own offer, or declines another's.
    pub(super) fn cancel_offer(&mut self, offer: Id, turn: &mut Turn) -> Result<(), Rejection> {
        self.player_state.offers.get(&offer).ok_or(Rejection::NoSuchOffer)?;
        self.call_off(offer, OfferEnd::Withdrawn, turn);
        Ok(())
    }

    pub(super) fn hear_cancellation(&mut self, offer: Id, turn: &mut Turn) {
        self.take_back_offered(offer, OfferEnd::Declined, turn);
    }

    pub(super) fn end_lapsed_offers(&mut self, turn: &mut Turn) {
        let has_lapsed = |offer: &Id| self.player_state.offers[offer].lapses <= turn.now();
        for offer in Vec::from_iter(self.offered.keys().copied().filter(has_lapsed)) {
            self.call_off(offer, OfferEnd::Lapsed, turn);
        }
    }

    pub(super) fn cancel_all_offers(&mut self, turn: &mut Turn) {
        for offer in Vec::from_iter(self.player_state.offers.keys().copied()) {
            self.call_off(offer, OfferEnd::Withdrawn, turn);
        }
    }

    /// Ends an open offer, and tells the other party. `end` counts only for the player's own.
    fn call_off(&mut self, offer: Id, end: OfferEnd, turn: &mut Turn) {
        let OfferTerms { giver, receiver, .. } = self.player_state.offers[&offer];
        PlayerMail::OfferCancelled(offer)
            .send(if giver == turn.id() { receiver } else { giver }, turn);
        self.take_back_offered(offer, end, turn);
    }

    fn take_back_offered(&mut self, offer: Id, end: OfferEnd, turn: &mut Turn) {
        if let Some(assets) = self.end_offer(offer, end, turn) {
            self.take_delivery(Delivery { assets, ship: None }, turn);
        }
    }

    /// Forgets an offer. If it was the player's own and was open, returns what was set aside for it.
    fn end_offer(&mut self, offer: Id, end: OfferEnd, turn: &mut Turn) -> Option<Assets> {
        let OfferTerms { giver, receiver, .. } = self.player_state.offers.remove(&offer)?;
        let assets = self.offered.remove(&offer)?;
        turn.emit(Event::OfferEnded { offer, giver, receiver, end });
        Some(assets)
    }
}
