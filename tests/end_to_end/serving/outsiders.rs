//! Other people's software against a server: a browser, Python's TLS and schema checkers, and the examples.

use std::process::Command;

use orrery_testing::output_of;

use super::*;
use crate::support::project_root;

pub(super) const MARKUP: &str = "<img src=x onerror=alert(1)>";

/// `None` if it lacks a module that the script needs.
pub(super) fn python(modules: &str, script: &str) -> Option<Command> {
    orrery_testing::has_python_module(modules).then_some(())?;
    let mut python = Command::new("python3");
    python.arg("-B").arg(project_root().join(script));
    Some(python)
}

fn link(served: &Served) -> String {
    format!("http://{}/#token={}", served.address, token(Role::Operator, "operator"))
}

#[test]
fn the_viewer_shows_the_galaxy_and_flies_a_ship_through_a_gate() {
    let Some(mut browser) = python("playwright", "tests/browser/fly.py") else { return };
    let sandbox = town();
    let world =
        TOWN.replace("'Azure'", &format!("'{MARKUP}'")).replace("'B'", &format!("'B{MARKUP}'"));
    sandbox.write("town.toml", format!("{world}\nsystems.radius_m = 700\nsystems.star_radius_m = 10\nsystems.planet_radius_m = 5\nplayers.gate_radius_m = 300"));
    for file in ["map/systems.csv", "map/gates.csv"] {
        sandbox.write(file, sandbox.read(file).replace('B', &format!("B{MARKUP}")));
    }
    let served = Served::start(&sandbox, "town.toml");
    let seen: Value = output_of(browser.arg(link(&served))).parse().unwrap();
    assert_eq!(seen["trouble"], json!([]), "no error, dialog or request to anywhere else");
    assert_eq!(seen["game"]["zones"], json!(["A", format!("B{MARKUP}")]));
    for (page, phrase) in [
        ("console", format!("{MARKUP} 2")),
        ("game", format!("{MARKUP} · interceptor")),
        ("game", format!("Arrived in B{MARKUP}")),
        ("game", "1,000 cr".into()),
    ] {
        let seen = &seen[page];
        assert!(seen["text"].as_str().unwrap().contains(&phrase), "no `{phrase}` in {seen}");
        assert_eq!(seen["images"], 0);
        let colours = seen["colours"].as_array().unwrap();
        assert!(!colours.is_empty() && colours.iter().all(|it| it.as_u64() > Some(3)), "{seen}");
    }
    assert_eq!(
        seen["stranger"],
        json!({"fetch": "blocked", "socket": "blocked"}),
        "with a good token, from another origin"
    );
}

#[test]
fn the_python_bot_mines_trades_and_flies() {
    let Some(mut bot) = python("websockets", "examples/bot.py") else { return };
    let sandbox = Sandbox::new();
    let served = Served::start(
        &sandbox,
        "frontier --set zones=16 --set ships=160 --set live=0 --set systems.radius_m=1000 --speed 8",
    );
    let said = output_of(bot.arg(link(&served)));
    assert!(said.contains("flew through a gate to") && !said.contains("sold 0 "), "{said}");
}

#[test]
fn a_rust_program_embeds_a_galaxy_and_flies_in_it() {
    let ended = Sandbox::example("embed").run("");
    assert!(ended.status == Some(0) && ended.stdout.starts_with("flew "), "{ended:?}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn over_tls_every_message_fits_the_published_schemas() {
    let Some(mut checker) =
        python("websockets, jsonschema, openapi_spec_validator", "tests/check_api.py")
    else {
        return;
    };
    let sandbox = town();
    sandbox.write("town.toml", format!("{TOWN}\nservices.s.source = 'fn view(reader) {{ [1] }}'"));
    let identity = orrery_gateway::Secrets::generate().unwrap().identity;
    sandbox.write("cert.pem", &identity.certificates);
    sandbox.write("key.pem", identity.key);
    let served = Served {
        certificate: identity.certificates,
        ..Served::start(&sandbox, "town.toml --tls-cert cert.pem --tls-key key.pem")
    };
    served.backend().await.enrol("ada", "Azure", "fighter", "A").await;
    checker
        .arg(format!("localhost:{}", served.address.port()))
        .arg(sandbox.path("cert.pem"))
        .arg(token(Role::Operator, "checker"));
    let seen: Value = output_of(&mut checker).parse().unwrap();
    assert_eq!((&seen["faults"], &seen["planted"]), (&json!([]), &json!(2)));
    assert_eq!(
        seen["types"],
        json!(["ack", "answer", "error", "events", "refreshed", "result", "view", "welcome"])
    );
    assert_eq!(seen["routes"], 18);
}
