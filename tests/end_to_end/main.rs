//! Drives the real executable, in scratch folders.

mod arena;
mod audit;
mod bad_input;
mod cluster;
mod designers;
mod devices;
mod fitting;
mod journeys;
mod living_world;
mod namespaces;
mod new_eden;
mod operating;
mod pilots;
mod processes;
mod quarantine;
mod recovery;
mod reports;
mod same_galaxy;
mod scenario_tests;
mod serving;
mod store_faults;
mod stored_format;
mod support;
mod sweeps;
mod war;
mod work;
