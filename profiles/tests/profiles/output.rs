//! What an output may replace, and how it does so.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use collsel_profiles::vendor::Export;
use collsel_profiles::{Occupant, OutputKind, Profile};

use crate::Folder;

const LIST: OutputKind = OutputKind::new("a list", |text| text.starts_with("- "));

const FOREIGN: [&str; 12] = [
    "collective,nodes,ranks_per_node,bytes,algorithm,time_us\nbcast,4,1,8,native,2\n",
    "version: 3\nservices:\n  web: {image: nginx}\n",
    "rules:\n  - alert: down\n",
    "version,device\n1,milan\n",
    "{\"version\": 1, \"name\": \"app\", \"main\": \"index.js\"}",
    "#!/bin/sh\n# For Intel MPI 2021.0, by collsel from \"p\"\nexport I_MPI_ADJUST_BCAST=1\n./app\n",
    "# only a note\n",
    "0\n",
    "1 2 3\n4 5 6\n",
    "Run 0 failed.\n",
    "<!DOCTYPE html><title>collsel report</title>",
    "\x7fELF\x02\x01\x01\0\0",
];

fn replaces(kind: OutputKind, content: impl AsRef<[u8]>) -> bool {
    let folder = Folder::new();
    let path = folder.write("out", &content);
    let replaced = kind.replace(&path, "new").inspect_err(|error| assert!(error.is_refusal()));
    let expected = if replaced.is_ok() { b"new" } else { content.as_ref() };
    assert_eq!(fs::read(&path).unwrap(), expected);
    replaced.is_ok()
}

#[test]
fn a_profile_replaces_only_a_profile_however_it_was_edited() {
    let written = include_str!("fixtures/version-1.yaml");
    for text in [
        written,
        "",
        " \r\n",
        "version: 1",
        "\u{feff}# mine\r\n---\r\nRules: {bcast: chain}\r\nVersion: 1\r\n",
        "{version: 1, rules: {bcast: chain}}",
        "version: 1\nrulse: {bcast: rng}\n",
        "version: 1\nlayouts: [\n\t- nodes: 4\n",
        "device: mine\nrules: {bcast: chain}\n",
    ] {
        assert!(replaces(Profile::OUTPUT, text), "{text}");
    }
    let wide = [0xfeff].into_iter().chain(written.encode_utf16()).flat_map(u16::to_le_bytes);
    assert!(replaces(Profile::OUTPUT, wide.collect::<Vec<_>>()));
    FOREIGN.iter().for_each(|text| assert!(!replaces(Profile::OUTPUT, text), "{text}"));
    assert!(!replaces(Profile::OUTPUT, " ".repeat(2 << 20) + "far down"));
}

#[test]
fn a_version_of_another_format_is_no_sign_of_a_profile() {
    let foreign = [
        "version: 2\n",
        "version: '2'\nservices:\n  web: {image: nginx}\n",
        "version: 2\nbuild: {os: ubuntu-24.04}\nsphinx: {configuration: conf.py}\n",
        "version: 2\n# sphinx:\n#   configuration: conf.py\n",
        "version: 2\nparameters: {deploy: {type: boolean}}\njobs: {}\n",
        "version: 2\nrules:\n  - alert: down\n",
        "version: 2\nroutes: []\n",
        "version: 2\n\"services\":\n  web: {ports: !reset []}\n",
    ];
    foreign.iter().for_each(|text| assert!(!replaces(Profile::OUTPUT, text), "{text}"));
    for text in
        ["version: 2\ndevice: mine\nrules: {bcast: chain}\n", "version: \"1\" # mine\nlayouts: [\n"]
    {
        assert!(replaces(Profile::OUTPUT, text), "{text}");
    }
}

#[test]
fn an_export_replaces_only_a_selection_file() {
    for text in [
        "# mine\n# For Open MPI 4.1, by collsel from \"p\" (device \"\").\n9 # collectives\n",
        "1\n7\n1\n1\n1\n0 1 0 0\n",
        "export I_MPI_ADJUST_BCAST='1:0-100'\n",
        "{\n  \"collective=bcast\": {}\n}\n",
    ] {
        assert!(replaces(Export::OUTPUT, text), "{text}");
    }
    for text in FOREIGN.into_iter().chain(["version: 1\nrules: {bcast: chain}\n"]) {
        assert!(!replaces(Export::OUTPUT, text), "{text}");
    }
}

#[test]
fn a_file_is_replaced_in_one_step_through_links_and_keeps_its_mode() {
    let folder = Folder::new();
    let (link, real) = (folder.path("link"), folder.path("deep/real"));
    fs::create_dir(folder.path("deep")).unwrap();
    symlink("deep/next", &link).unwrap();
    symlink("real", folder.path("deep/next")).unwrap();
    assert_eq!(LIST.check(&link).unwrap(), Occupant::Nothing);
    assert!(!real.exists());

    LIST.replace(&link, "- old").unwrap();
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    let reader = File::open(&real).unwrap();
    assert_eq!(LIST.check(&link).unwrap(), Occupant::Earlier);
    LIST.replace(&link, "- new").unwrap();
    assert_eq!(std::io::read_to_string(reader).unwrap(), "- old");
    assert_eq!(fs::read_to_string(&real).unwrap(), "- new");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o7777, 0o640);
    assert!(link.is_symlink() && fs::read_dir(folder.path("deep")).unwrap().count() == 2);
}

#[test]
fn a_path_that_leads_to_no_file_fails_the_check() {
    let folder = Folder::new();
    symlink("loop", folder.path("loop")).unwrap();
    for name in ["loop", "gone/out", "gone/", "."] {
        assert!(!LIST.check(&folder.path(name)).unwrap_err().is_refusal(), "{name}");
    }
}

#[test]
fn whoever_hands_over_a_descriptor_reads_the_output_from_it() {
    let named = |file: &dyn AsRawFd| PathBuf::from(format!("/dev/fd/{}", file.as_raw_fd()));
    let (mut reader, writer) = std::io::pipe().unwrap();
    assert_eq!(LIST.check(&named(&writer)).unwrap(), Occupant::Stream);
    LIST.replace(&named(&writer), "- a").unwrap();
    let mut bytes = [0; 3];
    reader.read_exact(&mut bytes).unwrap();
    assert_eq!(&bytes, b"- a");

    let folder = Folder::new();
    let file = File::open(folder.write("held", "- longer")).unwrap();
    LIST.replace(&named(&file), "- b").unwrap();
    assert_eq!(std::io::read_to_string(file).unwrap(), "- b");
}
