//! A certificate authority for tests, with an intermediate as real ones have.

use std::io;
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

pub type Stream = StreamOwned<ServerConnection, TcpStream>;

pub struct Authority {
    root: CertifiedIssuer<'static, KeyPair>,
    intermediate: CertifiedIssuer<'static, KeyPair>,
}

/// As PEM.
pub struct Credentials {
    pub certificate: String,
    pub key: String,
}

impl Authority {
    pub fn new() -> Self {
        let authority = |name: &str| {
            let mut params = CertificateParams::default();
            params.distinguished_name.push(DnType::CommonName, name);
            params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
            params
        };
        let key = || KeyPair::generate().unwrap();
        let root = CertifiedIssuer::self_signed(authority("Test root"), key()).unwrap();
        let intermediate = CertifiedIssuer::signed_by(authority("Test intermediate"), key(), &root).unwrap();
        Self { root, intermediate }
    }

    pub fn root(&self) -> String {
        self.root.pem()
    }

    pub fn intermediate(&self) -> String {
        self.intermediate.pem()
    }

    /// Serves https on loopback, and gives its origin. `answer` has each connection after its handshake, and
    /// the connection is then dropped without a close_notify.
    pub fn serve(
        &self,
        protocols: &[&str],
        answer: impl Fn(&mut Stream) -> io::Result<()> + Send + Sync + 'static,
    ) -> String {
        let own = self.issue(2099);
        let chain = [own.certificate, self.intermediate()]
            .map(|pem| CertificateDer::from_pem_slice(pem.as_bytes()).unwrap());
        let key = PrivateKeyDer::from_pem_slice(own.key.as_bytes()).unwrap();
        let mut config =
            ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
                .with_safe_default_protocol_versions()
                .unwrap()
                .with_no_client_auth()
                .with_single_cert(chain.into(), key)
                .unwrap();
        config.alpn_protocols = protocols.iter().map(|name| name.as_bytes().to_vec()).collect();
        let (config, answer) = (Arc::new(config), Arc::new(answer));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("https://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let mut stream = Stream::new(ServerConnection::new(config.clone()).unwrap(), socket);
                let answer = answer.clone();
                std::thread::spawn(move || {
                    stream.conn.complete_io(&mut stream.sock).and_then(|_| answer(&mut stream))
                });
            }
        });
        origin
    }

    /// A certificate for 127.0.0.1, without its chain.
    pub fn issue(&self, last_year: i32) -> Credentials {
        let mut params = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
        params.not_after = rcgen::date_time_ymd(last_year, 12, 31);
        let key = KeyPair::generate().unwrap();
        Credentials {
            certificate: params.signed_by(&key, &self.intermediate).unwrap().pem(),
            key: key.serialize_pem(),
        }
    }
}
