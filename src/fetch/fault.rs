//! Why a request failed, in words that tell an operator what to do.

use std::error::Error;
use std::io::{self, ErrorKind};

use rustls::AlertDescription::{HandshakeFailure, InsufficientSecurity, ProtocolVersion};

use super::answer::{Failure, FailureKind};
use super::resolver::Unresolved;

const ONLY_OLD_TLS: &str = "the server may offer only old versions or cipher suites (CBC, or RSA key exchange), which gleaner does not use";

/// The reason is at the end of the chain of causes: reqwest's own words say only that sending failed.
pub(super) fn failure(error: &reqwest::Error) -> Failure {
    if let Some(unresolved) = cause::<Unresolved>(error) {
        let is_private = matches!(unresolved, Unresolved::Private(..));
        let kind = if is_private { FailureKind::PrivateAddress } else { FailureKind::Dns };
        return Failure::new(kind, unresolved.to_string());
    }
    if let Some(tls) = cause(error) {
        return Failure::new(FailureKind::Tls, format!("TLS: {}", tls_fault(tls)));
    }
    let reason = causes(error).last().map_or_else(|| error.to_string(), ToString::to_string);
    let failure = match (error.is_timeout(), error.is_connect()) {
        (true, true) => Failure::new(FailureKind::Timeout, "timed out while connecting"),
        (true, false) => Failure::new(FailureKind::Timeout, "timed out: the server went silent"),
        // Windows servers send no alert when they share no suite with a client.
        (false, true) if is_hang_up(error) || has_io_cause(error, ErrorKind::ConnectionReset) => {
            Failure::new(FailureKind::Network, format!("cut off during the TLS handshake; {ONLY_OLD_TLS}"))
        }
        (false, true) => Failure::new(FailureKind::Network, format!("could not connect: {reason}")),
        (false, false) => Failure::new(FailureKind::Network, format!("the response was cut short: {reason}")),
    };
    let asks_for_http1 = cause(error).and_then(h2::Error::reason) == Some(h2::Reason::HTTP_1_1_REQUIRED);
    Failure { asks_for_http1, ..failure }
}

/// Whether the server closed the connection in good order, but without ending TLS first.
pub(super) fn is_hang_up(error: &reqwest::Error) -> bool {
    has_io_cause(error, ErrorKind::UnexpectedEof)
}

fn tls_fault(error: &rustls::Error) -> String {
    match error {
        rustls::Error::InvalidCertificate(rustls::CertificateError::UnknownIssuer) => {
            "the certificate's issuer is unknown; the server may omit its intermediate certificate \
             (see `extra_certificates`)"
                .to_owned()
        }
        rustls::Error::AlertReceived(HandshakeFailure | InsufficientSecurity | ProtocolVersion)
        | rustls::Error::PeerIncompatible(_) => format!("{error}; {ONLY_OLD_TLS}"),
        other => other.to_string(),
    }
}

fn has_io_cause(error: &reqwest::Error, kind: ErrorKind) -> bool {
    causes(error).filter_map(|cause| cause.downcast_ref::<io::Error>()).any(|cause| cause.kind() == kind)
}

fn cause<T: Error + 'static>(error: &reqwest::Error) -> Option<&T> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(error.source(), |&cause| {
        // An `io::Error` hides the error that it wraps from `source`.
        let wrapped = cause.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
        wrapped.map(|inner| inner as _).or_else(|| cause.source())
    })
}
