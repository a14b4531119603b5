//! A game's own rules, as a designer writes and tests them.

use crate::support::{Sandbox, project_root};

/// Copies an example's script and its test into the sandbox.
pub(crate) fn copy_rule(sandbox: &Sandbox, name: &str) {
    for file in [format!("{name}.rhai"), format!("{name}.toml")] {
        sandbox.write(
            &file,
            std::fs::read(project_root().join("examples/rules").join(&file)).unwrap(),
        );
    }
}

#[test]
fn the_examples_pass_their_tests() {
    for (sandbox, folder) in [(Sandbox::new(), "rules"), (Sandbox::example("auction"), "auction")] {
        let tests = project_root().join("examples").join(folder);
        let files = tests.read_dir().unwrap().map(|it| it.unwrap().path());
        for file in files.filter(|it| it.extension().is_some_and(|it| it == "toml")) {
            let ended = sandbox.run(&format!("test {}", file.display()));
            assert_eq!(ended.status, Some(0), "{}{}", ended.stdout, ended.stderr);
        }
    }
}

#[test]
fn the_quests_tutorial_shows_the_example() {
    let read = |path: &str| std::fs::read_to_string(project_root().join(path)).unwrap();
    let tutorial = read("docs/quest-tutorial.md");
    for (language, file) in [("rhai", "quest.rhai"), ("toml", "quest.toml")] {
        let blocks = tutorial
            .split(&format!("```{language}\n"))
            .skip(1)
            .flat_map(|it| it.split("```").next())
            .collect::<String>();
        let lines = |text: &str| {
            let mut lines = Vec::from_iter(
                text.lines()
                    .filter(|it| !it.is_empty() && !it.starts_with(['#', '/']))
                    .map(String::from),
            );
            lines.sort();
            lines
        };
        assert_eq!(lines(&blocks), lines(&read(&format!("examples/rules/{file}"))));
    }
}

#[test]
fn a_scripts_mistakes_are_named_by_file_and_line() {
    let sandbox = Sandbox::new();
    copy_rule(&sandbox, "quest");
    let script = sandbox.read("quest.rhai");
    let line = 1 + script.lines().position(|it| it.contains("pay(key()")).unwrap();
    let place = format!("quest.rhai:{line}");
    sandbox.write("quest.rhai", script.replace("pay(key()", "pey(key()"));
    sandbox.run("check quest.toml").assert_failed(2, &[&place, "unknown function `pey`"]);

    // This mistake shows only when the handler runs.
    sandbox.write("quest.rhai", script.replace("mint(SETTINGS.reward)", "mint(1)"));
    let ended = sandbox.run("test quest.toml");
    assert!(ended.status == Some(1) && ended.stdout.contains(&place), "{}", ended.stdout);

    sandbox.write("quest.rhai", script.replace("already_accepted", "twice"));
    let ended = sandbox.run("test quest.toml");
    assert!(
        ended.status == Some(1) && ended.stdout.contains("refused with `twice`"),
        "{}",
        ended.stdout
    );
}

#[test]
fn services_and_instances_give_one_digest_on_any_number_of_shards() {
    let sandbox = Sandbox::new();
    copy_rule(&sandbox, "mission");
    let digests = ["--threads 1", "--shards 3 --threads 2 --store orrery.db --report report.html"]
        .map(|options| sandbox.json(&format!("run mission.toml {options}"))["digest"].take());
    assert_eq!(digests[0], digests[1]);
    assert_eq!(sandbox.json("replay orrery.db")["digest"], digests[0]);
    assert!(sandbox.read("report.html").contains("Lair 16777215.1"));
}

#[test]
fn an_upgrade_lets_a_map_grow_and_never_shrink() {
    let sandbox = Sandbox::new();
    let write = |chain: &str, more: &str| {
        sandbox.write(
            "world.toml",
            format!("seed = 1\nlength = '1h'\nmap.chains = [[{chain}]]\n{more}"),
        );
    };
    let run = |seconds: u32| {
        sandbox
            .store("world.db")
            .run(&format!("run world.toml --upgrade --for {seconds}s --events events.jsonl --json"))
    };
    write("'Sol', 'Vega'", "");
    run(5).json();
    let more = "factions = [{ name = 'Azure' }, { name = 'Crimson' }, { name = 'Guild' }]
        sites = [{ system = 'Rigel', owner = 'Guild', kind = 'city' }]";
    write("'Rigel', 'Sol', 'Vega'", more);
    for seconds in [10, 15] {
        let counts = &run(seconds).json()["counts"];
        assert!(counts["zones"] == 3 && counts["gates"] == 2, "{counts}");
    }
    let rigel = sandbox.store("world.db").ctl("system Rigel").json();
    assert!(
        rigel["owner"] == "Guild" && rigel["stations"] == serde_json::json!(["city"]),
        "{rigel}"
    );
    write("'Rigel', 'Sol'", more);
    run(20).assert_failed(2, &["it lacks the system `Vega`"]);
    write("'Rigel', 'Vega', 'Sol'", more);
    run(20).assert_failed(2, &["it lacks the gate from"]);
    sandbox.json("replay world.db");
}

#[test]
fn a_report_follows_a_new_faction_with_its_system_and_its_ships() {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", r#"seed = 1
        length = "1m"
        map.chains = [["Sol", "Vega"]]
        timeline = [
          { at = "0s", command = { type = "create_faction", faction = "Guild" } },
          { at = "0s", command = { type = "create_system", zone = "Hope", gates = ["Sol"], owner = "Guild" } },
          { at = "5s", every = "10s", until = "30s", command = { type = "spawn_ship", zone = "Hope", design = "hauler", faction = "Guild" } },
        ]"#);
    assert_eq!(sandbox.json("run world.toml --report report.html")["counts"]["ships"], 3);
    let page = sandbox.read("report.html");
    let data = &page[page.find(r#"{"title""#).unwrap()..];
    let data: serde_json::Value =
        serde_json::Deserializer::from_str(data).into_iter().next().unwrap().unwrap();
    assert!(data["map"]["systems"][2][0] == "Hope" && data["factions"][2] == "Guild");
    let ships =
        data["charts"].as_array().unwrap().iter().find(|it| it["title"] == "Ships").unwrap();
    assert!(ships.to_string().contains("3.0]"), "{ships}");
}

#[test]
fn an_upgrade_is_tried_on_every_stored_state() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "world.toml",
        "seed = 1\nlength = '1h'\ngalaxy.zones = 5\nservices.guild.script = 'guild.rhai'",
    );
    let run = |script: &str, options: &str| {
        sandbox.write("guild.rhai", script);
        sandbox.store("world.db").run(&format!("run world.toml --json {options}"))
    };
    let first = "const STATE = #{}; fn start() { this.members = [`ada`]; set_timer(`count`, 10) } fn timer(name, data) {}";
    run(first, "--for 5s").json();
    let second = "const VERSION = 2; const STATE = #{ ranks: #{} }; fn timer(name, data) { print(this.ranks.ada) }";
    run(second, "--for 20s --upgrade").assert_failed(2, &["guild.rhai:1", "fn upgrade"]);
    let second = format!(
        "{second}\nfn upgrade(version) {{ for name in this.remove(`members`) {{ this.ranks[name] = 7 }} }}"
    );
    run(&second, "--for 20s").assert_failed(2, &["the script of `services.guild` is another"]);
    run(&second.replace("`members`", "`membrs`"), "--for 20s --upgrade")
        .assert_failed(2, &["`guild` cannot be upgraded", "guild.rhai:2"]);
    run(&second, "--for 20s --upgrade --events events.jsonl").json();
    assert!(sandbox.read("events.jsonl").contains(r#""name":"print","data":"7""#));
    run(first, "--for 30s --upgrade").assert_failed(2, &["has no `fn upgrade`"]);
}
