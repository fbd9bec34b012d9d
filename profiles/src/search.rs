//! Finds the profile for a device in a file, a folder or a search path of folders.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::document::Document;
use crate::error::quote;
use crate::file::is_yaml;
use crate::{Device, Error, Profile};

/// The outcome of a search.
pub(crate) struct Found {
    pub document: Option<Document>,
    /// Which profile loaded and why, or why none did.
    pub reason: String,
    pub warning: Option<String>,
}

/// Searches `entries` for the profile that matches `device`, or that is called `name`.
pub(crate) fn find(
    entries: &[PathBuf],
    device: &Device,
    name: Option<&str>,
) -> Result<Found, Error> {
    let place = Vec::from_iter(entries.iter().map(|it| it.to_string_lossy())).join(":");
    let place = Path::new(&place);
    if let [file] = entries
        && !file.is_dir()
    {
        let document = Document::load(file)?;
        return match name {
            Some(name) => by_name(place, vec![document], name),
            None => Ok(loaded(document, "named outright", device)),
        };
    }
    let mut refused = Vec::new();
    for is_nested in [false, true] {
        for entry in entries {
            let mut matching = Vec::new();
            for file in if is_nested { nested_files(entry)? } else { files(entry)? } {
                let document = Document::load(&file)?;
                if is_nested && document.profile.is_for_export() == Some(true) {
                    continue;
                }
                let accepted =
                    name.is_none() && document.profile.matches.mismatch(device).is_none();
                if accepted { &mut matching } else { &mut refused }.push(document);
            }
            if let Some(document) = most_specific(matching)? {
                let how = format!("the most specific match in {}", entry.display());
                return Ok(loaded(document, &how, device));
            }
        }
    }
    match name {
        Some(name) => by_name(place, refused, name),
        None => Ok(nothing(place, &refused, device)),
    }
}

/// The profiles directly in a folder, by name; a file stands for itself.
pub(crate) fn files(place: &Path) -> Result<Vec<PathBuf>, Error> {
    if !place.is_dir() {
        return Ok(vec![place.to_owned()]);
    }
    Ok(listing(place)?.into_iter().filter(|path| is_yaml(path) && !path.is_dir()).collect())
}

/// The profiles of the tuning folders in a folder, by name.
pub(crate) fn nested_files(place: &Path) -> Result<Vec<PathBuf>, Error> {
    let folders = if place.is_dir() { listing(place)? } else { Vec::new() };
    let files = folders.into_iter().map(|folder| folder.join(Profile::FILE_NAME));
    Ok(files.filter(|file| file.metadata().is_ok_and(|it| it.len() > 0)).collect())
}

/// What a folder holds and does not hide.
fn listing(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let list = || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect();
    let listed: io::Result<Vec<PathBuf>> = list();
    let mut paths = listed.map_err(|error| {
        Error::new(format!("cannot list the folder: {error}")).within(folder.display())
    })?;
    paths.retain(|path| path.file_name().is_some_and(|it| !it.as_bytes().starts_with(b".")));
    paths.sort();
    Ok(paths)
}

pub(crate) fn tie(first: &Document, second: &Document) -> Error {
    let fault = format!("matches a device just as specifically as {}", first.origin);
    Error::new(
        fault + "; narrow one `match`, move one file away, or join them with `collsel merge`",
    )
    .within(&second.origin)
}

/// A profile that loads, with a warning if it is for another device or was measured on one.
fn loaded(document: Document, how: &str, device: &Device) -> Found {
    let Document { origin, profile, .. } = &document;
    let mismatch = profile.matches.mismatch(device).map(|doubt| (doubt, "match"));
    let doubt = mismatch.or_else(|| Some((profile.measured.mismatch(device)?, "measured")));
    let (reason, warning) = match doubt {
        Some((doubt, key)) => (
            format!("{origin}: {how}, although {doubt}"),
            Some(format!("{origin}: loaded, although {doubt}; {}", remedy(key))),
        ),
        None => (format!("{origin}: {how}, and it is for this device"), None),
    };
    Found { document: Some(document), reason, warning }
}

/// What to do about a profile whose `key` names another device.
fn remedy(key: &str) -> String {
    format!(
        "run `collsel bench --check --profile FILE` and, if it passes, update `{key}` in that \
         file, or run `collsel tune` into a new folder"
    )
}

fn most_specific(mut matching: Vec<Document>) -> Result<Option<Document>, Error> {
    let specificity = |document: &Document| document.profile.matches.specificity();
    matching.sort_by_key(specificity);
    match matching.as_slice() {
        [.., first, second] if specificity(first) == specificity(second) => Err(tie(first, second)),
        _ => Ok(matching.pop()),
    }
}

fn by_name(place: &Path, documents: Vec<Document>, name: &str) -> Result<Found, Error> {
    let Some(document) = documents.iter().find(|d| d.profile.device.eq_ignore_ascii_case(name))
    else {
        let names = documents.iter().map(|document| document.profile.device.as_str());
        let remedy = "give the `device` of a profile there";
        return Err(Error::unknown("device", name, names, remedy).within(place.display()));
    };
    let reason = format!("{}: the profile of device {}", document.origin, quote(name));
    Ok(Found { document: Some(document.clone()), reason, warning: None })
}

fn nothing(place: &Path, refused: &[Document], device: &Device) -> Found {
    const MAX_SHOWN: usize = 3;
    let mut why: Vec<_> = (refused.iter().take(MAX_SHOWN))
        .filter_map(|d| Some(format!("{}: {}", d.origin, d.profile.matches.mismatch(device)?)))
        .collect();
    match refused.len() {
        0 => why.push("there is no .yaml file".into()),
        1..=MAX_SHOWN => {}
        count => why.push(format!("and {} more", count - MAX_SHOWN)),
    }
    let reason =
        format!("no profile in {} matches this device [{}]", place.display(), why.join("; "));
    let remedy = if refused.is_empty() { "run `collsel tune`".into() } else { remedy("match") };
    let warning = format!("{reason}, so the shipped defaults apply; {remedy}");
    Found { document: None, reason, warning: Some(warning) }
}
