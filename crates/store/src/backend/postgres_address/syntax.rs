//! The two forms of a connection string: a URL, and `keyword=value` pairs.

use percent_encoding::percent_decode_str;

use super::keywords;
use crate::Error;

const URL_FIX: &str = "write postgres://USER:PASSWORD@HOST/DATABASE?KEYWORD=VALUE, and in each \
                       part write %40 for @, %2F for /, %3F for ?, %26 for &, %3D for = and %25 for %";
const PAIRS_FIX: &str = "write host=HOST dbname=DATABASE password='PASSWORD', with \\ before \
                         each ' or \\ in a value; for an SQLite file of this name, begin with ./";

/// A keyword and its value, which need not be UTF-8 if it is a password.
pub type Pair = (&'static str, Vec<u8>);

pub fn resembles_connection_string(text: &str) -> bool {
    if text.contains("://") {
        return true;
    }
    if text.starts_with(['/', '.']) {
        return false;
    }
    has_keyword(text) || is_mistyped_url(text)
}

/// Whether a keyword comes before some `=`. Other drivers separate pairs with `;` or `&`.
fn has_keyword(text: &str) -> bool {
    text.match_indices('=').any(|(at, _)| {
        let is_separator = |it: char| it.is_whitespace() || ";&?,'\"".contains(it);
        let word = text[..at].trim_end().rsplit(is_separator).next().unwrap_or_default();
        let word = word.to_ascii_lowercase();
        keywords::find(&word).is_some() || word == "requiressl" || word == "pwd"
    })
}

/// Whether it is `postgres:/HOST`, or `USER:PASSWORD@HOST` without a scheme.
fn is_mistyped_url(text: &str) -> bool {
    text.split_once(':').is_some_and(|(start, rest)| {
        matches!(start, "postgres" | "postgresql") || (!start.contains('/') && rest.contains('@'))
    })
}

/// The pairs in the order written, so that the last of a repeated keyword can win.
pub fn parse(text: &str) -> Result<Vec<Pair>, Error> {
    let fix = "give a file's path for SQLite, or a postgres:// URL";
    let is_scheme = |it: &str| it.chars().all(|it| it.is_ascii_alphanumeric() || it == '+');
    match text.split_once("://") {
        Some(("postgres" | "postgresql", rest)) => parse_url(rest),
        Some((scheme, _)) if is_scheme(scheme) => {
            Err(Error::refused(format!("`{scheme}://` is not a kind of store"), fix))
        }
        _ if has_keyword(text) => parse_pairs(text),
        _ => Err(Error::refused(
            "it looks like a URL, but does not begin with postgres://",
            "write postgres://USER:PASSWORD@HOST/DATABASE, or begin a file's path with ./",
        )),
    }
}

fn bad_url(problem: &str) -> Error {
    Error::refused(format!("bad PostgreSQL URL: {problem}"), URL_FIX)
}

/// Parses a URL, of which `text` is what follows the scheme.
fn parse_url(text: &str) -> Result<Vec<Pair>, Error> {
    // As in libpq, the credentials end at the first `@`, unless a `/` comes before it.
    let (credentials, rest) = match text.split_once('@') {
        Some((credentials, rest)) if !credentials.contains('/') => (credentials, rest),
        _ => ("", text),
    };
    let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
    // libpq would take the end of such a password for the host or the database, which are printed.
    let begins_a_query = credentials.split_once('?').is_some_and(|(_, end)| end.contains('='));
    if place.contains('@') || begins_a_query {
        return Err(bad_url("it is not clear where the password ends"));
    }

    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let (servers, database) = place.split_once('/').unwrap_or((place, ""));
    let (hosts, ports) = split_servers(servers)?;
    let parts = [
        ("user", user),
        ("password", password),
        ("host", &hosts),
        ("port", &ports),
        ("dbname", database),
    ];
    let mut pairs = Vec::new();
    for (keyword, value) in parts {
        if !value.is_empty() {
            pairs.push((keyword, decode(value)?));
        }
    }
    pairs.extend(parse_query(query, has_password(place.as_bytes()))?);
    Ok(pairs)
}

/// Turns `a:1,[::1]:2` into the values of `host` and `port`, which are `a,::1` and `1,2`.
fn split_servers(servers: &str) -> Result<(String, String), Error> {
    let mut hosts = Vec::new();
    let mut ports = Vec::new();
    for server in servers.split(',') {
        let (host, port) = match server.strip_prefix('[').map(|it| it.split_once(']')) {
            None => server.split_once(':').unwrap_or((server, "")),
            Some(Some((host, ""))) if !host.is_empty() => (host, ""),
            Some(Some((host, end))) if !host.is_empty() && end.starts_with(':') => {
                (host, &end[1..])
            }
            Some(_) => return Err(bad_url("an IPv6 address must be written as [ADDRESS]:PORT")),
        };
        hosts.push(host);
        ports.push(port);
    }
    Ok((hosts.join(","), ports.join(",")))
}

fn parse_query(query: &str, may_begin_in_a_password: bool) -> Result<Vec<Pair>, Error> {
    let mut pairs = Vec::new();
    for parameter in query.split('&').filter(|it| !it.is_empty()) {
        let Some((name, value)) = parameter.split_once('=') else {
            return Err(bad_url("a parameter has no `=`"));
        };
        let name = String::from_utf8_lossy(&decode(name)?).into_owned();
        // libpq takes JDBC's spelling too.
        if name == "ssl" && value == "true" {
            pairs.push(("sslmode", b"require".to_vec()));
            continue;
        }
        match recognise(&name, decode(value)?) {
            Some(pair) => pairs.push(pair),
            // All that comes before an `@` may have been meant as a password.
            None if query.contains('@') => return Err(bad_url("a keyword is unknown")),
            None => {
                let may_continue_a_password = may_begin_in_a_password || any_is_secret(&pairs);
                return Err(unknown_keyword(&name, may_continue_a_password, URL_FIX));
            }
        }
    }
    Ok(pairs)
}

fn decode(text: &str) -> Result<Vec<u8>, Error> {
    for escape in text.split('%').skip(1) {
        let digits = escape.bytes().take(2).filter(u8::is_ascii_hexdigit).count();
        if digits < 2 || escape.starts_with("00") {
            return Err(bad_url("a % must begin an escape from %01 to %FF"));
        }
    }
    Ok(percent_decode_str(text).collect())
}

fn bad_pairs(problem: &str) -> Error {
    Error::refused(format!("bad PostgreSQL connection string: {problem}"), PAIRS_FIX)
}

fn parse_pairs(text: &str) -> Result<Vec<Pair>, Error> {
    let mut pairs = Vec::new();
    let mut rest = text.trim_ascii_start();
    while !rest.is_empty() {
        let Some((name, after_name)) = rest.split_once('=') else {
            return Err(bad_pairs("a word has no `=` after it"));
        };
        let name = name.trim_ascii_end();
        let (value, after_value) = take_value(after_name.trim_ascii_start())?;
        match recognise(name, value.into_bytes()) {
            Some(pair) => pairs.push(pair),
            None => return Err(unknown_keyword(name, any_is_secret(&pairs), PAIRS_FIX)),
        }
        rest = after_value.trim_ascii_start();
    }
    Ok(pairs)
}

/// The value that the text begins with, and the text after it.
fn take_value(text: &str) -> Result<(String, &str), Error> {
    let quoted = text.strip_prefix('\'');
    let is_quoted = quoted.is_some();
    let mut characters = quoted.unwrap_or(text).chars();
    let mut value = String::new();
    loop {
        match characters.next() {
            None if is_quoted => return Err(bad_pairs("a quote is not closed")),
            None => break,
            Some('\'') if is_quoted => break,
            Some(it) if it.is_ascii_whitespace() && !is_quoted => break,
            Some('\\') => value.extend(characters.next()),
            Some(it) => value.push(it),
        }
    }
    Ok((value, characters.as_str()))
}

fn recognise(name: &str, value: Vec<u8>) -> Option<Pair> {
    if name == "requiressl" {
        let mode = if value.starts_with(b"1") { "require" } else { "prefer" };
        return Some(("sslmode", mode.into()));
    }
    Some((keywords::find(name)?, value))
}

/// Whether any pair holds a secret. What follows a password that was not escaped may be the rest of
/// that password.
fn any_is_secret(pairs: &[Pair]) -> bool {
    pairs.iter().any(|(keyword, value)| keywords::is_secret(keyword) || has_password(value))
}

fn unknown_keyword(name: &str, may_continue_a_password: bool, syntax_fix: &str) -> Error {
    if may_continue_a_password {
        return Error::refused("a keyword after the password is unknown", syntax_fix);
    }
    if !name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_' || it == '-') {
        return Error::refused("a keyword is malformed", syntax_fix);
    }
    let fix = match name {
        "keepalives_retries" => "write keepalives_count",
        _ => "use libpq's keywords; a setting of the server goes in `options`, as -cNAME=VALUE",
    };
    Error::refused(format!("`{name}` is not a PostgreSQL connection keyword"), fix)
}

/// Whether a wrong or missing separator has put a password into another keyword's value.
pub fn has_password(value: &[u8]) -> bool {
    String::from_utf8_lossy(value).to_ascii_lowercase().contains("password=")
}
