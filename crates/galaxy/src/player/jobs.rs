//! The jobs that a player has taken. A player does them by its own orders, and is paid as a
//! corporation is.

use orrery_kernel::Tick;
use orrery_model::sight::AcceptedJob;
use orrery_model::{
    Bid, CommandId, CommandOutput, Event, Job, JobNumber, JobReport, Mail, PlayerMail, Rejection,
    ShipOrder, StationId, Timer, Trade, Turn, Work, ZoneId,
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
        turn.set_timer(deadline, Timer::Lapse);
        self.receipts.issue(command_id, Ok(CommandOutput::Done));
    }

    pub(super) fn has_job_to_tow(&self, station: StationId) -> bool {
        self.player_state
            .jobs
            .values()
            .any(|it| matches!(it.job.work, Work::Tow(towed) if towed == station))
    }

    /// Counts a finished order towards the player's jobs. A sale counts in the system of the
    /// station that wants the good. What one job does not need goes to the next.
    pub(super) fn count_towards_jobs(
        &mut self,
        ship_order: ShipOrder,
        zone: ZoneId,
        units: u64,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        let is_ore = |bid: &Bid| galaxy.settings().systems.ores.contains(&bid.good);
        let (mut left, mut sold_back) = match &ship_order {
            ShipOrder::Buy(bid) if is_ore(bid) => {
                return *self.ore_bought.entry((zone, bid.good.clone())).or_default() += units;
            }
            ShipOrder::Sell(bid) => {
                let source = (zone, bid.good.clone());
                let bought = self.ore_bought.remove(&source).unwrap_or(0);
                self.ore_bought.extend((bought > units).then(|| (source, bought - units)));
                (units.saturating_sub(bought), units.min(bought))
            }
            ShipOrder::Buy(_)
            | ShipOrder::Dock(_)
            | ShipOrder::Undock
            | ShipOrder::Repair
            | ShipOrder::Mine
            | ShipOrder::Survey
            | ShipOrder::Patrol
            | ShipOrder::Tow(_) => (1, 0),
        };
        for AcceptedJob { job, done, .. } in self.player_state.jobs.values_mut() {
            let counts = match &ship_order {
                ShipOrder::Sell(bid) => match &job.work {
                    Work::Haul { good, .. } => *good == bid.good,
                    Work::Mine { .. } => is_ore(bid),
                    Work::Survey(_) | Work::Tow(_) | Work::Patrol(_) | Work::Wander(_) => false,
                },
                ShipOrder::Tow(towed) => matches!(job.work, Work::Tow(wanted) if wanted == *towed),
                ShipOrder::Survey => job.work.trade() == Trade::Survey,
                ShipOrder::Patrol => job.work.trade() == Trade::Patrol,
                ShipOrder::Dock(_)
                | ShipOrder::Undock
                | ShipOrder::Buy(_)
                | ShipOrder::Repair
                | ShipOrder::Mine => false,
            };
            if counts && job.work.zone(turn.chart()) == zone {
                let is_local_haul = matches!(job.work, Work::Haul { origin, .. }
                    if turn.chart().station(origin).zone == zone);
                for units in is_local_haul.then_some(&mut sold_back).into_iter().chain([&mut left])
                {
                    let counted = (*units).min(job.work.amount() - *done);
                    *done += counted;
                    *units -= counted;
                }
            }
        }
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
            };
            turn.send(
                chart.government(self.player_state.faction),
                Mail::JobEnded(Box::new(report)),
            );
            turn.emit(Event::JobEnded { player: turn.id(), job: JobNumber(number), done, failure });
        }
    }
}
