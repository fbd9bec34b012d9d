//! `collsel explain`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use collsel_profiles::{Match, Profile};

use crate::{EXPLAIN, Folder, SITE, finish};

#[test]
fn explain_names_the_layer_and_the_rule() {
    let folder = Folder::new();
    let run =
        folder.run("explain -c BCAST --bytes 2m --nodes 4 --ranks-per-node 3 --profile site.yaml");
    let table = "algorithm  source\nchain      profile: site.yaml:10 (layout 4x2 from 1MiB)\n";
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (0, table, ""));

    let run = folder.run(&format!("{EXPLAIN} -c bcast --bytes 4097 --profile ."));
    assert_eq!(
        run.stdout,
        "algorithm,source\nbinomial,profile: ./site.yaml:4 (any layout from 0)\n"
    );
    assert!(run.stderr.contains("smp is capped by max_smp_bcast_bytes = 4KiB"), "{run:?}");
}

#[test]
fn explain_reads_the_environment_as_a_job_does() {
    let folder = Folder::new();
    let mut command = folder.command(&format!("{EXPLAIN} -c bcast --bytes 4097"));
    command.env("COLLSEL_PROFILE", "site.yaml").env("OTHER", OsStr::from_bytes(b"\xff"));
    assert!(
        finish(command.env("COLLSEL_MAX_SMP_BCAST_BYTES", "8k")).stdout.contains("\nsmp,profile")
    );
    assert!(finish(command.env("COLLSEL_BCAST", "Chain")).stdout.contains("\nchain,environment"));
}

#[test]
fn explain_follows_the_operation() {
    let folder = Folder::new();
    let run = |operation| {
        folder.run(&format!(
            "{EXPLAIN} -c allreduce --bytes 0 --profile site.yaml --operation {operation}"
        ))
    };
    assert!(run("float").stdout.contains("\nring,"));
    assert!(run("ordered").stderr.contains("ring does not fit"));
}

#[test]
fn explain_leaves_long_calls_to_the_library_as_run_does() {
    let run = Folder::new().run(&format!("{EXPLAIN} -c scan --bytes 2GiB"));
    assert!(run.stdout.contains("\nnative,generic default"), "{run:?}");
}

#[test]
fn explain_speaks_for_this_machine() {
    let folder = Folder::new();
    let mut profile = Profile::parse(SITE, "").unwrap();
    profile.matches = Match::exactly(&collsel::detect_device());
    folder.write("here.yaml", &profile.to_yaml());
    let run = folder.run(&format!("{EXPLAIN} -c bcast --bytes 0 --profile ."));
    assert!(run.stdout.contains("\nsmp,profile: ./here.yaml"), "{run:?}");
}

#[test]
fn explain_can_speak_for_another_device() {
    let folder = Folder::new();
    folder.write("site.yaml", &format!("{SITE}match: {{cpu: no such processor}}"));
    let line = format!("{EXPLAIN} -c bcast --bytes 0 --profile .");
    assert!(folder.run(&line).stderr.starts_with("warning: no profile in . matches this device"));
    assert!(folder.run(&format!("{line} --device site")).stdout.contains("\nsmp,profile"));
    let run = folder.run(&format!("{EXPLAIN} -c bcast --device RDMA"));
    assert_eq!((run.status, &*run.stderr), (0, ""));
}

#[test]
fn without_a_size_explain_lists_every_rule_with_its_layer() {
    let folder = Folder::new();
    folder.write("app.yaml", "version: 1\nrules: {bcast: [{from: 2MiB, algorithm: linear}]}");
    let run = folder.run(&format!("{EXPLAIN} --profile app.yaml+site.yaml"));
    let rows = "\
bcast,0,smp,profile: site.yaml:9 (layout 4x2 from 0)
bcast,4097,binomial,profile: site.yaml:4 (any layout from 0)
bcast,1048576,chain,profile: site.yaml:10 (layout 4x2 from 1MiB)
bcast,2097152,linear,overlay: app.yaml:2 (any layout from 2MiB)
";
    assert!(
        run.stdout.contains(rows) && run.stdout.contains("\nscan,0,native,generic default"),
        "{run:?}"
    );
}
