//! The two speeds of mail.
//!
//! While clients are active, mail is **prompt**: it takes the mail delay. Otherwise it arrives on the
//! **beat**, so that rounds can be as long as a beat. All mail that is sent at one tick has the same
//! speed, and so no mail overtakes any that was sent before it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Tick, TickRate};

/// Mail stays prompt for this long after an input. That is long enough for what a command sets off,
/// such as a journey.
const PROMPT_FOR_S: f64 = 3600.0;

/// Says when mail arrives. The default has no beat, so all of its mail is prompt.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Beat {
    /// The ticks from one beat to the next, or 0 if there is no beat.
    ticks: u64,
    /// Mail that is sent before this tick is prompt.
    prompt_until: Tick,
    /// The ticks of the inputs that have been submitted and are not yet delivered.
    inputs_due: BTreeSet<Tick>,
}

impl Beat {
    /// A beat that is no longer than the mail delay would make no round longer, and so is none.
    pub fn every(ticks: u64, tick_rate: TickRate) -> Beat {
        let ticks = if ticks > tick_rate.mail_delay_ticks { ticks } else { 0 };
        Beat { ticks, ..Beat::default() }
    }

    pub fn ticks(&self) -> Option<u64> {
        (self.ticks > 0).then_some(self.ticks)
    }

    /// When mail that is sent at `sent` arrives. An input can make it arrive sooner.
    #[inline]
    pub fn delivery(&self, sent: Tick, tick_rate: TickRate) -> Tick {
        let prompt = sent.after(tick_rate.mail_delay_ticks);
        if self.is_prompt(sent) {
            return prompt;
        }
        prompt.0.checked_next_multiple_of(self.ticks).map_or(Tick::NEVER, Tick)
    }

    #[inline]
    fn is_prompt(&self, sent: Tick) -> bool {
        self.ticks == 0 || sent < self.prompt_until
    }

    pub fn expect_input(&mut self, at: Tick) {
        if self.ticks > 0 {
            self.inputs_due.insert(at);
        }
    }

    /// The tick of the next input, at which a round must begin.
    pub fn next_input(&self) -> Tick {
        self.inputs_due.first().copied().unwrap_or(Tick::NEVER)
    }

    /// If an input at `now` will make mail prompt again, returns the beat that mail is waiting for.
    pub fn interrupted(&self, now: Tick, tick_rate: TickRate) -> Option<Tick> {
        let last_sent = Tick(now.0.checked_sub(1)?);
        let is_interrupted = self.next_input() == now && !self.is_prompt(last_sent);
        is_interrupted.then(|| self.delivery(last_sent, tick_rate))
    }

    /// Makes mail prompt if an input is due at `now`.
    pub fn meet_input(&mut self, now: Tick, tick_rate: TickRate) {
        if self.inputs_due.remove(&now) {
            self.prompt_until = tick_rate.later(now, PROMPT_FOR_S);
        }
    }
}
