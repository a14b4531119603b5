//! Checks a player's commands, and carries them out or passes them on.

use orrery_kernel::Id;
use orrery_model::{
    ChartRequest, ChartUpdate, CommandError, CommandId, CommandOutput, Name, Party, PlayerCommand,
    PlayerMail, REGISTRAR, Rejection, ShipHolder, Turn, ZoneId, player_behind,
};

use super::Player;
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
            _ if self.player_state.is_deleted => return Err(Rejection::NoSuchPlayer.into()),
            _ if self.player_state.is_banned => return Err(Rejection::Banned.into()),
            PlayerCommand::Denied(error) => return Err(error),
            PlayerCommand::Nothing => return Ok(Some(CommandOutput::Done)),
            PlayerCommand::Order(ship, ship_order) => {
                self.order(command_id, ship, ship_order, galaxy, turn)?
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
                self.travel(Some(command_id), ships, to, routing, purse, turn)?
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
                command_id.answer_when_charted(turn);
            }
        }
        Ok(None)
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
