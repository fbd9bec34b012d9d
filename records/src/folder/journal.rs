//! Adding rows to a CSV file, so that it only ever holds whole ones.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

use crate::read::{begins_a_row, is_cut_short};

/// No row that a run writes is longer.
pub(super) const MAX_ROW_BYTES: u64 = 4096;

/// Rows that are yet to be added.
pub(super) type Rows = csv::Writer<Vec<u8>>;

/// Adds all the rows to a file that is open for appending or, as on a full disk, none.
pub(super) fn append(mut file: &File, rows: Rows) -> io::Result<()> {
    let (rows, length) = (rows.into_inner().map_err(|it| it.into_error())?, file.metadata()?.len());
    file.write_all(&rows).inspect_err(|_| {
        // If this fails too, the next run mends the last line.
        file.set_len(length).ok();
    })
}

/// Ends a last line that lacks its end, or removes it if a killed job wrote only a part of its
/// `width` fields.
pub(super) fn mend_last_line(mut file: &File, width: usize) -> io::Result<()> {
    let length = file.metadata()?.len();
    let mut tail = vec![0; length.min(MAX_ROW_BYTES) as usize];
    let start = length - tail.len() as u64;
    file.read_exact_at(&mut tail, start)?;
    match tail.rsplit(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default() {
        [] => Ok(()),
        line if begins_a_row(line) && is_cut_short(line, width) => {
            file.set_len(length - line.len() as u64)
        }
        _ => writeln!(file),
    }
}
