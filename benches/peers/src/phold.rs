//! PHOLD: one event for each actor, sent on for ever to one of four neighbours
//! on a torus, after 1 tick plus an exponential delay of mean 10.
//!
//! Each event carries its own random numbers, so every engine must count the same events.

mod nexo;
mod ours;

use std::time::Instant;

use orrery_benches::{Random, medians};

const EVENTS: u64 = 3_000_000;

/// The four neighbours of an actor, among `actors` wound around a torus.
fn neighbour(actor: u32, side: usize, actors: u32) -> u32 {
    let width = actors.isqrt();
    (actor + [1, actors - 1, width, actors - width][side]) % actors
}

/// The side to send an event to, and the ticks until it arrives.
#[inline]
fn roll(rng: &mut Random) -> (usize, u64) {
    let side = rng.bits() as usize % 4;
    (side, 1 + (-10.0 * libm::log(1.0 - rng.unit())).round() as u64)
}

fn first_rng(actor: u32) -> Random {
    Random(Random(actor.into()).bits())
}

/// No actors, mailboxes or order: the most that an engine could do.
fn bare_wheel(actors: u32, ticks: u64) -> (u64, f64) {
    const SLOTS: u64 = 1024;
    let mut wheel = vec![Vec::new(); SLOTS as usize];
    wheel[0].extend((0..actors).map(|actor| (actor, first_rng(actor))));
    let mut handled = vec![0; actors as usize];
    let started = Instant::now();
    for tick in 0..ticks {
        for (actor, mut rng) in std::mem::take(&mut wheel[(tick % SLOTS) as usize]) {
            handled[actor as usize] += 1;
            let (side, delay) = roll(&mut rng);
            wheel[((tick + delay) % SLOTS) as usize].push((neighbour(actor, side, actors), rng));
        }
    }
    (handled.iter().sum(), started.elapsed().as_secs_f64())
}

pub fn rates() {
    println!("million events a second");
    for (actors, threads) in [(10_000, 1), (10_000, 2), (100_000, 1), (100_000, 2)] {
        let ticks = EVENTS * 11 / u64::from(actors);
        let expected = bare_wheel(actors, ticks).0;
        let rate = |(events, seconds): (u64, f64)| {
            assert_eq!(events, expected, "every engine handles the same events");
            events as f64 / seconds / 1e6
        };
        let [ours, ports, direct, wheel] = medians(
            3,
            [
                &mut || rate(ours::run(actors, ticks, threads)),
                &mut || rate(nexo::run(actors, ticks, threads, nexo::Wiring::Ports)),
                &mut || rate(nexo::run(actors, ticks, threads, nexo::Wiring::Scheduler)),
                &mut || rate(bare_wheel(actors, ticks)),
            ],
        );
        println!(
            "{actors:>6} actors, {threads} thread(s): orrery {ours:.2}, nexosim {ports:.2} by ports \
             and {direct:.2} by scheduler, {:.1}x the better; bare wheel {wheel:.1}",
            ours / ports.max(direct)
        );
    }
}
