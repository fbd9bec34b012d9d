//! Profiles, through the public API.

mod format;
mod import;
mod layers;
mod lint;
mod matching;
mod merge;
mod output;
mod reference;
mod schema;
mod vendor;

use std::path::{Path, PathBuf};
use std::{env, fs};

use collsel_profiles::{Device, DeviceClass, Error, Overrides, Stack};
use tempfile::TempDir;

const VERSION_1: &str = include_str!("fixtures/version-1.yaml");
const REGENERATE: &str = "COLLSEL_TEST_UPDATE=1 cargo test -p collsel-profiles is_current";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Compares a generated file of the manual with what it should hold.
fn assert_current(name: &str, wanted: &str) {
    let path = in_repository("docs").join(name);
    if env::var_os("COLLSEL_TEST_UPDATE").is_some() {
        fs::write(&path, wanted).unwrap();
    }
    let found = fs::read_to_string(path).unwrap_or_default();
    assert!(found == wanted, "docs/{name} is stale; run: {REGENERATE}");
}

fn milan() -> Device {
    Device {
        cpu: "AMD EPYC 7763 64-Core Processor".into(),
        network: "mlx5_0".into(),
        mpi: "Open MPI 4.1.4".into(),
        class: DeviceClass::Rdma,
    }
}

fn assemble(overrides: &Overrides, variables: &[(&str, &str)]) -> Result<Stack, Error> {
    let variables = variables.iter().map(|&(key, value)| (key.into(), value.into()));
    Stack::assemble(overrides, variables, &milan())
}

/// A scratch folder.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// A message with this folder left out of its paths.
    fn shorten(&self, message: impl ToString) -> String {
        message.to_string().replace(self.path("").to_str().unwrap(), "")
    }
}
