use std::fs;

use collsel_algorithms::Collective;
use tempfile::TempDir;

use super::*;

const CLEAN: &str = "\
collective,nodes,ranks_per_node,bytes,algorithm,time_us,device,launch,visit,stage,hop_ns
bcast,4,2,1024,native,8.5,milan,monday,1,racing,40
bcast,4,2,1024,ring,4.25,milan,monday,2,confirming,
bcast,4,2,1024,\"smp(a=1,b=2)\",3,milan,monday,1,racing,40
bcast,4,2,1024,native,7.5,milan,monday,1,racing,40
";

const PLAIN: &str = "collective,nodes,ranks_per_node,bytes,algorithm,time_us\nscan,1,2,8,ring,2\n";

/// Hands `read` the files 0.csv, 1.csv and so on, and leaves their folder out of its error.
fn with_files<T>(
    contents: &[impl AsRef<[u8]>],
    read: impl FnOnce(&[PathBuf]) -> Result<T>,
) -> Result<T, String> {
    let folder = TempDir::new().unwrap();
    let paths: Vec<_> =
        (0..contents.len()).map(|i| folder.path().join(format!("{i}.csv"))).collect();
    paths.iter().zip(contents).for_each(|(path, content)| fs::write(path, content).unwrap());
    read(&paths).map_err(|error| {
        assert!(error.is_bad_input());
        error.to_string().replace(&format!("{}/", folder.path().display()), "")
    })
}

fn read(content: impl AsRef<[u8]>) -> Result<Records, String> {
    with_files(&[content], Records::read)
}

#[test]
fn rows_are_grouped_into_visits() {
    let records = read(CLEAN).unwrap();
    assert_eq!(records.names, ["native", "ring", "smp(a=1,b=2)"].map(|it| it.parse().unwrap()));
    assert_eq!(records.launches, [Launch { name: "monday".into(), device: Some("milan".into()) }]);
    let visit = |stage, hop_ns, series| RecordedVisit {
        habit: Habit::Fresh,
        control_us: vec![],
        shape: Shape { nodes: 4, ranks_per_node: 2 },
        cell: Cell { collective: Collective::Bcast, bytes: 1024 },
        launch: 0,
        is_numbered: true,
        stage: Some(stage),
        hop_ns,
        series,
    };
    let expected = [
        visit(Stage::Racing, Some(40.0), vec![(0, vec![8.5, 7.5]), (2, vec![3.0])]),
        visit(Stage::Confirming, None, vec![(1, vec![4.25])]),
    ];
    assert_eq!(records.visits().collect::<Vec<_>>(), expected);
    let unknown = read(CLEAN.replace("racing", "resting")).unwrap();
    assert_eq!(unknown.visits().next().unwrap().stage, None);
}

#[test]
fn a_launch_spans_files_only_by_name_and_device() {
    let files = [CLEAN, CLEAN, &CLEAN.replace("milan", "rome"), PLAIN, PLAIN];
    let records =
        with_files(&files, |paths| Records::read(&[paths, &paths[..1]].concat())).unwrap();
    let visits: Vec<_> =
        records.visits().map(|it| (it.launch, it.is_numbered, it.series[0].1.len())).collect();
    let numbered = [(0, true, 4), (0, true, 2), (1, true, 2), (1, true, 1)];
    assert_eq!(visits, [&numbered[..], &[(2, false, 1), (3, false, 1)]].concat());
    assert!(records.launches[3].name.ends_with("4.csv") && records.launches[3].device.is_none());
    assert!(records.warnings[0].ends_with("0.csv: given twice, and read once"));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let (first, others) = rows.split_once('\n').unwrap();
    let rotate =
        |line: &str| line.split_once(',').map(|(a, rest)| format!("{rest},{a}\n")).unwrap();
    let rotated: String = [header].into_iter().chain(others.lines()).map(rotate).collect();
    let marked = format!("\u{feff}{CLEAN}");
    let texts = [
        marked.clone(),
        CLEAN.trim_end().into(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n \n,,,\n\n"),
        CLEAN.replace(',', " ,\t "),
        CLEAN.replace('\n', "\n # 5\" of rain\n\"# a, b\",,\n"),
        CLEAN.replace('\n', ",\"two\nlines\"\n"),
        CLEAN.replace("bcast", "\"BCAST\"").replace("ranks_per_node", "Ranks per Node"),
        CLEAN.replace("4,2,1024,native", "4.0,2,1 KiB,Native").replace("8.5", "0.85E+1"),
        format!("{header}\n{first}\n\u{feff}{rotated}"),
    ];
    let wide = [u16::to_le_bytes, u16::to_be_bytes]
        .map(|to_bytes| marked.encode_utf16().flat_map(to_bytes).collect());
    let latin = [b"# caf\xe9\n", CLEAN.as_bytes()].concat();
    let clean = Ok(read(CLEAN).unwrap());
    for bytes in texts.map(String::into_bytes).into_iter().chain(wide).chain([latin]) {
        assert_eq!(read(&bytes), clean, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn semicolons_and_tabs_separate_as_commas_do() {
    let clean = Ok(read(CLEAN).unwrap());
    for separator in [b';', b'\t'] {
        let save = |mark| {
            let mut sheet = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
            for row in
                csv::ReaderBuilder::new().has_headers(false).from_reader(CLEAN.as_bytes()).records()
            {
                // The first column is empty, as a data frame leaves it.
                let row = row.unwrap();
                let cells = [""].into_iter().chain(&row);
                sheet.write_record(cells.map(|it| it.replace('.', mark))).unwrap();
            }
            String::from_utf8(sheet.into_inner().unwrap()).unwrap()
        };
        let named = format!("sep={}\n# a, b, c\n{}", char::from(separator), save(","));
        for text in [save("."), save(","), named] {
            assert_eq!(read(&text), clean, "{text}");
        }
        let mixed = read(save(".").replace("4.25", "4,250")).unwrap_err();
        assert!(mixed.contains("one decimal mark throughout"), "{mixed}");
    }
}

#[test]
fn each_fault_is_named_with_its_line() {
    let long = "x".repeat(lines::MAX_ROW_BYTES);
    let faults = [
        ("4.25", "-1", "0.csv:5: time_us cannot be \"-1\"; expected a finite number from 0"),
        ("4.25", "NaN", "0.csv:5: time_us cannot be \"NaN\""),
        ("4.25", "1e39", "0.csv:5: time_us cannot be \"1e39\""),
        ("4.25", "", "0.csv:5: time_us cannot be \"\""),
        ("4.25", "\"4,25\"", "such as 12.5, with no decimal or grouping comma"),
        ("8.5", "8,5", "0.csv:3: the header has 11 fields and this row 12; write numbers with no"),
        ("confirming,", "confirming", "0.csv:5: the header has 11 fields and this row 10"),
        (",", "|", "0.csv:1: the fields of this row are separated by bars"),
        ("time_us", "time", "has no column time_us; it needs collective,"),
        ("stage", "Bytes", "0.csv:1: two columns are named bytes"),
        ("bcast", "bcst", "0.csv:3: unknown collective \"bcst\"; did you mean \"bcast\"?"),
        (",4,", ",0,", "0.csv:3: nodes cannot be \"0\""),
        (",4,", ",4000000000,", "0.csv:3: layout 4000000000x2 is over MPI's"),
        ("1024", "1.000", "0.csv:3: bytes cannot be \"1.000\""),
        (",ring", ",ring(", "0.csv:5: bad algorithm name"),
        ("2)\"", "2)", "0.csv:7: a quote is never closed"),
        ("milan", "mil\u{fffd}n", "0.csv:3: device is not valid text; save the file as UTF-8"),
        ("4.25", &long, "0.csv:5: the row is over the limit of 64KiB"),
        (CLEAN, "", "0.csv: no rows"),
    ];
    for ending in ["\n\n", "\r\n# note\r\n"] {
        for (old, new, expected) in faults {
            let message = read(CLEAN.replace(old, new).replace('\n', ending)).unwrap_err();
            assert!(message.contains(expected), "{expected}: {message}");
        }
    }
}

#[test]
fn a_torn_last_row_is_dropped_only_from_what_tune_wrote() {
    let row = "bcast,4,2,1024,\"smp(a=1,b=3)\",3.5,milan,monday,3,racing,";
    for length in 1..row.len() {
        let mut records = read(format!("{CLEAN}{}", &row[..length])).unwrap();
        assert!(records.warnings.remove(0).contains("0.csv:6: the last row is incomplete"));
        assert_eq!(Ok(records), read(CLEAN));
    }
    assert_eq!(read(format!("{CLEAN}{row}")).unwrap().visits().count(), 3);
    assert!(read(format!("{PLAIN}scan,1")).unwrap_err().starts_with("0.csv:3: the header has 6"));
    assert!(read(CLEAN.replace("2)\"", "2)").trim_end()).unwrap_err().contains("never closed"));
}

/// One visit as `tune` writes it. No two samples are equal.
fn tuned_rows() -> Vec<String> {
    let names = ["native", "\"smp(a=1,b=2)\"", "ring"].into_iter().flat_map(|name| [name; 3]);
    let rest = "milan-tcp,2026-01-01T00:00:00.123Z+1,17,racing,40";
    names.zip(1..).map(|(name, i)| format!("allgather,4,2,1024,{name},{i}.{i}5,{rest}\n")).collect()
}

#[test]
fn a_buffer_that_was_written_twice_costs_one_row_wherever_the_disk_filled() {
    let (header, rows) = (COLUMNS[..FIRST_COLUMNS].join(",") + "\n", tuned_rows());
    let all = rows.concat();
    let within = |row: usize| rows[..row].concat().len()..rows[..=row].concat().len();
    let samples = |records: &Records| -> Vec<_> {
        let series = records.visits().flat_map(|visit| visit.series);
        series.map(|(name, times)| (records.names[name].clone(), times)).collect()
    };
    let clean = samples(&read(format!("{header}{all}")).unwrap());
    // The buffer begins with a row, or in the middle of one.
    for (first, torn) in [(0, 4), (3, 7)] {
        for (start, end) in
            within(first).step_by(5).flat_map(|i| within(torn).skip(1).map(move |j| (i, j)))
        {
            let text = format!("{header}{}{}", &all[..end], &all[start..]);
            let joined = text.lines().nth(torn + 1).unwrap();
            // Parts that meet at the same place of their rows may well make a sound row.
            let fields = Vec::from_iter(joined.split(','));
            let is_sound = rows.iter().any(|row| {
                let own = Vec::from_iter(row.trim_end().split(','));
                let time = own.len() - 6;
                own.len() == fields.len()
                    && (0..own.len()).all(|i| i == time || own[i] == fields[i])
                    && fields[time].parse::<f64>().is_ok()
            });
            if !is_sound {
                let records = read(&text).unwrap_or_else(|error| panic!("{joined}: {error}"));
                assert_eq!(samples(&records), clean, "{joined}");
                let [warning] = &records.warnings[..] else { panic!("{joined}") };
                let (line, repeats) = (torn + 2, torn - first - 1);
                assert!(warning.contains(&format!("0.csv:{line}: the line is not one whole row")));
                assert!(warning.contains(&format!("the next {repeats} rows")), "{warning}");
            }
        }
    }
}

#[test]
fn whole_rows_of_tunes_are_never_taken_for_damage() {
    let (header, rows) = (COLUMNS[..FIRST_COLUMNS].join(",") + "\n", tuned_rows());
    let later: Vec<_> = rows.iter().map(|row| row.replace(",17,", ",18,")).collect();
    let mut pool = [&rows[..], &rows[..], &later[..]].concat();
    pool.extend([",,,\n", "\"# a, b\",,\n", "# note\n"].map(String::from));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        random.shuffle(&mut pool);
        let records = read(format!("{header}{}{PLAIN}", pool.concat())).unwrap();
        assert_eq!((records.samples.len(), records.warnings), (3 * rows.len() + 1, vec![]));
    }
}

#[test]
fn each_limit_admits_its_number_and_no_more() {
    let exact = Limits { rows: 4, visits: 2, names: 3, launches: 1, label_bytes: 33 };
    let read = |limits| with_files(&[CLEAN], |paths| Intake::read(paths, limits));
    read(exact).unwrap();
    for (limits, expected) in [
        (Limits { rows: 3, ..exact }, "0.csv:5: over the limit of 3 rows"),
        (Limits { visits: 1, ..exact }, "0.csv:3: over the limit of 1 visits"),
        (Limits { names: 2, ..exact }, "0.csv:4: over the limit of 2 algorithms"),
        (Limits { launches: 0, ..exact }, "0.csv:2: over the limit of 0 launches"),
        (Limits { label_bytes: 32, ..exact }, "0.csv:4: over the limit of 32 bytes"),
    ] {
        assert!(read(limits).unwrap_err().starts_with(expected), "{expected}");
    }
    let sparse = with_files(&[""], |paths| {
        fs::File::create(&paths[0]).unwrap().set_len((64 << 20) + 1).unwrap();
        read_trace(&paths[0])
    });
    assert!(sparse.unwrap_err().ends_with("larger than the limit of 64MiB"));
}

#[test]
fn a_trace_gives_calls_and_their_time() {
    let read = |text: &str| with_files(&[text], |paths| read_trace(&paths[0]));
    let text =
        "collective,nodes,ranks_per_node,bytes,algorithm,Calls,time_us\r\nscan,1,2,8,ring,70,1.1";
    let expected = TraceRow {
        shape: Shape { nodes: 1, ranks_per_node: 2 },
        cell: Cell { collective: Collective::Scan, bytes: 8 },
        algorithm: "ring".parse().unwrap(),
        calls: 70,
        time_us: 1.1,
    };
    assert_eq!(read(text), Ok(vec![expected]));
    assert!(read(PLAIN).unwrap_err().contains("has no column calls"));
    assert!(read(text.lines().next().unwrap()).unwrap_err().contains("has no calls"));
}
