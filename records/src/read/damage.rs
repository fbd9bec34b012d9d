//! Finds the lines of a journal that a failed write has spoiled.
//!
//! A buffered writer that meets a full disk leaves half a row, and may then write its whole buffer
//! again. That joins the start of one row to the end of another, and repeats the rows in between.

use std::collections::VecDeque;
use std::io;

use collsel_algorithms::Collective;
use jiff::Timestamp;

use super::lines::Lines;
use super::values::ALGORITHM;

/// More rows than such a buffer holds.
const RECENT_ROWS: usize = 256;
/// More than two rows of a journal.
const MAX_JOINED_BYTES: usize = 2048;

/// The columns that matter in a file that `tune` adds rows to.
#[derive(Clone, Copy)]
pub(crate) struct Journal {
    /// Those that tell it from another program's file: the launch, and one more.
    pub marks: [usize; 2],
    /// The one that holds a sample, if any.
    pub sample: Option<usize>,
    /// How many the first version of the file has.
    pub least_width: usize,
}

/// What a line is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    /// For the parser to judge.
    Unharmed,
    Damaged,
    /// A second copy of a row from before the damaged line.
    Repeated,
}

/// Follows the lines under a header that is as `tune` writes it.
pub(super) struct Inspector {
    journal: Journal,
    width: usize,
    /// The latest rows.
    recent: VecDeque<Vec<u8>>,
    /// Those that may yet be repeated.
    repeatable: Vec<Vec<u8>>,
    is_after_damage: bool,
}

impl Inspector {
    pub fn new(journal: Journal, width: usize) -> Self {
        let (recent, repeatable) = Default::default();
        Self { journal, width, recent, repeatable, is_after_damage: false }
    }

    /// Judges the current line, which is neither blank nor a comment.
    pub fn judge(&mut self, lines: &mut Lines) -> io::Result<Verdict> {
        let line = lines.text.trim_ascii();
        if let Some(index) = self.repeatable.iter().position(|row| row == line) {
            self.repeatable.swap_remove(index);
            return Ok(Verdict::Repeated);
        }
        self.repeatable.clear();
        if line.len() > MAX_JOINED_BYTES {
            return Ok(Verdict::Unharmed);
        }
        let is_row = self.is_row(line);
        self.is_after_damage = if !is_row {
            self.ends_in_a_row(line) || lines.is_ended && self.is_fragment(line)
        } else if !names_a_collective(line) && self.ends_in_a_row(line) {
            true
        } else if let Some(suspect) = self.spliced_field(line) {
            self.is_confirmed(suspect, lines)?
        } else {
            false
        };
        if self.is_after_damage {
            self.repeatable.extend(self.recent.iter().cloned());
            return Ok(Verdict::Damaged);
        }
        if is_row {
            if self.recent.len() == RECENT_ROWS {
                self.recent.pop_front();
            }
            self.recent.push_back(lines.text.trim_ascii().into());
        }
        Ok(Verdict::Unharmed)
    }

    fn is_row(&self, line: &[u8]) -> bool {
        !is_cut_short(line, self.width) && fields(line).skip(self.width).all(<[u8]>::is_empty)
    }

    /// Whether the line is the start of a row with a whole row joined to it.
    fn ends_in_a_row(&self, line: &[u8]) -> bool {
        (1..line.len())
            .map(|start| line.split_at(start))
            .any(|(head, tail)| names_a_collective(tail) && begins_a_row(head) && self.is_row(tail))
    }

    /// Whether a line that is no row is made of parts of rows, in the midst of `tune`'s own.
    fn is_fragment(&self, line: &[u8]) -> bool {
        let Some(last) = self.recent.back().filter(|_| !self.is_after_damage) else { return false };
        let is_header = fields(line).any(|field| field.eq_ignore_ascii_case(b"collective"));
        // The rows of a visit agree in all that follows the sample.
        let after_sample = self.journal.sample.map_or(0, |sample| sample + 1);
        let constant = fields(last).skip(after_sample).collect::<Vec<_>>().join(&b',');
        let mut splits = (0..line.len()).map(|start| line.split_at(start));
        let ends_alike = line.ends_with(&constant)
            || splits.any(|(head, tail)| begins_a_row(head) && last.ends_with(tail));
        let is_blank = fields(line).all(<[u8]>::is_empty) || line.starts_with(b"\"#");
        (begins_a_row(line) || ends_alike) && !is_header && !is_blank && self.is_tunes(last)
    }

    /// The one column in which the row is unlike the last, apart from a sound sample. If two rows
    /// were joined within one field, the result has the right width and only that field shows it.
    fn spliced_field(&self, line: &[u8]) -> Option<usize> {
        let (last, sample) = (self.recent.back()?, self.journal.sample?);
        let is_number = |field| str::from_utf8(field).is_ok_and(|it| it.parse::<f32>().is_ok());
        let mut unlike = (fields(line).zip(fields(last)).enumerate())
            .filter(|&(column, (own, last))| own != last && !(column == sample && is_number(own)))
            .map(|(column, _)| column);
        match [unlike.next()?, unlike.next().unwrap_or(ALGORITHM)] {
            [column, ALGORITHM] | [ALGORITHM, column] if unlike.next().is_none() => Some(column),
            _ => None,
        }
    }

    /// Whether the field's value is new, is made of its neighbours' values, and is followed by a
    /// repeated row. `tune` never goes back to an algorithm or a visit that it has left.
    fn is_confirmed(&self, column: usize, lines: &mut Lines) -> io::Result<bool> {
        let own = field(lines.text.trim_ascii(), column).to_vec();
        let (last, next) = (self.recent.back().expect("a last row"), lines.peek()?.trim_ascii());
        let head = own.iter().zip(field(last, column)).take_while(|(a, b)| a == b);
        let tail = own.iter().rev().zip(field(next, column).iter().rev());
        let is_splice = head.count() + tail.take_while(|(a, b)| a == b).count() >= own.len();
        Ok(field(next, column) != own
            && (is_splice || Some(column) == self.journal.sample)
            && self.recent.iter().any(|row| row == next)
            && self.is_tunes(last)
            && (column != ALGORITHM || self.recent.iter().all(|row| field(row, column) != own)))
    }

    /// `tune` names a launch by its time.
    fn is_tunes(&self, row: &[u8]) -> bool {
        let launch = String::from_utf8_lossy(field(row, self.journal.marks[0]));
        launch.split_inclusive('Z').next().is_some_and(|time| time.parse::<Timestamp>().is_ok())
    }
}

/// Whether the text is the start of a row, or more.
pub(crate) fn begins_a_row(text: &[u8]) -> bool {
    names_a_collective(text)
        || Collective::ALL.iter().any(|it| it.name().as_bytes().starts_with(text))
}

/// Whether a line has too few fields, or ends inside quotes.
pub(crate) fn is_cut_short(line: &[u8], width: usize) -> bool {
    fields(line).count() < width || line.iter().filter(|&&byte| byte == b'"').count() % 2 == 1
}

fn names_a_collective(text: &[u8]) -> bool {
    let after = |it: &Collective| text.strip_prefix(it.name().as_bytes())?.strip_prefix(b",");
    Collective::ALL.iter().find_map(after).is_some()
}

/// The fields of one line, with their quotes. A CSV parser would read on past a quote left open.
fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut is_quoted = false;
    line.split(move |&byte| {
        is_quoted ^= byte == b'"';
        byte == b',' && !is_quoted
    })
}

fn field(line: &[u8], column: usize) -> &[u8] {
    fields(line).nth(column).unwrap_or_default()
}
