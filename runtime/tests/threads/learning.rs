//! `Options::learn`, on threads.

use collsel::algorithms::Collective::Allreduce;
use collsel::{Options, testing};
use collsel_records::Records;

use crate::check_allreduce;

#[test]
fn jobs_that_share_a_folder_lose_none_of_each_others_visits() {
    let folder = tempfile::tempdir().unwrap();
    let job = || {
        let options = Options::new().ignore_environment().learn(folder.path());
        testing::run_with("2+1", options, |comm| {
            (0..400).for_each(|turn| check_allreduce(comm, 4096 + turn % 3))
        });
    };
    std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(job))));
    let file = folder.path().join("measurements.csv");
    let records = Records::read(std::slice::from_ref(&file)).unwrap();
    assert_eq!((records.launches.len(), &records.warnings[..]), (3, &[][..]));
    assert!(records.names.len() > 1 && records.visits().all(|it| it.cell.collective == Allreduce));
    // Each job numbers its visits from 1, so a gap would show a loss.
    let text = std::fs::read_to_string(file).unwrap();
    for launch in &records.launches {
        let numbers = text
            .lines()
            .filter_map(|line| line.split_once(&launch.name)?.1.split(',').nth(1)?.parse().ok());
        let numbers: std::collections::BTreeSet<usize> = numbers.collect();
        assert!(numbers.iter().copied().eq(1..=numbers.len()), "{numbers:?}");
    }
}
