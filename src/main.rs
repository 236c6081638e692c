fn main() -> std::process::ExitCode {
    stormlint::run(std::env::args_os())
}
