//! Knows the players by name and which are connected, and takes the backend's commands.

mod keys;
mod migration;
mod players;

use std::collections::{BTreeMap, BTreeSet};

use keys::{KeyTime, KeyUse, UsedKeys};
use orrery_kernel::Id;
use orrery_model::{
    Amendment, Decree, Edict, Event, FactionId, Gain, Input, Mail, Mandate, Measure, Name, Note,
    Owner, Received, Rejection, ShipChange, Stamp, Timer, Turn, Verdict, metadata_holder,
};
use players::{FormerNames, Guests, Timelines};
use serde::{Deserialize, Serialize};

use crate::receipts::Receipts;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Registrar {
    pub(crate) players: BTreeMap<Name, (Id, FactionId)>,
    /// By the shard that they are connected to.
    pub(crate) sessions: BTreeMap<u64, BTreeSet<Id>>,
    /// What a world of format 1 kept here, until its holders have it.
    #[serde(rename = "annotations")]
    pub(crate) metadata_in_transit: BTreeMap<Name, Name>,
    pub(crate) receipts: Receipts<4096>,
    /// By client and sequence.
    #[serde(serialize_with = "orrery_kernel::codec::pairs_in_json")]
    pending: BTreeMap<(u64, u64), Pending>,
    #[serde(rename = "keys")]
    unsettled_keys: BTreeMap<Name, FirstUse>,
    used_keys: UsedKeys,
    players_created: u64,
    former_names: FormerNames,
    timelines: Timelines,
    guests: Guests,
    /// When the latest command came.
    unix_ms: u64,
    is_migrated: bool,
}

/// A command that has been passed on.
#[derive(Clone, Serialize, Deserialize)]
struct Pending {
    by: Name,
    text: Name,
    key: Option<Name>,
}

/// Of an idempotency key.
#[derive(Clone, Serialize, Deserialize)]
struct FirstUse {
    fingerprint: u64,
    /// Only format 1 has it.
    verdict: Option<Verdict>,
    /// Repeats that came before the verdict.
    waiting: Vec<Stamp>,
}

impl Registrar {
    pub(crate) fn receive(&mut self, received: Received, turn: &mut Turn) {
        if let Received::Input(Input::Mandate(mandate)) = &received {
            self.unix_ms = mandate.unix_ms;
            self.timelines.note_command(mandate.timeline, mandate.unix_ms);
        }
        if !self.is_migrated {
            self.migrate(turn);
        }
        self.receipts.sweep(turn);
        match received {
            Received::Timer(Timer::Lapse) => self.delete_absent_guests(turn),
            Received::Timer(Timer::Resume) => self.metadata_in_transit.clear(),
            Received::Input(Input::Mandate(mandate)) => self.take(*mandate, turn),
            Received::Input(Input::Sessions(news)) => {
                self.count_sessions(news.0, news.1.into_iter().collect(), turn)
            }
            Received::Input(_) => {}
            Received::Mail { from, mail: Mail::Note(note) } => match *note {
                Note::Settled(stamp, verdict) => self.settle(stamp, verdict, turn),
                Note::GiveCredits { stamp, to, credits } => {
                    let found = self.find(&to).map(|it| it.0);
                    turn.send(found.unwrap_or(from), Mail::Payment(credits));
                    stamp.answer(found.map(|_| Gain::Done).map_err(Into::into), turn);
                }
                Note::GiveShip { stamp, to, ship, zone } => match self.find(&to) {
                    Ok(to) if to.0 == from => stamp.answer(Ok(Gain::Done), turn),
                    Ok(to) => Note::Change {
                        stamp: Some(stamp),
                        ship,
                        change: ShipChange::Give { from, to },
                    }
                    .send(zone.actor(), turn),
                    Err(rejection) => stamp.answer(Err(rejection.into()), turn),
                },
                _ => unreachable!("no other note is sent to the registrar"),
            },
            _ => unreachable!("the registrar writes only to actors that are always there"),
        }
    }

    fn is_connected(&self, player: Id) -> bool {
        self.sessions.values().any(|players| players.contains(&player))
    }

    fn count_sessions(&mut self, shard: u64, now: BTreeSet<Id>, turn: &mut Turn) {
        let before = self.sessions.remove(&shard).unwrap_or_default();
        for &player in before.symmetric_difference(&now) {
            if !self.is_connected(player) {
                Note::Connected(now.contains(&player)).send(player, turn);
                self.guests.note_leaving(player, turn);
            }
        }
        if !now.is_empty() {
            self.sessions.insert(shard, now);
        }
    }

    fn take(
        &mut self,
        Mandate { mut stamp, by, text, key, mut edict, .. }: Mandate,
        turn: &mut Turn,
    ) {
        stamp.tick = turn.now();
        let mut new_key = None;
        if let Some((key, fingerprint)) = key {
            let used = self.used_keys.get(&key, KeyTime::now(self.unix_ms, turn));
            match (used, self.unsettled_keys.get_mut(&key)) {
                (Some(used), _) if used.fingerprint == fingerprint => {
                    return self.receipts.issue(stamp, used.verdict);
                }
                (_, Some(first)) if first.fingerprint == fingerprint => {
                    return first.waiting.push(stamp);
                }
                (None, None) => {
                    let first = FirstUse { fingerprint, verdict: None, waiting: Vec::new() };
                    self.unsettled_keys.insert(key.clone(), first);
                    new_key = Some(key);
                }
                _ => edict = Edict::Denied(Rejection::KeyReused.into()),
            }
        }
        self.pending.insert((stamp.client, stamp.sequence), Pending { by, text, key: new_key });
        if let Err(denial) = self.enact(stamp, edict, turn) {
            self.settle(stamp, Err(denial), turn);
        }
    }

    /// If it succeeds, the command's verdict is on its way.
    fn enact(
        &mut self,
        stamp: Stamp,
        edict: Edict,
        turn: &mut Turn,
    ) -> Result<(), orrery_model::Denial> {
        match edict {
            Edict::Denied(denial) => return Err(denial),
            Edict::Nothing => self.settle(stamp, Ok(Gain::Done), turn),
            // The answer goes by mail, so that the player exists when its creator hears of it.
            Edict::Enrol(name, faction) => {
                stamp.answer(Ok(Gain::Made(self.create_player(name, faction, turn)?)), turn)
            }
            Edict::EnrolGuest(name, faction) => {
                stamp.answer(Ok(Gain::Made(self.create_guest(name, faction, turn)?)), turn)
            }
            Edict::Player(name, measure) => {
                let (player, _) = self.find(&name)?;
                if matches!(measure, Measure::Delete) {
                    self.forget_player(name, player, self.unix_ms, turn);
                }
                Note::Measure(stamp, measure).send(player, turn);
            }
            Edict::Spawn { zone, design, owner } => {
                let (owner, faction) = match owner {
                    Owner::Player(name) => {
                        self.find(&name).map(|(player, faction)| (Some(player), faction))?
                    }
                    Owner::Faction(faction) => (None, faction),
                };
                Note::Spawn { stamp, design, faction, owner }.send(zone.actor(), turn);
            }
            Edict::Ship { zone, ship, change } => {
                Note::Change { stamp: Some(stamp), ship, change }.send(zone.actor(), turn)
            }
            Edict::Write(zone, write) => Note::Write(Some(stamp), write).send(zone.actor(), turn),
            Edict::Gates(zone, keeper) => {
                let keeper = keeper.map(|name| self.find(&name)).transpose()?;
                if keeper.is_some_and(|(_, faction)| turn.chart().owner(zone) != Some(faction)) {
                    return Err(Rejection::NotYourGate.into());
                }
                Decree::Announce(Amendment::Keeper { zone, player: keeper.map(|it| it.0) })
                    .issue(turn);
                stamp.answer_when_charted(turn);
            }
            Edict::Annotate(entity, text) => {
                let holder = metadata_holder(&entity);
                let value = text.map(Name::from);
                Note::SetMetadata { stamp: Some(stamp), entity, value }.send(holder, turn);
            }
        }
        Ok(())
    }

    fn settle(&mut self, stamp: Stamp, verdict: Verdict, turn: &mut Turn) {
        let pending = self.pending.remove(&(stamp.client, stamp.sequence));
        let Pending { by, text, key } = pending.expect("each command is settled once");
        turn.emit(Event::BackendCommand {
            by,
            command: text,
            refusal: verdict.err().map(|it| it.to_string().into()),
        });
        self.receipts.issue(stamp, verdict);
        if let Some((key, first)) = key.and_then(|key| self.unsettled_keys.remove_entry(&key)) {
            let now = KeyTime::now(self.unix_ms, turn);
            let used = KeyUse { fingerprint: first.fingerprint, verdict, lapses: now.lapse(turn) };
            self.used_keys.insert(&key, used, now);
            for repeat in first.waiting {
                self.receipts.issue(repeat, verdict);
            }
        }
    }
}
