//! What operators ask for.

use orrery_store::{AdminOp, AdminRequest, AdminResult, JournalOp, StoreRequest};

use super::journal::Submission;
use super::{Leader, LeaderContext};
use crate::effects::{Effects, StoreOp};

pub(super) fn answer(admin_request: u64, verdict: AdminResult, effects: &mut Effects) {
    effects.store(0, StoreOp::Answer, StoreRequest::Answer { admin_request, verdict });
}

impl Leader {
    pub fn see_admin_requests(
        &mut self,
        admin_requests: &[AdminRequest],
        context: &mut LeaderContext<'_>,
    ) {
        self.heard.retain(|&id| admin_requests.iter().any(|admin_request| admin_request.id == id));
        for AdminRequest { id, admin_op, journalled, .. } in
            admin_requests.iter().filter(|it| it.verdict.is_none())
        {
            if let Some(outcome) = journalled {
                if self.heard.insert(*id) {
                    answer(*id, Ok(outcome.clone()), context.effects);
                }
                continue;
            }
            let can_be_judged =
                self.is_up_to_date() || !matches!(admin_op, AdminOp::Release { .. });
            if can_be_judged && self.heard.insert(*id) {
                self.take_up(*id, admin_op.clone(), context);
            }
        }
    }

    fn take_up(&mut self, admin_request: u64, admin_op: AdminOp, context: &mut LeaderContext<'_>) {
        let pace = |paused, speed| Submission::Pace { admin_request, paused, speed };
        let submission = match admin_op {
            // The shard that it names answers by leaving.
            AdminOp::Drain(_) => return,
            AdminOp::Checkpoint => return self.checkpoints.asked_by.push(admin_request),
            AdminOp::Move { actor, to } => {
                return self.roster.placings.push_back((admin_request, actor.partition(), to));
            }
            AdminOp::Release { actor, .. }
                if !self.quarantined.iter().any(|(case, _)| case.actor == actor) =>
            {
                return answer(
                    admin_request,
                    Err(format!("actor {actor} is not in quarantine")),
                    context.effects,
                );
            }
            AdminOp::Release { actor, drop_message } => {
                Submission::Deed { admin_request, op: JournalOp::Release { actor, drop_message } }
            }
            AdminOp::Input { target, input } => {
                Submission::Deed { admin_request, op: JournalOp::Input { target, input } }
            }
            AdminOp::Step(ticks) => Submission::Step { admin_request, ticks },
            AdminOp::Pause => pace(Some(true), None),
            AdminOp::Resume => pace(Some(false), None),
            AdminOp::Speed(speed) => pace(None, Some(speed)),
        };
        self.journal.submit(submission, context.effects);
    }

    /// Before the lease is passed on, so that the next holder takes them up afresh.
    pub fn forget_waiting_admin_requests(&mut self) {
        let placings = self.roster.placings.iter().map(|placing| placing.0);
        for admin_request in self.journal.waiting_admin_requests().chain(placings) {
            self.heard.remove(&admin_request);
        }
    }
}
