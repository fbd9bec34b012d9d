//! `collsel schedule`.

use std::fs;

use collsel_algorithms::{Algorithm, Case, Collective, catalog};

use crate::Folder;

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
