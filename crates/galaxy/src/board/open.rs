//! The jobs that a board keeps open for players.

use orrery_model::{Job, JobReport, Trade};

use super::{Board, GovernmentContext};

impl Board {
    pub fn open_jobs(&self) -> impl Iterator<Item = &Job> {
        self.open.keys().map(|number| &self.taken[number])
    }

    pub fn take(&mut self, number: u64) -> Option<Job> {
        self.open.remove(&number).map(|_| self.taken[&number].clone())
    }

    /// Withdraws the open jobs that no player took, and applies for more, ahead of the
    /// corporations.
    pub(super) fn renew_open_jobs(&mut self, context: &mut GovernmentContext) {
        if !self.has_players {
            return;
        }
        let me = context.turn.id();
        let now = context.turn.now();
        let mut lapsed = Vec::new();
        for (number, _) in Vec::from_iter(self.open.extract_if(.., |_, until| *until <= now)) {
            let zone = self.taken[&number].work.zone(context.turn.chart());
            let report = JobReport::untaken(Some(number), zone);
            lapsed.push(self.taken[&number].work.trade());
            self.close(me, &report, context.treasury, context.turn);
        }
        for trade in Trade::ALL.into_iter().filter(|&it| it != Trade::Wander) {
            let open = self.open_jobs().filter(|job| job.work.trade() == trade).count();
            let applicants = self.applicants.entry(trade).or_default();
            applicants.retain(|&it| it != me);
            // Work that players have let lapse goes to the corporations, or it might never be done.
            if lapsed.contains(&trade) {
                continue;
            }
            for _ in open..context.galaxy.settings().players.open_jobs {
                applicants.push_front(me);
            }
        }
    }
}
