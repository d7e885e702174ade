//! Sets of CPUs as people and Linux write them: `0-3,8`.

/// CPUs are numbered below this, which is the most that Linux can be built for.
pub const MOST_CPUS: usize = 8192;

/// Reads a list such as `0-3, 8`, and returns it sorted with no repeats. It may be empty.
pub fn parse(text: &str) -> Option<Vec<usize>> {
    let number = |text: &str| text.trim().parse::<usize>().ok().filter(|&cpu| cpu < MOST_CPUS);
    let mut ranges = Vec::new();
    for part in text.split(',').filter(|part| !part.trim().is_empty()) {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        ranges.push(Some((number(first)?, number(last)?)).filter(|(first, last)| first <= last)?);
    }
    ranges.sort_unstable();
    let mut cpus: Vec<usize> = Vec::new();
    for (first, last) in ranges {
        let unseen = cpus.last().map_or(0, |seen| seen + 1);
        cpus.extend(first.max(unseen)..=last);
    }
    Some(cpus)
}

/// Reads an old kernel's mask, such as `00000001,0000000f`: 32 CPUs a word, the highest first.
pub(crate) fn parse_mask(text: &str) -> Option<Vec<usize>> {
    let mut cpus = Vec::new();
    for (index, word) in text.trim().rsplit(',').take(MOST_CPUS / 32).enumerate() {
        let word = u32::from_str_radix(word, 16).ok()?;
        cpus.extend((0..32).filter(|bit| word >> bit & 1 == 1).map(|bit| index * 32 + bit));
    }
    Some(cpus)
}

/// Writes sorted `cpus` with each run as a range.
pub fn format(cpus: &[usize]) -> String {
    let runs = cpus.chunk_by(|cpu, next| cpu + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}
