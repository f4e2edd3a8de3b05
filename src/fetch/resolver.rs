//! Name resolution that never hands the client a private address.

use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use crate::conduct::address;

/// Finds a name's addresses. It may block.
pub type Lookup = Arc<dyn Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync>;

pub fn system_lookup() -> Lookup {
    Arc::new(|name| Ok((name, 0).to_socket_addrs()?.map(|socket| socket.ip()).collect()))
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Unresolved {
    #[error("the name {0} was not found: {1}")]
    NotFound(String, String),
    #[error("{0} resolves to {1}, which is not a public address")]
    Private(String, IpAddr),
}

/// The connection goes to the addresses that were checked, so a second answer cannot differ.
pub(super) struct CheckingResolver(pub Lookup);

impl Resolve for CheckingResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let (lookup, name) = (self.0.clone(), name.as_str().to_owned());
        Box::pin(async move {
            let addresses = tokio::task::spawn_blocking(move || checked(&lookup, name)).await??;
            Ok(Box::new(addresses.into_iter().map(|address| SocketAddr::new(address, 0))) as Addrs)
        })
    }
}

fn checked(lookup: &Lookup, name: String) -> Result<Vec<IpAddr>, Unresolved> {
    let addresses = lookup(&name).map_err(|cause| Unresolved::NotFound(name.clone(), cause.to_string()))?;
    // The gate has seen to it that `localhost` is only asked for where it is listed.
    let is_local = name.trim_end_matches('.') == "localhost";
    let is_permitted =
        |address: IpAddr| if is_local { address.is_loopback() } else { address::is_public(address) };
    match addresses.iter().find(|address| !is_permitted(**address)) {
        Some(private) => Err(Unresolved::Private(name, *private)),
        None => Ok(addresses),
    }
}
