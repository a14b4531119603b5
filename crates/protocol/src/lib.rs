//! The messages, the binary views and the framing that a client and a gateway share. Games use them through
//! `orrery-client`, which re-exports [`wire`].
//!
//! # Invariant
//!
//! Adding a field or a variant breaks no game, because every type in [`wire`] is `non_exhaustive`.
//! The same addition does break the gateway's build until the gateway handles it, because the
//! gateway builds and matches the types' hidden, exhaustive twins. See `macros.rs`.

pub mod binary;
pub mod framing;
mod macros;
pub mod wire;
