//! What a worker, and the Tesseract that it starts, can reach.
#![cfg(target_os = "linux")]

use std::fs;
use std::net::{TcpListener, UdpSocket};

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::documents::{extract_file, saved};
use crate::worker::{program, scan};

/// Has a scan read by a stand-in for Tesseract, which tries this test's own files and sockets and says what worked.
fn reached_by_tesseract() -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("settings"), "private\n").unwrap();
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (here, tcp_port, udp_port) =
        (folder.path().display(), tcp.local_addr().unwrap().port(), udp.local_addr().unwrap().port());
    let script = format!(
        r#"#!/bin/bash
try() {{ (eval "$2") >/dev/null 2>&1 && reached="$reached $1"; }}
try system '/bin/cat /bin/sh'
try read '/bin/cat {here}/settings'
try list '/bin/ls {here}'
try append 'echo more >> {here}/settings'
try create 'echo new > {here}/new'
try chmod '/bin/chmod 666 {here}/settings'
try delete '/bin/rm -f {here}/settings'
try tcp 'echo hello > /dev/tcp/127.0.0.1/{tcp_port}'
try udp 'echo hello > /dev/udp/127.0.0.1/{udp_port}'
try environment '[ -n "$GLEANER_SMTP_PASSWORD$ANOTHER_SECRET" ]'
echo "[$reached ]" >&2
exit 1
"#
    );
    program(&folder.path().join("tesseract"), &script);
    let read = extract_file(saved(&scan()).path(), |command| {
        command.envs([("PATH", folder.path()), ("TESSDATA_PREFIX", folder.path()), ("HOME", folder.path())]);
        command.envs([("GLEANER_SMTP_PASSWORD", "made up"), ("ANOTHER_SECRET", "made up")])
    });
    let detail = read.text_detail.unwrap();
    detail.split(['[', ']']).nth(1).unwrap_or(&detail).trim().to_owned()
}

#[test]
#[ignore = "needs a kernel with Landlock"]
fn tesseract_reaches_the_systems_programs_and_nothing_of_ours() {
    assert_eq!(reached_by_tesseract(), "system");
}

#[test]
fn on_a_kernel_that_cannot_confine_it_a_worker_still_runs_and_gets_no_secrets() {
    let on_an_old_kernel = || {
        let missing = [libc::SYS_landlock_create_ruleset, libc::SYS_seccomp].map(|call| (call, Vec::new()));
        let not_implemented = SeccompAction::Errno(libc::ENOSYS.unsigned_abs());
        let machine = std::env::consts::ARCH.try_into().unwrap();
        let filter =
            SeccompFilter::new(missing.into(), SeccompAction::Allow, not_implemented, machine).unwrap();
        // It holds for this thread and what it starts.
        seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
        reached_by_tesseract()
    };
    let reached = std::thread::spawn(on_an_old_kernel).join().unwrap();
    assert_eq!(reached, "system read list append create chmod delete tcp udp");
}
