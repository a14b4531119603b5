//! Works a measure out from a run's events.

use std::ops::Range;

use orrery_kernel::{Logged, Tick, TickRate};
use orrery_model::{Event, Seconds};

use super::Measure;

/// A measure's value so far.
pub struct MeasureTally {
    measure: Measure,
    variant: &'static str,
    window: Range<Tick>,
    sum: f64,
    divisor: Option<Box<MeasureTally>>,
}

impl MeasureTally {
    /// The measure must have been checked.
    pub fn new(measure: &Measure, tick_rate: TickRate) -> MeasureTally {
        let tick = |time: Seconds| Tick(tick_rate.ticks(time.0));
        let divisor = measure.per.as_deref().map(|it| Measure {
            from: it.from.or(measure.from),
            until: it.until.or(measure.until),
            ..it.clone()
        });
        MeasureTally {
            measure: measure.clone(),
            variant: measure.variant(),
            window: measure.from.map_or(Tick(0), tick)..measure.until.map_or(Tick::NEVER, tick),
            sum: 0.0,
            divisor: divisor.map(|it| Box::new(MeasureTally::new(&it, tick_rate))),
        }
    }

    /// Returns whether the event has changed anything. `is_alias` says whether a name stands for an id.
    pub fn note(&mut self, logged: &Logged<Event>, is_alias: &impl Fn(&str, &str) -> bool) -> bool {
        let has_changed_divisor = self.divisor.as_mut().is_some_and(|it| it.note(logged, is_alias));
        if self.variant != logged.event.variant() || !self.window.contains(&logged.tick) {
            return has_changed_divisor;
        }
        let value = self.measure.value_of(&logged.event, is_alias);
        self.sum += value;
        has_changed_divisor || value != 0.0
    }

    /// A ratio has no value while its divisor is 0.
    pub fn value(&self) -> Option<f64> {
        match &self.divisor {
            Some(divisor) => (divisor.sum != 0.0).then(|| self.sum / divisor.sum),
            None => Some(self.sum),
        }
    }
}
