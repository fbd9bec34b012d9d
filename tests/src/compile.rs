//! Builds the tests' C, C++ and Fortran programs.

use std::ffi::OsStr;
use std::process::Command;

/// The C compiler of the MPI library under test.
pub fn mpicc() -> String {
    std::env::var("MPICC").unwrap_or_else(|_| "mpicc".into())
}

/// The path of a file in tests/programs.
pub fn source(name: &str) -> String {
    format!("{}/programs/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Has `compiler` make `output` from `arguments`, and fails with its messages if it cannot.
pub fn build(compiler: &str, arguments: &[impl AsRef<OsStr>], output: impl AsRef<OsStr>) {
    let built = Command::new(compiler).args(arguments).arg("-o").arg(output).output();
    let built = built.unwrap_or_else(|error| panic!("cannot run {compiler}: {error}"));
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
}
