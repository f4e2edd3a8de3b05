//! `gleaner report`.

use std::process::ExitCode;

use super::exit::Usage;
use super::output::{print, print_json, tell};
use crate::config::{Config, Email};
use crate::report::{self, Digest, Mailing, Report};
use crate::store::{Delivery, RunId, Store};
use crate::wording::counted;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  gleaner report\n  gleaner report --run 7 --send\n  gleaner report --test"
)]
pub struct Args {
    /// The run to report on; the latest by default
    #[arg(long, value_name = "N")]
    run: Option<i64>,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
    /// Cut no list short
    #[arg(long, conflicts_with_all = ["json", "send"])]
    all: bool,
    /// Email it, and any others still in the outbox. With --run, even if it has been sent before
    #[arg(long)]
    send: bool,
    /// Send a test email, to try the [email] settings
    #[arg(long, conflicts_with_all = ["run", "json", "all", "send"])]
    test: bool,
}

pub async fn run(config: &Config, args: &Args) -> anyhow::Result<ExitCode> {
    if args.test {
        let email = email(config)?;
        report::send_test(email).await?;
        let recipients: Vec<String> = email.to.iter().map(|mailbox| mailbox.email.to_string()).collect();
        print(&format!("{} has taken a test email for {}.", email.host, recipients.join(", ")))?;
        return Ok(ExitCode::SUCCESS);
    }
    let store = Store::open(&config.data)?;
    let Some((report, delivery)) = Report::stored(&store, args.run.map(RunId))? else {
        let which = args.run.map_or("no run has".to_owned(), |run| format!("run {run} has not"));
        return Err(
            Usage(format!("there is no such report, as {which} finished. See `gleaner status`.")).into()
        );
    };
    if args.send {
        email(config)?;
        if args.run.is_some() || matches!(delivery, Delivery::Unaddressed | Delivery::Refused) {
            store.set_delivery(report.run, Delivery::Waiting, None, None)?;
        }
        let Mailing { sent, remarks } = report::deliver_outbox(config, &store).await?;
        remarks.iter().for_each(|remark| tell(&format!("gleaner: {remark}")));
        tell(&match sent {
            0 if remarks.is_empty() => {
                format!("Every report has been sent. To send this one again, add --run {}.", report.run)
            }
            sent => format!("Sent {}.", counted(sent as u64, "report")),
        });
    }
    if args.json {
        print_json(&report)?;
    } else if !args.send {
        let digest = if args.all { Digest::whole(&report)? } else { Digest::new(&report)? };
        print(&digest.text)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn email(config: &Config) -> Result<&Email, Usage> {
    let missing =
        || Usage(format!("{} has no [email] table, so there is nowhere to send it.", config.path.display()));
    config.email.as_ref().ok_or_else(missing)
}
