//! Tables on stdout: aligned for people, or CSV for programs.

use std::iter;

use collsel_algorithms::Bytes;

use crate::failure::{Failure, Outcome};
use crate::output;

/// The `--format` option of every command that prints a table.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct FormatArg {
    /// How to print the table
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    pub format: Format,
}

/// How a table is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns
    Text,
    /// Comma-separated values
    Csv,
}

impl Format {
    /// A size with its unit for people, and in bytes for programs.
    pub fn size(self, bytes: usize) -> String {
        match self {
            Self::Text => Bytes(bytes).to_string(),
            Self::Csv => bytes.to_string(),
        }
    }
}

/// A header and rows of text.
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// An empty table with these columns.
    pub fn new(columns: &[&str]) -> Self {
        Self { header: columns.iter().map(|&column| column.into()).collect(), rows: Vec::new() }
    }

    /// Adds a row, with one cell for each column.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        let row: Vec<_> = cells.into_iter().map(|cell| cell.to_string()).collect();
        assert_eq!(row.len(), self.header.len(), "one cell for each column");
        self.rows.push(row);
    }

    /// Prints the table to stdout.
    pub fn print(&self, format: Format) -> Outcome {
        match format {
            Format::Text => output::print(self.text()),
            Format::Csv => output::print(self.csv().map_err(Failure::work)?),
        }
    }

    fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        iter::once(&self.header).chain(&self.rows)
    }

    /// Columns of figures are aligned on the right, the others on the left.
    fn text(&self) -> String {
        let is_figure =
            |cell: &str| cell.chars().next().is_none_or(|c| c.is_ascii_digit() || c == '-');
        let mut lines = vec![String::new(); 1 + self.rows.len()];
        for column in 0..self.header.len() {
            let cells: Vec<_> = self.lines().map(|row| output::printable(&row[column])).collect();
            let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
            let figures = cells[1..].iter().all(|cell| is_figure(cell));
            for (line, cell) in lines.iter_mut().zip(&cells) {
                let padding = " ".repeat(width - cell.chars().count());
                line.extend(if figures {
                    [&*padding, cell, "  "]
                } else {
                    [cell, &*padding, "  "]
                });
            }
        }
        lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }

    fn csv(&self) -> csv::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in self.lines() {
            writer.write_record(row.iter().map(|cell| inert(cell)))?;
        }
        Ok(writer.into_inner().map_err(|error| error.into_error())?)
    }
}

/// Marks as text a cell that a spreadsheet would run as a formula.
fn inert(cell: &str) -> String {
    let formula =
        cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
    if formula { format!("'{cell}") } else { cell.into() }
}
