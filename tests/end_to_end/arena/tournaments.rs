use std::process::Command;

use serde_json::Value;

use super::rating;
use crate::reports::look;
use crate::support::{Sandbox, project_root, wait_until};

const CUP: &str = "arena tournament --scenario duel,pursuit --brains doctrine.v1,kiter.v1,ambusher.v1 --for 50s --seeds 1..6";

fn replays_in(sandbox: &Sandbox, folder: &str) -> Vec<std::path::PathBuf> {
    orrery_arena::find_records(&sandbox.path(folder), false).unwrap_or_default()
}

#[test]
fn a_brain_against_itself_rates_level() {
    let standings = Sandbox::new()
        .json("arena tournament --brains a=brawler.v1,b=brawler.v1 --seeds 1..20 --out out");
    let [elo, margin, wins] =
        ["elo", "margin", "wins"].map(|it| rating(&standings, "a")[it].as_f64().unwrap());
    assert!(elo.abs() < 1e-6 && margin > 0.0 && wins > 5.0, "{elo} {margin} {wins}");
}

#[test]
fn ratings_agree_with_statsmodels() {
    if !orrery_testing::has_python_module("statsmodels") {
        return;
    }
    let sandbox = Sandbox::new();
    let standings = sandbox.json(&format!("{CUP} --out out"));
    assert_eq!(standings["is_padded"], false);
    let script = project_root().join("tests/rate_independently.py");
    let theirs = orrery_testing::output_of(
        Command::new("python3").arg(script).arg(sandbox.path("out/standings.json")),
    );
    let theirs: Value = serde_json::from_str(&theirs).unwrap();
    for name in ["doctrine.v1", "kiter.v1", "ambusher.v1"] {
        for figure in ["elo", "margin"] {
            let [ours, theirs] =
                [rating(&standings, name), &theirs[name]].map(|it| it[figure].as_f64().unwrap());
            assert!(
                (ours - theirs).abs() < 0.01 && ours.abs() > 0.1,
                "{name} {figure}: {ours} {theirs}"
            );
        }
    }
}

#[test]
fn a_tournament_that_is_killed_or_split_comes_to_the_same() {
    let sandbox = Sandbox::new();
    let whole = sandbox.json(&format!("{CUP} --out whole"));
    assert_eq!(whole["results"].as_array().unwrap().len(), 72);

    let running = sandbox.start(&format!("{CUP} --threads 1 --out killed"));
    wait_until("it is under way", || replays_in(&sandbox, "killed").len() >= 10);
    running.stop("KILL");
    let before = replays_in(&sandbox, "killed");
    assert!(before.len() < 72);
    // As a loss of power might leave it.
    std::fs::File::options().write(true).open(&before[0]).unwrap().set_len(5000).unwrap();
    let written = || before[1].metadata().unwrap().modified().unwrap();
    let then = written();
    assert_eq!(sandbox.json(&format!("{CUP} --out killed")), whole);
    assert!(
        written() == then
            && sandbox.read("killed/standings.json") == sandbox.read("whole/standings.json")
    );
    assert_eq!(sandbox.json("replay killed")["replays"], 72);

    for index in 0..5 {
        sandbox.json(&format!("{CUP} --index {index} --of 5 --out part{}", index % 2));
    }
    assert_eq!(replays_in(&sandbox, "part0").len() + replays_in(&sandbox, "part1").len(), 72);
    assert_eq!(sandbox.json("arena ratings part0 part1 whole"), whole);
    assert_eq!(sandbox.json("arena ratings part0 part1"), whole);

    let shorter = CUP.replace("50s", "1s");
    sandbox
        .run(&format!("{shorter} --out whole"))
        .assert_failed(2, &["played here before", "another length"]);
    sandbox.json(&format!("{shorter} --out short"));
    sandbox.run("arena ratings whole short").assert_failed(2, &["cannot be rated with"]);
    sandbox
        .run(&format!("{} --out whole", shorter.replace("1..6", "7")))
        .assert_failed(2, &["played here before"]);

    sandbox.json("arena match --brains a=kiter.v1,b=brawler.v1 --for 50s --out apart");
    assert_eq!(
        [
            sandbox.json("arena ratings apart")["unmirrored"].clone(),
            sandbox.json("arena ratings part1")["unmirrored"].clone()
        ],
        [1, 0]
    );
    sandbox.run("arena ratings whole apart").assert_failed(2, &["have met none of the others"]);
}

#[test]
fn a_sequential_test_stops_once_it_is_settled() {
    let sandbox = Sandbox::new();
    for (brains, accepted) in [("kiter.v1,doctrine.v1", 50.0), ("doctrine.v1,kiter.v1", -10.0)] {
        let standings = sandbox.json(&format!(
            "arena tournament --brains {brains} --seeds 1..5000 --sprt -10,50 --out out"
        ));
        assert!(standings["sprt"]["accepted"] == accepted && standings["sprt"]["seeds"] == 16);
    }
    assert_eq!(replays_in(&sandbox, "out").len(), 32);
}

#[test]
fn another_program_plays_the_matches_again_and_old_ones_are_not_rated_with_them() {
    let cup = "arena tournament --brains kiter.v1,brawler.v1 --for 10s --out out --seeds";
    let sandbox = Sandbox::new();
    let standings = sandbox.json(&format!("{cup} 1..2"));

    let sandbox = sandbox.rebuilt();
    sandbox.json(&format!("{cup} 1"));
    sandbox.run("arena ratings out").assert_failed(2, &["another program played this"]);
    sandbox.json(&format!("{cup} 1..2"));
    assert_eq!(sandbox.json("arena ratings out"), standings);
}

#[test]
fn failed_matches_are_counted_apart_and_the_rest_are_kept() {
    let sandbox = Sandbox::faulty();
    let command = "arena tournament --brains moody,doctrine.v1,kiter.v1 --seeds 1..2 --for 10s --out out --json";
    sandbox.write("panic", "2");
    let ended = sandbox.run(&format!("{command} --report cup.html"));
    ended.assert_failed(1, &["8 matches failed", "a panic at tick 59: brain `moody`: in a mood"]);
    let standings: Value = serde_json::from_str(&ended.stdout).unwrap();
    assert_eq!(
        [&standings["results"], &standings["failed"]].map(|it| it.as_array().unwrap().len()),
        [4, 8]
    );
    assert!(
        rating(&standings, "moody")["draws"] == 0 && rating(&standings, "moody")["elo"].is_null()
    );
    assert_eq!(sandbox.json("replay out")["replays"], 4);
    sandbox.run("arena ratings out").assert_failed(1, &["8 matches failed"]);
    sandbox
        .run("arena match --brains panicky,moody --out one")
        .assert_failed(1, &["brain `panicky`: lost its nerve"]);
    if let Some(seen) = look(&sandbox, "cup.html") {
        let text = seen["text"].as_str().unwrap();
        assert!(
            text.contains("8 more failed")
                && text.contains("moody: no result")
                && !text.contains("NaN")
        );
    }

    std::fs::remove_file(sandbox.path("panic")).unwrap();
    assert_eq!(sandbox.run(command).json()["results"].as_array().unwrap().len(), 12);
    assert_eq!(sandbox.json("arena ratings out")["failed"], serde_json::json!([]));
}

#[test]
fn a_brain_that_hangs_or_kills_its_process_fails_only_its_own_matches() {
    for (file, why) in [("hang", "never returns"), ("abort", "the end of its process")] {
        let sandbox = Sandbox::faulty();
        sandbox.write(file, "");
        let cup = "arena tournament --brains moody,doctrine.v1,kiter.v1 --seeds 1 --for 10s --timeout 2s --out out --json";
        let ended = sandbox.run(cup);
        ended.assert_failed(1, &["4 matches failed", why]);
        let standings: serde_json::Value = serde_json::from_str(&ended.stdout).unwrap();
        assert_eq!(standings["results"].as_array().unwrap().len(), 2);
        if file == "hang" {
            for command in ["match --brains moody,kiter.v1 --out one", "designs --brain moody"] {
                sandbox.run(&format!("arena {command} --timeout 1s")).assert_failed(1, &[why]);
            }
        }
        std::fs::remove_file(sandbox.path(file)).unwrap();
        assert_eq!(
            sandbox.json(&cup.replace(" --json", ""))["results"].as_array().unwrap().len(),
            6
        );
    }
}

#[test]
fn mistakes_are_named_before_anything_is_played() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "unseeded.toml",
        "length = '1s'\ngalaxy.zones = 1\nbattle = { zones = 1, ships = 2 }",
    );
    let two = "--brains kiter.v1,brawler.v1";
    for (arguments, phrase) in [
        (
            "tournament --brains kiter.v1,brawlr.v1 --seeds 1".into(),
            "unknown brain `brawlr.v1`\nfix: did you mean `brawler.v1`?",
        ),
        ("tournament --brains kiter.v1,kiter.v1 --seeds 1".into(), "duplicate brain `kiter.v1`"),
        ("tournament --brains kiter.v1 --seeds 1".into(), "two brains or more"),
        (format!("tournament {two}"), "--seeds"),
        (
            format!("tournament {two} --seeds 1 --scenario duel,duel"),
            "two scenarios are called `duel`",
        ),
        (format!("tournament {two} --seeds 1 --scenario frontier"), "a match is one battle"),
        (format!("tournament {two} --seeds 1 --index 2 --of 2"), "no such part"),
        (format!("tournament {two},doctrine.v1 --seeds 1 --sprt 0,30"), "between two brains"),
        (format!("match {two} --scenario unseeded.toml"), "there is no seed"),
        (format!("match {two} --for 0s"), "no ticks"),
        (format!("match {two} --set battle.lines=[['fighter']]"), "two lines"),
        (
            format!("match {two} --set battle.lines=[['fighter'],['figter']]"),
            "did you mean `fighter`",
        ),
        ("match --brains a=kiter.v1,a=brawler.v1".into(), "two brains are called `a`"),
        ("match --brains kiter.v1,nobody".into(), "unknown brain `nobody`"),
    ] {
        sandbox.run(&format!("arena {arguments} --out out")).assert_failed(2, &[phrase]);
    }
    assert!(!sandbox.path("out").exists());
    sandbox.json(&format!("arena tournament {two} --seeds 1 --scenario unseeded.toml --out out"));
}

#[test]
fn a_tournaments_report_has_its_pairings_and_its_names_stay_text() {
    let sandbox = Sandbox::new();
    let brains = "</script><img>=kiter.v1,+1=doctrine.v1,../..=brawler.v1";
    let standings = sandbox.json(&format!("arena tournament --scenario duel,pursuit --brains {brains} --seeds 1..2 --out out --report cup.html"));
    assert_eq!(replays_in(&sandbox, "out").len(), 24);
    let Some(seen) = look(&sandbox, "cup.html") else { return };
    assert!(seen["text"].as_str().unwrap().contains("</script><img>") && seen["dots"] == 3);
    let pairings = seen["exports"]["pairings.csv"].as_str().unwrap().lines();
    let won = pairings
        .filter(|it| it.starts_with("\"'+1\""))
        .map(|it| it.split(',').nth(2).unwrap().parse::<u64>().unwrap());
    assert_eq!(rating(&standings, "+1")["wins"], won.sum::<u64>());
    assert_eq!(seen["exports"]["matches.csv"].as_str().unwrap().lines().count(), 25);
}
