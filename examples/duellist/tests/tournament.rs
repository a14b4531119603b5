use std::process::Command;

#[test]
fn the_duellist_enters_a_tournament_and_wins_some_matches() {
    let out = format!("{}/cup-{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let output = Command::new(env!("CARGO_BIN_EXE_duellist"))
        .args("arena tournament --brains duellist.v1,doctrine.v1 --seeds 1..8 --out".split(' '))
        .arg(&out)
        .output()
        .unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && table.contains("16 matches"), "{table}");
    let row = table.lines().find(|it| it.starts_with("duellist.v1")).unwrap();
    assert_ne!(row.split_whitespace().nth(3).unwrap(), "0", "{table}");
    std::fs::remove_dir_all(out).unwrap();
    assert!(include_str!("../src/main.rs").lines().count() < 50);
}
