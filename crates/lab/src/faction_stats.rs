//! What each faction did in one run, and how well that fits its declared temperament.

use orrery_galaxy::Settings;
use orrery_kernel::Tick;
use orrery_model::{Chart, Event, Faction, Name, Takeover};

pub(crate) struct FactionStats {
    name: Name,
    pub toll_income: u64,
    settled: u64,
    /// The wars of its own making that go on.
    victims: Vec<Name>,
    toll: u64,
    /// These two are summed over time, up to `summed_to`.
    ticks_attacking: f64,
    toll_ticks: f64,
    summed_to: Tick,
}

impl FactionStats {
    pub fn of_all(chart: &Chart) -> Vec<FactionStats> {
        let first = |&Faction { ref name, toll, .. }: &Faction| {
            let (toll_income, settled, victims, ticks_attacking, toll_ticks, summed_to) =
                Default::default();
            FactionStats {
                name: name.clone(),
                toll_income,
                settled,
                victims,
                toll,
                ticks_attacking,
                toll_ticks,
                summed_to,
            }
        };
        chart.factions.iter().map(first).collect()
    }

    fn sum_to(&mut self, now: Tick) -> &mut FactionStats {
        let ticks = (now.0 - std::mem::replace(&mut self.summed_to, now).0) as f64;
        self.ticks_attacking += if self.victims.is_empty() { 0.0 } else { ticks };
        self.toll_ticks += self.toll as f64 * ticks;
        self
    }

    pub fn note(all: &mut [FactionStats], now: Tick, event: &Event) {
        let mut with = |name: &Name, change: &dyn Fn(&mut FactionStats)| {
            for it in all.iter_mut().filter(|it| it.name == *name) {
                change(it.sum_to(now));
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

    /// For each faction: 1, less the mean gap between each trait as declared and as shown.
    ///
    /// A trait is shown by a faction's part of what all did, on a scale where an equal part
    /// is the factions' mean declared value. A trait that nobody showed is left out.
    pub fn characters(
        all: &mut [FactionStats],
        end: Tick,
        settings: &Settings,
    ) -> Vec<Option<f64>> {
        let shown = Vec::from_iter(
            all.iter_mut()
                .map(|it| it.sum_to(end))
                .map(|it| [it.ticks_attacking, it.toll_ticks, it.settled as f64]),
        );
        let temperaments = settings.factions.iter().map(|it| it.temperament);
        let declared =
            Vec::from_iter(temperaments.map(|it| [it.aggression, it.greed, it.expansion]));
        let sum = |all: &[[f64; 3]], which: usize| all.iter().map(|it| it[which]).sum::<f64>();
        let character = |(own, claimed): (&[f64; 3], &[f64; 3])| {
            let seen = (0..3).filter(|&which| sum(&shown, which) > 0.0);
            let gap = |which| {
                ((own[which] / sum(&shown, which) * sum(&declared, which)).min(1.0)
                    - claimed[which])
                    .abs()
            };
            crate::Interval::of(&Vec::from_iter(seen.map(gap))).map(|gaps| 1.0 - gaps.mean)
        };
        shown.iter().zip(&declared).map(character).collect()
    }
}
