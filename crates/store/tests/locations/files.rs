//! The files of an SQLite store.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use orrery_store::{Access, Backend, Location, Table, Write};
use tempfile::TempDir;

use crate::support::{LEASE, set_mode};

const FILES: [&str; 3] = ["world.db", "world.db-wal", "world.db-shm"];

fn locate(file: &Path) -> Location {
    Location::parse(file.to_str().unwrap()).unwrap()
}

fn mode(file: &Path) -> u32 {
    fs::metadata(file).unwrap().permissions().mode() & 0o777
}

fn put(backend: &mut dyn Backend, bytes: usize) {
    backend.begin(Access::Casual).unwrap();
    backend.commit(&[Write::Put(Table::Parts, (0, 0), vec![1; bytes].into())]).unwrap();
}

#[test]
fn a_store_is_private_from_its_creation_and_is_made_so_again() {
    let folder = TempDir::new().unwrap();
    let files = FILES.map(|name| folder.path().join(name));
    let location = locate(&files[0]);
    let ownership = location.own().unwrap();
    let mut backend = location.backend(LEASE).unwrap();
    backend.create_tables().unwrap();
    assert_eq!(files.each_ref().map(|it| mode(it)), [0o600; 3]);

    // The open connection keeps the log in place, as a crash would.
    drop(ownership);
    for file in &files {
        set_mode(file, 0o644);
    }
    let link = folder.path().join("link.db");
    symlink(&files[0], &link).unwrap();
    let _ownership = locate(&link).own().unwrap();
    assert_eq!(files.each_ref().map(|it| mode(it)), [0o600; 3]);
}

#[test]
fn a_file_that_is_no_store_keeps_its_mode() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("notes.txt");
    fs::write(&file, "These are somebody's notes.").unwrap();
    set_mode(&file, 0o644);
    let _ownership = locate(&file).own().unwrap();
    assert_eq!(mode(&file), 0o644);
}

#[test]
fn the_log_shrinks_once_a_long_reader_has_gone() {
    let folder = TempDir::new().unwrap();
    let location = locate(&folder.path().join(FILES[0]));
    let log_bytes = || fs::metadata(folder.path().join(FILES[1])).unwrap().len();
    let _ownership = location.own().unwrap();
    let mut writer = location.backend(LEASE).unwrap();
    writer.create_tables().unwrap();

    let mut reader = location.backend(LEASE).unwrap();
    reader.begin(Access::Read).unwrap();
    put(&mut *writer, 20 << 20);
    assert!(log_bytes() > 20 << 20);
    reader.rollback();
    // The first write checkpoints the log, and the second starts it again.
    put(&mut *writer, 1);
    put(&mut *writer, 2);
    assert!(log_bytes() <= 16 << 20, "{}", log_bytes());
}
