//! Reads and checks what clients send.

use orrery_protocol::wire::{ClientMessage, Code, MOST_BYTES, Problem};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::problem::{Result, problem, too_large};

const MAX_DEPTH: usize = 16;

/// Parses a message. A refusal carries the message's sequence number or id, if it has one.
pub(crate) fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    if bytes.len() > MOST_BYTES {
        return Err(about_unread(too_large(), bytes));
    }
    let malformed = |why: String| problem(Code::Malformed, why);
    let too_deep = || malformed(format!("a message may nest {MAX_DEPTH} deep"));
    let without_byte_order_mark = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let mut value: Value = serde_json::from_slice(without_byte_order_mark).map_err(|error| {
        let problem = if error.to_string().starts_with("recursion") {
            too_deep()
        } else {
            malformed(format!("this is not JSON: {error}"))
        };
        about_unread(problem, without_byte_order_mark)
    })?;
    let is_shallow = normalize_numbers(&mut value, MAX_DEPTH);
    let sequence = value["sequence"].as_u64();
    let id = value["id"].as_u64();
    let result = match &value {
        _ if !is_shallow => Err(too_deep()),
        Value::Object(_) => {
            serde_path_to_error::deserialize(value).map_err(|error| malformed(error.to_string()))
        }
        _ => Err(malformed("a message must be a JSON object".into())),
    };
    result.map_err(|mut problem| {
        problem.sequence = sequence;
        problem.id = id;
        problem
    })
}

/// Names the command or the request that a problem is about, even if the rest of its message cannot
/// be read. Its client would otherwise wait for an answer for ever.
fn about_unread(mut problem: Problem, bytes: &[u8]) -> Problem {
    #[derive(serde::Deserialize)]
    struct Envelope {
        sequence: Option<u64>,
        id: Option<u64>,
    }
    if let Ok(envelope) = serde_json::from_slice::<Envelope>(bytes) {
        problem.sequence = envelope.sequence;
        problem.id = envelope.id;
    }
    problem
}

/// Parses a socket's message. Nearly all of them are controls that begin with their `type`, and
/// those take a short cut.
pub(crate) fn read_client_message(bytes: &[u8]) -> Result<ClientMessage> {
    let members =
        bytes.strip_prefix(br#"{"type":"controls","#).filter(|_| bytes.len() <= MOST_BYTES);
    let controls =
        members.and_then(|members| serde_json::from_slice(&[b"{", members].concat()).ok());
    controls.map_or_else(|| read(bytes), |controls| Ok(ClientMessage::Controls(controls)))
}

/// Turns 5.0 into an integer, since some game engines write every number so. Returns false if the
/// value nests too deep.
fn normalize_numbers(value: &mut Value, depth: usize) -> bool {
    const MAX_EXACT_INTEGER: f64 = (1u64 << 53) as f64;
    let all = |shallow: bool, it: &mut Value| normalize_numbers(it, depth - 1) && shallow;
    match value {
        Value::Array(_) | Value::Object(_) if depth == 0 => return false,
        Value::Array(items) => return items.iter_mut().fold(true, all),
        Value::Object(fields) => return fields.values_mut().fold(true, all),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) =
                number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() <= MAX_EXACT_INTEGER)
            {
                *number = (whole as i64).into();
            }
        }
        _ => {}
    }
    true
}

/// Checks a name that a client has chosen: its own, a player's, a fleet's or a key.
pub fn check_name(what: &str, name: &str) -> Result<()> {
    orrery_galaxy::check_name(what, name).map_err(|why| problem(Code::Malformed, why))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_that_cannot_be_read_is_still_named() {
        let half_a_pair = r#""\ud83d""#.to_owned();
        let too_deep = "[".repeat(500) + "]".repeat(500).as_str();
        let too_long = format!("{:?}", "x".repeat(MOST_BYTES));
        for content in [half_a_pair, too_deep, too_long] {
            let message = format!(r#"{{"type":"command","command":{content},"sequence":7}}"#);
            assert_eq!(read_client_message(message.as_bytes()).unwrap_err().sequence, Some(7));
        }
    }
}
