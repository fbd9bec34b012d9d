use super::*;
use crate::{Drift, Records, Snapshot};

const OSU: &str = "\
srun: job 17 queued and waiting for resources

# OSU MPI All-to-All Personalized Exchange Latency Test v7.3
# Datatype: MPI_CHAR.
# Size       Avg Latency(us)
8                       1.25
3 more processes have sent help message help-mpi-btl-base.txt
1024                   12.50
";

const OSU_FULL: &str = "\
# OSU MPI-CUDA Reduce_scatter Latency Test v5.6.2
# Size       Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations
64                      2.00              1.00              3.00        1000
# OSU MPI Barrier Latency Test v5.6.2
# Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations
             0.50              0.40              0.60        1000
# OSU MPI Non-blocking Allreduce Latency Test v5.6.2
# Size           Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)
4                       5.00              3.00              2.00              0.00
";

const IMB: &str = "\
# List of Benchmarks to run:
# Bcast
# Benchmarking Bcast
# #processes = 2
# ( 2 additional processes waiting in MPI_Barrier)
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
            8         1000         0.10         0.30         0.20
# Benchmarking Bcast
# #processes = 4
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
            0         1000         0.01         0.03         0.02
            8         1000         0.20         0.60         0.40
           16 time-out.; Time limit (secs_per_sample * msg_sizes_list_len) is over
# Benchmarking Barrier
# #processes = 4
 #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
         1000         0.70         0.90         0.80
";

fn read(text: &str, statistic: Statistic) -> Result<Benchmarked> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let (algorithm, shape) =
        ("openmpi.chain(fanout=2,segment=8KiB)".parse().unwrap(), "2x2".parse().unwrap());
    Benchmarked::read(
        &[file.path().into()],
        Provenance { algorithm, shape, device: None, statistic },
    )
}

fn rows(text: &str) -> Vec<String> {
    let rows = read(text, Statistic::Max).unwrap().rows.into_iter();
    rows.map(|(cell, us, statistic)| {
        format!("{} {} {us} {statistic:?}", cell.collective, cell.bytes)
    })
    .collect()
}

#[test]
fn each_suite_gives_its_rows_of_blocking_collectives() {
    assert_eq!(rows(OSU), ["alltoall 8 1.25 Avg", "alltoall 1024 12.5 Avg"]);
    assert_eq!(rows(OSU_FULL), ["reduce_scatter 16 3 Max", "barrier 0 0.6 Max"]);
    assert_eq!(rows(IMB), ["bcast 8 0.6 Max", "barrier 0 0.9 Max"]);
    assert_eq!(read(IMB, Statistic::Avg).unwrap().rows[0].1, 0.4);
    for (text, why) in
        [(IMB, ":7: 1 row left out: 2 processes ran"), (OSU_FULL, "no blocking collective")]
    {
        let warnings = read(text, Statistic::Max).unwrap().warnings;
        assert!(matches!(&warnings[..], [it] if it.contains(why)), "{warnings:?}");
    }
}

#[test]
fn tags_line_endings_and_other_runs_change_nothing() {
    for clean in [OSU, OSU_FULL, IMB] {
        for tag in ["[1,0]<stdout>:", "[0] ", "  0: "] {
            let tagged = String::from_iter(clean.lines().map(|line| format!("{tag}{line}\r\n")));
            assert_eq!(rows(&tagged), rows(clean), "{tag}");
        }
        assert_eq!(rows(clean.trim_end()), rows(clean));
    }
    assert_eq!(rows(&[IMB, OSU_FULL, IMB].concat()), [IMB, OSU_FULL, IMB].map(rows).concat());
}

#[test]
fn tables_of_other_libraries_are_left_out() {
    for library in ["NCCL-CUDA", "OpenSHMEM"] {
        assert_eq!(
            rows(&[OSU, &OSU.replace("MPI All", &format!("{library} All"))].concat()),
            rows(OSU)
        );
    }
}

#[test]
fn imb_counted_all_blocks_of_a_reduce_scatter_until_2018() {
    let table = IMB.replace("Bcast", "Reduce_scatter");
    for (banner, bytes) in
        [("Benchmark Suite V3.2.4", 2), ("Benchmarks 2018 Update 1", 2), ("Benchmarks 2021.10", 8)]
    {
        let text = format!("#    Intel (R) MPI {banner}, MPI-1 part\n{table}");
        assert_eq!(rows(&text)[0], format!("reduce_scatter {bytes} 0.6 Max"));
    }
}

#[test]
fn the_two_statistics_never_meet() {
    let both = [OSU, IMB].concat();
    assert!(read(&both, Statistic::Max).is_err() && read(&both, Statistic::Avg).is_ok());
    let folder = tempfile::tempdir().unwrap();
    let paths = [Statistic::Max, Statistic::Avg].map(|statistic| {
        let path = folder.path().join(format!("{statistic:?}.csv"));
        read(IMB, statistic).unwrap().save(&path).unwrap();
        path
    });
    assert!(Records::read(&paths).unwrap_err().is_bad_input());
    let [max, avg] = paths.map(|path| Snapshot::open(&path).unwrap());
    assert!(Drift::between(&max, &avg, 0.0).is_err() && Drift::between(&avg, &avg, 0.0).is_ok());
}

#[test]
fn output_that_is_cut_anywhere_gives_no_wrong_row() {
    for whole in [OSU, OSU_FULL, IMB] {
        let all = read(whole, Statistic::Max).unwrap().rows;
        for end in 0..whole.len() {
            match read(&whole[..end], Statistic::Max) {
                Ok(part) => assert!(all.starts_with(&part.rows), "{}", &whole[..end]),
                Err(error) => assert!(error.is_bad_input()),
            }
        }
    }
}

#[test]
fn an_import_reads_back_and_spares_what_tune_measured() {
    let folder = tempfile::tempdir().unwrap();
    let (path, imported) = (folder.path().join("osu.csv"), read(OSU, Statistic::Max).unwrap());
    (0..2).for_each(|_| imported.save(&path).unwrap());
    let records = Records::read(std::slice::from_ref(&path)).unwrap();
    assert_eq!(records.names, std::slice::from_ref(&imported.provenance.algorithm));
    assert_eq!(Vec::from_iter(records.visits().map(|it| it.series[0].1[0])), [1.25, 12.5]);
    std::fs::write(&path, COLUMNS.join(",")).unwrap();
    assert!(imported.save(&path).unwrap_err().is_bad_input());
}
