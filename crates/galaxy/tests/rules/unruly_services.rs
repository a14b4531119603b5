//! A service that goes wrong is named, and harms nothing else.

use orrery_galaxy::Registry;
use orrery_model::service::{NoCall, Pilot, Service, ServiceContext, ServiceError};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::rig::*;

#[derive(Default, Serialize, Deserialize)]
struct Clumsy {
    calls: u32,
}

impl Service for Clumsy {
    const ID: &'static str = "clumsy.v1";
    type PilotCall = Value;
    type BackendCall = NoCall;
    type Answer = u32;
    type Query = ();
    type View = ();

    fn pilot_call(
        &mut self,
        pilot: &Pilot,
        call: Value,
        context: &mut ServiceContext,
    ) -> Result<u32, ServiceError> {
        self.calls += 1;
        context.pay(pilot.id, 1)?;
        match call["type"].as_str() {
            Some("panic") => panic!("dropped it"),
            // Ignoring the error must not help.
            Some("overpay") => _ = context.pay(pilot.id, 100),
            _ => {}
        }
        Ok(self.calls)
    }
}

#[test]
fn a_panic_or_an_overpayment_undoes_that_call_alone() {
    let registry = Registry::default().with_service::<Clumsy>().unwrap();
    let mut rig = Rig::with_registry("A-B", &["services.clumsy.code = 'clumsy.v1'"], registry);
    let ada = rig.create_player("ada");
    let mut send = |kind| {
        rig.as_pilot(ada, call_giving("clumsy", json!({"type": kind}), json!({"credits": 10})))
    };
    assert_eq!(send("panic").refusal(), "service_failed");
    assert_eq!(send("overpay").refusal(), "service_failed");
    assert_eq!(send("behave").must(), 1);
    assert_eq!(rig.player(ada).credits, 991);
    let [panic, overpayment] = &rig.failures()[..] else { panic!("{:?}", rig.failures()) };
    assert!(panic.starts_with("clumsy ") && panic.contains("dropped it"), "{panic}");
    assert!(overpayment.contains("it spends 100 credits, but its escrow holds 9"), "{overpayment}");
}

#[test]
fn a_script_that_overruns_is_stopped_and_undone() {
    for (body, cause) in [
        ("loop {}", "budget of operations"),
        ("loop { try { loop {} } catch {} }", "budget of operations"),
        ("deeper(0)", "tack overflow"),
        ("let text = `x`; loop { text += text }", "past its limit"),
        ("let list = [1]; loop { list += list }", "past its limit"),
        ("let nest = []; for i in 0..3000 { nest = [nest] } this.nest = nest", ""),
        ("for i in 0..300 { emit(`everyone`, `noise`, i) }", "at most 256 things"),
        ("for i in 0..3000 { this[`${i} has a name that takes up room`] = i }", ""),
        ("try { pay(pilot.id, 11) } catch {}", "its escrow holds 10"),
        ("pay(pilot.id, -1)", "negative"),
        ("deliver(pilot.id, 7)", "no parcel 7"),
        ("this.number = 1.0 / 0.0", ""),
        ("let zero = 0; 1 / zero", "ivision by zero"),
    ] {
        let source = format!(
            "const STATE = #{{ calls: 0 }}; const PILOT_CALLS = #{{ work: #{{}} }};
            fn deeper(depth) {{ deeper(depth + 1) }}
            fn pilot_work(pilot, fields) {{ this.calls += 1; {body}; }}"
        );
        let mut rig = Rig::new("A-B", &[&script("wild", "", &source)]);
        let ada = rig.create_player("ada");
        let outcome =
            rig.as_pilot(ada, call_giving("wild", json!({"type": "work"}), json!({"credits": 10})));
        assert_eq!(outcome.reason.as_deref(), Some("service_failed"), "{body}");
        let [failure] = &rig.failures()[..] else { panic!("{body}: {:?}", rig.failures()) };
        assert!(failure.starts_with("wild ") && failure.contains(cause), "{body}: {failure}");
        assert_eq!((rig.player(ada).credits, rig.state("wild")), (1000, Value::Null), "{body}");
        assert_eq!(rig.events("service_event", &[]), NO_EVENTS);
    }
}

#[test]
fn a_flood_of_mail_events_or_timers_is_held_to_the_budget() {
    let floods = [
        r#"const BACKEND_CALLS = #{ more: #{} };
        fn start() { more() }
        fn backend_more(caller, fields) { more() }
        fn more() { for i in 0..10 { call_service("flood", #{ type: "more" }) } }"#,
        r#"fn start() { emit("backends", "echo", ()) }
        fn on_service_event(event) { for i in 0..10 { emit("backends", "echo", ()) } }"#,
        r#"fn start() { set_timer("0", 0) }
        fn timer(name, data) { for i in 0..200 { set_timer(`${i}`, 0) } }"#,
        r#"fn start() { command(#{ type: "noop" }, 0) }
        fn reply(tag, reply) { for i in 0..10 { command(#{ type: "noop" }, 0) } }"#,
        r#"fn start() { set_timer("0", 0) }
        fn timer(name, data) { loop {} }
        fn on_service_failed(event) { for i in 0..10 { set_timer(`${i}`, 0) } }"#,
    ];
    let calm = "const PILOT_CALLS = #{ ping: #{} }; fn pilot_ping(pilot, fields) { `pong` }";
    for flood in floods {
        let mut rig = Rig::new(
            "A-B",
            &[&script("flood", "budget.work = 100", flood), &script("calm", "", calm)],
        );
        let ada = rig.run_for(28.0).create_player("ada");
        assert_eq!(rig.as_pilot(ada, call("calm", json!({"type": "ping"}))).must(), "pong");
        let summary = rig.summary();
        // The budget is 100 a second for 30 seconds, and a burst of 10 seconds' worth.
        let handlers = summary.totals.services.0["flood"].handlers;
        assert!(
            handlers <= 4000 && summary.events <= 8000,
            "{handlers}, {}: {flood}",
            summary.events
        );
        let failures = rig.failures();
        assert!(
            !failures.is_empty() && failures.iter().all(|it| it.starts_with("flood ")),
            "{flood}"
        );
    }
}

#[test]
fn a_review_that_fails_refuses_the_command() {
    let mut rig = Rig::new(
        "A-B",
        &[&script("rule", "", "fn review_give_credits(pilot, command) { loop {} }")],
    );
    let [ada, _] = ["ada", "bob"].map(|name| rig.create_player(name));
    assert_eq!(
        rig.as_pilot(ada, json!({"type": "give_credits", "to": "bob", "credits": 1})).refusal(),
        "service_failed"
    );
    assert_eq!(rig.player(ada).credits, 1000);
}
