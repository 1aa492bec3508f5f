//! The `wick` command. Its code is in the library, which the Python wheel runs too.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    wickcheck::wick(std::env::args_os()).into()
}
