//! `gleaner scan`.

use std::process::ExitCode;

use super::exit::Usage;
use super::output::{print, print_json, table};
use crate::config::{Config, WebAddress};
use crate::crawl::{self, NotScanned, Requester, ScanRequest};
use crate::fetch::Network;
use crate::jobs::scan::Scan;
use crate::safe_text::one_line;
use crate::store::Store;

const LOGGED_SCANS_SHOWN: u32 = 100;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  gleaner scan https://www.example.org/send\n  gleaner scan --log")]
#[command(group = clap::ArgGroup::new("task").required(true).args(["url", "log", "ban", "unban"]))]
pub struct Args {
    /// The page to look at
    url: Option<WebAddress>,
    /// Fetch it again, even if it was scanned in the last ten minutes
    #[arg(long, requires = "url")]
    fresh: bool,
    /// Print the result as JSON
    #[arg(long, requires = "url")]
    json: bool,
    /// List the latest scans, with a hash of who asked for each in the console
    #[arg(long)]
    log: bool,
    /// Refuse the console's scans to the requester with this hash
    #[arg(long, value_name = "HASH")]
    ban: Option<String>,
    /// Lift a ban
    #[arg(long, value_name = "HASH")]
    unban: Option<String>,
}

pub async fn run(config: &Config, args: Args) -> anyhow::Result<ExitCode> {
    match (args.url, args.ban, args.unban) {
        (Some(WebAddress(url)), ..) => {
            let request = ScanRequest {
                url,
                requester: Requester::CommandLine,
                is_fresh: args.fresh,
                may_be_loopback: true,
            };
            match crawl::scan(config, request, Network::default(), &std::env::current_exe()?).await? {
                Ok(scan) if args.json => print_json(&scan)?,
                Ok(scan) => print(&in_words(&scan))?,
                Err(refused @ NotScanned::Refused(_)) => return Err(Usage(refused.to_string()).into()),
                Err(limit) => return Err(limit.into()),
            }
        }
        (_, Some(hash), _) => set_banned(config, &hash, true)?,
        (_, _, Some(hash)) => set_banned(config, &hash, false)?,
        _ => show_log(config)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn set_banned(config: &Config, hash: &str, is_banned: bool) -> anyhow::Result<()> {
    if !Store::open(&config.data)?.set_banned(hash, is_banned)? {
        let whose = if is_banned { "requester" } else { "banned requester" };
        return Err(
            Usage(format!("no {whose} has the hash `{hash}`. `gleaner scan --log` lists them.")).into()
        );
    }
    Ok(print(if is_banned { "Banned." } else { "The ban is lifted." })?)
}

fn show_log(config: &Config) -> anyhow::Result<()> {
    let rows = Store::open(&config.data)?.scan_log(LOGGED_SCANS_SHOWN)?.into_iter().map(|scan| {
        let requester = scan.requester.unwrap_or_else(|| "command line".to_owned());
        [scan.at.minute(), requester, if scan.is_banned { "banned" } else { "" }.to_owned(), scan.url]
    });
    Ok(print(&table(["when", "requester", "", "page"], rows))?)
}

fn in_words(scan: &Scan) -> String {
    let copy = if scan.cached {
        format!(" (our copy from {}; --fresh fetches it again)", scan.scanned_at.minute())
    } else {
        String::new()
    };
    let mut text = format!("{}{copy}\n", scan.url);
    let mut section = |title: &str, lines: Vec<String>| {
        text += &format!("\n{title}\n");
        text.extend(lines.iter().map(|line| format!("  {}\n", one_line(line))));
    };
    if let (Some(search), Some(share)) = (&scan.search, &scan.share) {
        section(
            "In search results",
            vec![
                search.shown_title(),
                search.canonical.as_ref().unwrap_or(&scan.url).to_string(),
                search.shown_description(),
            ],
        );
        let words = [Some(share.site_name.clone()), share.title.clone(), share.description.clone()];
        section("In link previews", words.into_iter().flatten().chain([share.shown_image()]).collect());
    }
    let faults = scan
        .findings
        .iter()
        .map(|fault| format!("- {} {}", fault.detail, fault.fix.as_deref().unwrap_or_default()));
    section(if scan.findings.is_empty() { "Nothing is wrong." } else { "What is wrong" }, faults.collect());
    if !scan.unchecked.is_empty() {
        section("Not checked", scan.unchecked.clone());
    }
    text
}
