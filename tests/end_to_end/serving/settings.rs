//! How a server is set up.

use super::*;

#[test]
fn with_no_set_up_it_prints_a_link_that_works_on_a_terminal_and_ctl_makes_tokens() {
    if !orrery_testing::has_program("script") {
        return;
    }
    let sandbox = Sandbox::new();
    // `script` gives it a terminal, and passes on what that shows.
    let on_a_terminal = ["sh", "-c", r#"exec script -qfec "exec $*" /dev/null >&2"#, "sh"];
    let process = Running::of(sandbox.command_through(&on_a_terminal, "serve duel"));
    process.wait_to_hear("#token=");
    let log = process.log();
    let link = log.split_once("open http://").unwrap().1.split_whitespace().next().unwrap();
    let (address, linked) = link.split_once("/#token=").unwrap();
    let served = Served { process, address: address.parse().unwrap(), certificate: String::new() };
    let made = sandbox.store("orrery.db").order("token --role observer --for 1m");
    assert_eq!(
        [linked, made.trim()].map(|it| served.http(it, "status", None).1["scenario"].take()),
        ["duel"; 2]
    );
    assert!(served.raw("GET /metrics", "", "").2.contains("\norrery_connections{"));
}

#[test]
fn no_token_goes_to_a_log() {
    let sandbox = Sandbox::new();
    let process = sandbox.start("serve duel");
    process.wait_to_hear("`orrery ctl token` makes tokens");
    let log = process.stop("TERM").stderr;
    // Every JWT begins so.
    assert!(!log.contains("eyJ"), "{log}");
}

#[test]
fn a_set_flag_overrides_only_its_own_key_of_the_file() {
    let sandbox = Sandbox::new();
    sandbox.write("server.toml", "set = ['ships=50', 'zones=10']");
    let served = "serve frontier --config server.toml --set live=0 --set zones=12 --for 1s";
    let counts = &sandbox.json(served)["counts"];
    assert_eq!([&counts["ships"], &counts["zones"]], [&json!(50), &json!(12)]);
}

#[test]
fn flags_come_before_variables_and_those_before_the_file() {
    let sandbox = town();
    sandbox.write("server.toml", "\u{feff}rate_limit = 1\r\nmax-connections = 1\r\nallow_origin = ['https://a.example']\r\nstore = 'kept.db'");
    let sandbox = sandbox
        .through(&["ORRERY_MAX_CONNECTIONS=50".into(), "ORRERY_PORT=tcp://127.0.0.1:8080".into()]);
    let process = sandbox
        .start(&format!("serve town.toml --config server.toml --rate-limit 2 --secret {SECRET}"));
    process.wait_to_hear("listening on");
    let address = process
        .log()
        .split_once("listening on ")
        .unwrap()
        .1
        .split('/')
        .nth(2)
        .unwrap()
        .parse()
        .unwrap();
    let served = Served { process, address, certificate: String::new() };
    let _other = TcpStream::connect(address).unwrap();
    assert!(
        sandbox.path("kept.db").exists()
            && served.raw("GET /healthz", "Origin: https://a.example\r\n", "").0 == 200
    );
    let refusal = (0..100)
        .map(|_| served.http(&token(Role::Observer, "eye"), "catalog", None))
        .find(|it| it.0 != 200);
    assert_eq!(refusal.unwrap().1["message"], "this token may send 2 messages a second");
}

#[test]
fn a_bad_setting_is_refused_before_anything_is_stored() {
    let sandbox = town();
    sandbox.write("junk.pem", "junk");
    let cases = [
        ("--listen 0.0.0.0:0", "", &["needs a secret", "ORRERY_SECRET"][..]),
        ("--secret short", "", &["32 characters"]),
        ("--listen 7700", "", &["127.0.0.1:7700"]),
        ("--allow-origin https://a.example/play", "", &["no path"]),
        ("--tls-cert junk.pem", "", &["give both"]),
        ("--tls-cert junk.pem --tls-key junk.pem", "", &["junk.pem", "no PEM certificate"]),
        ("--config server.toml", "\nlistn = '127.0.0.1:0'", &["server.toml:2", "`listen`"]),
        ("--config server.toml", "\n\nrate_limit = 0", &["server.toml:3", "rate-limit"]),
        ("--config server.toml", "no_dilation = 'yes'", &["server.toml:1", "true or false"]),
        ("--config nowhere.toml", "", &["nowhere.toml"]),
    ];
    for (options, file, phrases) in cases {
        sandbox.write("server.toml", file);
        sandbox.run(&format!("serve town.toml {options}")).assert_failed(2, phrases);
    }
    assert!(!sandbox.path("orrery.db").exists());
}
