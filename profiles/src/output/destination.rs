//! Where a path leads, and how bytes get there.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, fchown};
use std::path::{Path, PathBuf};

use collsel_system::memory::check_file_size;
use tempfile::NamedTempFile;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub(super) enum Destination {
    /// Stdout or stderr. Opening it again would write over what a log file already holds.
    Standard(File),
    /// A pipe or a character device.
    Device(PathBuf),
    /// A regular file that is yet to be made, past any links.
    New(PathBuf),
    /// A regular file, past any links.
    Old(PathBuf, Metadata),
}

impl Destination {
    pub fn find(path: &Path) -> io::Result<Self> {
        let is_folder = path.as_os_str().as_encoded_bytes().ends_with(b"/");
        let metadata = match path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound && !is_folder => {
                return Ok(Self::New(follow(path)));
            }
            found => found?,
        };
        if let Some(stream) = standard_stream(&metadata) {
            Ok(Self::Standard(stream))
        } else if metadata.file_type().is_fifo() || metadata.file_type().is_char_device() {
            Ok(Self::Device(path.into()))
        } else if metadata.is_file() {
            // A rename would get round the file's write protection.
            if metadata.permissions().readonly() {
                open(path)?;
            }
            Ok(Self::Old(follow(path), metadata))
        } else {
            Err(io::Error::other("it is not a regular file"))
        }
    }

    /// Fails if [`write`](Self::write) is bound to. A pipe is not opened: its reader would take
    /// the closing for the end.
    pub fn probe(&self) -> io::Result<()> {
        match self {
            Self::Standard(_) | Self::Device(_) => Ok(()),
            Self::New(path) => sibling(path).map(drop),
            Self::Old(path, _) => open(path).map(drop).or_else(|_| sibling(path).map(drop)),
        }
    }

    pub fn write(self, content: &[u8], is_synced: bool) -> io::Result<()> {
        match self {
            Self::Standard(mut stream) => {
                let metadata = stream.metadata()?;
                if metadata.is_file() {
                    check_file_size(metadata.len() + content.len() as u64)?;
                }
                stream.write_all(content)
            }
            Self::Device(path) => open(&path)?.write_all(content),
            Self::New(path) => rename_over(&path, None, content, is_synced),
            Self::Old(path, old) => match rename_over(&path, Some(&old), content, is_synced) {
                Err(error) if forbids_renaming(&error) => {
                    let mut file = open(&path)?;
                    file.write_all(content)?;
                    file.set_len(content.len() as u64)
                }
                renamed => renamed,
            },
        }
    }
}

fn standard_stream(metadata: &Metadata) -> Option<File> {
    let copies =
        [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let is_same = |it: Metadata| (it.dev(), it.ino()) == (metadata.dev(), metadata.ino());
    copies.into_iter().flatten().map(File::from).find(|it| it.metadata().is_ok_and(is_same))
}

/// The end of a chain of links, which need not exist. A link in /proc stands for a file that
/// someone holds open, so it counts as the end.
fn follow(path: &Path) -> PathBuf {
    let next = |path: &PathBuf| {
        let target = fs::read_link(path).ok()?;
        let folder = folder_of(path).canonicalize().ok()?;
        (!folder.starts_with("/proc")).then(|| folder.join(target))
    };
    let chain = std::iter::successors(Some(path.into()), next);
    chain.take(MAX_LINKS + 1).last().expect("the path itself")
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn open(path: &Path) -> io::Result<File> {
    File::options().write(true).open(path)
}

/// A temporary file. Unlike with `tempfile_in`, the umask decides who may read it.
fn sibling(path: &Path) -> io::Result<NamedTempFile> {
    let create = |path: &Path| File::create_new(path);
    tempfile::Builder::new().prefix(".collsel-").make_in(folder_of(path), create)
}

fn rename_over(
    path: &Path,
    old: Option<&Metadata>,
    content: &[u8],
    is_synced: bool,
) -> io::Result<()> {
    check_file_size(content.len() as u64)?;
    let temporary = sibling(path)?;
    let mut file = temporary.as_file();
    if let Some(old) = old {
        // Only root may give a file away, and only a member may give it to a group.
        let _ = fchown(file, Some(old.uid()), None);
        let _ = fchown(file, None, Some(old.gid()));
        file.set_permissions(old.permissions())?;
    }
    file.write_all(content)?;
    if is_synced {
        file.sync_all()?;
    }
    temporary.persist(path)?;
    Ok(())
}

/// Whether the folder is read-only, sticky or in /proc, or the file is a mount point.
fn forbids_renaming(error: &io::Error) -> bool {
    use ErrorKind::*;
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | NotFound | ResourceBusy)
}
