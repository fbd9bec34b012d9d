//! The files that commands write, and those that they must spare.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::{Folder, Run, SITE, finish};

const SAMPLES: &str = "\
collective,nodes,ranks_per_node,bytes,algorithm,time_us
bcast,4,1,8,native,2
bcast,4,1,8,chain,1
";

/// Commands that end in the name of their output, each of another kind.
const WRITERS: [&str; 3] = ["fit a.csv -o", "report a.csv -o", "export v.yaml --to openmpi -o"];

impl Folder {
    fn with_inputs() -> Self {
        let folder = Self::new();
        folder.write("a.csv", SAMPLES);
        folder.write("v.yaml", "version: 1\nrules: {bcast: openmpi.binomial}");
        folder
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Runs a script in which `$0` is the command, by way of `wrapper`.
    fn script(&self, wrapper: &[&str], script: &str) -> Run {
        let mut command = Command::new("env");
        command.args(wrapper).args(["sh", "-c", script, env!("CARGO_BIN_EXE_collsel")]);
        finish(command.current_dir(&self.0))
    }

    /// The same with mounts of its own, or `None`, with a notice, where that is not allowed.
    fn mounting(&self, script: &str) -> Option<Run> {
        const PRIVATE: [&str; 3] = ["unshare", "--map-root-user", "--mount"];
        if self.script(&PRIVATE, "true").status != 0 {
            let test = std::thread::current().name().unwrap_or_default().to_owned();
            writeln!(io::stderr(), "SKIPPED {test}: mount namespaces are not allowed")
                .expect("standard error");
            return None;
        }
        Some(self.script(&PRIVATE, script))
    }
}

#[test]
fn a_command_replaces_its_own_kind_of_file_and_no_other() {
    let folder = Folder::with_inputs();
    folder.write("b.csv", SAMPLES);
    folder.write("page.html", "<!DOCTYPE html><title>My page</title>");
    symlink("b.csv", folder.0.path().join("link")).unwrap();
    for (own, writer) in WRITERS.iter().enumerate() {
        folder.write(&own.to_string(), "");
        (0..2).for_each(|_| assert_eq!(folder.run(&format!("{writer} {own}")).status, 0));
    }
    for (own, writer) in WRITERS.iter().enumerate() {
        let names = ["0", "1", "2", "b.csv", "link", "page.html"];
        for name in names.into_iter().filter(|&name| name != names[own]) {
            let (before, run) = (folder.read(name), folder.run(&format!("{writer} {name}")));
            let refusal = format!("error: {name}: will not replace this file, which is not a");
            assert!(run.status == 2 && run.stderr.starts_with(&refusal), "{writer}: {run:?}");
            assert_eq!(folder.read(name), before);
        }
    }
}

#[test]
fn schedule_writes_no_trace_if_one_file_is_in_the_way() {
    for name in ["list.txt", "rank-1.txt"] {
        let folder = Folder::new();
        let schedule = |bytes| {
            folder.run(&format!("schedule -c bcast -a linear -l 2 --bytes {bytes} --simgrid ."))
        };
        assert_eq!([schedule(8).status, schedule(64).status], [0, 0]);
        folder.write(name, SITE);
        let run = schedule(512);
        assert!(run.status == 2 && run.stderr.contains(name), "{run:?}");
        assert!(folder.read(name) == SITE && folder.read("rank-0.txt").contains(" 64 "));
    }
}

#[test]
fn stdout_takes_a_report_and_keeps_what_it_had() {
    let folder = Folder::with_inputs();
    let page = folder.run("report a.csv -o /dev/stdout").stdout;
    assert!(page.starts_with("<!DOCTYPE html>"), "{page}");
    folder.script(&[], r#"{ echo before; "$0" report a.csv -o /dev/stdout; echo after; } > log"#);
    assert_eq!(folder.read("log"), format!("before\n{page}after\n"));
}

#[test]
fn a_limit_on_file_size_is_an_error_that_spares_the_earlier_output() {
    let folder = Folder::with_inputs();
    for (name, writer) in WRITERS.iter().enumerate() {
        folder.run(&format!("{writer} {name}"));
        let before = folder.read(&name.to_string());
        let run = folder.script(&[], &format!(r#"ulimit -f 0; "$0" {writer} {name}"#));
        assert!(run.status == 1 && run.stderr.ends_with("raise `ulimit -f`\n"), "{run:?}");
        assert_eq!(folder.read(&name.to_string()), before);
    }
}

#[test]
fn a_full_disk_spares_the_earlier_output() {
    let script = r#"mkdir disk && mount -t tmpfs -o size=256k none disk &&
        "$0" report a.csv -o disk/out && cp disk/out before || exit
        cat /dev/zero > disk/filler
        "$0" report a.csv --profile site.yaml -o disk/out
        echo $? && cmp before disk/out && ls -A disk"#;
    let Some(run) = Folder::with_inputs().mounting(script) else { return };
    assert!(run.stdout == "1\nfiller\nout\n" && run.stderr.contains("free some space"), "{run:?}");
}

#[test]
fn a_file_that_cannot_be_renamed_over_is_written_unless_it_is_protected() {
    // Without its capabilities, root is bound by modes as any owner is.
    let script = r#"report() { setpriv --bounding-set -all --inh-caps -all "$0" report a.csv -o $1; }
        mkdir shut && touch shut/out bound point protected && chmod a-w shut protected
        mount --bind bound point
        for name in shut/out point protected; do report $name; echo $?; done
        chmod u+w shut"#;
    let folder = Folder::with_inputs();
    let Some(run) = folder.mounting(script) else { return };
    assert_eq!(run.stdout, "0\n0\n1\n", "{run:?}");
    let page = folder.run("report a.csv -o /dev/stdout").stdout;
    assert_eq!(["shut/out", "bound", "protected"].map(|it| folder.read(it)), [&page, &page, ""]);
}

#[test]
fn a_full_stderr_changes_no_status() {
    let folder = Folder::with_inputs();
    for (line, status) in [
        ("lint site.yaml", 0),
        ("fit a.csv a.csv -o out", 0),
        ("lint gone.yaml", 2),
        ("no-such-command", 2),
    ] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        assert!(!folder.run(line).stderr.is_empty(), "{line}");
        assert_eq!(finish(folder.command(line).stderr(full)).status, status, "{line}");
    }
}
