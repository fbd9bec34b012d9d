//! The value of `--profile` and `COLLSEL_PROFILE`: layers joined by `+`, each a search path.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Where profiles are looked for. `app+a:b` is the profile of `app`, over that of `a` or else `b`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Places {
    /// Strongest first. None is empty.
    pub(crate) layers: Vec<Vec<PathBuf>>,
}

impl Places {
    /// A `+` or a `:` that is part of the name of a file or folder separates nothing.
    pub fn parse(text: &Path) -> Self {
        let path = |bytes| Path::new(OsStr::from_bytes(bytes));
        let (mut rest, mut layers) = (text.as_os_str().as_bytes(), vec![Vec::new()]);
        while !rest.is_empty() {
            let marks = (0..rest.len()).filter(|&at| matches!(rest[at], b'+' | b':'));
            let ends = Vec::from_iter(marks.chain([rest.len()]));
            let end = *ends.iter().rfind(|&&end| path(&rest[..end]).exists()).unwrap_or(&ends[0]);
            let layer = layers.last_mut().expect("there is always one");
            layer.extend((end > 0).then(|| path(&rest[..end]).to_owned()));
            layers.extend((rest.get(end) == Some(&b'+')).then(Vec::new));
            rest = rest.get(end + 1..).unwrap_or_default();
        }
        layers.retain(|layer| !layer.is_empty());
        Self { layers }
    }

    /// A text that means the same in any working folder.
    pub fn absolute(&self) -> io::Result<PathBuf> {
        let layer = |entries: &Vec<PathBuf>| {
            let entries = entries.iter().map(|it| Ok(std::path::absolute(it)?.into_os_string()));
            Ok(entries.collect::<io::Result<Vec<_>>>()?.join(OsStr::new(":")))
        };
        let layers = self.layers.iter().map(layer).collect::<io::Result<Vec<OsString>>>()?;
        Ok(layers.join(OsStr::new("+")).into())
    }
}
