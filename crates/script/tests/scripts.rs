//! What a script may do, and how its mistakes are reported.

use orrery_model::service::ServiceCode;
use orrery_script::{HandlerKinds, Script, ScriptError, ScriptLimits};
use serde_json::json;

fn compile(source: &str) -> Result<Script, ScriptError> {
    let limits = ScriptLimits { operations: 100_000, state_bytes: 65_536 };
    let handler_kinds = HandlerKinds { events: &["destroyed"], commands: &["undock"] };
    Script::compile("test.rhai", source, &json!({"reward": 5}), limits, &handler_kinds)
}

#[track_caller]
fn error_of(source: &str) -> (usize, String) {
    let Err(ScriptError { line, problem, fix }) = compile(source) else {
        panic!("it compiles: {source}")
    };
    (line, format!("{problem}; {fix}"))
}

#[test]
fn a_script_reaches_nothing_outside() {
    assert!(compile("fn start() { print(1) }").is_ok());
    for statement in [
        "import `/etc/passwd` as secrets",
        "timestamp()",
        "sleep(1)",
        "eval(`1`)",
        "open_file(`a`)",
        "read_line()",
        "http_get(`a`)",
        "env(`HOME`)",
        "rand()",
    ] {
        assert_eq!(error_of(&format!("fn start() {{\n{statement};\n}}")).0, 2, "{statement}");
    }
    // A name that is made at run time is not seen until it is called.
    for name in ["timestamp", "eval", "open_file", "sleep"] {
        error_of(&format!("const STATE = #{{ it: Fn(`` + `{name}`).call(1) }};"));
    }
}

#[test]
fn mathematics_is_that_of_libm() {
    let x = 0.731_f64;
    let mut power = libm::pow(x, 2.5);
    power = libm::pow(power, 3.0);
    for (expression, expected) in [
        ("sin(x)", libm::sin(x)),
        ("cos(x)", libm::cos(x)),
        ("tan(x)", libm::tan(x)),
        ("exp(x)", libm::exp(x)),
        ("ln(x)", libm::log(x)),
        ("atan(x, 2.0)", libm::atan2(x, 2.0)),
        ("x ** 2.5", libm::pow(x, 2.5)),
        ("x ** 17", libm::pow(x, 17.0)),
        ("{ let y = x; y **= 2.5; y **= 3; y }", power),
    ] {
        // Comparing floats has a tolerance in Rhai, and comparing their text has none.
        let check = |value: f64| {
            compile(&format!(
                "const STATE = {{ let x = {x}; let y = {expression}; if `${{y}}` != `{value:?}` {{ throw y }} #{{}} }};"
            ))
        };
        assert!(check(expected).is_ok(), "{expression}: {:?}", check(expected).err());
        assert!(check(expected.next_up()).is_err(), "{expression}");
    }
}

#[test]
fn a_mistake_is_found_with_its_line_before_any_handler_runs() {
    for (source, line, phrase) in [
        ("fn start() {\n let = 1;\n}", 2, ""),
        ("fn start() {\n\n emitt(1, 2, 3);\n}", 3, "emit"),
        ("fn start() {\n pay(1);\n}", 2, "pay"),
        ("fn start() {\n reward + 1\n}", 2, "reward"),
        ("\nfn on_destroid(event) {}", 2, "destroyed"),
        ("\nfn review_undok(pilot, command) {}", 2, "undock"),
        ("\nfn on_destroyed() {}", 2, "event"),
        ("\nconst PILOT_CALLS = #{ bid: #{} };", 2, "pilot_bid"),
        ("\nfn pilot_bid(pilot, fields) {}", 2, "PILOT_CALLS"),
        (
            "\nconst PILOT_CALLS = #{ bid: #{ lot: `intger` } };\nfn pilot_bid(pilot, fields) {}",
            2,
            "integer",
        ),
        ("\nconst STATE = 5;", 2, "STATE"),
    ] {
        let error = error_of(source);
        assert!(error.0 == line && error.1.contains(phrase), "{source}: {error:?}");
    }
}

#[test]
fn a_call_is_checked_against_its_declared_fields() {
    let source = "const PILOT_CALLS = #{ bid: #{ lot: `unsigned`, note: `string?` } }; fn pilot_bid(pilot, fields) {}";
    let script = compile(source).unwrap();
    let bid = json!({"type": "bid", "lot": 1});
    assert_eq!(script.check_call(&bid, true), Ok(()));
    assert!(script.check_call(&bid, false).is_err());
    for wrong in [
        json!({"type": "bid"}),
        json!({"type": "bid", "lot": -1}),
        json!({"type": "bid", "lot": 1, "extra": 1}),
        json!({"type": "ask"}),
        json!(7),
    ] {
        assert!(script.check_call(&wrong, true).is_err(), "{wrong}");
    }
}

#[test]
fn a_handler_that_would_never_run_is_a_mistake() {
    let (line, why) = error_of("fn start() { }\nfn veiw(reader) { 1 }");
    assert!(line == 2 && why.contains("did you mean `view`"), "{why}");
    assert!(compile("fn start() { timers() }\nfn timers() { 1 }").is_ok());

    let script = compile("\nfn start() { }").unwrap();
    assert!(script.check_start(false).is_ok());
    assert_eq!(script.check_start(true).unwrap_err().line, 2);
}
