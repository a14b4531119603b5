//! The records by which a shard tells its operator what happens.
//!
//! This crate has no I/O, and only one process owns the terminal. So a record travels as a
//! [`ShardNotice`](crate::ShardNotice) to the supervisor, which writes it to the log.

use orrery_kernel::Tick;
use orrery_store::ShardId;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LogLevel {
    Debug,
    Info,
    Warn,
}

/// One line of the log. It must never hold a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogRecord {
    pub level: LogLevel,
    /// The supervisor bounds the rate of each kind of message, and tells the kinds apart by their
    /// first three words that have no digit. So those words must be fixed text.
    pub message: String,
    /// The shard that made the record. In the supervisor's own records, it is the shard concerned.
    pub shard: Option<ShardId>,
    pub epoch: Option<u64>,
    /// The tick that the message is about, or else the last tick that the shard knows was reached.
    pub tick: Option<Tick>,
    /// The trace that has the details, if traces are on.
    pub trace_id: Option<String>,
}

impl LogRecord {
    /// Makes a record that has no shard, epoch, tick or trace yet.
    pub fn new(level: LogLevel, message: impl Into<String>) -> LogRecord {
        let message = message.into();
        LogRecord { level, message, shard: None, epoch: None, tick: None, trace_id: None }
    }
}
