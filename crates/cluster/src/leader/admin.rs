//! Carries out the admin requests that operators leave in the store.

use orrery_store::{AdminOp, AdminRequest, AdminResult, JournalOp, StoreRequest};

use super::journal::Submission;
use super::membership::MoveRequest;
use super::{Leader, LeaderContext};
use crate::effects::{Effects, StoreOp};

/// Writes the verdict of an admin request to the store, where the operator waits for it.
pub(super) fn answer(admin_request: u64, verdict: AdminResult, effects: &mut Effects) {
    effects.store(0, StoreOp::Answer, StoreRequest::Answer { admin_request, verdict });
}

impl Leader {
    pub fn handle_admin_requests(
        &mut self,
        admin_requests: &[AdminRequest],
        context: &mut LeaderContext<'_>,
    ) {
        self.taken_admin_requests
            .retain(|&id| admin_requests.iter().any(|admin_request| admin_request.id == id));
        for admin_request in admin_requests.iter().filter(|it| it.verdict.is_none()) {
            let AdminRequest { id, admin_op, journalled, .. } = admin_request;
            if let Some(outcome) = journalled {
                if self.taken_admin_requests.insert(*id) {
                    answer(*id, Ok(outcome.clone()), context.effects);
                }
                continue;
            }
            let can_be_judged =
                self.is_up_to_date() || !matches!(admin_op, AdminOp::Release { .. });
            if can_be_judged && self.taken_admin_requests.insert(*id) {
                self.take_up(*id, admin_op.clone(), context);
            }
        }
    }

    fn take_up(&mut self, admin_request: u64, admin_op: AdminOp, context: &mut LeaderContext<'_>) {
        let pace = |paused, speed| Submission::Pace { admin_request, paused, speed };
        let submission = match admin_op {
            // The shard that is named sees the request itself, and answers by leaving.
            AdminOp::Drain(_) => return,
            AdminOp::Checkpoint => return self.checkpoints.asked_by.push(admin_request),
            AdminOp::Move { actor, to } => {
                let request =
                    MoveRequest { admin_request, partition: actor.partition(), shard: to };
                return self.roster.move_requests.push_back(request);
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
            AdminOp::Release { actor, drop_message } => Submission::AdminEntry {
                admin_request,
                op: JournalOp::Release { actor, drop_message },
            },
            AdminOp::Input { target, input } => {
                Submission::AdminEntry { admin_request, op: JournalOp::Input { target, input } }
            }
            AdminOp::Step(ticks) => Submission::Step { admin_request, ticks },
            AdminOp::Pause => pace(Some(true), None),
            AdminOp::Resume => pace(Some(false), None),
            AdminOp::Speed(speed) => pace(None, Some(speed)),
        };
        self.journal.submit(submission, context.effects);
    }

    /// Forgets the admin requests that have not been carried out, so that the next holder of the
    /// lease takes them up afresh.
    pub fn forget_waiting_admin_requests(&mut self) {
        let move_requests = self.roster.move_requests.iter().map(|request| request.admin_request);
        for admin_request in self.journal.waiting_admin_requests().chain(move_requests) {
            self.taken_admin_requests.remove(&admin_request);
        }
    }
}
