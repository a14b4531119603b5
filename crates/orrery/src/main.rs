//! The `orrery` executable, which is the library's command line with nothing extra registered.

// A large galaxy waits mostly on memory, and this allocator asks for huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    orrery::main(orrery::Registry::default())
}
