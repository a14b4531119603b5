//! Checks a player's commands, and carries them out or passes them on.

use orrery_kernel::Id;
use orrery_model::{
    Amendment, Decree, Denial, Gain, Holder, Name, Note, Party, REGISTRAR, Rejection, Stamp, Turn,
    Wish, ZoneId, player_behind,
};

use super::Player;
use crate::Galaxy;

impl Player {
    /// `None` if another actor will settle it.
    pub(super) fn grant(
        &mut self,
        stamp: Stamp,
        wish: Wish,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) -> Result<Option<Gain>, Denial> {
        let (chart, faction) = (turn.chart(), self.portfolio.faction);
        match wish {
            _ if self.portfolio.is_deleted => return Err(Rejection::NoSuchPlayer.into()),
            _ if self.portfolio.is_banned => return Err(Rejection::Banned.into()),
            Wish::Denied(denial) => return Err(denial),
            Wish::Nothing => return Ok(Some(Gain::Done)),
            Wish::Order(ship, duty) => self.order(stamp, ship, duty, galaxy, turn)?,
            Wish::Form { fleet, ships, from } => {
                return Ok(Some(self.form(Some(fleet), &ships, from)?));
            }
            Wish::Disband(fleet) => {
                return Ok(Some(self.form(None, &self.ships_of(&fleet)?, None)?));
            }
            Wish::Travel { party, to, routing, purse } => {
                let ships = match party {
                    Party::Ship(ship) => vec![ship],
                    Party::Fleet(fleet) => self.ships_of(&fleet)?,
                };
                self.travel(Some(stamp), ships, (to, routing), purse, turn)?
            }
            Wish::Steer(journey, steering) => {
                let is_under_way =
                    self.portfolio.ships.values().any(|it| it.holder == Holder::Journey(journey));
                if !is_under_way || player_behind(journey) != Some(turn.id()) {
                    return Err(Rejection::NoSuchJourney.into());
                }
                self.pay(steering.credits())?;
                Note::Steer(stamp, steering).send(journey, turn);
            }
            Wish::TakeJob(number) => self.apply_for(stamp, number, turn)?,
            Wish::AbandonJob(number) => {
                self.portfolio.jobs.get(&number).ok_or(Rejection::NoSuchJob)?;
                self.end_jobs(|it, _| it.job.number == Some(number), Rejection::Cancelled, turn);
                return Ok(Some(Gain::Done));
            }
            Wish::Join(Some(it)) if !chart.factions[faction.index()].corporations.contains(&it) => {
                return Err(Rejection::NoSuchCorporation.into());
            }
            Wish::Join(corporation) => {
                self.portfolio.corporation = corporation;
                return Ok(Some(Gain::Done));
            }
            Wish::GiveCredits(to, credits) => {
                Note::GiveCredits { stamp, to, credits: self.pay(credits)? }.send(REGISTRAR, turn)
            }
            Wish::GiveShip(to, ship) => {
                Note::GiveShip { stamp, to, ship, zone: self.zone_of(ship)? }.send(REGISTRAR, turn)
            }
            Wish::SetToll(zone, _) if chart.claim(zone).keeper != Some(turn.id()) => {
                return Err(Rejection::NotYourGate.into());
            }
            Wish::SetToll(_, Some(credits)) if credits > galaxy.settings().players.highest_toll => {
                return Err(Rejection::OverLimit.into());
            }
            Wish::SetToll(zone, credits) => {
                Decree::Announce(Amendment::KeepersToll { zone, player: turn.id(), credits })
                    .issue(turn);
                stamp.answer_when_charted(turn);
            }
        }
        Ok(None)
    }

    /// All of it, or else nothing.
    pub(super) fn pay(&mut self, credits: u64) -> Result<u64, Rejection> {
        self.portfolio.credits =
            self.portfolio.credits.checked_sub(credits).ok_or(Rejection::NoCredits)?;
        Ok(credits)
    }

    pub(super) fn zone_of(&self, ship: Id) -> Result<ZoneId, Rejection> {
        match self.portfolio.ships.get(&ship).ok_or(Rejection::NoSuchShip)?.holder {
            Holder::Zone(zone) => Ok(zone),
            Holder::Journey(_) => Err(Rejection::Travelling),
        }
    }

    fn ships_of(&self, fleet: &Name) -> Result<Vec<Id>, Rejection> {
        let members = self.portfolio.ships.iter().filter(|it| it.1.fleet.as_ref() == Some(fleet));
        Some(Vec::from_iter(members.map(|it| *it.0)))
            .filter(|it| !it.is_empty())
            .ok_or(Rejection::NoSuchFleet)
    }

    fn form(
        &mut self,
        fleet: Option<Name>,
        ships: &[Id],
        from: Option<Name>,
    ) -> Result<Gain, Rejection> {
        let own = &mut self.portfolio.ships;
        if ships.is_empty() || ships.iter().any(|ship| !own.contains_key(ship)) {
            return Err(Rejection::NoSuchShip);
        }
        if from.is_some() && ships.iter().any(|ship| own[ship].fleet != from) {
            return Err(Rejection::NoSuchFleet);
        }
        ships
            .iter()
            .for_each(|&ship| _ = own.entry(ship).and_modify(|it| it.fleet = fleet.clone()));
        Ok(Gain::Done)
    }
}
