//! A whole run, from a snapshot to an outcome.

use std::io::Write;
use std::sync::mpsc::{Receiver, sync_channel};

use orrery_kernel::{Snapshot, Sum, Summary, Tick, World};
use serde::Serialize;

use crate::chronology::Merge;
use crate::control::{Assignment, Report};
use crate::crew::Crew;
use crate::parent::Shards;
use crate::{Failure, Launch};

/// Reports that may wait to be read before workers are held back.
const REPORT_QUEUE: usize = 32;

pub struct Plan<'a> {
    /// The first tick not to run.
    pub until: Tick,
    /// One shard runs in this process; more run as its children.
    pub shards: usize,
    /// For each shard.
    pub threads: usize,
    pub launch: &'a Launch,
    pub wants_snapshot: bool,
}

#[derive(Default)]
pub struct Watch<'a> {
    /// Gets JSON Lines, in chronology order.
    pub events: Option<&'a mut dyn Write>,
    pub progress: Option<&'a dyn Fn(Tick)>,
}

pub struct Outcome<W: World> {
    pub summary: Summary<W>,
    /// The world at the end, if the plan asked for it.
    pub snapshot: Option<Snapshot<W>>,
}

/// `rules` is what a child process needs to build `world` for itself.
pub fn run<W: World>(
    world: &W,
    rules: &impl Serialize,
    start: Snapshot<W>,
    plan: &Plan<'_>,
    watch: Watch<'_>,
) -> Result<Outcome<W>, Failure> {
    let Plan { until, shards, threads, wants_snapshot, .. } = *plan;
    let placement = start.place(shards * threads);
    let shares = start.split(shards, |partition| placement.owner(partition) / threads);
    let wants_events = watch.events.is_some();
    let mut assignments = shares.into_iter().enumerate().map(|(shard, share)| {
        let placement = placement.clone();
        Assignment { shard, threads, placement, share, until, wants_events, wants_snapshot }
    });
    let (sender, reports) = sync_channel(REPORT_QUEUE);
    // `gather` drops the queue first, which frees any worker that is waiting on it.
    if shards == 1 {
        let assignment = assignments.next().expect("there is a shard");
        let _crew = Crew::start(world, assignment, vec![None], move |r| drop(sender.send(r)));
        gather(reports, threads, watch)
    } else {
        let _shards = Shards::start(plan.launch, rules, assignments.collect(), sender)?;
        gather(reports, shards * threads, watch)
    }
}

fn gather<W: World>(
    reports: Receiver<Report<W>>,
    workers: usize,
    mut watch: Watch<'_>,
) -> Result<Outcome<W>, Failure> {
    let (mut merge, mut whole, mut parts) = (Merge::of(workers), Summary::default(), Vec::new());
    let mut unfinished = workers;
    while unfinished > 0 {
        match reports.recv().map_err(Failure::to("hear from the workers"))? {
            Report::Progress { worker, reached, lines } => {
                merge.add(worker, reached, lines);
                if let Some(out) = &mut watch.events {
                    merge.write_settled(out).map_err(Failure::to("write the events"))?;
                }
                watch.progress.inspect(|show| show(merge.reached()));
            }
            Report::Finished { summary, snapshot } => {
                whole.add(&summary);
                parts.extend(snapshot.map(|part| *part));
                unfinished -= 1;
            }
            Report::Failed(failure) => return Err(failure),
        }
    }
    if let Some(out) = watch.events {
        out.flush().map_err(Failure::to("write the events"))?;
    }
    Ok(Outcome { summary: whole, snapshot: Snapshot::join(parts) })
}
