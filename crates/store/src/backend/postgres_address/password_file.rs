//! Reads `~/.pgpass`, whose lines are `host:port:database:user:password`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Whether the group or others have any access to the file, in which case libpq ignores it.
pub fn is_exposed(file: &Path) -> bool {
    fs::metadata(file).is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o077 != 0)
}

/// The password of the first line that matches the host, port, database and user in `wanted`.
pub fn find(file: &Path, wanted: [&str; 4]) -> Option<Vec<u8>> {
    if !file.is_file() || is_exposed(file) {
        return None;
    }
    let text = fs::read(file).ok()?;
    let lines = text.split(|byte| *byte == b'\n').filter(|line| !line.starts_with(b"#"));
    let mut passwords = lines.filter_map(|line| password_in(line, wanted));
    passwords.next().filter(|password| !password.is_empty())
}

fn password_in(line: &[u8], wanted: [&str; 4]) -> Option<Vec<u8>> {
    let mut rest = line.strip_suffix(b"\r").unwrap_or(line);
    for value in wanted {
        let is_wildcard = rest.starts_with(b"*:");
        let field = take_field(&mut rest);
        if !is_wildcard && field != value.as_bytes() {
            return None;
        }
        rest = rest.strip_prefix(b":")?;
    }
    Some(take_field(&mut rest))
}

/// Takes all before the next `:` that no backslash escapes.
fn take_field(rest: &mut &[u8]) -> Vec<u8> {
    let mut field = Vec::new();
    loop {
        match *rest {
            [] | [b':', ..] => return field,
            [b'\\', byte, after @ ..] | [byte, after @ ..] => {
                field.push(*byte);
                *rest = after;
            }
        }
    }
}
