//! The memory of this process, as Linux counts it.

use std::io;

fn megabytes(field: &str) -> io::Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let value = status.lines().find_map(|line| line.strip_prefix(field));
    let kibibytes = value.and_then(|value| value.trim_end_matches("kB").trim().parse::<f64>().ok());
    Ok(kibibytes.ok_or(io::ErrorKind::InvalidData)? * 1024.0 / 1e6)
}

/// What is resident now, in MB.
pub fn resident() -> io::Result<f64> {
    megabytes("VmRSS:")
}

/// The most that has been resident, in MB.
pub fn peak() -> io::Result<f64> {
    megabytes("VmHWM:")
}
