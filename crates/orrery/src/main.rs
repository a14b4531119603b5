fn main() -> std::process::ExitCode {
    orrery::main(orrery::Registry::default())
}
