//! CSV as people really save it, one row at a time, with columns found by name.

use std::cell::Cell;
use std::fmt::Display;
use std::io;
use std::path::Path;

use collsel_algorithms::Bytes;
use csv_core::ReadFieldResult;

use super::damage::{Inspector, Journal, Verdict};
use super::lines::{Lines, MAX_ROW_BYTES};
use crate::{Error, Result};

/// The most damaged lines that are left out of one file.
const MAX_DAMAGED_LINES: usize = 1000;

/// What spreadsheets put between fields.
const SEPARATORS: [(u8, &str); 3] = [(b',', "commas"), (b';', "semicolons"), (b'\t', "tabs")];

/// One kind of CSV file. A column is known by its index in `columns`.
pub(crate) struct Format {
    /// Completes "cannot read ...".
    pub what: &'static str,
    pub columns: &'static [&'static str],
    /// How many of the first columns a file must have.
    pub required: usize,
    /// Set if a killed job or a full disk may have left such a file with parts of rows.
    pub journal: Option<Journal>,
    pub max_bytes: usize,
}

/// A file, and the row that has been reached.
pub(crate) struct Table<'a> {
    path: &'a Path,
    format: &'static Format,
    lines: Lines,
    parser: csv_core::Reader,
    /// What stands between fields: the first of [`SEPARATORS`] in the first header.
    separator: u8,
    /// The decimal mark that the file's times have had so far.
    decimal_mark: Cell<Option<char>>,
    /// The line on which the row begins.
    line: usize,
    /// The row's fields, unquoted and back to back, and where each one ends.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    is_quote_open: bool,
    /// Each column's field under the latest header; empty before the first.
    positions: Vec<Option<usize>>,
    /// The fields of that header, up to the last that has a name.
    width: usize,
    /// Present under a header that is as `tune` writes it.
    inspector: Option<Inspector>,
    /// The warning about each line that was left out, and how many repeated rows followed it.
    left_out: Vec<(String, usize)>,
}

impl<'a> Table<'a> {
    pub fn open(path: &'a Path, format: &'static Format) -> Result<Self> {
        Ok(Self {
            path,
            format,
            lines: Lines::open(path, format.max_bytes).map_err(|e| unreadable(path, format, e))?,
            parser: csv_core::Reader::new(),
            separator: b',',
            decimal_mark: Cell::new(None),
            line: 0,
            bytes: vec![0; MAX_ROW_BYTES + 2],
            ends: Vec::new(),
            is_quote_open: false,
            positions: Vec::new(),
            width: 0,
            inspector: None,
            left_out: Vec::new(),
        })
    }

    /// Moves to the next row of data, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        while self.split_row()? {
            let filled = self.fields().rposition(|field| !field.is_empty()).map_or(0, |i| i + 1);
            // A spreadsheet puts quotes round a comment that has a comma.
            if !self.is_quote_open && (filled == 0 || self.field(0).starts_with(b"#")) {
                continue;
            }
            if self.is_torn() {
                self.leave_out("the last row is incomplete")?;
            } else if self.is_quote_open {
                return Err(self.fault("a quote is never closed; add or remove one"));
            } else if self.positions.is_empty() || self.is_header() {
                self.read_header(filled)?;
            } else {
                return self.check_width(filled).map(|()| true);
            }
        }
        if self.positions.is_empty() {
            let (path, header) = (self.path.display(), self.header());
            return Err(Error::BadInput(format!("{path}: no rows; the first must be {header}")));
        }
        Ok(false)
    }

    /// Notes that the row is not used, and `why`.
    pub fn leave_out(&mut self, why: &str) -> Result<()> {
        if self.left_out.len() == MAX_DAMAGED_LINES {
            let limit = format!("over the limit of {MAX_DAMAGED_LINES} damaged lines");
            return Err(self.fault(format!("{why}, which is {limit}; remove them")));
        }
        self.left_out.push((self.fault(format!("{why}, and is left out")).to_string(), 0));
        Ok(())
    }

    /// What has been left out.
    pub fn warnings(self) -> impl Iterator<Item = String> + use<> {
        self.left_out.into_iter().map(|(warning, repeats)| match repeats {
            0 => warning,
            1 => format!("{warning}; so is the next row, which repeats an earlier one"),
            _ => format!("{warning}; so are the next {repeats} rows, which repeat earlier ones"),
        })
    }

    /// Whether the latest header has a column.
    pub fn has(&self, column: usize) -> bool {
        matches!(self.positions.get(column), Some(Some(_)))
    }

    /// The row's value in a column, trimmed; empty if the file lacks the column.
    pub fn text(&self, column: usize) -> Result<&str> {
        let field = self.positions[column].map_or(&[][..], |index| self.field(index));
        let text = str::from_utf8(field).ok().filter(|text| !text.contains('\u{fffd}'));
        text.map(str::trim).ok_or_else(|| {
            let name = self.format.columns[column];
            self.fault(format!("{name} is not valid text; save the file as UTF-8"))
        })
    }

    /// The row's value in a column, which `parse` must accept.
    pub fn value<T>(
        &self,
        column: usize,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T> {
        let text = self.text(column)?;
        parse(text).ok_or_else(|| {
            let hint = match (text.contains(','), self.separator) {
                (true, b',') => ", with no decimal or grouping comma",
                (true, _) => ", with no grouping, and one decimal mark throughout the file",
                _ if self.decimal_mark.get() == Some(',') => {
                    ", with one decimal mark throughout the file"
                }
                _ => "",
            };
            let (name, text) = (self.format.columns[column], quote(text));
            self.fault(format!("{name} cannot be {text}; expected {expected}{hint}"))
        })
    }

    /// A decimal number. Where commas do not separate fields, they may be the decimal mark.
    pub fn decimal(&self, text: &str) -> Option<f64> {
        let mark = text.chars().find(|c| matches!(c, '.' | ','));
        let usual =
            if self.separator == b',' { Some('.') } else { self.decimal_mark.get().or(mark) };
        self.decimal_mark.set(usual);
        match mark {
            Some(_) if mark != usual => None,
            Some(',') => text.replace(',', ".").parse().ok(),
            _ => text.parse().ok(),
        }
    }

    /// An error at the row.
    pub fn fault(&self, message: impl Display) -> Error {
        Error::BadInput(format!("{}:{}: {message}", self.path.display(), self.line))
    }

    /// Reads the fields of the next row that is not blank or a comment.
    fn split_row(&mut self) -> Result<bool> {
        self.ends.clear();
        self.is_quote_open = false;
        let (mut row_bytes, mut length) = (0, 0);
        while self.lines.advance().map_err(|error| unreadable(self.path, self.format, error))? {
            if !self.is_quote_open {
                (self.line, row_bytes) = (self.lines.number, 0);
                if self.skips_damage()? {
                    continue;
                }
            }
            let mut rest = &self.lines.text[..];
            row_bytes += rest.len();
            if row_bytes > MAX_ROW_BYTES + 1 {
                let doubt = if self.is_quote_open { "is a quote left open" } else { "is this CSV" };
                let limit = Bytes(MAX_ROW_BYTES);
                return Err(self.fault(format!("the row is over the limit of {limit}; {doubt}?")));
            }
            if !self.is_quote_open {
                // Files that were joined keep their byte-order marks.
                rest = rest.strip_prefix("\u{feff}".as_bytes()).unwrap_or(rest);
                if matches!(rest.trim_ascii_start(), [] | [b'#', ..]) {
                    continue;
                }
                if self.positions.is_empty() {
                    // Excel's line that names the separator.
                    if rest.trim_ascii_start().starts_with(b"sep=") {
                        continue;
                    }
                    let is_separator = |byte: &&u8| SEPARATORS.iter().any(|it| it.0 == **byte);
                    self.separator =
                        *rest.trim_ascii_start().iter().find(is_separator).unwrap_or(&b',');
                    self.parser = csv_core::ReaderBuilder::new().delimiter(self.separator).build();
                }
            }
            loop {
                // The parser would take a quote after a space for part of the value.
                while let ([blank @ (b' ' | b'\t'), after @ ..], false) = (rest, self.is_quote_open)
                    && *blank != self.separator
                {
                    rest = after;
                }
                let (result, taken, given) =
                    self.parser.read_field(rest, &mut self.bytes[length..]);
                (rest, length) = (&rest[taken..], length + given);
                self.is_quote_open = !matches!(result, ReadFieldResult::Field { .. });
                let ReadFieldResult::Field { record_end } = result else { break };
                self.ends.push(length);
                if record_end {
                    return Ok(true);
                }
            }
            if !self.lines.is_ended {
                break;
            }
        }
        Ok(self.is_quote_open)
    }

    /// Whether a failed write has made the current line, which is then left out.
    fn skips_damage(&mut self) -> Result<bool> {
        let is_data = !matches!(self.lines.text.trim_ascii_start(), [] | [b'#', ..]);
        let Some(inspector) = self.inspector.as_mut().filter(|_| is_data) else { return Ok(false) };
        let verdict = inspector.judge(&mut self.lines);
        match verdict.map_err(|error| unreadable(self.path, self.format, error))? {
            Verdict::Unharmed => return Ok(false),
            Verdict::Damaged => {
                self.leave_out("the line is not one whole row, as after a full disk")?
            }
            Verdict::Repeated => self.left_out.last_mut().expect("a damaged line").1 += 1,
        }
        Ok(true)
    }

    fn field(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.bytes[start..self.ends[index]].trim_ascii()
    }

    fn fields(&self) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator {
        (0..self.ends.len()).map(|index| self.field(index))
    }

    fn is_torn(&self) -> bool {
        // A stray quote further up also runs to the end, and must not hide the rows after it.
        let is_last_line = !self.lines.is_ended && self.line == self.lines.number;
        is_last_line
            && (self.is_quote_open || self.ends.len() < self.width)
            && self
                .format
                .journal
                .is_some_and(|journal| journal.marks.iter().all(|&it| self.has(it)))
    }

    fn is_header(&self) -> bool {
        let has = |name: &&str| self.fields().any(|it| it.eq_ignore_ascii_case(name.as_bytes()));
        self.format.columns[..2].iter().all(has)
    }

    fn header(&self) -> String {
        self.format.columns[..self.format.required].join(",")
    }

    fn read_header(&mut self, width: usize) -> Result<()> {
        let spell = |field| {
            String::from_utf8_lossy(field).trim().to_ascii_lowercase().replace([' ', '-'], "_")
        };
        let names: Vec<_> = self.fields().map(spell).collect();
        let mut positions = Vec::new();
        for (index, column) in self.format.columns.iter().enumerate() {
            let position = names.iter().position(|name| name == column);
            if position != names.iter().rposition(|name| name == column) {
                return Err(self.fault(format!("two columns are named {column}; keep one")));
            }
            if position.is_none() && index < self.format.required {
                return Err(self.separator_fault().unwrap_or_else(|| {
                    self.fault(format!(
                        "the header {} has no column {column}; it needs {}, in any order, \
                         and any line above it must begin with #",
                        quote(&self.row()),
                        self.header(),
                    ))
                }));
            }
            positions.push(position);
        }
        let is_as_written = self.separator == b','
            && self.format.columns.get(..width).is_some_and(|it| names[..width] == *it);
        let journal = self.format.journal.filter(|it| is_as_written && width >= it.least_width);
        self.inspector = journal.map(|journal| Inspector::new(journal, width));
        (self.positions, self.width) = (positions, width);
        Ok(())
    }

    fn check_width(&self, filled: usize) -> Result<()> {
        let (count, remedy) = if filled > self.width {
            (filled, "write numbers with no decimal comma, and quote a name that has a comma")
        } else if self.ends.len() < self.width {
            (self.ends.len(), "complete the row, or begin it with # if it is a comment")
        } else {
            return Ok(());
        };
        Err(self.separator_fault().unwrap_or_else(|| {
            self.fault(format!(
                "the header has {} fields and this row {count}; {remedy}",
                self.width
            ))
        }))
    }

    /// Why the row does not look like the header at all, if it does not.
    fn separator_fault(&self) -> Option<Error> {
        let text = &self.bytes[..self.ends.last().copied().unwrap_or(0)];
        if String::from_utf8_lossy(text).contains(['\0', '\u{fffd}']) {
            return Some(self.fault("this is not UTF-8 text; save the file as CSV in UTF-8"));
        }
        let is_common =
            |it: &(u8, _)| text.iter().filter(|&&byte| byte == it.0).count() > self.ends.len();
        let (_, name) = SEPARATORS.into_iter().chain([(b'|', "bars")]).find(is_common)?;
        Some(self.fault(format!(
            "the fields of this row are separated by {name}; use commas, semicolons or tabs, and one of them throughout"
        )))
    }

    fn row(&self) -> String {
        self.fields().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
    }
}

fn unreadable(path: &Path, format: &Format, error: io::Error) -> Error {
    Error::BadInput(format!("{}: cannot read {}: {error}", path.display(), format.what))
}

/// A user's text inside a message: quoted, escaped and cut short.
fn quote(text: &str) -> String {
    const MAX_CHARS: usize = 80;
    let shown: String = text.chars().take(MAX_CHARS).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}
