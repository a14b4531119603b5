//! The memory that reading a map takes. It is measured for the process, so this file has one test.
#![cfg(target_os = "linux")]

use std::fs;

fn peak_memory_bytes() -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let kib: usize = peak.trim_end_matches("kB").trim().parse().unwrap();
    kib << 10
}

#[test]
fn a_table_of_short_rows_takes_a_few_bytes_for_each() {
    const ROWS: usize = 1_000_000;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("systems.csv"), "id\na\nb\n").unwrap();
    fs::write(folder.path().join("gates.csv"), format!("from,to\n{}", "a,b\n".repeat(ROWS)))
        .unwrap();

    let before = peak_memory_bytes();
    let map = orrery_scenario::load_map(folder.path(), &[]).unwrap();
    let bytes_per_row = (peak_memory_bytes() - before) / ROWS;

    assert_eq!(map.atlas.gate_count(), 1);
    // A row that is kept in its parsed form takes several times as much.
    assert!(bytes_per_row < 50, "{bytes_per_row}");
}
