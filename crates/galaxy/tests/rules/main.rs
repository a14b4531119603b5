//! The galaxy's rules, on small hand-made maps and the default settings in `config/`.

mod beat;
mod belongings;
mod collusion;
mod controls;
mod corporations;
mod growth;
mod jobs;
mod journeys;
mod leaving;
mod markets;
mod names;
mod pilots;
mod piracy;
mod players;
mod prediction;
mod registrar;
mod rig;
mod services;
mod ships_as_they_are;
mod stations;
mod transfers;
mod unruly_services;
mod war;
