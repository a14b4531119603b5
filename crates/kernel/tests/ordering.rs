//! The kernel's contract, shown on a world whose actors follow scripts.

use orrery_kernel::*;
use serde::{Deserialize, Serialize};

const TICK_RATE: TickRate = TickRate { ticks_per_second: 30, mail_delay_ticks: 6 };

#[derive(Clone, Serialize, Deserialize)]
enum Act {
    Say(String),
    SayAt(u64, String),
    Send(Id, Vec<Act>),
    Wait(u64, Vec<Act>),
    Spawn(Vec<Act>),
    Publish(String),
    ReadChart,
    /// Does something random, and passes the rest on.
    Wander(u32),
    End,
    Panic,
}
use Act::*;

#[derive(Clone)]
struct Stage;

impl Protocol for Stage {
    type Mail = Vec<Act>;
    type Timer = Vec<Act>;
    type Input = Vec<Act>;
    type Event = String;
    type SpawnSpec = Vec<Act>;
    type Chart = String;
    type GlobalUpdate = String;
    type Totals = u64;

    fn publish(chart: &mut String, update: String) {
        *chart = update;
    }
}

impl World for Stage {
    type Protocol = Stage;
    type Actor = Vec<Act>;
    /// Pieces of mail in flight or lost.
    type Census = u64;

    fn spawn(&self, script: Vec<Act>) -> Vec<Act> {
        script
    }

    fn take_turn(
        &self,
        script: &mut Vec<Act>,
        inbox: impl Iterator<Item = Received<Stage>>,
        turn: &mut Turn<'_, Stage>,
    ) {
        for received in inbox {
            let acts = match received {
                Received::Start => std::mem::take(script),
                Received::Input(acts) | Received::Timer(acts) => acts,
                Received::Mail { mail, .. } => mail,
                Received::Returned { to, .. } => vec![Say(format!("returned from {to}"))],
            };
            for act in acts {
                perform(act, turn);
            }
        }
    }

    fn count_mail(_: &Vec<Act>, census: &mut u64) {
        *census += 1;
    }
}

fn perform(act: Act, turn: &mut Turn<'_, Stage>) {
    match act {
        Say(text) => turn.emit(text),
        SayAt(tick, text) => turn.emit_at(Tick(tick), text),
        Send(to, acts) => turn.send(to, acts),
        Wait(ticks, acts) => turn.set_timer(turn.now().after(ticks), acts),
        Spawn(acts) => drop(turn.spawn(acts, 2)),
        Publish(text) => turn.publish(text),
        ReadChart => turn.emit(turn.chart().clone()),
        End => turn.end(),
        Panic => panic!("as scripted"),
        Wander(0) => {}
        Wander(left) => {
            *turn.totals() += 1;
            let rest = vec![ReadChart, Wander(left - 1)];
            let roll = turn.rng("act").below(4);
            let other = turn.rng("whom").below(9);
            let other = Id::root(other as u32);
            let acts = match roll {
                0 => vec![Wait(1 + u64::from(left % 9), rest)],
                1 => vec![Publish(format!("{} {left}", turn.id())), Send(other, rest)],
                2 => vec![Spawn(vec![Send(other, rest), Send(Id::root(99), vec![]), End])],
                _ => vec![SayAt(turn.now().0 + 3, "later".into()), Send(other, rest)],
            };
            for act in acts {
                perform(act, turn);
            }
        }
    }
}

fn say(text: &str) -> Vec<Act> {
    vec![Say(text.into())]
}

fn cast(seed: u64, scripts: Vec<Vec<Act>>) -> Snapshot<Stage> {
    cast_on_beat(seed, 0, scripts)
}

fn cast_on_beat(seed: u64, beat_ticks: u64, scripts: Vec<Vec<Act>>) -> Snapshot<Stage> {
    let mut genesis = Genesis::new(seed, TICK_RATE);
    genesis.set_beat(beat_ticks);
    for script in scripts {
        let id = genesis.reserve();
        if !script.is_empty() {
            genesis.start(id, Tick(0));
        }
        genesis.add(id, script);
    }
    genesis.finish("old".into())
}

fn transcript(stage: &mut Lockstep<Stage>, end: u64) -> Vec<String> {
    let events = stage.run_until(Tick(end)).unwrap();
    events.iter().map(|e| format!("{} {} {} {}", e.tick, e.actor, e.n, e.event)).collect()
}

/// Lines are `tick actor ordinal event`.
#[track_caller]
fn check(scripts: Vec<Vec<Act>>, expected: &[&str]) -> Summary<Stage> {
    let [_, summary] = [1, 3].map(|workers| {
        let mut stage = Lockstep::new(&Stage, cast(1, scripts.clone()), workers);
        assert_eq!(transcript(&mut stage, 100), expected, "on {workers} workers");
        stage.summarise()
    });
    summary
}

#[test]
fn an_inbox_is_inputs_then_timers_then_mail() {
    let me = Id::root(0);
    let scripts = vec![
        vec![Wait(6, say("timer 1")), Wait(6, say("timer 2"))],
        vec![Send(me, say("mail 1")), Send(me, say("mail 2"))],
    ];
    let mut stage = Lockstep::new(&Stage, cast(1, scripts), 2);
    stage.submit(Tick(6), me, say("input 1"));
    stage.submit(Tick(6), me, say("input 2"));
    let order = ["input 1", "input 2", "timer 1", "timer 2", "mail 1", "mail 2"];
    let expected: Vec<_> = order.iter().enumerate().map(|(n, s)| format!("6 0 {n} {s}")).collect();
    assert_eq!(transcript(&mut stage, 100), expected);
}

#[test]
fn no_sender_always_comes_first() {
    let race = |name| (1..=200).map(|t| Wait(t, vec![Send(Id::root(0), say(name))])).collect();
    let mut stage = Lockstep::new(&Stage, cast(1, vec![vec![], race("a"), race("b")]), 1);
    let wins = transcript(&mut stage, 300).iter().filter(|line| line.ends_with(" 0 a")).count();
    assert!((70..=130).contains(&wins), "a came first {wins} times of 200");
}

#[test]
fn a_update_takes_effect_everywhere_after_the_mail_delay() {
    let reader = vec![Wait(5, vec![ReadChart]), Wait(6, vec![ReadChart])];
    check(
        vec![[vec![Publish("new".into())], reader.clone()].concat(), reader],
        &["5 0 0 old", "5 1 0 old", "6 0 0 new", "6 1 0 new"],
    );
}

#[test]
fn spawned_ids_derive_from_the_creator() {
    let child = vec![Say("child".into()), Spawn(vec![])];
    // The child has two spare ids, and its own child would need three.
    let mut stage = Lockstep::new(&Stage, cast(1, vec![vec![Spawn(child)]]), 1);
    assert_eq!(stage.run_until(Tick(9)).unwrap_err().message, "the actor has no ids left");
    check(vec![vec![], vec![Spawn(say("a")), Spawn(say("b"))]], &["6 1.1 0 a", "6 1.4 0 b"]);
}

#[test]
fn a_post_dated_event_needs_no_turn_and_outlives_its_actor() {
    let summary = check(vec![vec![SayAt(9, "gone".into()), End]], &["9 0 0 gone"]);
    assert_eq!((summary.turns, summary.actors), (1, 0));
    let both = vec![Wait(9, say("now")), SayAt(9, "earlier".into())];
    check(vec![both], &["9 0 0 earlier", "9 0 1 now"]);
}

#[test]
fn mail_to_an_ended_actor_goes_back_once_and_then_to_lost_property() {
    let letter = Send(Id::root(0), say("unread"));
    let returned = check(vec![vec![End], vec![letter.clone()]], &["12 1 0 returned from 0"]);
    assert_eq!((returned.lost_mail, returned.census), (0, 0));
    let lost = check(vec![vec![End], vec![letter, End]], &[]);
    assert_eq!((lost.lost_mail, lost.census), (1, 1));
}

#[test]
fn idle_time_and_idle_actors_cost_nothing() {
    let scripts = vec![vec![Wait(1_000_000_000, say("awake"))], vec![], vec![]];
    let mut stage = Lockstep::new(&Stage, cast(1, scripts), 2);
    assert_eq!(transcript(&mut stage, 2_000_000_000), ["1000000000 0 0 awake"]);
    assert_eq!((stage.rounds(), stage.summarise().turns), (3, 2));
}

#[test]
fn an_actor_in_quarantine_gets_its_mail_in_order_once_released() {
    let victim = Id::root(0);
    let later = vec![Wait(3, vec![Send(victim, say("later"))])];
    let scripts =
        vec![vec![], [vec![Send(victim, say("first")), Send(victim, vec![Panic])], later].concat()];
    let start = |scripts| {
        let mut worker = Worker::restore(
            Stage,
            0,
            Placement::of(1, [0; PARTITIONS]),
            cast(1, scripts),
            InlineHost::default(),
        );
        worker.keep_events(true);
        worker
    };
    let run = |worker: &mut Worker<Stage, InlineHost<Stage>>, end| {
        while worker.reached() < Tick(end) {
            worker.run_round(Tick(end))?;
            worker.batches(|_, _| {});
        }
        Ok::<_, Panicked>(Vec::from_iter(
            worker.drain_events().map(|it| format!("{} {}", it.tick, it.event)),
        ))
    };
    let case = run(&mut start(scripts.clone()), 20).unwrap_err();
    assert_eq!((case.tick, case.item), (Tick(6), 1));

    let mut worker = start(scripts);
    run(&mut worker, 6).unwrap();
    worker.quarantine(case.clone());
    assert_eq!(run(&mut worker, 20).unwrap(), [""; 0]);
    assert_eq!((worker.quarantined(), worker.summarise().census), (vec![(case, 3)], 3));
    worker.release(victim, true);
    assert_eq!(run(&mut worker, 30).unwrap(), ["20 first", "20 later"]);
    let summary = worker.summarise();
    assert_eq!((summary.lost_mail, summary.census), (1, 1), "the dropped message is still counted");
}

#[test]
fn a_panic_is_reported_with_actor_and_tick() {
    let mut stage = Lockstep::new(&Stage, cast(1, vec![vec![], vec![Wait(4, vec![Panic])]]), 2);
    let error = stage.run_until(Tick(9)).unwrap_err();
    assert_eq!(error.to_string(), "actor 1 panicked at tick 4: as scripted");
}

#[test]
fn without_inputs_mail_arrives_on_the_beat_and_a_round_lasts_a_beat() {
    let other = Id::root(1);
    let sends = [1, 44, 45].map(|tick| Wait(tick, vec![Send(other, say(&tick.to_string()))]));
    let ticking = (1..200).map(|tick| Wait(tick, vec![])).collect();
    let mut stage = Lockstep::new(&Stage, cast_on_beat(1, 50, vec![sends.into(), ticking]), 2);
    assert_eq!(transcript(&mut stage, 200), ["50 1 0 1", "50 1 1 44", "100 1 0 45"]);
    assert_eq!(stage.rounds(), 4);
}

#[test]
fn an_input_brings_forward_all_that_waits_for_the_beat_except_timers() {
    let other = Id::root(1);
    let script = vec![
        Send(other, vec![ReadChart]),
        Publish("new".into()),
        Spawn(say("child")),
        SayAt(50, "dated".into()),
        Wait(50, say("timer")),
    ];
    let mut stage = Lockstep::new(&Stage, cast_on_beat(1, 50, vec![script, vec![]]), 3);
    stage.submit(Tick(10), Id::root(0), vec![Send(other, say("prompt"))]);
    let expected =
        ["16 0 0 dated", "16 0.1 0 child", "16 1 0 new", "16 1 1 prompt", "50 0 0 timer"];
    assert_eq!(transcript(&mut stage, 200), expected);
}

#[test]
fn mail_is_prompt_for_an_hour_after_an_input() {
    const HOUR: u64 = 3600 * 30;
    let sends = [HOUR - 1, HOUR].map(|ticks| Wait(ticks, vec![Send(Id::root(1), say("mail"))]));
    let mut stage = Lockstep::new(&Stage, cast_on_beat(1, 50, vec![vec![], vec![]]), 2);
    stage.submit(Tick(10), Id::root(0), sends.into());
    assert_eq!(transcript(&mut stage, 2 * HOUR), ["108015 1 0 mail", "108050 1 0 mail"]);
}

#[test]
fn history_is_the_same_on_any_placement() {
    let mut digests = Vec::new();
    for seed in 0..16 {
        let beat_ticks = [0, 16][seed as usize % 2];
        let start = cast_on_beat(seed, beat_ticks, vec![vec![Wander(60); 3]; 9]);
        let mut first = Lockstep::new(&Stage, start, 1);
        first.submit(Tick(100 + seed), Id::root(0), vec![Wander(60)]);
        let start = first.save();
        let mut alone = Lockstep::new(&Stage, start.clone(), 1);
        let expected = transcript(&mut alone, 300);
        assert!(expected.len() > 500);

        // Stops every few ticks, passes through bytes, and goes on elsewhere.
        let mut snapshot = start;
        let mut lines = Vec::new();
        for (leg, end) in (20..=300).step_by(20).enumerate() {
            let mut moved = Lockstep::new(&Stage, snapshot, 2 + leg % 3);
            lines.extend(transcript(&mut moved, end));
            snapshot = codec::from_saved(&codec::to_saved(&moved.save())).unwrap();
        }
        assert_eq!(lines, expected, "seed {seed}");
        let digest = Lockstep::new(&Stage, snapshot, 5).summarise().digest;
        assert_eq!(digest, alone.summarise().digest, "seed {seed}");
        assert!(!digests.contains(&digest));
        digests.push(digest);
    }
}

#[test]
fn the_digest_sees_actors_timers_mail_updates_and_events() {
    let digest = |script: Vec<Act>, end| {
        let mut stage = Lockstep::new(&Stage, cast(1, vec![script]), 1);
        stage.run_until(Tick(end)).unwrap();
        stage.summarise().digest
    };
    let differs = |script: fn(&str) -> Act, end| {
        assert_ne!(digest(vec![script("a")], end), digest(vec![script("b")], end));
    };
    differs(|text| Say(text.into()), 0);
    differs(|text| Say(text.into()), 1);
    differs(|text| Wait(50, say(text)), 1);
    differs(|text| Send(Id::root(0), say(text)), 1);
    differs(|text| Publish(text.into()), 1);
    differs(|text| Publish(text.into()), 10);
}

#[test]
fn the_exchange_holds_an_early_batch_and_refuses_a_repeated_one() {
    let start = cast(1, vec![say("hello")]);
    let placement = start.place(2);
    let share = start.split(2, |partition| placement.owner(partition)).remove(1);
    let mut peer = Worker::restore(Stage, 1, placement, share, InlineHost::default());
    let mut batches = Vec::new();
    for _ in 0..3 {
        peer.batches(|_, batch| batches.push(batch));
    }

    let mut exchange = Exchange::new(0, 2);
    assert_eq!(exchange.accept(batches[1].clone()), Err(OutOfTurn { from: 1, round: 1 }));
    assert_eq!(exchange.awaited(), Some(1));
    for batch in &batches[..2] {
        exchange.accept(batch.clone()).unwrap();
    }
    assert_eq!(exchange.accept(batches[0].clone()), Err(OutOfTurn { from: 1, round: 0 }));
    for round in 0..2 {
        assert_eq!(exchange.finish_round().map(|batch| batch.round).collect::<Vec<_>>(), [round]);
    }
    assert_eq!(exchange.awaited(), Some(1));
}
