//! The `fliplab` program.

fn main() -> std::process::ExitCode {
    fliplab::Lab::new().main()
}
