//! The commands that need no launcher, run as a user would run them.

mod explain;
mod outputs;
mod schedule;
mod site;

use std::process::{Command, Stdio};
use std::{env, fs, io};

use collsel_algorithms::{Collective, catalog};
use collsel_profiles::Parameter;
use tempfile::TempDir;

const SITE: &str = "\
version: 1
device: site
parameters: {max_smp_bcast_bytes: 4KiB}
rules: {bcast: binomial}
layouts:
  - nodes: 4
    ranks_per_node: 2
    bcast:
      - {from: 0, algorithm: smp}
      - {from: 1MiB, algorithm: chain}
    allreduce: ring
";

const EXPLAIN: &str = "explain --nodes 4 --ranks-per-node 2 --format csv";

/// A working folder that holds site.yaml.
struct Folder(TempDir);

#[derive(Debug)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("site.yaml", SITE);
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_collsel"));
        command.args(line.split_whitespace()).current_dir(&self.0).env_clear();
        command.envs(env::var_os("LD_LIBRARY_PATH").map(|path| ("LD_LIBRARY_PATH", path)));
        command
    }

    fn run(&self, line: &str) -> Run {
        finish(&mut self.command(line))
    }
}

fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code().unwrap(), stdout, stderr }
}

#[test]
fn the_version_names_the_mpi() {
    let version = Folder::new().run("--version").stdout;
    assert_eq!(
        version,
        format!("collsel {} for {}\n", env!("CARGO_PKG_VERSION"), collsel::mpi_library())
    );
    assert!(version.contains("MPI"), "{version}");
}

#[test]
fn bad_input_gets_one_message_and_status_2() {
    let folder = Folder::new();
    folder.write("typo.yaml", &SITE.replace("ring", "rng"));
    let cases = [
        (
            format!("{EXPLAIN} -c bcast --profile typo.yaml"),
            "typo.yaml:11: unknown allreduce algorithm \"rng\"",
        ),
        (format!("{EXPLAIN} -c bcast --profile gone.yaml"), "gone.yaml: cannot read the profile"),
        (format!("{EXPLAIN} -c bcast --bytes -4"), "bad size \"-4\""),
        (format!("{EXPLAIN} -c bcats"), "did you mean \"bcast\"?"),
        (format!("{EXPLAIN} -c bcast --device rmda"), "did you mean \"rdma\"?"),
        ("explain -c bcast --nodes 0 --ranks-per-node 1".into(), "--nodes"),
        ("explain -c bcast --nodes 99999 --ranks-per-node 99999".into(), "exceeds the limit"),
        ("lint gone.yaml".into(), "gone.yaml: no such file"),
        ("params spin_ms".into(), "did you mean \"spin_us\"?"),
    ];
    for (line, expected) in cases {
        // An empty variable counts as unset.
        let run = finish(folder.command(&line).env("COLLSEL_PROFILE", ""));
        assert_eq!((run.status, &*run.stdout), (2, ""), "{line}");
        assert!(
            run.stderr.contains(expected) && run.stderr.matches("error:").count() == 1,
            "{run:?}"
        );
    }
}

#[test]
fn lint_fails_on_errors_and_on_request_on_warnings() {
    let folder = Folder::new();
    assert_eq!(folder.run("lint . --strict").stderr, "ok: 0 errors and 0 warnings in 1 profile\n");
    folder.write("site.yaml", &SITE.replace("chain", "openmpi.chain"));
    assert_eq!([folder.run("lint .").status, folder.run("lint . --strict").status], [0, 1]);
    folder.write("site.yaml", &SITE.replace("ring", "rng"));
    let run = folder.run("lint site.yaml");
    let finding =
        "site.yaml:11: error: unknown allreduce algorithm \"rng\"; did you mean \"ring\"?\n";
    assert_eq!((run.status, &*run.stdout), (1, finding));
}

#[test]
fn a_file_name_stays_text() {
    let folder = Folder::new();
    folder.write("=1+1,\u{1b}.yaml", "");
    let csv = folder.run("lint =1+1,\u{1b}.yaml --format csv").stdout;
    assert!(csv.starts_with("file,line,severity,message\n\"'=1+1,\u{1b}.yaml\",,error,"), "{csv}");
    assert!(folder.run("lint =1+1,\u{1b}.yaml").stdout.starts_with("=1+1,\\u{1b}.yaml: error"));
    let refusal = folder.run(&format!("{EXPLAIN} -c bcast --profile =1+1,\u{1b}.yaml")).stderr;
    assert!(refusal.starts_with("error: =1+1,\\u{1b}.yaml: the file is empty"), "{refusal}");
}

#[test]
fn export_writes_a_file_that_passes_lint_and_spares_the_profile() {
    let folder = Folder::new();
    folder.write("profile.yaml", "version: 1\nrules: {bcast: openmpi.binomial}");
    let export = |file| folder.run(&format!("export . --to openmpi -o {file}")).status;
    assert_eq!(["profile.yaml", "gone/site.rules", "site.rules"].map(export), [2, 1, 0]);
    assert_eq!(
        folder.run("lint site.rules").stderr,
        "ok: 0 errors and 0 warnings in 1 rule file\n"
    );
}

#[test]
fn fit_and_report_spare_their_input_and_fail_on_a_bad_output() {
    let folder = Folder::new();
    let header = "collective,nodes,ranks_per_node,bytes,algorithm,time_us";
    folder.write("a.csv", &format!("{header}\nbcast,4,1,8,native,2\nbcast,4,1,8,chain,1\n"));
    for command in ["fit", "report"] {
        let run = |file| folder.run(&format!("{command} a.csv -o {file}")).status;
        assert_eq!(["a.csv", "gone/out", command].map(run), [2, 1, 0], "{command}");
    }
}

#[test]
fn the_listings_are_complete() {
    let folder = Folder::new();
    let listing = folder.run("algorithms --format csv").stdout;
    assert!(listing.starts_with("collective,algorithm,family,"));
    for collective in Collective::ALL {
        for entry in catalog::entries(collective) {
            assert!(listing.contains(&format!("\n{collective},{},{},", entry.name, entry.family)));
        }
    }
    let lines = folder.run("algorithms -c Bcast").stdout.lines().count();
    assert_eq!(lines, 1 + catalog::entries(Collective::Bcast).len());

    assert_eq!(folder.run("params --format csv").stdout.lines().count(), 1 + Parameter::ALL.len());
    assert!(
        folder
            .run("params Max-SMP-bcast-bytes")
            .stdout
            .starts_with("max_smp_bcast_bytes = unlimited\n")
    );
    assert!(folder.run("completions bash").stdout.contains("--ranks-per-node"));
}

#[test]
fn every_command_shows_an_example() {
    let folder = Folder::new();
    let help = folder.run("--help").stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"explain"), "{help}");
    for command in commands.into_iter().filter(|command| *command != "help") {
        let help = folder.run(&format!("{command} --help")).stdout;
        let example = help.split_once("Example").map_or("", |(_, example)| example);
        assert!(example.contains(&format!("collsel {command}")), "{help}");
    }
}

#[test]
fn a_closed_pipe_is_fine_and_a_full_disk_is_not() {
    let folder = Folder::new();
    for line in ["algorithms", "params --format csv", "completions zsh"] {
        let (_, closed) = io::pipe().unwrap();
        let run = finish(folder.command(line).stdout(closed));
        assert_eq!((run.status, &*run.stderr), (0, ""));
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let run = finish(folder.command(line).stdout(Stdio::from(full)));
        assert!(
            run.status == 1 && run.stderr.starts_with("error: cannot write the output"),
            "{run:?}"
        );
    }
}
