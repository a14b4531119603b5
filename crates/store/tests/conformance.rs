//! One suite, run on every backend.

use std::time::Duration;

use orrery_kernel::{Id, Rng, Tick};
use orrery_store::*;
use orrery_testing::Postgres;

const LEASE: Duration = Duration::from_secs(3);

fn build(rules: u32) -> Build {
    Build { release: format!("0.{rules}"), rules, ..Build::default() }
}

fn manifest(id: u64, tick: u64) -> Manifest {
    Manifest { id, tick: Tick(tick), weights: vec![], base: None }
}

fn new_world(content: &str) -> NewWorld {
    let parts = vec![(0, Packed::of("first"))];
    NewWorld { content: Packed::of(content), build: build(1), manifest: manifest(0, 0), parts }
}

fn beat(store: &mut Store, id: ShardId, lease_ms: u64) {
    store
        .execute(&StoreRequest::Heartbeat(Box::new(Member { id, lease_ms, ..Member::default() })))
        .unwrap();
}

fn begin(store: &mut Store, shard: ShardId, after: u64, rules: u32) -> Result<Opening, Error> {
    let request = StoreRequest::BeginEpoch(Candidacy {
        shard,
        after,
        build: build(rules),
        ..Candidacy::default()
    });
    let StoreReply::Opening(opening) = store.execute(&request)? else { panic!("not an opening") };
    Ok(*opening)
}

/// Creates a world in the store, and begins epoch 1.
fn running(location: &Location) -> Store {
    let mut store = location.connect(LEASE).unwrap();
    assert!(store.create_world(&new_world("ours")).unwrap());
    beat(&mut store, 1, 3_600_000);
    begin(&mut store, 1, 0, 1).unwrap();
    store
}

fn append(epoch: u64, number: u64, tick: u64) -> StoreRequest {
    let op = JournalOp::Release { actor: Id::root(0), drop_message: false };
    let head =
        Head { appends: number, entries: number, horizon: Tick(tick + 1), ..Head::default() };
    let client = u64::MAX;
    let tick = Tick(tick);
    StoreRequest::Append(Append {
        epoch,
        head,
        entries: vec![JournalEntry { tick, position: number, op }],
        cursors: vec![ClientCursor {
            client,
            sequence: number,
            tick,
            fingerprint: Some(7),
            uptime_ms: 0,
        }],
        is_served: true,
        ..Append::default()
    })
}

fn store_events(epoch: u64, from: u64, until: u64) -> StoreRequest {
    StoreRequest::StoreEvents {
        epoch,
        block: Block { from: Tick(from), until: Tick(until), runs: vec![Packed::of(&from)] },
    }
}

fn save(epoch: u64, checkpoint: u64) -> StoreRequest {
    StoreRequest::SaveParts { epoch, checkpoint, parts: vec![(0, Packed::of(&checkpoint))] }
}

/// Reads what `save` has saved.
fn load(store: &mut Store, checkpoint: u64) -> Result<u64, Error> {
    store.history()?.parts(checkpoint, &[0])?[0].open()
}

/// Spoils a checkpoint's first row in a table.
fn damage(location: &Location, table: Table, checkpoint: u64) {
    let mut backend = location.backend(LEASE).unwrap();
    backend.begin(Access::Casual).unwrap();
    backend.commit(&[Write::Put(table, (checkpoint, 0), b"ORRY".into())]).unwrap();
}

/// Bytes that do not compress.
fn noise(length: usize) -> Vec<u8> {
    let mut rng = Rng::new(length as u64, Id::root(0), "noise", Tick(0));
    Vec::from_iter((0..length).map(|_| rng.below(256) as u8))
}

fn commit(epoch: u64, id: u64, tick: u64) -> StoreRequest {
    StoreRequest::Commit { epoch, manifest: manifest(id, tick), damaged: vec![] }
}

/// Advances the world by some steps, each of which has one entry, ten ticks of events and a
/// checkpoint.
fn advance(store: &mut Store, steps: std::ops::RangeInclusive<u64>, retention: Retention) {
    store.set_retention(retention).unwrap();
    for n in steps {
        let tick = 10 * n;
        for request in [
            append(1, n, tick - 5),
            store_events(1, tick - 10, tick),
            save(1, n),
            commit(1, n, tick),
        ] {
            store.execute(&request).unwrap();
        }
    }
}

/// The ticks of the checkpoints, of the entries, and of the blocks' starts.
fn ticks(store: &mut Store) -> [Vec<u64>; 3] {
    let mut history = store.history().unwrap();
    [
        history.checkpoints().unwrap().iter().map(|it| it.tick.0).collect(),
        history.journal(Tick(0)).unwrap().iter().map(|it| it.tick.0).collect(),
        history.blocks(Tick(0)).unwrap().iter().map(|it| it.from.0).collect(),
    ]
}

type Fresh<'a> = &'a mut dyn FnMut() -> Location;

fn a_world_is_created_once(fresh: Fresh) {
    let location = fresh();
    assert_eq!(location.connect(LEASE).unwrap().content(), Ok(None));
    let create =
        |name| (location.connect(LEASE).unwrap().create_world(&new_world(name)).unwrap(), name);
    let results = std::thread::scope(|scope| {
        ["a", "b", "c"].map(|name| scope.spawn(move || create(name))).map(|it| it.join().unwrap())
    });
    let winners: Vec<_> = results.iter().filter(|result| result.0).collect();
    let mut store = location.connect(LEASE).unwrap();
    assert!(winners.len() == 1 && store.content() == Ok(Some(Packed::of(winners[0].1))));
    assert_eq!([store.enrol(), store.enrol()], [Ok(1), Ok(2)]);
    assert_eq!(store.credentials(Packed::of("key")), store.credentials(Packed::of("other")));
}

fn the_lease_is_taken_only_once_it_has_lapsed(fresh: Fresh) {
    let mut store = running(&fresh());
    assert_eq!(begin(&mut store, 2, 1, 1), Err(Error::Fenced));
    assert_eq!(begin(&mut store, 1, 0, 1).unwrap().view.lease.epoch, 1, "a repeat raises nothing");
    let silent_since_ms = Some(store.view().unwrap().members[0].seen_at_ms);
    let bid =
        Candidacy { shard: 2, after: 1, silent_since_ms, build: build(1), ..Candidacy::default() };
    beat(&mut store, 1, 0);
    let refused = store.execute(&StoreRequest::BeginEpoch(bid.clone()));
    assert_eq!(refused, Err(Error::Fenced), "the holder has been heard from since");
    let silent_since_ms = Some(store.view().unwrap().members[0].seen_at_ms);
    store.execute(&StoreRequest::BeginEpoch(Candidacy { silent_since_ms, ..bid })).unwrap();
    assert_eq!(store.view().unwrap().lease.epoch, 2);
    assert_eq!(begin(&mut store, 3, 1, 1), Err(Error::Fenced));
    store.execute(&StoreRequest::Halt { reason: "why".into(), lost_epoch: None }).unwrap();
    assert_eq!(begin(&mut store, 2, 3, 1), Err(Error::Fenced));
    store.lift_halt().unwrap();
    assert!(begin(&mut store, 2, 4, 1).is_ok());
}

fn an_old_epoch_writes_nothing(fresh: Fresh) {
    let mut store = running(&fresh());
    begin(&mut store, 1, 1, 1).unwrap();
    let ending = RunEnding { tick: Tick(0), summaries: vec![], quarantined: vec![] };
    for request in [
        append(1, 1, 5),
        store_events(1, 0, 10),
        save(1, 1),
        commit(1, 1, 0),
        StoreRequest::PassLease { epoch: 1, from: 1, to: 2 },
        StoreRequest::Conclude { epoch: 1, ending },
    ] {
        assert_eq!(store.execute(&request), Err(Error::Fenced), "{request:?}");
    }
    assert_eq!(ticks(&mut store), [vec![0], vec![], vec![]]);
}

fn a_new_epoch_sees_every_append_that_succeeded(fresh: Fresh) {
    let location = fresh();
    let mut old = running(&location);
    let mut new = location.connect(LEASE).unwrap();
    let appending = std::thread::spawn(move || {
        let pause = || std::thread::sleep(Duration::from_micros(200));
        (1..100_000)
            .take_while(|&n| old.execute(&append(1, n, n)).is_ok())
            .inspect(|_| pause())
            .count()
    });
    while new.view().unwrap().head.appends < 5 {}
    let opening = begin(&mut new, 1, 1, 1).unwrap();
    assert_eq!(opening.journal.len(), appending.join().unwrap());
    assert_eq!(opening.cursors[0].sequence, opening.view.head.appends);
}

fn repeats_change_nothing_and_gaps_are_refused(fresh: Fresh) {
    let mut store = running(&fresh());
    advance(&mut store, 1..=3, Retention::default());
    let before = ticks(&mut store);
    let head = store.view().unwrap().head;
    advance(&mut store, 1..=2, Retention::default());
    assert_eq!((ticks(&mut store), store.view().unwrap().head), (before, head));
    for request in [append(1, 5, 40), store_events(1, 31, 40), append(2, 4, 40), commit(1, 9, 99)] {
        assert!(matches!(store.execute(&request), Err(Error::WentBackwards(_))), "{request:?}");
    }
}

fn two_checkpoints_are_kept_with_the_journal_since_the_older(fresh: Fresh) {
    let mut store = running(&fresh());
    advance(&mut store, 1..=2, Retention::default());
    store.execute(&save(1, 3)).unwrap();
    assert_eq!(
        begin(&mut store, 1, 0, 1).unwrap().checkpoint.id,
        2,
        "an unfinished one does not count"
    );
    advance(&mut store, 3..=4, Retention { history: 0, events: Some(25) });
    assert_eq!(ticks(&mut store), [vec![30, 40], vec![35], vec![10, 20, 30]]);
    assert!(matches!(load(&mut store, 2), Err(Error::Damaged(_))));
    assert_eq!(load(&mut store, 3), Ok(3));
    assert_eq!(store.history().unwrap().cursors().unwrap()[0].sequence, 4);
}

fn a_checkpoint_stores_only_what_has_changed(fresh: Fresh) {
    let mut store = running(&fresh());
    let mut whole = Vec::new();
    // These ids are too far from that of the world's first checkpoint to build on it.
    for n in 101..=122 {
        let bytes = [noise(20_000), vec![n as u8]].concat();
        let parts = vec![(0, Packed::compressing(&bytes))];
        let request = StoreRequest::SaveParts { epoch: 1, checkpoint: n, parts };
        let Ok(StoreReply::Bytes(stored)) = store.execute(&request) else { panic!("not saved") };
        whole.extend((stored > 200).then_some(n));
        store.execute(&commit(1, n, 0)).unwrap();
        assert!(store.history().unwrap().parts(n, &[0]).unwrap()[0].bytes().unwrap() == bytes);
    }
    assert_eq!(whole, [101, 102, 119, 120]);
}

fn the_newest_two_checkpoints_have_no_row_in_common(fresh: Fresh) {
    for damaged in [0, 1, 5, 6] {
        let location = fresh();
        let mut store = running(&location);
        advance(&mut store, 1..=6, Retention::default());
        let mut copy = fresh().connect(LEASE).unwrap();
        store.history().unwrap().back_up(&mut copy).unwrap();
        assert_eq!([5, 6].map(|id| load(&mut copy, id)), [Ok(5), Ok(6)]);

        damage(&location, Table::Parts, damaged);
        let are_sound = [5, 6].map(|id| load(&mut store, id).is_ok());
        assert_eq!(are_sound, [damaged % 2 == 0, damaged % 2 == 1]);

        advance(&mut store, 7..=8, Retention::default());
        assert_eq!([7, 8].map(|id| load(&mut store, id)), [Ok(7), Ok(8)]);
    }
}

fn a_checkpoint_keeps_its_base_though_a_manifest_is_damaged_before_its_commit(fresh: Fresh) {
    let location = fresh();
    let mut store = running(&location);
    advance(&mut store, 1..=5, Retention::default());
    store.execute(&save(1, 6)).unwrap();
    damage(&location, Table::Checkpoints, 4);
    store.execute(&commit(1, 6, 50)).unwrap();
    assert_eq!(load(&mut store, 6), Ok(6));
}

fn parts_that_are_saved_again_after_their_commit_change_nothing(fresh: Fresh) {
    let mut store = running(&fresh());
    advance(&mut store, 1..=4, Retention::default());
    for late in [1, 3, 4] {
        assert_eq!(store.execute(&save(1, late)), Ok(StoreReply::Bytes(0)));
    }
    assert_eq!([3, 4].map(|id| load(&mut store, id)), [Ok(3), Ok(4)]);
}

fn retention_keeps_a_few_checkpoints_that_reach_back(fresh: Fresh) {
    let mut store = running(&fresh());
    advance(&mut store, 1..=60, Retention { history: 240, events: None });
    let [checkpoints, journal, _] = ticks(&mut store);
    assert_eq!(checkpoints, [360, 390, 420, 450, 480, 510, 540, 570, 590, 600]);
    assert_eq!(journal[0], 365);
    assert!(checkpoints.iter().all(|tick| load(&mut store, tick / 10) == Ok(tick / 10)));
}

fn other_rules_need_a_seal(fresh: Fresh) {
    let mut store = running(&fresh());
    store.execute(&append(1, 1, 5)).unwrap();
    let refusal = begin(&mut store, 1, 1, 2).unwrap_err().to_string();
    assert!(refusal.contains("not sealed") && refusal.contains("orrery 0.1"), "{refusal}");
    advance(&mut store, 1..=1, Retention::default());
    assert_eq!(begin(&mut store, 1, 1, 2).unwrap().view.lease.rules_since, Tick(10));
    store.execute(&append(2, 2, 15)).unwrap();
    let anyway = StoreRequest::BeginEpoch(Candidacy {
        shard: 1,
        after: 2,
        build: build(3),
        open_unsealed: true,
        ..Candidacy::default()
    });
    let Ok(StoreReply::Opening(opening)) = store.execute(&anyway) else { panic!("refused") };
    assert_eq!(opening.journal.len(), 1);
}

fn a_large_checkpoint_and_a_backup_come_back_whole(fresh: Fresh) {
    let mut store = running(&fresh());
    let mut copy = fresh().connect(LEASE).unwrap();
    let mut parts = Vec::from_iter((0..=SHARED_PART).map(|n| (n, Packed::compressing(&noise(n)))));
    // This one is stored in pieces.
    parts[5].1 = Packed::compressing(&noise(1_500_000));
    store
        .execute(&StoreRequest::SaveParts { epoch: 1, checkpoint: 2, parts: parts.clone() })
        .unwrap();
    advance(&mut store, 1..=2, Retention::default());
    store.history().unwrap().back_up(&mut copy).unwrap();
    assert_eq!((ticks(&mut copy), copy.content()), (ticks(&mut store), store.content()));
    let read = copy.history().unwrap().parts(2, &Vec::from_iter(1..=SHARED_PART)).unwrap();
    assert!(read.iter().map(Packed::bytes).eq(parts[1..].iter().map(|part| part.1.bytes())));
    let copied = copy.view().unwrap();
    assert!(copied.members.is_empty() && copied.head.served_at_ms.is_none());
    assert_eq!(copied.lease.timeline.shared_until(0), Tick(20));
    assert!(matches!(store.history().unwrap().back_up(&mut copy), Err(Error::Refused { .. })));
}

fn an_admin_request_gets_its_verdict(fresh: Fresh) {
    let mut store = running(&fresh());
    let [first, second] =
        [AdminOp::Pause, AdminOp::Resume].map(|admin_op| store.admin_request(admin_op).unwrap());
    store
        .execute(&StoreRequest::Answer { admin_request: second, verdict: Ok("done".into()) })
        .unwrap();
    store.withdraw(first).unwrap();
    let admin_requests = store.view().unwrap().admin_requests;
    assert!(admin_requests.len() == 1 && admin_requests[0].verdict == Some(Ok("done".into())));
}

fn a_store_that_went_backwards_takes_a_new_timeline_and_repeats_no_epoch(fresh: Fresh) {
    let mut store = running(&fresh());
    advance(&mut store, 1..=2, Retention::default());
    store.execute(&StoreRequest::Halt { reason: "lost".into(), lost_epoch: Some(7) }).unwrap();
    store.lift_halt().unwrap();
    let lease = store.view().unwrap().lease;
    assert_eq!(lease.epoch, 9);
    assert_eq!(lease.timeline.shared_until(0), Tick(20));
    assert_eq!(lease.timeline.shared_until(lease.timeline.id), Tick::NEVER);
    beat(&mut store, 40, 1000);
    assert_eq!(store.enrol(), Ok(41));
}

fn revocations_are_read_in_order_and_copied(fresh: Fresh) {
    let mut store = running(&fresh());
    let all = [Revocation::Token(3), Revocation::All { until_ms: 9 }];
    for revocation in &all {
        store.revoke(revocation).unwrap();
    }
    let mut copy = fresh().connect(LEASE).unwrap();
    store.history().unwrap().back_up(&mut copy).unwrap();
    assert_eq!(copy.view().unwrap().revocations, 2);
    assert_eq!(
        copy.execute(&StoreRequest::Revocations(0)),
        Ok(StoreReply::Revocations(all.to_vec()))
    );
    assert_eq!(
        copy.execute(&StoreRequest::Revocations(1)),
        Ok(StoreReply::Revocations(all[1..].to_vec()))
    );
}

fn conform(fresh: Fresh) {
    a_store_that_went_backwards_takes_a_new_timeline_and_repeats_no_epoch(fresh);
    revocations_are_read_in_order_and_copied(fresh);
    a_world_is_created_once(fresh);
    the_lease_is_taken_only_once_it_has_lapsed(fresh);
    an_old_epoch_writes_nothing(fresh);
    a_new_epoch_sees_every_append_that_succeeded(fresh);
    repeats_change_nothing_and_gaps_are_refused(fresh);
    two_checkpoints_are_kept_with_the_journal_since_the_older(fresh);
    a_checkpoint_stores_only_what_has_changed(fresh);
    the_newest_two_checkpoints_have_no_row_in_common(fresh);
    a_checkpoint_keeps_its_base_though_a_manifest_is_damaged_before_its_commit(fresh);
    parts_that_are_saved_again_after_their_commit_change_nothing(fresh);
    retention_keeps_a_few_checkpoints_that_reach_back(fresh);
    other_rules_need_a_seal(fresh);
    a_large_checkpoint_and_a_backup_come_back_whole(fresh);
    an_admin_request_gets_its_verdict(fresh);
}

#[test]
fn memory_conforms() {
    conform(&mut Location::in_memory);
}

#[test]
fn creators_that_race_for_a_new_file_all_get_an_answer() {
    let folder = tempfile::tempdir().unwrap();
    for name in 0..150 {
        let location = Location::parse(&format!("{}/{name}", folder.path().display())).unwrap();
        let _owned = location.own().unwrap();
        a_world_is_created_once(&mut || location.clone());
    }
}

#[test]
fn sqlite_conforms() {
    let folder = tempfile::tempdir().unwrap();
    let mut owned = Vec::new();
    conform(&mut || {
        let location =
            Location::parse(&format!("{}/{}", folder.path().display(), owned.len())).unwrap();
        owned.push(location.own().unwrap());
        assert!(location.own().is_err(), "one process owns a file");
        location
    });
}

#[test]
fn postgres_conforms() {
    let (Some(server), mut count) = (Postgres::start(), 0) else { return };
    conform(&mut || {
        count += 1;
        Location::parse(&server.database(&format!("world{count}"))).unwrap()
    });
}

#[test]
fn postgres_ends_a_frozen_writers_transaction() {
    let Some(server) = Postgres::start() else { return };
    let location = Location::parse(&server.database("world")).unwrap();
    let mut store = running(&location);
    let mut frozen = location.backend(LEASE).unwrap();
    frozen.begin(Access::Ordered(Table::Journal)).unwrap();
    // The new epoch's own wait for the lock may run out first, so it gets a second try.
    let opening = begin(&mut store, 1, 1, 1).or_else(|_| begin(&mut store, 1, 1, 1));
    assert_eq!(opening.unwrap().view.lease.epoch, 2);
    assert!(frozen.commit(&[Write::Put(Table::Journal, (1, 1), vec![1].into())]).is_err());
    assert_eq!(ticks(&mut store)[1], [0; 0]);
}

#[test]
fn a_stalled_writer_that_postgres_would_wait_for_is_ended_by_the_one_it_blocks() {
    let Some(server) = Postgres::start() else { return };
    let location = Location::parse(&server.database("world")).unwrap();
    // With this lease no idle timeout comes, as for a shard cut off in mid-statement.
    let mut store = running(&location);
    let mut stalled = location.backend(3600 * LEASE).unwrap();
    stalled.begin(Access::Ordered(Table::Journal)).unwrap();
    assert!(begin(&mut store, 1, 1, 1).unwrap_err().may_pass());
    assert_eq!(begin(&mut store, 1, 1, 1).unwrap().view.lease.epoch, 2);
    assert!(stalled.commit(&[]).is_err());
}

#[test]
fn postgres_is_verified_as_far_as_the_url_asks() {
    let (Some(server), Some(other)) = (Postgres::start(), Postgres::start()) else { return };
    let url = server.database("world");
    let other_url = other.database("world");
    let reach = |url: &str| Location::parse(url)?.connect(LEASE)?.content();
    let bare = url.split('?').next().unwrap();
    let by_name = url.replace("127.0.0.1", "localhost");
    for good in [&url, bare, &format!("{bare}?sslmode=require"), &by_name.replace("-full", "-ca")] {
        assert_eq!(reach(good), Ok(None), "{good}");
    }
    let other_authority = format!("{bare}?{}", other_url.split('?').nth(1).unwrap());
    for (bad, cause) in [
        (&by_name, "not valid for name"),
        (&other_authority, "invalid peer certificate"),
        (&format!("{bare}?sslmode=disable"), "no encryption"),
    ] {
        let error = reach(bad).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// Starts `work`, and waits until its commit waits for the standby. Fails if it returns first.
fn until_it_waits<T: Send + std::fmt::Debug + 'static>(
    server: &Postgres,
    work: impl FnOnce() -> T + Send + 'static,
) -> std::thread::JoinHandle<T> {
    let waiting = server.commits_waiting();
    let thread = std::thread::spawn(work);
    while server.commits_waiting() == waiting {
        if thread.is_finished() {
            panic!("it gave {:?} with no standby", thread.join().unwrap());
        }
    }
    thread
}

/// Makes the server wait for a standby that does not exist, so that no commit is replicated.
fn lose_standby(server: &Postgres) {
    server.set("synchronous_standby_names", "absent");
    // The checkpointer tells the other processes, a moment later.
    server.sql("postgres", "CHECKPOINT");
}

#[test]
fn a_repeat_waits_for_the_standby_whatever_the_roles_synchronous_commit() {
    let Some(server) = Postgres::start() else { return };
    let location = Location::parse(&server.database("world")).unwrap();
    server.sql("postgres", "ALTER ROLE orrery SET synchronous_commit = off");
    let mut store = running(&location);
    let candidacy = Candidacy { shard: 1, after: 0, build: build(1), ..Candidacy::default() };
    let requests = [
        StoreRequest::BeginEpoch(candidacy),
        append(1, 1, 5),
        store_events(1, 0, 10),
        save(1, 1),
        commit(1, 1, 5),
    ];
    for request in requests {
        store.execute(&request).unwrap();
        lose_standby(&server);
        let mut store = location.connect(LEASE).unwrap();
        let repeat = until_it_waits(&server, move || store.execute(&request).map(drop));
        server.set("synchronous_standby_names", "");
        assert_eq!(repeat.join().unwrap(), Ok(()));
    }
}

#[test]
fn a_commit_whose_wait_for_the_standby_is_cancelled_has_not_succeeded() {
    let Some(server) = Postgres::start() else { return };
    let mut store = running(&Location::parse(&server.database("world")).unwrap());
    lose_standby(&server);
    let write = until_it_waits(&server, move || store.execute(&append(1, 1, 5)));
    let cancel = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    server.sql("postgres", cancel);
    assert!(write.join().unwrap().unwrap_err().may_pass());
}

#[test]
fn a_world_keeps_to_the_first_schema_of_the_search_path() {
    let Some(server) = Postgres::start() else { return };
    let url = server.database("world");
    let mut public = running(&Location::parse(&url).unwrap());
    server.sql("world", "CREATE SCHEMA staging");
    let url = format!("{url}&options=-csearch_path%3Dstaging,public");
    let mut staging = Location::parse(&url).unwrap().connect(LEASE).unwrap();
    assert_eq!(staging.content(), Ok(None));
    assert!(staging.create_world(&new_world("another")).unwrap());
    assert_eq!(public.content(), Ok(Some(Packed::of("ours"))));
    assert_eq!(staging.view().unwrap().lease.epoch, 0);
}
