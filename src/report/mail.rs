//! The outbox. A report leaves it when the mail server has taken it, or has refused it for good.

use lettre::message::header::ContentType;
use lettre::message::{Attachment, MessageBuilder, MultiPart};
use lettre::{Address, Message};

use super::smtp::{self, Failure, Login, Refused};
use super::{Digest, Error, Report, in_full, sheet};
use crate::config::{Config, Email};
use crate::store::{Delivery, RunId, Store};

/// An old report that the server keeps putting off is given up after so many later runs.
const RUNS_TO_KEEP_TRYING: i64 = 7;
/// With `Digest::MOST_BYTES`, this keeps a message under 1 MB in any transfer encoding.
const MOST_ATTACHED_BYTES: usize = 300_000;

/// What came of emptying the outbox.
#[derive(Debug, Default)]
pub struct Mailing {
    pub sent: usize,
    /// Refusals that kept no report from everyone, or that concern only an earlier one.
    pub remarks: Vec<String>,
}

struct Mailer {
    email: Email,
    login: Login,
}

impl Mailer {
    async fn new(email: &Email) -> Result<Self, Error> {
        let login = Login::of(email).await.map_err(|cause| undelivered(email, in_full(&*cause)))?;
        Ok(Self { email: email.clone(), login })
    }

    async fn offer(&self, recipients: Vec<Address>, message: Message) -> Result<Vec<Refused>, Error> {
        let (email, login, bytes) = (self.email.clone(), self.login.clone(), message.formatted());
        log::info!(
            "offering {} bytes to {}:{}, for {} recipients",
            bytes.len(),
            email.host,
            email.port,
            recipients.len()
        );
        let offering = tokio::task::spawn_blocking(move || smtp::offer(&email, &login, &recipients, &bytes));
        offering
            .await
            .map_err(Failure::from)
            .flatten()
            .map_err(|cause| undelivered(&self.email, in_full(&*cause)))
    }

    fn everyone(&self) -> Vec<Address> {
        self.email.to.iter().map(|mailbox| mailbox.email.clone()).collect()
    }

    fn heading(&self, subject: &str) -> MessageBuilder {
        let builder = self.email.to.iter().cloned().fold(Message::builder(), MessageBuilder::to);
        builder.from(self.email.from.clone()).subject(subject).message_id(None)
    }

    fn message(&self, report: &Report) -> Result<Message, Error> {
        let Digest { subject, text, html } = Digest::new(report)?;
        let csv = ContentType::parse("text/csv; charset=utf-8").map_err(Error::layout)?;
        let list =
            Attachment::new("blocked.csv".to_owned()).body(sheet::csv(report, MOST_ATTACHED_BYTES)?, csv);
        let parts =
            MultiPart::mixed().multipart(MultiPart::alternative_plain_html(text, html)).singlepart(list);
        self.heading(&subject).multipart(parts).map_err(Error::layout)
    }
}

fn undelivered(email: &Email, cause: String) -> Error {
    Error::Undelivered { server: format!("{}:{}", email.host, email.port), cause }
}

/// "a@example.org, b@example.org: the reply", for each reply.
fn in_words(refused: &[Refused]) -> String {
    let part = |alike: &[Refused]| {
        let names: Vec<String> = alike.iter().map(|one| one.recipient.to_string()).collect();
        format!("{}: {:.300}", names.join(", "), alike[0].reply)
    };
    refused.chunk_by(|a, b| a.reply == b.reply).map(part).collect::<Vec<_>>().join("; ")
}

/// Sends every report that waits, the oldest first. It fails if the server takes no mail, or if nobody gets the last
/// of them. A refusal holds up no other report and no other recipient.
pub async fn deliver_outbox(config: &Config, store: &Store) -> Result<Mailing, Error> {
    let (mut mailing, outbox) = (Mailing::default(), store.outbox()?);
    let (Some(email), Some(&last)) = (&config.email, outbox.last()) else { return Ok(mailing) };
    let mailer = Mailer::new(email).await?;
    for run in outbox {
        let Some((report, _)) = Report::stored(store, Some(run))? else { continue };
        let (mut recipients, owed_to) = (mailer.everyone(), store.owed_to(run)?);
        recipients
            .retain(|address| owed_to.as_ref().is_none_or(|owed_to| owed_to.contains(&address.to_string())));
        let (count, refused) = (recipients.len(), mailer.offer(recipients, mailer.message(&report)?).await?);
        mailing.sent += usize::from(refused.len() < count);
        let has_reached_anyone = refused.len() < count || owed_to.is_some();
        record(store, run, &refused, has_reached_anyone, last.0 - run.0 < RUNS_TO_KEEP_TRYING)?;
        if run == last && !has_reached_anyone {
            return Err(undelivered(email, in_words(&refused)));
        }
        if !refused.is_empty() {
            mailing.remarks.push(format!("the report of run {run} did not reach {}", in_words(&refused)));
        }
    }
    Ok(mailing)
}

fn record(
    store: &Store,
    run: RunId,
    refused: &[Refused],
    has_reached_anyone: bool,
    is_recent: bool,
) -> Result<(), Error> {
    let put_off: Vec<String> = refused
        .iter()
        .filter(|one| !one.is_for_good && is_recent)
        .map(|one| one.recipient.to_string())
        .collect();
    let delivery = match (put_off.is_empty(), has_reached_anyone) {
        (false, _) => Delivery::Waiting,
        (true, true) => Delivery::Sent,
        (true, false) => Delivery::Refused,
    };
    let owed_to = (has_reached_anyone && !put_off.is_empty()).then_some(&put_off[..]);
    let refusal = (!refused.is_empty()).then(|| in_words(refused));
    Ok(store.set_delivery(run, delivery, owed_to, refusal.as_deref())?)
}

/// Sends a report that the store could not keep. Does nothing without email settings.
pub async fn send_unrecorded(config: &Config, report: &Report) -> Result<(), Error> {
    let Some(email) = &config.email else { return Ok(()) };
    let mailer = Mailer::new(email).await?;
    all_or_error(email, &mailer.offer(mailer.everyone(), mailer.message(report)?).await?)
}

/// Sends a short message the way that reports go. It fails if any recipient is refused.
pub async fn send_test(email: &Email) -> Result<(), Error> {
    let mailer = Mailer::new(email).await?;
    let text = "This is a test from `gleaner report --test`. Each run's report will come the same way.\n";
    let message = mailer.heading("gleaner: a test").header(ContentType::TEXT_PLAIN).body(text.to_owned());
    all_or_error(email, &mailer.offer(mailer.everyone(), message.map_err(Error::layout)?).await?)
}

fn all_or_error(email: &Email, refused: &[Refused]) -> Result<(), Error> {
    match refused.len() {
        0 => Ok(()),
        count if count < email.to.len() => {
            Err(undelivered(email, format!("{} (the others have it)", in_words(refused))))
        }
        _ => Err(undelivered(email, in_words(refused))),
    }
}
