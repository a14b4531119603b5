//! The jobs that a player has taken. A player does them by its own orders, and is paid as a
//! corporation is.

use orrery_kernel::Tick;
use orrery_model::sight::AcceptedJob;
use orrery_model::{
    CommandId, CommandOutput, Event, Job, JobNumber, JobReport, Mail, Name, Origin, Origins,
    PlayerMail, Rejection, ShipOrder, StationId, Timer, Turn, Work, ZoneId,
};

use super::Player;
use crate::Galaxy;

const MAX_JOBS: usize = 8;

impl Player {
    pub(super) fn apply_for(
        &self,
        command_id: CommandId,
        number: u64,
        turn: &mut Turn,
    ) -> Result<(), Rejection> {
        if self.player_state.jobs.len() >= MAX_JOBS {
            return Err(Rejection::OverLimit);
        }
        PlayerMail::TakeJob(command_id, number)
            .send(turn.chart().government(self.player_state.faction), turn);
        Ok(())
    }

    pub(super) fn accept_job(
        &mut self,
        command_id: CommandId,
        job: Job,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        let number = job.number.expect("it is from a board");
        let deadline = turn.in_seconds(galaxy.settings().jobs.deadline.0);
        self.player_state.jobs.insert(number, AcceptedJob { job, done: 0, deadline });
        // Several applications can be on their way at once, and each was within the limit.
        if self.player_state.jobs.len() > MAX_JOBS {
            self.end_jobs(|it, _| it.job.number == Some(number), Rejection::OverLimit, turn);
            return self.settle(command_id, Err(Rejection::OverLimit.into()), turn);
        }
        turn.set_timer(deadline, Timer::Lapse);
        self.settle(command_id, Ok(CommandOutput::Done), turn);
    }

    pub(super) fn has_job_to_tow(&self, station: StationId) -> bool {
        self.player_state
            .jobs
            .values()
            .any(|it| matches!(it.job.work, Work::Tow(towed) if towed == station))
    }

    /// Counts a sale towards the jobs that deliver to this station. A haul takes what was loaded in
    /// its origin's zone, which is all that the job tells a player, and a mining job what was mined. What one job does not need goes to the next.
    pub(super) fn count_sale(
        &mut self,
        station: StationId,
        sold: &Name,
        mut origins: Origins,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        let is_ore = galaxy.settings().systems.ores.contains(sold);
        for AcceptedJob { job, done, .. } in self.player_state.jobs.values_mut() {
            let wanted = match job.work {
                Work::Haul { origin, destination, ref good, .. } => {
                    let loaded = Origin::Loaded(turn.chart().station(origin).zone);
                    (destination == station && good == sold).then_some(loaded)
                }
                Work::Mine { home, .. } => (home == station && is_ore).then_some(Origin::Mined),
                Work::Survey(_) | Work::Tow(_) | Work::Patrol(_) | Work::Wander(_) => None,
            };
            if let Some(origin) = wanted {
                *done += origins.take(origin, job.work.amount() - *done);
            }
        }
        self.end_finished_jobs(turn);
    }

    /// Counts an order that has succeeded towards the first job that it does. For a patrol, `count`
    /// is the number of armed ships that flew it, since an unarmed one guards nothing.
    pub(super) fn count_order(
        &mut self,
        ship_order: &ShipOrder,
        zone: ZoneId,
        count: u64,
        turn: &mut Turn,
    ) {
        let does = |work: &Work| match *ship_order {
            ShipOrder::Tow(towed) => matches!(*work, Work::Tow(wanted) if wanted == towed),
            ShipOrder::Survey => matches!(*work, Work::Survey(wanted) if wanted == zone),
            ShipOrder::Patrol => {
                count > 0 && matches!(*work, Work::Patrol(wanted) if wanted == zone)
            }
            ShipOrder::Dock(_)
            | ShipOrder::Undock
            | ShipOrder::Buy(_)
            | ShipOrder::Sell(_)
            | ShipOrder::Repair
            | ShipOrder::Mine
            | ShipOrder::RideAlong(_) => false,
        };
        if let Some(accepted) = self.player_state.jobs.values_mut().find(|it| does(&it.job.work)) {
            accepted.done = accepted.job.work.amount();
        }
        self.end_finished_jobs(turn);
    }

    fn end_finished_jobs(&mut self, turn: &mut Turn) {
        self.end_jobs(|it, _| it.done == it.job.work.amount(), Rejection::Cancelled, turn);
    }

    /// Ends each job that `is_over`, and reports it to the board. `why` is the failure of any that
    /// is not done.
    pub(super) fn end_jobs(
        &mut self,
        is_over: impl Fn(&AcceptedJob, Tick) -> bool,
        why: Rejection,
        turn: &mut Turn,
    ) {
        let chart = turn.chart();
        let now = turn.now();
        for (number, AcceptedJob { job, done, .. }) in
            self.player_state.jobs.extract_if(.., |_, it| is_over(it, now))
        {
            let failure = (done < job.work.amount()).then_some(why);
            let report = JobReport {
                number: job.number,
                done,
                failure,
                zone: job.work.zone(chart),
                credits: 0,
                escort: Vec::new(),
            };
            turn.send(
                chart.government(self.player_state.faction),
                Mail::JobEnded(Box::new(report)),
            );
            turn.emit(Event::JobEnded { player: turn.id(), job: JobNumber(number), done, failure });
        }
    }
}
