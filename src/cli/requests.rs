//! `gleaner requests`.

use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::process::ExitCode;

use chrono::SecondsFormat;
use chrono_tz::Tz;
use serde::Serialize;

use super::exit::Usage;
use super::output::tell;
use crate::config::{Config, Exclusions, HostPattern, Tense, parse_period, parse_time_of_day};
use crate::maintain::exclude::host_of;
use crate::safe_text::one_line;
use crate::store::{LoggedRequest, Route, RunId, Store};
use crate::time::{Clock, DAY, Timestamp};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  \
    gleaner requests --host www.example.org --from \"last Tuesday 23:00\" --to 23:30\n  \
    gleaner requests --site kent --from 2027-01-05 --json")]
pub struct Args {
    /// Only this host, with its subdomains and its `www.` twin. Any address on it will do
    #[arg(long, value_parser = host_of)]
    host: Option<HostPattern>,
    /// Only the requests made for this site
    #[arg(long, value_name = "ID")]
    site: Option<String>,
    /// From the start of this day or minute, in the schedule's time zone
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// To the end of this day or minute. A time alone is the first after --from
    #[arg(long, value_name = "TIME")]
    to: Option<String>,
    /// Print a line of JSON for each
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    time: String,
    run: Option<RunId>,
    site: Option<&'a str>,
    method: &'a str,
    url: &'a str,
    status: Option<u16>,
    bytes: u64,
    error: Option<&'a str>,
}

const NO_ANSWER: &str = "no answer was recorded: it is under way, or gleaner was stopped";

pub fn run(config: &Config, args: &Args) -> anyhow::Result<ExitCode> {
    let (now, zone) = (Clock::system().now(), config.schedule.timezone);
    let asked = period(args, now, zone).map_err(Usage)?;
    let store = Store::open(&config.data)?;
    let routes = routes(config, args, store.routes()?)?;
    let kept_from = now - config.requests_kept_for;
    let is_on_port = |url: &str| {
        let port = args.host.as_ref().and_then(|host| host.port);
        port.is_none() || url::Url::parse(url).is_ok_and(|url| url.port_or_known_default() == port)
    };
    let (mut out, mut count) = (BufWriter::new(io::stdout().lock()), 0_u64);
    store.each_request(routes.as_deref(), asked.start.max(kept_from)..asked.end, |request| {
        if is_on_port(&request.url) {
            count += 1;
            let line =
                if args.json { serde_json::to_string(&row(&request))? } else { in_words(&request, zone) };
            writeln!(out, "{line}")?;
        }
        anyhow::Ok(())
    })?;
    out.flush()?;
    if count == 0 {
        tell("No request in the log matches.");
    }
    if args.from.is_some() && asked.start < kept_from {
        tell(&format!("The log goes back only {} days.", config.requests_kept_for.div_duration_f64(DAY)));
    }
    Ok(ExitCode::SUCCESS)
}

fn period(args: &Args, now: Timestamp, zone: Tz) -> Result<Range<Timestamp>, String> {
    let start = args
        .from
        .as_ref()
        .map(|text| parse_period(text, Tense::Past, now, zone))
        .transpose()?
        .map(|from| from.start);
    let end = match &args.to {
        None => Timestamp::from_millis(i64::MAX),
        Some(text) => {
            let is_time_alone = parse_time_of_day(text).is_ok();
            let (tense, from) =
                start.filter(|_| is_time_alone).map_or((Tense::Past, now), |start| (Tense::Future, start));
            parse_period(text, tense, from, zone)?.end
        }
    };
    match start {
        Some(start) if start >= end => {
            Err(format!("--from, {}, is after --to, {}.", start.minute(), end.minute()))
        }
        start => Ok(start.unwrap_or_default()..end),
    }
}

/// None for all of them.
fn routes(config: &Config, args: &Args, mut routes: Vec<Route>) -> anyhow::Result<Option<Vec<i64>>> {
    if let Some(id) = &args.site {
        routes.retain(|route| route.site.eq_ignore_ascii_case(id));
        // A site that has been removed is still in the log.
        if routes.is_empty() {
            super::listed_site(config, id)?;
        }
    }
    if let Some(host) = &args.host {
        let covered = Exclusions::of(host.clone());
        routes.retain(|route| covered.covering(&route.host).is_some());
    }
    Ok((args.site.is_some() || args.host.is_some()).then(|| routes.iter().map(|route| route.id).collect()))
}

fn row(request: &LoggedRequest) -> Row<'_> {
    let LoggedRequest { time, run, site, method, url, receipt } = request;
    Row {
        time: time.utc().to_rfc3339_opts(SecondsFormat::Millis, true),
        run: *run,
        site: site.as_deref(),
        method,
        url,
        status: receipt.status,
        bytes: receipt.bytes,
        error: receipt.error.as_deref().or(receipt.status.is_none().then_some(NO_ANSWER)),
    }
}

fn in_words(request: &LoggedRequest, zone: Tz) -> String {
    let Row { site, method, url, status, bytes, error, .. } = row(request);
    let time = request.time.utc().with_timezone(&zone).format("%Y-%m-%d %H:%M:%S%.3f %Z");
    let status = status.map_or_else(|| "---".to_owned(), |status| status.to_string());
    let error = error.map(|error| format!("  ({})", one_line(error))).unwrap_or_default();
    format!("{time}  {status} {bytes:>9}  {}  {method} {url}{error}", site.unwrap_or("(scan)"))
}
