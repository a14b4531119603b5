//! Knows the players by name and which are connected, and takes the backend's commands.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use orrery_kernel::{Id, Tick};
use orrery_model::{
    Amendment, Charter, Decree, Edict, Event, FactionId, Gain, IDS_PER_PLAYER, Input, Mail,
    Mandate, Measure, Name, Note, Owner, Received, Rejection, ShipChange, Stamp, Turn, Verdict,
};
use serde::{Deserialize, Serialize};

use crate::receipts::Receipts;

const KEYS_LAST_S: f64 = 86_400.0;
/// Of keys, and of annotations. Each checkpoint holds them all.
const MOST_KEPT: usize = 100_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Registrar {
    pub(crate) players: BTreeMap<Name, (Id, FactionId)>,
    /// By the shard that they are connected to.
    pub(crate) sessions: BTreeMap<u64, BTreeSet<Id>>,
    pub(crate) annotations: BTreeMap<Name, String>,
    pub(crate) receipts: Receipts<4096>,
    /// By client and sequence.
    #[serde(serialize_with = "orrery_kernel::codec::pairs_in_json")]
    pending: BTreeMap<(u64, u64), Pending>,
    keys: BTreeMap<Name, Use>,
    /// Oldest first, each with when it lapses.
    key_order: VecDeque<(Tick, Name)>,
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
struct Use {
    fingerprint: u64,
    verdict: Option<Verdict>,
    /// Repeats that came before the verdict.
    waiting: Vec<Stamp>,
}

impl Registrar {
    pub(crate) fn receive(&mut self, received: Received, turn: &mut Turn) {
        match received {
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
            _ => unreachable!("the registrar writes only to actors that never end"),
        }
    }

    fn find(&self, name: &Name) -> Result<(Id, FactionId), Rejection> {
        self.players.get(name).copied().ok_or(Rejection::NoSuchPlayer)
    }

    fn count_sessions(&mut self, shard: u64, now: BTreeSet<Id>, turn: &mut Turn) {
        let before = self.sessions.remove(&shard).unwrap_or_default();
        for &player in before.symmetric_difference(&now) {
            if !self.sessions.values().any(|elsewhere| elsewhere.contains(&player)) {
                Note::Connected(now.contains(&player)).send(player, turn);
            }
        }
        if !now.is_empty() {
            self.sessions.insert(shard, now);
        }
    }

    fn take(&mut self, Mandate { mut stamp, by, text, key, edict }: Mandate, turn: &mut Turn) {
        stamp.tick = turn.now();
        while let Some((_, lapsed)) = self.key_order.pop_front_if(|it| it.0 <= turn.now()) {
            self.keys.remove(&lapsed);
        }
        let is_full = self.keys.len() >= MOST_KEPT;
        let (key, edict) = match key
            .map(|(key, fingerprint)| (self.keys.get_mut(&key), key, fingerprint))
        {
            None => (None, edict),
            Some((Some(used), _, fingerprint)) if used.fingerprint == fingerprint => {
                return match used.verdict {
                    Some(verdict) => self.receipts.issue(stamp, verdict),
                    None => used.waiting.push(stamp),
                };
            }
            Some((Some(_), ..)) => (None, Edict::Denied(Rejection::KeyReused.into())),
            Some(_) if is_full => (None, Edict::Denied(Rejection::OverLimit.into())),
            Some((None, key, fingerprint)) => {
                self.keys
                    .insert(key.clone(), Use { fingerprint, verdict: None, waiting: Vec::new() });
                self.key_order.push_back((turn.in_seconds(KEYS_LAST_S), key.clone()));
                (Some(key), edict)
            }
        };
        self.pending.insert((stamp.client, stamp.sequence), Pending { by, text, key });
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
            Edict::Enrol(name, _) if self.players.contains_key(&name) => {
                return Err(Rejection::NameTaken.into());
            }
            Edict::Enrol(..) if turn.ids_left() < IDS_PER_PLAYER => {
                return Err(Rejection::OverLimit.into());
            }
            Edict::Enrol(name, faction) => {
                let player = turn.spawn(Charter::Player(name.clone(), faction), IDS_PER_PLAYER - 1);
                self.players.insert(name, (player, faction));
                // By mail, so that the player exists when its creator hears of it.
                stamp.answer(Ok(Gain::Made(player)), turn);
            }
            Edict::Player(name, measure) => {
                let (player, _) = self.find(&name)?;
                if matches!(measure, Measure::Delete) {
                    self.players.remove(&name);
                    self.annotations.remove(&*player.to_string());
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
                self.annotations.remove(&entity);
                if text.is_some() && self.annotations.len() >= MOST_KEPT {
                    return Err(Rejection::OverLimit.into());
                }
                self.annotations.extend(text.map(|text| (entity, text)));
                self.settle(stamp, Ok(Gain::Done), turn);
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
        if let Some(used) = key.and_then(|key| self.keys.get_mut(&key)) {
            used.verdict = Some(verdict);
            used.waiting.drain(..).for_each(|repeat| self.receipts.issue(repeat, verdict));
        }
    }
}
