//! A game's own code, run in a fixed order around its scene.

use crate::Scene;

/// A frame runs at most this many fixed steps, so that after a stall the game goes on instead of
/// catching up.
const MAX_FIXED_STEPS: u32 = 8;

/// When in a frame a hook runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Phase {
    /// The hook runs once for each tick's worth of time, and so in some frames twice or not at all.
    Fixed,
    /// The hook runs once in every frame.
    Frame,
    /// The hook runs after all the `Frame` hooks, which suits a camera.
    Late,
}

type Callback<G> = Box<dyn FnMut(&mut G, &Scene, f64)>;

struct FrameHook<G> {
    phase: Phase,
    priority: i32,
    callback: Callback<G>,
}

/// The hooks of a game whose own state is a `G`.
pub struct Hooks<G> {
    /// The hooks, in the order in which they run.
    hooks: Vec<FrameHook<G>>,
    tick_s: f64,
    owed_s: f64,
}

impl<G> Hooks<G> {
    /// Makes an empty set of hooks. The tick rate is the one in the server's welcome.
    pub fn new(tick_rate: u32) -> Hooks<G> {
        Hooks { hooks: Vec::new(), tick_s: 1.0 / f64::from(tick_rate.max(1)), owed_s: 0.0 }
    }

    /// Adds a hook, which will be given its step in seconds. A phase's hooks run by ascending
    /// priority, and those that tie in the order in which they were added.
    pub fn add(
        &mut self,
        phase: Phase,
        priority: i32,
        hook: impl FnMut(&mut G, &Scene, f64) + 'static,
    ) {
        let place = self.hooks.partition_point(|it| (it.phase, it.priority) <= (phase, priority));
        self.hooks.insert(place, FrameHook { phase, priority, callback: Box::new(hook) });
    }

    /// Runs one frame, `seconds` after the last.
    pub fn run(&mut self, game: &mut G, scene: &mut Scene, seconds: f64) {
        scene.advance(seconds);
        self.owed_s += seconds;
        let steps = ((self.owed_s / self.tick_s) as u32).min(MAX_FIXED_STEPS);
        self.owed_s %= self.tick_s;
        let first_of_frame = self.hooks.partition_point(|it| it.phase == Phase::Fixed);
        let (fixed, rest) = self.hooks.split_at_mut(first_of_frame);
        for _ in 0..steps {
            for hook in &mut *fixed {
                (hook.callback)(game, scene, self.tick_s);
            }
        }
        for hook in rest {
            (hook.callback)(game, scene, seconds);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Phase::*;
    use super::*;

    #[test]
    fn hooks_run_by_phase_then_priority_then_the_order_added() {
        let mut hooks = Hooks::<String>::new(4);
        for (phase, priority, name) in
            [(Late, -9, 'L'), (Frame, 1, 'b'), (Fixed, 5, 'F'), (Frame, 1, 'c'), (Frame, 0, 'a')]
        {
            hooks.add(phase, priority, move |log, _, _| log.push(name));
        }
        let mut frame = |seconds| {
            let mut log = String::new();
            hooks.run(&mut log, &mut Scene::new(), seconds);
            log
        };
        assert_eq!([0.125, 0.125, 0.5].map(&mut frame), ["abcL", "FabcL", "FFabcL"]);
    }
}
