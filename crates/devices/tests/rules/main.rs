mod models;
mod order;
mod rig;
mod state;
