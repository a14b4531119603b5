//! What each faction did in one run, and how well that fits its declared temperament.

use orrery_galaxy::Settings;
use orrery_kernel::Tick;
use orrery_model::{Chart, Event, Faction, Name, Takeover};

/// One faction's running totals over a run.
pub(crate) struct FactionStats {
    name: Name,
    pub toll_income: u64,
    /// How many systems the faction has settled.
    settled: u64,
    /// The factions that this one has declared war on by its own choice, and is still at war with.
    victims: Vec<Name>,
    /// The toll that the faction charges now.
    toll: u64,
    /// The ticks up to `summed_to` in which the faction had a victim.
    ticks_attacking: f64,
    /// The faction's toll, summed over the ticks up to `summed_to`.
    toll_ticks: f64,
    summed_to: Tick,
}

impl FactionStats {
    pub fn of_all(chart: &Chart) -> Vec<FactionStats> {
        let at_start = |faction: &Faction| FactionStats {
            name: faction.name.clone(),
            toll_income: 0,
            settled: 0,
            victims: Vec::new(),
            toll: faction.toll,
            ticks_attacking: 0.0,
            toll_ticks: 0.0,
            summed_to: Tick(0),
        };
        chart.factions.iter().map(at_start).collect()
    }

    /// Brings the sums over time up to `now`.
    fn sum_to(&mut self, now: Tick) {
        let ticks = (now.0 - self.summed_to.0) as f64;
        self.summed_to = now;
        if !self.victims.is_empty() {
            self.ticks_attacking += ticks;
        }
        self.toll_ticks += self.toll as f64 * ticks;
    }

    /// Counts an event towards the factions that it concerns.
    pub fn note(all: &mut [FactionStats], now: Tick, event: &Event) {
        let mut with = |name: &Name, change: &dyn Fn(&mut FactionStats)| {
            for stats in all.iter_mut().filter(|it| it.name == *name) {
                stats.sum_to(now);
                change(stats);
            }
        };
        match event {
            Event::TollPaid { to, credits, .. } => with(to, &|it| it.toll_income += credits),
            Event::TollSet { faction, credits } => with(faction, &|it| it.toll = *credits),
            Event::OwnerChanged { to, cause: Takeover::Settlement, .. } => {
                with(to, &|it| it.settled += 1)
            }
            Event::WarDeclared { by, on, is_coalition: false } => {
                with(by, &|it| it.victims.push(on.clone()))
            }
            Event::PeaceMade { by, with: other } => {
                with(by, &|it| it.victims.retain(|victim| victim != other));
                with(other, &|it| it.victims.retain(|victim| victim != by));
            }
            _ => {}
        }
    }

    /// Scores how true each faction was to its temperament. The score is 1, less the mean gap
    /// between each trait as declared and as shown.
    ///
    /// A trait is shown by a faction's part of what all did, on a scale where an equal part
    /// is the factions' mean declared value. A trait that nobody showed is left out.
    pub fn characters(
        all: &mut [FactionStats],
        end: Tick,
        settings: &Settings,
    ) -> Vec<Option<f64>> {
        let mut shown = Vec::new();
        for stats in all {
            stats.sum_to(end);
            shown.push([stats.ticks_attacking, stats.toll_ticks, stats.settled as f64]);
        }
        let temperaments = settings.factions.iter().map(|it| it.temperament);
        let declared =
            Vec::from_iter(temperaments.map(|it| [it.aggression, it.greed, it.expansion]));
        let sum = |all: &[[f64; 3]], which: usize| all.iter().map(|it| it[which]).sum::<f64>();
        let character = |(own, claimed): (&[f64; 3], &[f64; 3])| {
            let seen = (0..3).filter(|&which| sum(&shown, which) > 0.0);
            let gap = |which| {
                let shown_value = own[which] / sum(&shown, which) * sum(&declared, which);
                (shown_value.min(1.0) - claimed[which]).abs()
            };
            crate::Interval::of(&Vec::from_iter(seen.map(gap))).map(|gaps| 1.0 - gaps.mean)
        };
        shown.iter().zip(&declared).map(character).collect()
    }
}
