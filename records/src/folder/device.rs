//! A device's name in the measurements.

use collsel_profiles::{Device, DeviceClass, Match};

/// The CPU model, the kind of network and the MPI library, in letters, digits, dots and hyphens.
pub(crate) fn name(Device { cpu, class, mpi, .. }: &Device) -> String {
    let text = format!("{} {class} {mpi}", cpu.replace("(R)", "").replace("(TM)", ""));
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase()
}

/// Patterns for the devices that have this [`name`], if it is one.
pub(crate) fn patterns(name: &str) -> Option<Match> {
    let classes = [DeviceClass::SharedMemory, DeviceClass::Tcp, DeviceClass::Rdma];
    let (cpu, mpi) =
        classes.into_iter().find_map(|class| name.split_once(&format!("-{class}-")))?;
    let [cpu, mpi] = [cpu, mpi].map(|words| words.replace('-', "*"));
    Some(Match { cpu: Some(cpu + "*"), network: None, mpi: Some(mpi) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_its_device_from_others() {
        let device = |cpu: &str, mpi: &str| Device {
            cpu: cpu.into(),
            network: "ib0".into(),
            mpi: mpi.into(),
            class: DeviceClass::Rdma,
        };
        let (cpu, mpi) =
            ("Intel(R) Xeon(R) Gold 6248 CPU @ 2.50GHz", "Intel(R) MPI Library 2021.17");
        let found = patterns(&name(&device(cpu, mpi))).unwrap();
        let others = [
            device(cpu, mpi),
            device("AMD EPYC", mpi),
            device(cpu, "Intel(R) MPI Library 2021.18"),
        ];
        assert_eq!(others.map(|it| found.mismatch(&it).is_none()), [true, false, false]);
        assert_eq!(patterns("lumi"), None);
    }
}
