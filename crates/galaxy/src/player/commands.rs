//! Checks a player's commands, and carries them out or passes them on.

use crate::director::TIMELINE_CLIENT;
use orrery_kernel::Id;
use orrery_model::{
    CargoSource, ChartRequest, ChartUpdate, CollectionPurpose, CommandError, CommandId,
    CommandOutput, DockingRule, Handover, Name, Party, PlayerCommand, PlayerMail, REGISTRAR,
    Rejection, ShipHolder, StationId, Turn, ZoneId, player_behind,
};

use super::Player;
use super::orders::JourneyStart;
use crate::Galaxy;

impl Player {
    /// Carries out a command. Returns `Ok(None)` if another actor will settle it.
    pub(super) fn execute(
        &mut self,
        command_id: CommandId,
        command: PlayerCommand,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) -> Result<Option<CommandOutput>, CommandError> {
        let chart = turn.chart();
        let faction = self.player_state.faction;
        match command {
            PlayerCommand::Text(..) | PlayerCommand::Jump(..) => {
                unreachable!("`reviews.rs` takes those")
            }
            PlayerCommand::Denied(error) => return Err(error),
            PlayerCommand::Nothing => return Ok(Some(CommandOutput::Done)),
            PlayerCommand::Order(ship, ship_order) => {
                self.order(Some(command_id), ship, ship_order, galaxy, turn)?
            }
            PlayerCommand::Form { fleet, ships, from } => {
                return Ok(Some(self.form(Some(fleet), &ships, from)?));
            }
            PlayerCommand::Disband(fleet) => {
                return Ok(Some(self.form(None, &self.ships_of(&fleet)?, None)?));
            }
            PlayerCommand::Travel { party, to, routing, purse } => {
                let ships = match party {
                    Party::Ship(ship) => vec![ship],
                    Party::Fleet(fleet) => self.ships_of(&fleet)?,
                };
                self.travel(JourneyStart::Command(command_id), ships, to, routing, purse, turn)?
            }
            PlayerCommand::Steer(journey, steering) => {
                let is_under_way =
                    self.player_state.ships.values().any(|it| it.journey() == Some(journey));
                if !is_under_way || player_behind(journey) != Some(turn.id()) {
                    return Err(Rejection::NoSuchJourney.into());
                }
                self.pay(steering.credits())?;
                PlayerMail::Steer(command_id, steering).send(journey, turn);
            }
            PlayerCommand::TakeJob(number) => self.apply_for(command_id, number, turn)?,
            PlayerCommand::AbandonJob(number) => {
                self.player_state.jobs.get(&number).ok_or(Rejection::NoSuchJob)?;
                self.end_jobs(|it, _| it.job.number == Some(number), Rejection::Cancelled, turn);
                return Ok(Some(CommandOutput::Done));
            }
            PlayerCommand::Join(Some(it))
                if !chart.factions[faction.index()].corporations.contains(&it) =>
            {
                return Err(Rejection::NoSuchCorporation.into());
            }
            PlayerCommand::Join(corporation) => {
                self.player_state.corporation = corporation;
                return Ok(Some(CommandOutput::Done));
            }
            PlayerCommand::GiveCredits(to, credits) => {
                PlayerMail::GiveCredits { command_id, to, credits: self.pay(credits)? }
                    .send(REGISTRAR, turn)
            }
            PlayerCommand::GiveShip(to, ship) => {
                PlayerMail::GiveShip { command_id, to, ship, zone: self.zone_of(ship)? }
                    .send(REGISTRAR, turn)
            }
            PlayerCommand::SetToll(zone, _) if chart.claim(zone).keeper != Some(turn.id()) => {
                return Err(Rejection::NotYourGate.into());
            }
            PlayerCommand::SetToll(_, Some(credits))
                if credits > galaxy.settings().players.highest_toll =>
            {
                return Err(Rejection::OverLimit.into());
            }
            PlayerCommand::SetToll(zone, credits) => {
                ChartRequest::Announce(ChartUpdate::KeepersToll {
                    zone,
                    player: turn.id(),
                    credits,
                })
                .issue(turn);
                command_id.answer_when_charted(CommandOutput::Done, turn);
            }
            PlayerCommand::Act(act) => {
                let holder =
                    self.player_state.ships.get(&act.ship).ok_or(Rejection::NoSuchShip)?.holder;
                let ShipHolder::Zone(zone) = holder else {
                    return Err(Rejection::Travelling.into());
                };
                // Only a player who is present can fly, and a timeline has no socket to open.
                if command_id.client == TIMELINE_CLIENT {
                    self.is_connected = true;
                    self.tell_zones(turn);
                }
                PlayerMail::Act(command_id, act).send(zone.actor(), turn);
            }
            PlayerCommand::Call(call) => {
                let (call, handover) = *call;
                if call.ship.is_some_and(|ship| !self.player_state.ships.contains_key(&ship)) {
                    return Err(Rejection::NoSuchShip.into());
                }
                self.gather(command_id, handover, CollectionPurpose::Call(call), galaxy, turn)?
            }
            PlayerCommand::Store(ship, list) => {
                let handover = Handover {
                    cargo: Some((CargoSource::Ship(ship), list)),
                    ..Handover::default()
                };
                self.gather(command_id, handover, CollectionPurpose::Store, galaxy, turn)?
            }
            PlayerCommand::Retrieve(ship, station, list) => {
                self.retrieve(command_id, ship, station, &list, turn)?
            }
            PlayerCommand::Deal(deal, limit) => self.deal(command_id, deal, limit, galaxy, turn)?,
            PlayerCommand::AcceptOffer(offer) => self.accept_offer(command_id, offer, turn)?,
            PlayerCommand::CancelOffer(offer) => {
                self.cancel_offer(offer, turn)?;
                return Ok(Some(CommandOutput::Done));
            }
            PlayerCommand::Offer { ref to, .. } => {
                PlayerMail::FindPlayers { command_id, names: vec![to.clone()], command }
                    .send(REGISTRAR, turn)
            }
            PlayerCommand::SetDocking { station, ref guests, ref barred } => {
                check_keeper(station, turn)?;
                let names = barred.iter().chain(guests.iter().flatten()).cloned().collect();
                PlayerMail::FindPlayers { command_id, names, command }.send(REGISTRAR, turn)
            }
        }
        Ok(None)
    }

    /// Goes on with a command once the registrar has found the players whom it names.
    pub(super) fn execute_for(
        &mut self,
        command_id: CommandId,
        command: PlayerCommand,
        players: &[Id],
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) -> Result<(), Rejection> {
        match command {
            PlayerCommand::Offer { .. } if players == [turn.id()] => Err(Rejection::NoSuchPlayer),
            PlayerCommand::Offer { handover, price, .. } => {
                let purpose = CollectionPurpose::Offer { to: players[0], price };
                self.gather(command_id, *handover, purpose, galaxy, turn)
            }
            PlayerCommand::SetDocking { station, guests, barred } => {
                let (barred, listed) = players.split_at(barred.len());
                let guests = guests.map(|_| listed.iter().copied().collect());
                let rule = DockingRule { guests, barred: barred.iter().copied().collect() };
                let rule = Some(rule).filter(|it| it.guests.is_some() || !it.barred.is_empty());
                ChartRequest::Announce(ChartUpdate::Docking { station, player: turn.id(), rule })
                    .issue(turn);
                command_id.answer_when_charted(CommandOutput::Done, turn);
                Ok(())
            }
            _ => unreachable!("no other command has the registrar find players"),
        }
    }

    /// Takes all of these credits from the player, or else none.
    pub(super) fn pay(&mut self, credits: u64) -> Result<u64, Rejection> {
        self.player_state.credits =
            self.player_state.credits.checked_sub(credits).ok_or(Rejection::NoCredits)?;
        Ok(credits)
    }

    pub(super) fn zone_of(&self, ship: Id) -> Result<ZoneId, Rejection> {
        let owned = self.player_state.ships.get(&ship).ok_or(Rejection::NoSuchShip)?;
        match owned.holder {
            ShipHolder::Zone(zone) if owned.spooling_for.is_none() => Ok(zone),
            ShipHolder::Zone(_) | ShipHolder::Journey(_) => Err(Rejection::Travelling),
        }
    }

    fn ships_of(&self, fleet: &Name) -> Result<Vec<Id>, Rejection> {
        let members =
            self.player_state.ships.iter().filter(|it| it.1.fleet.as_ref() == Some(fleet));
        Some(Vec::from_iter(members.map(|it| *it.0)))
            .filter(|it| !it.is_empty())
            .ok_or(Rejection::NoSuchFleet)
    }

    fn form(
        &mut self,
        fleet: Option<Name>,
        ships: &[Id],
        from: Option<Name>,
    ) -> Result<CommandOutput, Rejection> {
        let own = &mut self.player_state.ships;
        if ships.is_empty() || ships.iter().any(|ship| !own.contains_key(ship)) {
            return Err(Rejection::NoSuchShip);
        }
        if from.is_some() && ships.iter().any(|ship| own[ship].fleet != from) {
            let exists = own.values().any(|it| it.fleet == from);
            return Err(if exists { Rejection::NotInFleet } else { Rejection::NoSuchFleet });
        }
        for &ship in ships {
            own.entry(ship).and_modify(|it| it.fleet = fleet.clone());
        }
        Ok(CommandOutput::Done)
    }
}

fn check_keeper(station: StationId, turn: &Turn) -> Result<(), Rejection> {
    let site = turn.chart().stations.get(station.0 as usize).ok_or(Rejection::NoSuchStation)?;
    if site.keeper == Some(turn.id()) { Ok(()) } else { Err(Rejection::NotYourStation) }
}
