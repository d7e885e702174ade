//! Waits for other processes, and kills those that hang.

use std::error::Error;
use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

/// How `child` ended. It is killed after `limit`.
pub fn end_within(child: &mut Child, limit: Duration) -> Result<ExitStatus, Box<dyn Error>> {
    if let Some(status) = child.wait_timeout(limit)? {
        return Ok(status);
    }
    child.kill()?;
    child.wait()?;
    Err(format!("did not finish in {} s", limit.as_secs()).into())
}

pub fn succeed_within(child: &mut Child, limit: Duration) -> Result<(), Box<dyn Error>> {
    let status = end_within(child, limit)?;
    if status.success() { Ok(()) } else { Err(format!("failed with {status}").into()) }
}

/// The few lines that `command` prints, if it succeeds.
pub fn output_within(command: &mut Command, limit: Duration) -> Result<String, Box<dyn Error>> {
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    succeed_within(&mut child, limit)?;
    Ok(io::read_to_string(child.stdout.expect("it was piped"))?)
}
