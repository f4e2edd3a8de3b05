//! The conversation with the mail server.
//!
//! It drives lettre's connection and not its transport, which says neither which recipient was refused nor at what
//! stage a message was.

use std::process::Stdio;
use std::time::Duration;

use lettre::Address;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS, Mechanism};
use lettre::transport::smtp::client::{Certificate, SmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt};
use lettre::transport::smtp::extension::{ClientId, Extension, MailBodyParameter, MailParameter};

use super::in_full;
use crate::config::{Email, Security, TokenCommand};
use crate::safe_text::one_line;

const PASSWORD_VARIABLE: &str = "GLEANER_SMTP_PASSWORD";
const TIME_LIMIT: Duration = Duration::from_secs(60);

pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone)]
pub(super) enum Login {
    None,
    Password(Credentials),
    Token(Credentials),
}

/// A recipient who did not get a message.
pub(super) struct Refused {
    pub recipient: Address,
    pub is_for_good: bool,
    pub reply: String,
}

impl Login {
    pub async fn of(email: &Email) -> Result<Self, Failure> {
        let name = email.username.clone().unwrap_or_else(|| email.from.email.to_string());
        let password = std::env::var(PASSWORD_VARIABLE).ok().filter(|password| !password.is_empty());
        Ok(match (&email.token_command, password) {
            (Some(command), _) => Self::Token(Credentials::new(name, token(command).await?)),
            (None, Some(password)) => Self::Password(Credentials::new(name, password)),
            (None, None) if email.username.is_some() => {
                return Err(format!(
                    "a user name is set, but neither {PASSWORD_VARIABLE} nor `token_command` is"
                )
                .into());
            }
            (None, None) => Self::None,
        })
    }
}

/// No error repeats what the command printed on standard output, as that may be a secret.
async fn token(command: &TokenCommand) -> Result<String, Failure> {
    let running = tokio::process::Command::new(&command.program)
        .args(&command.arguments)
        .current_dir(&command.folder)
        .env_remove(PASSWORD_VARIABLE)
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output();
    let output = tokio::time::timeout(TIME_LIMIT, running)
        .await
        .map_err(|_| "`token_command` did not end within a minute")?
        .map_err(|cause| format!("`token_command` could not be started: {cause}"))?;
    if !output.status.success() {
        let said = one_line(&String::from_utf8_lossy(&output.stderr));
        return Err(format!("`token_command` failed ({}): {said:.300}", output.status).into());
    }
    let printed = String::from_utf8_lossy(&output.stdout);
    // A token endpoint's own answer will do.
    let answer: Option<serde_json::Value> =
        serde_json::from_str(&printed).ok().filter(serde_json::Value::is_object);
    let token =
        answer.as_ref().map_or(printed.trim(), |answer| answer["access_token"].as_str().unwrap_or_default());
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err("`token_command` printed neither one token nor JSON with an `access_token`".into());
    }
    Ok(token.to_owned())
}

/// Offers a message to each recipient, and gives those who did not get it. An error is no verdict on the message:
/// the server could not be reached, or would not take mail from us.
pub(super) fn offer(
    email: &Email,
    login: &Login,
    recipients: &[Address],
    message: &[u8],
) -> Result<Vec<Refused>, Failure> {
    let mut server = connect(email)?;
    let refused = log_in(&mut server, login).and_then(|()| transfer(&mut server, email, recipients, message));
    server.abort();
    refused
}

fn connect(email: &Email) -> Result<SmtpConnection, Failure> {
    let secured = || -> Result<TlsParameters, Failure> {
        let mut parameters = TlsParameters::builder(email.host.clone());
        if let Some(path) = &email.extra_certificates {
            parameters = parameters.add_root_certificate(Certificate::from_pem(&std::fs::read(path)?)?);
        }
        Ok(parameters.build()?)
    };
    let (us, wrapper) = (ClientId::default(), (email.security == Security::Tls).then(secured).transpose()?);
    let mut server = SmtpConnection::connect(
        (email.host.as_str(), email.port),
        Some(TIME_LIMIT),
        &us,
        wrapper.as_ref(),
        None,
    )?;
    if email.security == Security::StartTls {
        server.starttls(&secured()?, &us)?;
    }
    Ok(server)
}

fn log_in(server: &mut SmtpConnection, login: &Login) -> Result<(), Failure> {
    let (mechanisms, credentials, secret) = match login {
        Login::None => return Ok(()),
        Login::Password(credentials) => (DEFAULT_MECHANISMS, credentials, "password"),
        Login::Token(credentials) => (&[Mechanism::Xoauth2][..], credentials, "token (XOAUTH2)"),
    };
    if server.server_info().get_auth_mechanism(mechanisms).is_none() {
        return Err(format!("the server offers no way to log in with a {secret}").into());
    }
    match server.auth(mechanisms, credentials) {
        Ok(_) => Ok(()),
        Err(cause) => Err(format!("the {secret} was not accepted: {}", in_full(&cause)).into()),
    }
}

fn transfer(
    server: &mut SmtpConnection,
    email: &Email,
    recipients: &[Address],
    message: &[u8],
) -> Result<Vec<Refused>, Failure> {
    let is_ascii = |address: &Address| address.to_string().is_ascii();
    let offers = |extension| server.server_info().supports_feature(extension);
    let needs_utf8 = !is_ascii(&email.from.email) || !recipients.iter().all(is_ascii);
    let options = [
        (needs_utf8 && offers(Extension::SmtpUtfEight)).then_some(MailParameter::SmtpUtfEight),
        (!message.is_ascii() && offers(Extension::EightBitMime))
            .then_some(MailParameter::Body(MailBodyParameter::EightBitMime)),
    ];
    server.command(Mail::new(Some(email.from.email.clone()), options.into_iter().flatten().collect()))?;

    let refusal = |recipient: &Address, reply: &lettre::transport::smtp::Error| Refused {
        recipient: recipient.clone(),
        is_for_good: reply.is_permanent(),
        reply: one_line(&in_full(reply)),
    };
    let (mut accepted, mut refused) = (Vec::new(), Vec::new());
    for recipient in recipients {
        match server.command(Rcpt::new(recipient.clone(), Vec::new())) {
            Ok(_) => accepted.push(recipient),
            Err(reply) if reply.status().is_some() => refused.push(refusal(recipient, &reply)),
            Err(cause) => return Err(cause.into()),
        }
    }
    if accepted.is_empty() {
        return Ok(refused);
    }
    let taken = match server.command(Data) {
        Ok(reply) if !reply.has_code(354) => {
            return Err(format!("the server answered DATA with {}", reply.code()).into());
        }
        go_ahead => go_ahead.and_then(|_| server.message(message)),
    };
    match taken {
        Ok(_) => {}
        Err(reply) if reply.status().is_some() => {
            refused.extend(accepted.iter().map(|recipient| refusal(recipient, &reply)))
        }
        Err(cause) => return Err(cause.into()),
    }
    Ok(refused)
}
