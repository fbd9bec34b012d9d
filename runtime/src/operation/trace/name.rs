//! From the value of `COLLSEL_TRACE` to a path.

use std::path::PathBuf;

use crate::pmpi::library::was_spawned;

/// Fills in the placeholders, and fixes the folder, which the program may later leave. A spawned
/// job gets a file of its own.
pub fn resolve(name: &str) -> PathBuf {
    let process = std::process::id().to_string();
    let job = job(|name| std::env::var(name).ok()).unwrap_or_else(|| process.clone());
    let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let is_the_parents = was_spawned() && !name.contains("%p");
    let name = expand(name, &[("%j", &job), ("%p", &process), ("%h", &host), ("%%", "%")]);
    // Without a working folder, the check of the file reports the fault.
    let path = std::path::absolute(&name).unwrap_or_else(|_| name.into());
    let is_a_stream = path.metadata().is_ok_and(|it| !it.is_file());
    if is_the_parents && !is_a_stream { path.with_extension(process + ".csv") } else { path }
}

/// Flux comes first, since it often runs inside another scheduler's job.
fn job(variable: impl Fn(&str) -> Option<String>) -> Option<String> {
    let variable = |name| variable(name).filter(|value| !value.is_empty());
    let schedulers = [
        ("FLUX_JOB_ID", None),
        ("SLURM_JOB_ID", variable("SLURM_STEP_ID")),
        ("PBS_JOBID", None),
        // The jobs of an array share their number. Other jobs have the index 0.
        ("LSB_JOBID", variable("LSB_JOBINDEX").filter(|index| index != "0")),
    ];
    schedulers.into_iter().find_map(|(job, part)| {
        Some(variable(job)? + &part.map(|part| format!(".{part}")).unwrap_or_default())
    })
}

/// Any other `%` stands for itself.
fn expand(mut name: &str, placeholders: &[(&str, &str)]) -> String {
    let mut expanded = String::new();
    while let Some(start) = name.find('%') {
        let known = placeholders.iter().find(|(mark, _)| name[start..].starts_with(mark));
        let (mark, value) = known.unwrap_or(&("%", "%"));
        expanded += &name[..start];
        expanded += &value.replace('/', "_");
        name = &name[start + mark.len()..];
    }
    expanded + name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_filled_in_once_and_name_no_folder() {
        let placeholders = [("%j", "a/%p"), ("%p", "7"), ("%%", "%")];
        assert_eq!(expand("d/%j-%p%p-%%p-5%é%", &placeholders), "d/a_%p-77-%p-5%é%");
    }

    #[test]
    fn the_job_is_the_innermost_schedulers() {
        for (environment, expected) in [
            ("SLURM_JOB_ID=1234 SLURM_STEP_ID=0", Some("1234.0")),
            ("SLURM_JOB_ID=1234", Some("1234")),
            ("SLURM_JOB_ID=1234 SLURM_STEP_ID=0 FLUX_JOB_ID=f2Ab", Some("f2Ab")),
            ("PBS_JOBID=88[2].server", Some("88[2].server")),
            ("LSB_JOBID=55 LSB_JOBINDEX=0", Some("55")),
            ("LSB_JOBID=55 LSB_JOBINDEX=3", Some("55.3")),
            ("SLURM_JOB_ID= SLURM_STEP_ID=0", None),
        ] {
            let variable = |name: &str| {
                let mut pairs = environment.split(' ').filter_map(|pair| pair.split_once('='));
                pairs.find(|pair| pair.0 == name).map(|pair| pair.1.to_owned())
            };
            assert_eq!(job(variable).as_deref(), expected, "{environment}");
        }
    }
}
