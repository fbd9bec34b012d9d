//! The lines of a text file of bounded size, whatever its encoding and line endings.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Take};
use std::path::Path;

use collsel_algorithms::Bytes;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// The longest row, with any line breaks inside its quotes.
pub(super) const MAX_ROW_BYTES: usize = 64 << 10;

pub(crate) struct Lines {
    /// The current line in UTF-8, ending in one `\n`. One that is too long is cut, past the limit.
    pub text: Vec<u8>,
    /// Its number, from 1.
    pub number: usize,
    /// Whether the file has a line ending after it.
    pub is_ended: bool,
    /// The next line and whether it is ended, if it has been looked at.
    peeked: Option<(Vec<u8>, bool)>,
    is_after_return: bool,
    input: BufReader<DecodeReaderBytes<Bounded, Vec<u8>>>,
}

/// Fails past a limit, since a pipe does not tell its size beforehand.
struct Bounded {
    file: Take<File>,
    max_bytes: usize,
}

impl Lines {
    pub fn open(path: &Path, max_bytes: usize) -> io::Result<Self> {
        let file = File::open(path)?;
        if file.metadata()?.len() > max_bytes as u64 {
            return Err(too_large(max_bytes));
        }
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(Bounded { file: file.take(max_bytes as u64 + 1), max_bytes });
        let input = BufReader::new(decoded);
        Ok(Self {
            text: Vec::new(),
            number: 0,
            is_ended: true,
            peeked: None,
            is_after_return: false,
            input,
        })
    }

    /// Moves to the next line, if there is one.
    pub fn advance(&mut self) -> io::Result<bool> {
        let buffer = std::mem::take(&mut self.text);
        (self.text, self.is_ended) = self.peeked.take().map_or_else(|| self.read(buffer), Ok)?;
        let exists = self.is_ended || !self.text.is_empty();
        self.text.push(b'\n');
        self.number += 1;
        Ok(exists)
    }

    /// The next line, without its ending; empty if there is none.
    pub fn peek(&mut self) -> io::Result<&[u8]> {
        let next = self.peeked.take().map_or_else(|| self.read(Vec::new()), Ok)?;
        Ok(&self.peeked.insert(next).0)
    }

    fn read(&mut self, mut text: Vec<u8>) -> io::Result<(Vec<u8>, bool)> {
        if self.is_after_return && self.input.fill_buf()?.starts_with(b"\n") {
            self.input.consume(1);
        }
        text.clear();
        let mut ending = None;
        while ending.is_none() && text.len() <= MAX_ROW_BYTES {
            let chunk = self.input.fill_buf()?;
            if chunk.is_empty() {
                break;
            }
            let length = chunk.iter().take_while(|byte| !matches!(byte, b'\n' | b'\r')).count();
            text.extend_from_slice(&chunk[..length]);
            ending = chunk.get(length).copied();
            self.input.consume(length + usize::from(ending.is_some()));
        }
        self.is_after_return = ending == Some(b'\r');
        Ok((text, ending.is_some()))
    }
}

impl Read for Bounded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        if self.file.limit() == 0 { Err(too_large(self.max_bytes)) } else { Ok(count) }
    }
}

fn too_large(max_bytes: usize) -> io::Error {
    io::Error::other(format!("it is larger than the limit of {}", Bytes(max_bytes)))
}
