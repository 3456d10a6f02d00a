//! Turns bytes into numbered lines, whatever the encoding and the line ends.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs::{SHIFT_JIS, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::error::{Error, Result, ResultExt};

const LONGEST_LINE: usize = 1 << 20;

/// The limit on a file that is read whole: a config, or square weights.
const LARGEST_SMALL_FILE: usize = 1 << 20;

/// A stream of lines without their ends.
pub(crate) struct Text {
    name: String,
    bytes: Box<dyn BufRead>,
    ahead: VecDeque<String>,
    /// The number of the line that was returned last, from 1.
    line: usize,
    after_return: bool,
}

impl Text {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Self::new(File::open(path).cannot("read", path)?, &path.display().to_string())
    }

    pub(crate) fn new(mut source: impl Read + 'static, name: &str) -> Result<Self> {
        let mut head = Vec::new();
        source.by_ref().take(4).read_to_end(&mut head).cannot("read", Path::new(name))?;
        let unmarked = match head[..] {
            [1..=127, 0, 1..=127, 0] => Some(UTF_16LE),
            [0, 1..=127, 0, 1..=127] => Some(UTF_16BE),
            [b'P', b'K', 3, 4] | [0xd0, 0xcf, 0x11, 0xe0] | [0x1f, 0x8b, ..] => {
                let error = Error::new("this is a workbook or an archive, not text").at(name);
                return Err(error.help("save it as CSV, or unpack it"));
            }
            _ => None,
        };
        let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .encoding(unmarked)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(Cursor::new(head).chain(source));
        let bytes = Box::new(BufReader::with_capacity(1 << 16, decoded));
        Ok(Self { name: name.to_owned(), bytes, ahead: VecDeque::new(), line: 0, after_return: false })
    }

    /// The file and the line that was returned last.
    pub(crate) fn place(&self) -> String {
        format!("{}:{}", self.name, self.line)
    }

    pub(crate) fn next_line(&mut self) -> Result<Option<String>> {
        let line = match self.ahead.pop_front() {
            Some(line) => Some(line),
            None => self.read()?,
        };
        self.line += usize::from(line.is_some());
        Ok(line)
    }

    /// Up to `n` of the coming lines, which are not used up.
    pub(crate) fn peek(&mut self, n: usize) -> Result<&[String]> {
        while self.ahead.len() < n {
            let Some(line) = self.read()? else { break };
            self.ahead.push_back(line);
        }
        let ahead = self.ahead.make_contiguous();
        Ok(&ahead[..n.min(ahead.len())])
    }

    fn read(&mut self) -> Result<Option<String>> {
        let refuse = |cause: &str| Error::new(cause).at(format!("{}:{}", self.name, self.line + self.ahead.len() + 1));
        let mut line = Vec::new();
        loop {
            let buffer = self.bytes.fill_buf().cannot("read", Path::new(&self.name))?;
            if buffer.is_empty() {
                return Ok((!line.is_empty()).then(|| decode(line)));
            }
            if std::mem::take(&mut self.after_return) && buffer[0] == b'\n' {
                self.bytes.consume(1);
                continue;
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r' | 0));
            line.extend(&buffer[..end.unwrap_or(buffer.len())]);
            if line.len() > LONGEST_LINE {
                return Err(refuse("the line is longer than the limit of 1 MiB"));
            }
            let (ending, used) = end.map_or((None, buffer.len()), |end| (Some(buffer[end]), end + 1));
            self.bytes.consume(used);
            match ending {
                Some(0) => return Err(refuse("this is not text: it holds a zero byte")),
                Some(ending) => {
                    self.after_return = ending == b'\r';
                    return Ok(Some(decode(line)));
                }
                None => {}
            }
        }
    }
}

/// UTF-8 where it is that, else Shift-JIS where it reads as Japanese, else Windows' Latin-1.
fn decode(bytes: Vec<u8>) -> String {
    let line = String::from_utf8(bytes).unwrap_or_else(|error| {
        let bytes = error.as_bytes();
        // An accented letter and its neighbour can pass for one kanji, but hardly for two in a row.
        let wide = |c: char| ('\u{3000}'..'\u{ff61}').contains(&c);
        let japanese = SHIFT_JIS.decode_without_bom_handling_and_without_replacement(bytes);
        let japanese = japanese.filter(|text| text.chars().zip(text.chars().skip(1)).any(|(a, b)| wide(a) && wide(b)));
        japanese.unwrap_or_else(|| WINDOWS_1252.decode_without_bom_handling(bytes).0).into_owned()
    });
    // Joined files have marks in the middle, old ones end in Ctrl-Z, and pasted text has hard spaces.
    if line.is_ascii() && !line.ends_with('\u{1a}') {
        return line;
    }
    line.replace(['\u{feff}', '\u{200b}', '\u{1a}'], "").replace(['\u{a0}', '\u{202f}'], " ")
}

/// All of a small file, with plain line ends.
pub(crate) fn read_small(path: &Path) -> Result<String> {
    let (mut text, mut all) = (Text::open(path)?, String::new());
    while let Some(line) = text.next_line()? {
        all += &line;
        all.push('\n');
        if all.len() > LARGEST_SMALL_FILE {
            return Err(Error::new("the file is larger than the limit of 1 MiB").at(path.display()));
        }
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(bytes: &[u8]) -> Result<Vec<String>> {
        Ok(Text::new(Cursor::new(bytes.to_vec()), "file")?.peek(9)?.to_vec())
    }

    #[test]
    fn every_encoding_and_line_end_gives_the_same_lines() {
        let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        for bytes in [
            b"Ren\xc3\xa9e\n\nb".to_vec(),
            b"\xef\xbb\xbfRen\xc3\xa9e\r\n\r\nb\r\n".to_vec(),
            b"Ren\xe9e\r\rb\r".to_vec(),
            wide("\u{feff}Renée\r\n\r\nb", u16::to_le_bytes),
            wide("\u{feff}Renée\n\nb", u16::to_be_bytes),
            wide("Renée\n\nb", u16::to_le_bytes),
        ] {
            assert_eq!(lines(&bytes).unwrap(), ["Renée", "", "b"]);
        }
        assert_eq!(lines(b"\x91\x4f\x93\x63").unwrap(), ["前田"]);
    }

    #[test]
    fn an_endless_line_is_refused() {
        let error = Text::new(std::io::repeat(b'x'), "file").unwrap().next_line().unwrap_err();
        assert_eq!(error.to_string(), "the line is longer than the limit of 1 MiB\n  file:1");
    }
}
