//! The commands that need no launcher, run as a user would run them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use collsel_algorithms::{Algorithm, Case, Collective, catalog};
use collsel_profiles::{Match, Parameter, Profile};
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
        folder.run(&format!("{EXPLAIN} -c allreduce --profile site.yaml --operation {operation}"))
    };
    assert!(run("float").stdout.contains("\nring,"));
    assert!(run("ordered").stderr.contains("ring does not fit"));
}

#[test]
fn explain_speaks_for_this_machine() {
    let folder = Folder::new();
    let mut profile = Profile::parse(SITE, "").unwrap();
    profile.matches = Match::exactly(&collsel::detect_device());
    folder.write("here.yaml", &profile.to_yaml());
    let run = folder.run(&format!("{EXPLAIN} -c bcast --profile ."));
    assert!(run.stdout.contains("\nsmp,profile: ./here.yaml"), "{run:?}");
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
fn explain_can_speak_for_another_device() {
    let folder = Folder::new();
    folder.write("site.yaml", &format!("{SITE}match: {{cpu: no such processor}}"));
    let line = format!("{EXPLAIN} -c bcast --profile .");
    assert!(folder.run(&line).stderr.starts_with("warning: no profile in . matches this device"));
    assert!(folder.run(&format!("{line} --device site")).stdout.contains("\nsmp,profile"));
    let run = folder.run(&format!("{EXPLAIN} -c bcast --device RDMA"));
    assert_eq!((run.status, &*run.stderr), (0, ""));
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
        let run = folder.run(&line);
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

#[test]
fn schedule_prints_the_ranks_asked_for() {
    let (folder, bcast) = (Folder::new(), Collective::Bcast);
    let run = folder.run("schedule -c bcast -a Binomial -l ABBA --bytes 64 --root 2 --ranks 3");
    let case = Case { root: 2, ..Case::even(bcast, 64) };
    let all = case.schedules(&Algorithm::fallback(bcast), &"4".parse().unwrap());
    let head = "bcast of 64 bytes, root 2, by binomial on ABBA\n\nrank 3, on node 0\n";
    assert_eq!((run.status, run.stdout), (0, format!("{head}{}", all[3])));

    let run = folder.run("schedule -c gatherv -a linear -l 3+1 --skew 7 --in-place");
    assert!(run.stdout.contains("in place, skewed with seed 7"), "{run:?}");
    assert_eq!(run.stdout.matches(", on node ").count(), 4);
}

#[test]
fn schedule_serves_the_whole_catalog() {
    let folder = Folder::new();
    for collective in Collective::ALL {
        for entry in &catalog::entries(collective)[1..] {
            let layout = if entry.restrictions.one_node { "3" } else { "2+1" };
            let run =
                folder.run(&format!("schedule -c {collective} -a {} -l {layout}", entry.name));
            assert!(run.status == 0 && run.stdout.contains("\nrank 2, on node "), "{run:?}");
        }
    }
}

#[test]
fn schedule_writes_traces_and_their_list() {
    let folder = Folder::new();
    let run = folder.run("schedule -c bcast -a linear -l 2x1 --bytes 64 --simgrid new/traces");
    assert_eq!((run.status, &*run.stdout), (0, ""));
    let list = fs::read_to_string(folder.0.path().join("new/traces/list.txt")).unwrap();
    let traces: Vec<_> = list.lines().map(|path| fs::read_to_string(path).unwrap()).collect();
    let sender = "0 init\n0 isend 1 0 64 6\n0 wait 0 1 0\n0 finalize\n";
    assert_eq!(traces, [sender, "1 init\n1 irecv 0 0 64 6\n1 wait 0 1 0\n1 finalize\n"]);
    assert_eq!(folder.run("schedule -c bcast -a linear -l 2 --simgrid site.yaml").status, 1);
}

#[test]
fn schedule_refuses_bad_input() {
    let folder = Folder::new();
    for (line, message) in [
        ("allreduce -a rng -l 2", "did you mean \"ring\""),
        ("allreduce -a native -l 2", "native has no schedule"),
        ("allreduce -a shared_direct -l 2x2", "needs all ranks on one node"),
        ("allreduce -a ring -l 2x", "bad layout"),
        ("allreduce -a ring -l 2 --root 1", "allreduce has no root"),
        ("allreduce -a ring -l 2 --skew 1", "always even"),
        ("allreduce -a ring -l 2 --ranks 0,2", "--ranks: the layout has no rank 2"),
        ("allreduce -a ring -l 2 --element-bytes 0", "use a divisor of 1024"),
        ("bcast -a linear -l 2 --root 2", "--root: the layout has no rank 2"),
        ("bcast -a linear -l 2 --in-place", "bcast has no such form"),
        ("bcast -a linear -l 2 --bytes 1025GiB", "at most 1TiB"),
        ("gatherv -a linear -l 1025", "at most 1024"),
        ("bcast -a chain(segment=1) -l 2 --bytes 1GiB --simgrid t", "more than 8388608 steps"),
    ] {
        let run = folder.run(&format!("schedule -c {line}"));
        assert_eq!((run.status, &*run.stdout), (2, ""), "{line}");
        assert!(run.stderr.contains(message), "{line}: {run:?}");
    }
}
