//! What a store's location means. Connections are compared with psql's, on real servers.

mod certificates;
mod connecting;
mod files;
mod parsing;
mod support;
