//! The systems that a plan can be made for.

/// An operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// Linux on a desktop or a server.
    Linux,
    /// Windows 10 or later.
    Windows,
    /// macOS 14.4 or later.
    MacOs,
    /// Android.
    Android,
    /// Any other, where threads run unpinned at normal priority.
    Other,
}

impl Platform {
    /// Those that can have a section in a configuration file.
    pub const NAMED: [Self; 4] = [Self::Linux, Self::Windows, Self::MacOs, Self::Android];

    /// The one that this program was built for.
    pub const HOST: Self = cfg_select! {
        target_os = "linux" => Self::Linux,
        target_os = "windows" => Self::Windows,
        target_os = "macos" => Self::MacOs,
        target_os = "android" => Self::Android,
        _ => Self::Other,
    };

    /// Its name in files and on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::Windows => "windows",
            Self::MacOs => "macos",
            Self::Android => "android",
            Self::Other => "other",
        }
    }

    /// Whether a thread can be kept on chosen CPUs.
    pub const fn has_affinity(self) -> bool {
        !matches!(self, Self::MacOs | Self::Other)
    }
}
