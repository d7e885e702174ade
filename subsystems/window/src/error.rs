//! Why there is no window.

/// Why a window could not be shown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WindowError {
    /// There is no display server, or it cannot be reached.
    #[error("no display: {0}")]
    NoDisplay(String),
    /// A system library that windows need is not installed.
    #[error("no display: {0} is not installed")]
    MissingLibrary(&'static str),
    /// The display server refused the window, or went away.
    #[error("the window failed: {0}")]
    Failed(String),
}

/// The text of a winit error, without the source location that winit puts before it.
pub(crate) fn cause(error: impl ToString) -> String {
    let text = error.to_string();
    let located = text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    located.map_or(text.as_str(), |(_, cause)| cause).trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::cause;

    #[test]
    fn a_cause_loses_its_source_location_and_nothing_else() {
        assert_eq!(cause("os error at src/mod.rs:7: DISPLAY is not set."), "DISPLAY is not set");
        assert_eq!(cause("X11: refused"), "X11: refused");
    }
}
