//! The galaxy's rules, on small hand-made maps and the default settings in `config/`.

mod corporations;
mod journeys;
mod names;
mod players;
mod registrar;
mod rig;
mod transfers;
mod war;
