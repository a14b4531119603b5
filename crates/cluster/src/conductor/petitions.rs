//! What operators ask for.

use orrery_store::{Deed, Petition, Request, Verb, Verdict};

use super::journal::Submission;
use super::{Conductor, Podium};
use crate::effects::{Effects, Errand};

pub(super) fn answer(petition: u64, verdict: Verdict, effects: &mut Effects) {
    effects.store(0, Errand::Answer, Request::Answer { petition, verdict });
}

impl Conductor {
    pub fn see_petitions(&mut self, petitions: &[Petition], podium: &mut Podium<'_>) {
        self.heard.retain(|&id| petitions.iter().any(|petition| petition.id == id));
        for Petition { id, verb, journalled, .. } in
            petitions.iter().filter(|it| it.verdict.is_none())
        {
            if let Some(outcome) = journalled {
                if self.heard.insert(*id) {
                    answer(*id, Ok(outcome.clone()), podium.effects);
                }
                continue;
            }
            let can_be_judged = self.is_up_to_date() || !matches!(verb, Verb::Release { .. });
            if can_be_judged && self.heard.insert(*id) {
                self.take_up(*id, verb.clone(), podium);
            }
        }
    }

    fn take_up(&mut self, petition: u64, verb: Verb, podium: &mut Podium<'_>) {
        let pace = |paused, speed| Submission::Pace { petition, paused, speed };
        let submission = match verb {
            // The shard that it names answers by leaving.
            Verb::Drain(_) => return,
            Verb::Checkpoint => return self.checkpoints.asked_by.push(petition),
            Verb::Move { actor, to } => {
                return self.roster.placings.push_back((petition, actor.partition(), to));
            }
            Verb::Release { actor, .. }
                if !self.quarantined.iter().any(|(case, _)| case.actor == actor) =>
            {
                return answer(
                    petition,
                    Err(format!("actor {actor} is not in quarantine")),
                    podium.effects,
                );
            }
            Verb::Release { actor, drop_message } => {
                Submission::Deed { petition, deed: Deed::Release { actor, drop_message } }
            }
            Verb::Input { target, input } => {
                Submission::Deed { petition, deed: Deed::Input { target, input } }
            }
            Verb::Step(ticks) => Submission::Step { petition, ticks },
            Verb::Pause => pace(Some(true), None),
            Verb::Resume => pace(Some(false), None),
            Verb::Speed(speed) => pace(None, Some(speed)),
        };
        self.journal.submit(submission, podium.effects);
    }

    /// Before the lease is passed on, so that the next holder takes them up afresh.
    pub fn forget_waiting_petitions(&mut self) {
        let placings = self.roster.placings.iter().map(|placing| placing.0);
        for petition in self.journal.waiting_petitions().chain(placings) {
            self.heard.remove(&petition);
        }
    }
}
