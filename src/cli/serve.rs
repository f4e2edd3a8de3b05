//! `gleaner serve`.

use std::net::SocketAddr;
use std::process::ExitCode;

use anyhow::Context;
use tokio::net::TcpListener;

use super::exit;
use super::output::{print, tell};
use crate::config::{Config, HostPattern};
use crate::console::{self, Console, Options};
use crate::store::Store;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  gleaner serve\n  gleaner serve --edit\n  gleaner serve --listen 127.0.0.1:9000 --host gleaner.example.org"
)]
pub struct Args {
    /// The address and port to listen on. Port 0 takes any that is free
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = socket_address)]
    listen: SocketAddr,
    /// A further host name to answer to, such as that of a proxy in front
    #[arg(long = "host", value_name = "NAME")]
    hosts: Vec<HostPattern>,
    /// Let whoever uses it change the allowlist, and exclude, mute and retry sites
    #[arg(long)]
    edit: bool,
}

fn socket_address(text: &str) -> Result<SocketAddr, &'static str> {
    text.replace("localhost:", "127.0.0.1:")
        .parse()
        .map_err(|_| "write an IP address and a port, like 127.0.0.1:8080")
}

pub async fn run(config: Config, args: Args) -> anyhow::Result<ExitCode> {
    if let Some(store) = Store::open_if_made(&config.data)? {
        super::harvest::finish_upgrade(&config, &store)?;
    }
    let options =
        Options { may_edit: args.edit, may_scan_loopback: false, program: std::env::current_exe()? };
    let console = Console::new(config, options)?;
    let listener = (TcpListener::bind(args.listen).await)
        .with_context(|| format!("cannot listen on {}. Choose another address with --listen", args.listen))?;
    if !args.listen.ip().is_loopback() {
        let more = if args.edit { ", and change the allowlist" } else { "" };
        tell(&format!(
            "The console has no sign-in: anyone who can reach this address can read the harvest{more}."
        ));
    }
    let interruption = exit::interruption()?;
    print(&format!("The console is at http://{}/ until Ctrl-C.", listener.local_addr()?))?;
    let names = args.hosts.into_iter().map(|host| host.name).collect();
    tokio::select! {
        ended = console::serve(console, listener, names) => Ok(ended.map(|()| ExitCode::SUCCESS)?),
        () = interruption => Ok(ExitCode::from(exit::INTERRUPTED)),
    }
}
