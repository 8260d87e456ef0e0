//! One `git cat-file --batch`, which prints each object that it is asked for.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use policy_diff::MAX_INPUT_BYTES;

use super::{git, not_started};
use crate::failure::Failure;
use crate::source::too_large;

pub struct Objects(RefCell<(Child, BufReader<ChildStdout>)>);

impl Objects {
    pub fn start() -> Result<Self, Failure> {
        let mut command = git(Path::new("."));
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(not_started)?;
        let output = child.stdout.take().ok_or_else(|| Failure::new("git has no output."))?;
        Ok(Self((child, BufReader::new(output)).into()))
    }

    pub fn read(&self, id: &str) -> io::Result<Vec<u8>> {
        let (child, output) = &mut *self.0.borrow_mut();
        child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        output.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        let size = size.ok_or_else(|| io::Error::other(format!("The repository lacks the object {id}.")))?;
        // A new line follows the content.
        if size > MAX_INPUT_BYTES {
            io::copy(&mut output.take(size as u64 + 1), &mut io::sink())?;
            return Err(too_large());
        }
        let mut bytes = vec![0; size + 1];
        output.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for Objects {
    /// Waiting closes its input, which ends it.
    fn drop(&mut self) {
        let _ = self.0.get_mut().0.wait();
    }
}
