//! The costs that grow with a cluster: frames, store writes and the coordinator.

mod cluster;
mod coordinator;

fn main() -> std::process::ExitCode {
    orrery_benches::orrery_or(|| {
        cluster::measure();
        coordinator::measure();
    })
}
