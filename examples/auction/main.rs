//! The `orrery` command line, with an auction house that a scenario can name.
//!
//! ```text
//! cargo run --example auction -- test examples/auction/sale.toml
//! ```

mod auction;

use std::process::ExitCode;

use orrery::Registry;

fn main() -> ExitCode {
    orrery::main(
        Registry::default().with_service::<auction::AuctionHouse>().expect("the id is free"),
    )
}
