//! An SMTP server on loopback, with STARTTLS and a login if a test asks for them.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use base64::Engine;
use mailparse::MailHeaderMap;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::tls::Authority;

#[derive(Clone, Debug, Default)]
pub struct Mail {
    pub subject: String,
    pub recipients: Vec<String>,
    /// Each part's media type and content.
    pub parts: Vec<(String, String)>,
    pub was_encrypted: bool,
    pub login: Option<String>,
    pub bytes: usize,
}

impl Mail {
    pub fn part(&self, media_type: &str) -> &str {
        &self.parts.iter().find(|(own, _)| own == media_type).unwrap().1
    }
}

#[derive(Default)]
struct Inbox {
    mail: Mutex<Vec<Mail>>,
    refuses: AtomicBool,
    /// The reply to each command that holds these words, or to a message that does.
    objections: Mutex<Vec<(&'static str, &'static str)>>,
    tls: Option<Arc<ServerConfig>>,
}

pub struct MailServer {
    pub port: u16,
    inbox: Arc<Inbox>,
}

impl MailServer {
    pub fn start(authority: Option<&Authority>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let inbox = Arc::new(Inbox { tls: authority.map(tls_config), ..Inbox::default() });
        let server = Self { port: listener.local_addr().unwrap().port(), inbox: inbox.clone() };
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                // A client that hangs up has said all that it meant to.
                let _ = stream.write_all(b"220 ready\r\n").and_then(|()| {
                    let (true, Some(tls)) = (inbox.converse(&mut stream, false)?, &inbox.tls) else {
                        return Ok(false);
                    };
                    inbox.converse(
                        &mut StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), stream),
                        true,
                    )
                });
            }
        });
        server
    }

    /// The `[email]` table that sends here. `query` follows the server's address.
    pub fn settings(&self, query: &str) -> String {
        let addresses = "from = \"crawler@example.org\"\nto = [\"team@example.org\", \"ops@example.org\"]";
        format!("[email]\nsmtp = \"smtp://127.0.0.1:{}{query}\"\n{addresses}\n", self.port)
    }

    pub fn refuse(&self, refuses: bool) {
        self.inbox.refuses.store(refuses, Ordering::Relaxed);
    }

    pub fn object(&self, objections: &[(&'static str, &'static str)]) {
        *self.inbox.objections.lock().unwrap() = objections.to_vec();
    }

    pub fn mail(&self) -> Vec<Mail> {
        self.inbox.mail.lock().unwrap().clone()
    }
}

fn tls_config(authority: &Authority) -> Arc<ServerConfig> {
    let own = authority.issue(2099);
    let chain = [own.certificate, authority.intermediate()]
        .map(|pem| CertificateDer::from_pem_slice(pem.as_bytes()).unwrap());
    let key = PrivateKeyDer::from_pem_slice(own.key.as_bytes()).unwrap();
    let provider = rustls::crypto::aws_lc_rs::default_provider().into();
    let builder =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    Arc::new(builder.with_no_client_auth().with_single_cert(chain.into(), key).unwrap())
}

impl Inbox {
    fn objection(&self, text: &str) -> Option<&'static str> {
        self.objections
            .lock()
            .unwrap()
            .iter()
            .find(|(words, _)| text.contains(words))
            .map(|(_, reply)| *reply)
    }

    /// Says whether the client has asked for TLS.
    fn converse(&self, stream: &mut (impl Read + Write), was_encrypted: bool) -> io::Result<bool> {
        let mut stream = BufReader::new(stream);
        let (mut mail, mut line) = (Mail { was_encrypted, ..Mail::default() }, String::new());
        while stream.read_line(&mut line)? > 0 {
            let reply = match line.trim_end().split(' ').collect::<Vec<_>>()[..] {
                _ if self.objection(&line).is_some() => self.objection(&line).unwrap(),
                ["EHLO", ..] if self.tls.is_some() && !was_encrypted => "250-hello\r\n250 STARTTLS",
                ["EHLO", ..] => "250-hello\r\n250 AUTH PLAIN XOAUTH2",
                ["STARTTLS"] => return stream.get_mut().write_all(b"220 go ahead\r\n").map(|()| true),
                ["AUTH", "PLAIN" | "XOAUTH2", secret] => {
                    let secret = base64::engine::general_purpose::STANDARD.decode(secret).unwrap();
                    mail.login =
                        Some(String::from_utf8(secret).unwrap().replace('\0', " ").trim().to_owned());
                    "235 welcome"
                }
                ["MAIL", ..] if self.refuses.load(Ordering::Relaxed) => "451 not just now",
                ["RCPT", to] => {
                    mail.recipients.push(to.trim_start_matches("TO:<").trim_end_matches('>').to_owned());
                    "250 ok"
                }
                ["DATA"] => {
                    stream.get_mut().write_all(b"354 go ahead\r\n")?;
                    let lines = stream.by_ref().lines().map_while(Result::ok).take_while(|line| line != ".");
                    let message: String = lines
                        .map(|line| format!("{}\r\n", line.strip_prefix('.').unwrap_or(&line)))
                        .collect();
                    self.objection(&message).unwrap_or_else(|| {
                        self.mail.lock().unwrap().push(opened(&message, mail.clone()));
                        "250 taken"
                    })
                }
                ["QUIT"] => "221 goodbye",
                _ => "250 ok",
            };
            stream.get_mut().write_all(format!("{reply}\r\n").as_bytes())?;
            line.clear();
        }
        Ok(false)
    }
}

fn opened(message: &str, envelope: Mail) -> Mail {
    let parsed = mailparse::parse_mail(message.as_bytes()).unwrap();
    assert!(parsed.headers.get_first_value("Message-ID").is_some());
    let leaves = parsed.parts().filter(|part| part.subparts.is_empty());
    Mail {
        subject: parsed.headers.get_first_value("Subject").unwrap(),
        parts: leaves.map(|part| (part.ctype.mimetype.clone(), part.get_body().unwrap())).collect(),
        bytes: message.len(),
        ..envelope
    }
}
