//! Writes files of any size for the launcher to read.

use std::error::Error;
use std::fs;
use std::path::Path;

use crate::work::scramble;

const CPUS_PER_CACHE: usize = 16;
const CPUS_PER_PACKAGE: usize = 160;

fn random(seed: usize) -> i16 {
    (scramble(seed as u64, 3) >> 48) as i16
}

/// A WAV file of CD quality.
pub fn noise(path: &Path, seconds: usize) -> Result<(), Box<dyn Error>> {
    let sample_format = hound::SampleFormat::Int;
    let format =
        hound::WavSpec { channels: 2, sample_rate: 44_100, bits_per_sample: 16, sample_format };
    let mut wav = hound::WavWriter::create(path, format)?;
    (0..seconds * 2 * 44_100).try_for_each(|n| wav.write_sample(random(n)))?;
    Ok(wav.finalize()?)
}

/// The sysfs tree of a machine with two CPUs to a core.
pub fn machine(root: &Path, cpus: usize) -> Result<(), Box<dyn Error>> {
    let write = |name: &str, text: String| {
        let path = root.join("sys/devices/system/cpu").join(name);
        fs::create_dir_all(path.parent().expect("it is in a folder"))?;
        fs::write(path, text + "\n")
    };
    write("online", format!("0-{}", cpus - 1))?;
    for cpu in 0..cpus {
        let group =
            |size| format!("{}-{}", cpu - cpu % size, cpus.min(cpu - cpu % size + size) - 1);
        for (name, text) in [
            ("topology/core_cpus_list", group(2)),
            ("topology/core_id", (cpu / 2).to_string()),
            ("topology/physical_package_id", (cpu / CPUS_PER_PACKAGE).to_string()),
            ("cache/index3/shared_cpu_list", group(CPUS_PER_CACHE)),
            ("cpufreq/cpuinfo_max_freq", "3700000".into()),
        ] {
            write(&format!("cpu{cpu}/{name}"), text)?;
        }
    }
    Ok(())
}
