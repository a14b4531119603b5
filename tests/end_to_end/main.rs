//! Drives the real executable, in scratch folders.

mod audit;
mod bad_input;
mod living_world;
mod new_eden;
mod processes;
mod same_galaxy;
mod support;
