//! Tells one program from another, so that results on disk are reused only by the code that made them.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader};
use std::sync::LazyLock;

use xxhash_rust::xxh3::Xxh3;

/// Returns a hash of the running executable. A brain's code can change while its id and the
/// release stay the same, and the hash shows such a change.
pub fn program_hash() -> &'static str {
    static HASH: LazyLock<String> = LazyLock::new(|| {
        // A program that cannot read itself is taken for a new one, so it reuses nothing.
        let hash = hash_executable().unwrap_or_else(|_| RandomState::new().hash_one(()));
        format!("{hash:016x}")
    });
    &HASH
}

fn hash_executable() -> io::Result<u64> {
    // Linux's link leads to the running code even after a new build has replaced the file.
    let file = File::open("/proc/self/exe").or_else(|_| File::open(std::env::current_exe()?))?;
    let mut reader = BufReader::with_capacity(1 << 20, file);
    let mut hasher = Xxh3::new();
    loop {
        let bytes = reader.fill_buf()?;
        if bytes.is_empty() {
            return Ok(hasher.digest());
        }
        hasher.update(bytes);
        let length = bytes.len();
        reader.consume(length);
    }
}
