//! The `[email]` table.

use std::path::PathBuf;

use lettre::message::Mailbox;
use serde::Deserialize;
use url::{Host, Url};

/// Where reports are sent, and how.
#[derive(Clone, Debug)]
pub struct Email {
    pub host: String,
    pub port: u16,
    pub security: Security,
    /// The name to log in with. Without it, a password is sent with the `from` address.
    pub username: Option<String>,
    /// With this, the login is XOAUTH2 and no password is sent.
    pub token_command: Option<TokenCommand>,
    pub from: Mailbox,
    pub to: Vec<Mailbox>,
    /// Further certificate authorities to trust, as PEM.
    pub extra_certificates: Option<PathBuf>,
}

/// A program that prints an OAuth 2.0 access token.
#[derive(Clone, Debug)]
pub struct TokenCommand {
    pub program: String,
    pub arguments: Vec<String>,
    /// Where it is run: the folder of the settings.
    pub folder: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Security {
    /// Only ever for a server on this machine.
    Plain,
    StartTls,
    Tls,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TypedEmail {
    smtp: Server,
    username: Option<String>,
    token_command: Option<Words>,
    from: Address,
    to: Recipients,
}

impl TypedEmail {
    pub(super) fn validated(self, folder: PathBuf, extra_certificates: Option<PathBuf>) -> Email {
        let Server { host, port, security, username } = self.smtp;
        let username = self.username.or(username);
        let token_command =
            self.token_command.map(|Words(program, arguments)| TokenCommand { program, arguments, folder });
        Email {
            host,
            port,
            security,
            username,
            token_command,
            from: self.from.0,
            to: self.to.0,
            extra_certificates,
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Server {
    host: String,
    port: u16,
    security: Security,
    username: Option<String>,
}

impl TryFrom<String> for Server {
    type Error = &'static str;

    // No message repeats the text, which may hold a password.
    fn try_from(text: String) -> Result<Self, Self::Error> {
        const FORM: &str =
            "`smtp` is not a mail server's address. Write smtp://host:587 or smtps://host:465.";
        let url = Url::parse(text.trim()).map_err(|_| FORM)?;
        if url.password().is_some() {
            return Err("`smtp` holds a password. Remove it, and set GLEANER_SMTP_PASSWORD instead.");
        }
        let (host, is_local) = match Host::parse(url.host_str().ok_or(FORM)?).map_err(|_| FORM)? {
            Host::Domain(name) => (name.clone(), name == "localhost"),
            Host::Ipv4(address) => (address.to_string(), address.is_loopback()),
            Host::Ipv6(address) => (address.to_string(), address.is_loopback()),
        };
        let (security, usual_port) = match (url.scheme(), url.query()) {
            ("smtps", None) => (Security::Tls, 465),
            ("smtp", None) if is_local => (Security::Plain, 25),
            ("smtp", None | Some("tls=required")) => (Security::StartTls, 587),
            ("smtp" | "smtps", Some(_)) => {
                return Err("the only option that `smtp` takes is smtp://…?tls=required.");
            }
            _ => return Err(FORM),
        };
        let username = percent_encoding::percent_decode_str(url.username()).decode_utf8_lossy();
        let username = (!username.is_empty()).then(|| username.into_owned());
        Ok(Self { host, port: url.port().unwrap_or(usual_port), security, username })
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Address(Mailbox);

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let advice =
            |_| format!("`{text}` is not an email address. Write one address, like team@example.org.");
        text.trim().parse().map(Self).map_err(advice)
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<Address>")]
struct Recipients(Vec<Mailbox>);

impl TryFrom<Vec<Address>> for Recipients {
    type Error = &'static str;

    fn try_from(addresses: Vec<Address>) -> Result<Self, Self::Error> {
        if addresses.is_empty() {
            return Err("`to` is empty. Name at least one recipient, or remove [email].");
        }
        Ok(Self(addresses.into_iter().map(|address| address.0).collect()))
    }
}

/// A program and its arguments, or one line for the shell.
#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
struct Words(String, Vec<String>);

impl TryFrom<toml::Value> for Words {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let words: Vec<String> = match value {
            toml::Value::String(line) if !line.trim().is_empty() => vec!["/bin/sh".into(), "-c".into(), line],
            list => list.try_into().unwrap_or_default(),
        };
        let (program, arguments) = words
            .split_first()
            .ok_or("`token_command` is a line for the shell, or a list of a program and its arguments.")?;
        Ok(Self(program.clone(), arguments.to_vec()))
    }
}
