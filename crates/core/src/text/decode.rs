//! Turns bytes into numbered lines, whatever the encoding and the line ends.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result, ResultExt};

const MAX_LINE_BYTES: usize = 1 << 20;

/// The limit on a file that is read whole: a config, or square weights.
pub const MAX_SMALL_FILE_BYTES: usize = 1 << 20;

/// The encoding is detected from the first chunk of this size that is not all ASCII.
const DETECTION_BYTES: u64 = 1 << 16;

/// A pipe cannot be read twice, so its encoding is detected from a head of this size.
const PIPE_HEAD: u64 = 1 << 20;

/// The encoding that chardetng detects. A byte-order mark overrides it in [`decoded`].
pub(crate) fn encoding_of(mut bytes: impl Read) -> io::Result<&'static Encoding> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    loop {
        let mut chunk = Vec::new();
        bytes.by_ref().take(DETECTION_BYTES).read_to_end(&mut chunk)?;
        let is_last = (chunk.len() as u64) < DETECTION_BYTES;
        if detector.feed(&chunk, is_last) || is_last {
            return Ok(detector.guess(None, Utf8Detection::Allow));
        }
    }
}

/// Transcodes to UTF-8. UTF-8 input passes unchanged, so an invalid byte is not hidden as U+FFFD.
pub(crate) fn decoded(bytes: impl Read, encoding: &'static Encoding) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding).filter(|&encoding| encoding != UTF_8))
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

/// A stream of lines without their ends.
pub struct LineReader {
    name: String,
    bytes: Box<dyn BufRead>,
    ahead: VecDeque<String>,
    /// The number of the line that was returned last, from 1.
    line: usize,
    after_return: bool,
}

impl LineReader {
    pub fn open(path: &Path) -> Result<Self> {
        let (bytes, encoding) = open(path).cannot("read", path)?;
        Ok(Self::new(bytes, encoding, &display_path(path)))
    }

    pub(crate) fn new(bytes: impl Read + 'static, encoding: &'static Encoding, name: &str) -> Self {
        Self {
            name: name.to_owned(),
            bytes: Box::new(BufReader::with_capacity(1 << 16, decoded(bytes, encoding))),
            ahead: VecDeque::new(),
            line: 0,
            after_return: false,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of the line that was returned last.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The file and the line that was returned last, as `name:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.name, self.line)
    }

    pub fn next_line(&mut self) -> Result<Option<String>> {
        let line = match self.ahead.pop_front() {
            Some(line) => Some(line),
            None => self.read()?,
        };
        self.line += usize::from(line.is_some());
        Ok(line)
    }

    /// Up to `n` of the next lines, without consuming them.
    pub fn peek(&mut self, n: usize) -> Result<&[String]> {
        while self.ahead.len() < n {
            let Some(line) = self.read()? else { break };
            self.ahead.push_back(line);
        }
        let ahead = self.ahead.make_contiguous();
        Ok(&ahead[..n.min(ahead.len())])
    }

    fn read(&mut self) -> Result<Option<String>> {
        let Some(bytes) = self.read_bytes()? else { return Ok(None) };
        if bytes.contains(&0) {
            return Err(self.error_here("this is not text: it holds a zero byte").help(
                "save a workbook as CSV, unpack an archive, and save UTF-16 that has no \
                 byte-order mark as UTF-8",
            ));
        }
        let cause = "this line is not UTF-8, as those before it are";
        let not_utf8 = |_| self.error_here(cause).help("save all as UTF-8");
        let line = String::from_utf8(bytes).map_err(not_utf8)?;

        if line.is_ascii() && !line.ends_with('\u{1a}') {
            return Ok(Some(line));
        }
        // Concatenated files have byte-order marks in the middle, old ones end in Ctrl-Z, and
        // pasted text has no-break spaces.
        let visible = line.replace(['\u{feff}', '\u{200b}', '\u{1a}'], "");
        Ok(Some(visible.replace(['\u{a0}', '\u{202f}'], " ")))
    }

    /// Up to the next `\n`, `\r` or `\r\n`. A zero byte ends the line too, and stays in it.
    fn read_bytes(&mut self) -> Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        loop {
            let buffer = self.bytes.fill_buf().cannot("read", Path::new(&self.name))?;
            if buffer.is_empty() {
                return Ok(Some(line).filter(|line| !line.is_empty()));
            }
            if std::mem::take(&mut self.after_return) && buffer[0] == b'\n' {
                self.bytes.consume(1);
                continue;
            }

            let end = memchr::memchr3(b'\n', b'\r', 0, buffer);
            let (ending, length) = (end.map(|end| buffer[end]), end.unwrap_or(buffer.len()));
            line.extend(&buffer[..length]);
            self.bytes.consume(length + usize::from(ending.is_some()));
            if line.len() > MAX_LINE_BYTES {
                return Err(self.error_here("the line is longer than the limit of 1 MiB"));
            }

            if let Some(ending) = ending {
                self.after_return = ending == b'\r';
                line.extend((ending == 0).then_some(0));
                return Ok(Some(line));
            }
        }
    }

    /// An error in the line that is being read.
    fn error_here(&self, cause: &str) -> Error {
        Error::new(cause).at(format!("{}:{}", self.name, self.line + self.ahead.len() + 1))
    }
}

/// The bytes of a file, or of standard input for `-`, and their encoding.
pub fn open(path: &Path) -> io::Result<(Box<dyn Read>, &'static Encoding)> {
    let is_stdin = path == Path::new("-");
    let mut bytes: Box<dyn Read> =
        if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    if path.is_file() && !is_stdin {
        return Ok((bytes, encoding_of(File::open(path)?)?));
    }

    let mut head = Vec::new();
    bytes.by_ref().take(PIPE_HEAD).read_to_end(&mut head)?;
    let encoding = encoding_of(&head[..])?;
    Ok((Box::new(Cursor::new(head).chain(bytes)), encoding))
}

/// How a path that is read is named in a message.
pub(crate) fn display_path(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

/// All of a small file, with plain line ends.
pub fn read_small(path: &Path) -> Result<String> {
    let (mut reader, mut content) = (LineReader::open(path)?, String::new());
    while let Some(line) = reader.next_line()? {
        content += &line;
        content.push('\n');
        if content.len() > MAX_SMALL_FILE_BYTES {
            return Err(Error::new("the file is larger than the limit of 1 MiB").at(path.display()));
        }
    }
    Ok(content)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(bytes: &[u8]) -> Result<Vec<String>> {
        let mut reader = LineReader::new(Cursor::new(bytes.to_vec()), encoding_of(bytes)?, "file");
        Ok(reader.peek(9)?.to_vec())
    }

    #[test]
    fn every_encoding_and_line_end_gives_the_same_lines() {
        let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| {
            text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
        };
        for bytes in [
            b"Ren\xc3\xa9e\n\nb".to_vec(),
            b"\xef\xbb\xbfRen\xc3\xa9e\r\n\r\nb\r\n".to_vec(),
            b"Ren\xe9e\r\rb\r".to_vec(),
            wide("\u{feff}Renée\r\n\r\nb", u16::to_le_bytes),
            wide("\u{feff}Renée\n\nb", u16::to_be_bytes),
        ] {
            assert_eq!(lines(&bytes).unwrap(), ["Renée", "", "b"]);
        }
        assert_eq!(lines(b"\x91\x4f\x93\x63").unwrap(), ["前田"]);
    }

    #[test]
    fn an_accent_far_down_a_file_still_decides_its_encoding() {
        let late = [&b"x\n".repeat(DETECTION_BYTES as usize)[..], b"Ren\xe9e"].concat();
        assert_eq!(encoding_of(&late[..]).unwrap().decode(b"Ren\xe9e").0, "Renée");
    }

    #[test]
    fn what_no_library_can_tell_gets_its_cause() {
        assert!(lines(b"a\0,\0b\0").unwrap_err().to_string().contains("UTF-16 that has no"));
        let mut mixed = LineReader::new(&b"\xc3\xa9\n\xe9\n"[..], UTF_8, "file");
        let error = mixed.peek(2).unwrap_err().to_string();
        assert!(error.contains("not UTF-8, as those before it are\n  file:2"));
    }

    #[test]
    fn an_endless_line_is_refused() {
        let error = LineReader::new(io::repeat(b'x'), UTF_8, "file").next_line().unwrap_err();
        assert_eq!(error.to_string(), "the line is longer than the limit of 1 MiB\n  file:1");
    }
}
