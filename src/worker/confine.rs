//! What a worker gives up before it reads anything. Tesseract, which it starts, inherits the same bounds.
//!
//! Landlock closes the file system, and seccomp closes the network. A kernel that lacks either goes without it.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::programs::on_path;

/// The newest set of Landlock's rights that we ask for. An older kernel enforces those that it knows.
const LANDLOCK: ABI = ABI::V6;

/// Programs, libraries and their data. Not all of `/usr`, as a store may be in `/usr/local/var` or `/usr/src`.
const SYSTEM: [&str; 13] = [
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/local/share",
    "/nix/store",
    "/etc/ld.so.cache",
];

const REFUSED_CALLS: &[libc::c_long] = &[
    // Every way to a socket. Landlock's own network rules leave UDP and local sockets open.
    libc::SYS_socket,
    libc::SYS_socketpair,
    libc::SYS_io_uring_setup,
    // Other processes' memory, and the user's keyrings.
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_keyctl,
    // Leaving the process group, by which the parent ends a worker and all that it started.
    libc::SYS_setsid,
    libc::SYS_setpgid,
    // Changes to files that Landlock does not govern, or does not before Linux 6.2.
    libc::SYS_truncate,
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
    FCHMODAT2,
];
/// The same on every architecture, though `libc` does not name it on all.
const FCHMODAT2: libc::c_long = 452;
/// On x86-64, a call can also be made by its number with this bit set.
const X32_BIT: i64 = 0x4000_0000;

/// Call before any other thread is started, as the bounds pass only to later ones.
pub(super) fn confine() {
    // Harvesting unconfined is better than not harvesting.
    let _ = close_files();
    let _ = refuse_calls();
}

fn close_files() -> Result<(), RulesetError> {
    let readable = SYSTEM.iter().map(PathBuf::from).chain(tesseracts_own());
    Ruleset::default()
        .handle_access(AccessFs::from_all(LANDLOCK))?
        .scope(Scope::from_all(LANDLOCK))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(LANDLOCK)))?
        .add_rules(path_beneath_rules(["/dev/null"], AccessFs::ReadFile | AccessFs::WriteFile))?
        .restrict_self()
        .map(drop)
}

/// What a Tesseract needs that is installed outside the system's folders.
fn tesseracts_own() -> Vec<PathBuf> {
    let Some(program) = on_path("tesseract").and_then(|path| path.canonicalize().ok()) else {
        return Vec::new();
    };
    let mut paths = Vec::new();
    if let Some(prefix) = program.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent) {
        paths.extend(["lib", "share/tessdata"].map(|folder| prefix.join(folder)));
    }
    paths.push(program);
    if let Some(libraries) = env::var_os("LD_LIBRARY_PATH") {
        paths.extend(env::split_paths(&libraries).filter(|folder| folder.is_absolute()));
    }
    // Only the models, as the folder that an operator has put them in may hold anything else.
    if let Some(Ok(files)) = env::var_os("TESSDATA_PREFIX").map(std::fs::read_dir) {
        let is_model = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "traineddata");
        paths.extend(files.flatten().map(|file| file.path()).filter(is_model));
    }
    paths
}

fn refuse_calls() -> Result<(), Box<dyn Error>> {
    #[allow(clippy::useless_conversion, reason = "a C long has 32 bits on some systems")]
    let calls = REFUSED_CALLS.iter().map(|&call| i64::from(call)).flat_map(|call| [call, call | X32_BIT]);
    let filter = SeccompFilter::new(
        calls.map(|call| (call, Vec::new())).collect(),
        SeccompAction::Allow,
        SeccompAction::Errno(libc::EPERM.unsigned_abs()),
        env::consts::ARCH.try_into()?,
    )?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
