//! Services and a growing world, as clients see them.

use orrery_testing::{Collector, Postgres, Span};

use super::traces::{shards_of, trace};
use super::*;
use crate::stored_format::{GOLDEN_WORLD, golden};

/// Each player has a diary, which keeps the credits that come with an entry.
pub(super) const DIARY: &str = r#"
const STATE = #{ entries: 0, last: "" };
const PILOT_CALLS = #{ write: #{ text: "string", share_with: "string?" } };
const VIEW = #{ entries: "unsigned", last: "string" };
fn pilot_write(pilot, fields) {
    this.entries += 1;
    this.last = fields.text;
    if fields.share_with != () { emit([pilot.id, fields.share_with], "entry", fields.text) }
    this.entries
}
fn view(reader) { if this.last == "burn" { throw "the secret is out" } this }
"#;
pub(super) const DIARIES: &str = "services.diary = { script = 'diary.rhai', keyed_by = 'player' }";

pub(super) fn call(service: &str, call: Value) -> Value {
    json!({"type": "call", "service": service, "call": call})
}

pub(super) fn write(text: &str) -> Value {
    call("diary", json!({"type": "write", "text": text}))
}

fn town_with_diaries() -> Sandbox {
    let sandbox = town();
    sandbox.write("diary.rhai", DIARY);
    sandbox.write("town.toml", format!("{TOWN}\n{DIARIES}"));
    sandbox
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn no_reader_gets_anothers_view_or_events() {
    let sandbox = town_with_diaries();
    let served = Served::start(&sandbox, "town.toml");
    let backend = served.backend().await;
    let mut ids = Vec::new();
    for name in ["ada", "bob", "eve"] {
        ids.push(backend.must(new_player(name)).await["id"].take());
    }
    let ada = served.connect(Role::Pilot, "ada").await;
    let bob = served.connect(Role::Pilot, "bob").await;
    let diary = |address: &str| json!({"type": "service", "service": address});
    let [mut of_ada, mut of_bob] = [&ada, &bob].map(|it| it.watch(diary("diary")));
    of_ada.until(|it| it.all()[0]["data"]["entries"] == 0).await;
    let shared = call("diary", json!({"type": "write", "text": "secret", "share_with": ids[1]}));
    assert_eq!(ada.must(shared).await["data"], 1);
    bob.must(write("mine")).await;
    of_ada.until(|it| it.all()[0]["data"]["last"] == "secret").await;
    of_bob.until(|it| it.all()[0]["data"]["last"] == "mine").await;
    for address in ["diary/ada".to_owned(), format!("diary/{}", ids[0].as_str().unwrap())] {
        assert_eq!(bob.try_ask(diary(&address)).await, Err(Code::Forbidden));
        assert_eq!(bob.watch(diary(&address)).try_next().await, Err(Code::Forbidden));
        let (_, answer) =
            served.http(&token(Role::Operator, "o"), &format!("services/{address}"), None);
        assert_eq!(answer["data"]["last"], "secret");
    }

    // The war is public, and comes after the entry.
    backend.must(json!({"type": "set_war", "between": ["Crimson", "Gilt"], "at_war": true})).await;
    for (name, told) in [("bob", json!([[ids[1]]])), ("eve", json!([]))] {
        let mut log =
            served.connect(Role::Pilot, name).await.watch(json!({"type": "events", "cursor": "0"}));
        log.until(|it| it.events.iter().any(|it| it["kind"] == "war_declared")).await;
        let entries = log.events.iter().filter(|it| it["kind"] == "service_event");
        assert_eq!(Value::from_iter(entries.map(|it| it["players"].clone())), told);
    }

    ada.must(write("burn")).await;
    for (role, route, is_told) in
        [(Role::Pilot, "services/diary", false), (Role::Operator, "services/diary/ada", true)]
    {
        let (status, problem) = served.http(&token(role, "ada"), route, None);
        assert_eq!((status, problem.to_string().contains("secret")), (500, is_told), "{problem}");
    }
    served.close(&sandbox, "town.toml");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn calls_are_typed_and_described() {
    let sandbox = Sandbox::example("auction");
    sandbox.write_map("A-B B-C C-D");
    sandbox.write("diary.rhai", DIARY);
    sandbox.write("town.toml", format!("{TOWN}\n{DIARIES}\nservices.auction.code = 'auction.v1'"));
    let served = Served::start(&sandbox, "town.toml");
    served.backend().await.must(new_player("ada")).await;
    for (command, phrase) in [
        (call("diary", json!({"type": "write", "text": 7})), "text"),
        (call("auction", json!({"type": "bid"})), "lot"),
        (write(&"x".repeat(5000)), "4096 bytes"),
    ] {
        let request = json!({"client": "c", "sequence": 1, "command": command});
        let (status, problem) = served.http(&token(Role::Pilot, "ada"), "commands", request);
        assert!(
            status >= 400 && problem["message"].as_str().unwrap().contains(phrase),
            "{problem}"
        );
    }
    let page =
        served.http(&token(Role::Pilot, "ada"), "services/auction?query=%7B%22from%22:3%7D", None);
    assert_eq!(page.1["data"], json!([]));
    let text = served.raw("GET /schema.json", "", "").2;
    let schema: Value = serde_json::from_str(&text).unwrap();
    for (name, phrase) in [
        ("diary.PilotCall", "share_with"),
        ("diary.View", "entries"),
        ("auction.PilotCall", "reserve"),
        ("auction.types", "lowest_bid"),
    ] {
        assert!(schema["$defs"][name].to_string().contains(phrase), "{name}");
    }
    for reference in text.split(r##""$ref":"#"##).skip(1).flat_map(|it| it.split('"').next()) {
        assert!(schema.pointer(reference).is_some(), "{reference}");
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_call_continues_its_clients_trace_across_shards() {
    const TRACE: &str = "0af7651916cd43dd8448eb211c80319c";
    const CLIENT_SPAN: &str = "b7ad6b7169203331";
    let (Some(postgres), Some(collector)) = (Postgres::start(), Collector::start()) else { return };
    let sandbox =
        town().traced(&collector.endpoint, &["OTEL_TRACES_SAMPLER=parentbased_always_on"]);
    let services = r#"
        services.front.source = 'const PILOT_CALLS = #{ work: #{} }; fn pilot_work(p, c) { call_service("back", #{ type: "work" }) }'
        services.back.source = 'const BACKEND_CALLS = #{ work: #{} }; fn backend_work(p, c) {}'"#;
    sandbox.write("town.toml", format!("{TOWN}{services}"));
    let store = sandbox.store(&postgres.database("calls"));
    let options = format!("town.toml --threads 1 --store {}", store.name);
    let [first, _second] = [(); 2].map(|()| Served::start(&sandbox, &options));
    store.wait_for_team(2);
    store.order("move front 1");
    store.order("move back 2");
    first.backend().await.must(new_player("ada")).await;
    let headers = format!(
        "Authorization: Bearer {}\r\ntraceparent: 00-{TRACE}-{CLIENT_SPAN}-01\r\n",
        token(Role::Pilot, "ada")
    );
    let request =
        json!({"client": "c", "sequence": 1, "command": call("front", json!({"type": "work"}))});
    assert_eq!(first.raw("POST /v1/commands", &headers, &request.to_string()).0, 200);
    crate::support::wait_until("the trace is whole", || {
        std::thread::sleep(Duration::from_millis(200));
        let mut spans = collector.spans();
        spans.retain(|it| it.get("Trace ID") == TRACE);
        let Some(root) = spans.iter().find(|it| it.get("Parent ID") == CLIENT_SPAN) else {
            return false;
        };
        let is_under_root =
            |it: &Span| it.get("Name") == "command" || it.get("Parent ID") == root.get("ID");
        assert!(spans.iter().all(is_under_root));
        shards_of(&spans, "service") == ["1", "2"].into() && shards_of(&spans, "journal").len() == 1
    });

    // A call that brings no trace begins one.
    first.connect(Role::Pilot, "ada").await.must(call("front", json!({"type": "work"}))).await;
    let is_new = |it: &Span| it.get("orrery.command") == "call" && it.get("Trace ID") != TRACE;
    trace(&collector, is_new, &["command", "journal", "apply", "service"]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn views_follow_systems_and_gates_that_come_and_go() {
    let sandbox = town();
    let served = Served::start(&sandbox, "town.toml");
    let backend = served.backend().await;
    let ship = backend.enrol("ada", "Azure", "fighter", "A").await;
    let ada = served.connect(Role::Pilot, "ada").await;
    let mut galaxy = ada.watch(json!({"type": "galaxy"}));
    let mut around = ada.watch(json!({"type": "surroundings", "ship": ship}));
    let has = |id: &'static str, is_there: bool| {
        move |it: &Watcher| it.entity(&json!(id)).is_null() != is_there
    };
    galaxy.until(has("system:A", true)).await;
    around.until(has("gate:B", true)).await;

    backend.must(json!({"type": "create_system", "zone": "New", "gates": ["A"]})).await;
    let mut new = backend.watch(json!({"type": "zone", "zone": "New"}));
    new.until(has("gate:A", true)).await;
    galaxy.until(has("system:New", true)).await;
    around.until(has("gate:New", true)).await;
    let move_ship = |from, to| json!({"type": "move_ship", "zone": from, "ship": ship, "to": to});
    backend.must(move_ship("A", "New")).await;
    around.until(has("gate:A", true)).await;
    assert_eq!(ada.account("ada").await["ships"][0]["zone"], "New");
    backend.must(move_ship("New", "A")).await;
    around.until(has("gate:New", true)).await;

    backend.must(json!({"type": "remove_system", "zone": "New"})).await;
    galaxy.until(has("system:New", false)).await;
    around.until(has("gate:New", false)).await.until(has("gate:B", true)).await;
    while new.try_next().await != Err(Code::NotFound) {}

    // A system of the scenario's own ends in the same way.
    let mut far = backend.watch(json!({"type": "zone", "zone": "D"}));
    far.until(has("gate:C", true)).await;
    backend.must(json!({"type": "remove_system", "zone": "D"})).await;
    while far.try_next().await != Err(Code::NotFound) {}
    served.close(&sandbox, "town.toml");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_world_of_the_last_release_is_given_systems_and_a_service_under_play() {
    let sandbox = Sandbox::new();
    sandbox.write("orrery.db", golden("format-1.db"));
    sandbox.write("diary.rhai", DIARY);
    let address = orrery_gateway::reserve(([127, 0, 0, 1], 0).into()).unwrap().address;
    let old = Served::start(&sandbox, &format!("{GOLDEN_WORLD} --listen {address}"));
    let ada = old.connect(Role::Pilot, "ada").await;
    let backend = old.backend().await;
    assert_eq!(ada.reason(write("early")).await, "no_such_service");
    let names = async || {
        let systems = backend.ask(json!({"type": "systems"})).await["systems"].take();
        Vec::from_iter(systems.as_array().unwrap().iter().map(|it| it["name"].clone()))
    };
    let before = names().await;
    backend.must(new_player("bob")).await;
    let giver = ada.clone();
    let playing = tokio::spawn(async move {
        for _ in 0..40 {
            giver.must(give("bob", 1)).await;
        }
    });

    // An upgrade cannot change the first two, whose defaults are newer than the store.
    let grown = format!(
        "{GOLDEN_WORLD} --set device_rate=0 --set battle.gap_m=0 --set galaxy.added_zones=3 \
         --set services.diary={{script='diary.rhai',keyed_by='player'}}"
    );
    assert_eq!(old.process.stop("TERM").status, Some(0));
    let new = Served::start(&sandbox, &format!("{grown} --upgrade --listen {address}"));
    playing.await.unwrap();
    assert_eq!(backend.account("bob").await["credits"], 1040);
    assert_eq!(ada.must(write("late")).await["data"], 1);
    let after = names().await;
    assert!(after.len() == 15 && after.starts_with(&before), "{after:?}");

    let ship = backend.spawn("ada", "fighter", before[0].as_str().unwrap()).await;
    ada.must(json!({"type": "travel", "ship": ship, "to": after[14]})).await;
    sandbox.store("orrery.db").order("speed 100");
    let has_arrived =
        |it: &Value| it["ships"].as_array().unwrap().iter().any(|it| it["zone"] == after[14]);
    ada.wait_for(json!({"type": "player", "player": "ada"}), has_arrived).await;
    new.close(&sandbox, &grown);
}
