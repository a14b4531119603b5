//! How large a station's works are. They grow while it sells all that it can make, and shrink while they idle.

use orrery_kernel::Tick;
use orrery_model::Event;
use serde::{Deserialize, Serialize};

use super::Station;
use crate::context::ZoneContext;
use crate::{Plant, Recipe, StoreRole};

const USUAL_PERCENT: u32 = 100;
/// A station grows or shrinks by this much at a review.
const STEP_PERCENT: u32 = 10;
/// A station that has run this share of its batches may grow.
const BUSY_SHARE: f64 = 0.9;
/// A station that has run less than this share of its batches shrinks.
const IDLE_SHARE: f64 = 0.5;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Size {
    /// The pace of the recipes that make goods, against their own `time`.
    percent: u32,
    /// The batches of those recipes that have come due since the last review, and those that have run.
    due: u64,
    run: u64,
    /// By the economy's clock. It is `None` until the first review has been set.
    next_review: Option<Tick>,
}

impl Default for Size {
    fn default() -> Size {
        Size { percent: USUAL_PERCENT, due: 0, run: 0, next_review: None }
    }
}

impl Size {
    /// The ticks from one batch of a line to the next. A population keeps its own pace.
    #[inline]
    pub fn period(&self, (ticks, recipe): &(u64, Recipe)) -> u64 {
        if self.percent == USUAL_PERCENT || recipe.outputs.is_empty() {
            return *ticks;
        }
        (ticks * u64::from(USUAL_PERCENT) / u64::from(self.percent)).max(1)
    }

    #[inline]
    pub fn count_batches(&mut self, recipe: &Recipe, due: u64, run: u64) {
        if !recipe.outputs.is_empty() {
            self.due += due;
            self.run += run;
        }
    }
}

impl Station {
    /// Grows or shrinks the works, if their review is due. Returns when it is next due.
    pub(super) fn review_size(&mut self, plant: &Plant, context: &mut ZoneContext) -> Tick {
        let settings = &context.rules.stations;
        let now = context.working();
        if let Some(next) = self.stock.size.next_review.filter(|&next| now < next) {
            return next;
        }
        let period = context.tick_rate.ticks(settings.size_review.0);
        let mut made = plant.stores.iter().filter(|store| store.role == StoreRole::Made).peekable();
        if period == 0 || made.peek().is_none() {
            return Tick::NEVER;
        }
        let low = plant.capacity as f64 * context.rules.market.reorder_level;
        let sells_well = made.any(|store| self.goods().of(&store.good) as f64 <= low);
        let Size { percent: before, due, run, next_review } = self.stock.size;
        let wanted = match run as f64 / due as f64 {
            _ if due == 0 || next_review.is_none() => before,
            share if share >= BUSY_SHARE && sells_well => before + STEP_PERCENT,
            share if share < IDLE_SHARE => before.saturating_sub(STEP_PERCENT),
            _ => before,
        };
        let [smallest, largest] =
            settings.sizes.map(|size| (size * f64::from(USUAL_PERCENT)).round() as u32);
        let percent = wanted.clamp(smallest, largest);
        let next = now.after(period);
        self.stock.size = Size { percent, due: 0, run: 0, next_review: Some(next) };
        if percent != before {
            let station = self.id.0.to_string().into();
            let station_kind = context.chart.station(self.id).kind.clone();
            context.emit(|zone| Event::StationResized { zone, station, station_kind, percent });
        }
        next
    }
}
