//! Standard output. JSON is written as it is made, since a whole report can be larger than memory.

use std::io::{self, BufWriter, ErrorKind, Write};

use anstream::AutoStream;
use policy_diff::is_printable;
use serde::Serialize;

use crate::failure::Failure;

const BUFFER_BYTES: usize = 1 << 16;

pub fn print(text: &str) -> Result<(), Failure> {
    write_with(|output| output.write_all(text.as_bytes()))
}

pub fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    write_with(|output| {
        // It is flushed between two of the serialiser's writes, so never inside a character.
        let mut output = BufWriter::with_capacity(BUFFER_BYTES, Inert(output));
        serde_json::to_writer_pretty(&mut output, value)?;
        output.write_all(b"\n")?;
        output.flush()
    })
}

pub fn print_json_text(json: &str) -> Result<(), Failure> {
    write_with(|output| writeln!(Inert(output), "{}", json.trim_end()))
}

/// A reader that stops early, as `head` does, leaves the exit status to the verdict.
fn write_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut output = AutoStream::always(io::stdout().lock());
    match write(&mut output).and_then(|()| output.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::new(format!("standard output: {error}"))),
        _ => Ok(()),
    }
}

/// Passes JSON on, and escapes the controls that JSON allows in a string and a terminal obeys.
struct Inert<'a>(&'a mut dyn Write);

impl Write for Inert<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // JSON has escaped the controls below a space already.
        if bytes.is_ascii() && !bytes.contains(&0x7f) {
            return self.0.write_all(bytes).map(|()| bytes.len());
        }
        let mut inert = String::with_capacity(bytes.len());
        for character in str::from_utf8(bytes).map_err(io::Error::other)?.chars() {
            if character == '\n' || is_printable(character) {
                inert.push(character);
            } else {
                inert.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
            }
        }
        self.0.write_all(inert.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
