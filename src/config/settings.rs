//! `gleaner.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::NaiveTime;
use chrono_tz::Tz;
use serde::Deserialize;
use strum::IntoEnumIterator;
use toml::Spanned;

use super::conduct::{Conduct, Limits, TypedJob, TypedLimits};
use super::email::{Email, TypedEmail};
use super::identity::{Identity, TypedIdentity};
use super::site::Job;
use super::source::{Error, Source};
use super::units::{Count, Span, TimeOfDay};
use crate::safe_text::shell_word;
use crate::time::DAY;

const USUAL_ALLOWLIST: &str = "allowlist";

/// The settings in force. Paths have been resolved against the file's folder.
#[derive(Clone, Debug)]
pub struct Config {
    pub path: PathBuf,
    pub allowlist: PathBuf,
    pub data: PathBuf,
    /// Terms to add to the built-in SEND vocabulary.
    pub vocabulary: Option<PathBuf>,
    /// Words to add to those of the twelve topics.
    pub topics: Option<PathBuf>,
    /// Synonyms to add to those of search.
    pub synonyms: Option<PathBuf>,
    /// The audit's word list, in place of the built-in one.
    pub word_list: Option<PathBuf>,
    pub chromium: Option<PathBuf>,
    /// Further certificate authorities to trust, as PEM.
    pub extra_certificates: Option<PathBuf>,
    /// A text file for Prometheus, written after each run.
    pub metrics: Option<PathBuf>,
    pub identity: Identity,
    pub sites_at_once: usize,
    pub limits: Limits,
    pub email: Option<Email>,
    pub schedule: Schedule,
    /// Without it, every version is kept.
    pub retention: Option<Retention>,
    /// How long a request stays in the log.
    pub requests_kept_for: Duration,
    conducts: BTreeMap<Job, Conduct>,
}

#[derive(Clone, Debug)]
pub struct Schedule {
    /// The expression as typed, and the line it is on.
    pub cron: Option<(String, usize)>,
    /// The zone of `cron`, `until` and `crawl --until`.
    pub timezone: Tz,
    pub until: Option<NaiveTime>,
}

/// Which old versions are kept: a URL's latest `versions`, and any that was current within `time`.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    pub versions: NonZeroU16,
    pub time: Duration,
}

/// How to call this program with the settings at `path`, in a command that is printed for pasting.
pub fn invocation(path: &Path) -> String {
    match std::path::absolute(path) {
        Ok(path) if std::path::absolute("gleaner.toml").ok().as_ref() != Some(&path) => {
            format!("gleaner --config {}", shell_word(&path.to_string_lossy()))
        }
        _ => "gleaner".to_owned(),
    }
}

fn source_at(path: &Path) -> Result<Source, Error> {
    if !path.exists() {
        return Err(Error::in_file(path, "not found. Run `gleaner init`, or name the file with --config."));
    }
    Source::read(path)
}

impl Config {
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::parse(&source_at(path)?)
    }

    /// Only the settings that are needed to email about a mistake in the others.
    pub fn load_for_email(path: &Path) -> Option<Self> {
        let mut table: toml::Table = source_at(path).ok()?.parse().ok()?;
        table.retain(|key, _| ["identity", "email", "data", "extra_certificates", "metrics"].contains(&key));
        Self::parse(&Source::new(path, table.to_string())).ok().filter(|config| config.email.is_some())
    }

    /// Where the settings at `path` keep the allowlist, whether or not the rest of them are filled in.
    pub fn allowlist_in(path: &Path) -> Result<PathBuf, Error> {
        #[derive(Deserialize)]
        struct Typed {
            allowlist: Option<PathBuf>,
        }
        let typed: Typed = source_at(path)?.parse()?;
        Ok(path.with_file_name("").join(typed.allowlist.unwrap_or_else(|| USUAL_ALLOWLIST.into())))
    }

    pub fn parse(source: &Source) -> Result<Self, Error> {
        let typed: TypedConfig = source.parse()?;
        let identity: Identity = typed.identity.map(Into::into).ok_or_else(|| {
            source.error_at(
                0..0,
                "there is no [identity]. Add one with your crawler's `token`, `info_url` and `contact`.",
            )
        })?;
        let beside = |path: PathBuf| source.path.parent().unwrap_or(Path::new("")).join(path);
        let extra_certificates = typed.extra_certificates.map(beside);
        let conduct = |job| (job, Conduct::new(job, &identity, typed.conduct.delay, typed.jobs.get(&job)));
        Ok(Self {
            path: source.path.clone(),
            allowlist: beside(typed.allowlist.unwrap_or_else(|| USUAL_ALLOWLIST.into())),
            data: beside(typed.data.unwrap_or_else(|| "data".into())),
            vocabulary: typed.vocabulary.map(beside),
            topics: typed.topics.map(beside),
            synonyms: typed.synonyms.map(beside),
            word_list: typed.word_list.map(beside),
            chromium: typed.chromium.map(beside),
            metrics: typed.metrics.map(beside),
            requests_kept_for: DAY * typed.retention.request_days.map_or(90, Count::get::<u32>),
            retention: typed.retention.validated(),
            conducts: Job::iter().map(conduct).collect(),
            identity,
            sites_at_once: typed.conduct.sites_at_once.map_or(1, Count::get),
            limits: typed.limits.into(),
            email: typed.email.map(|email| email.validated(beside(".".into()), extra_certificates.clone())),
            extra_certificates,
            schedule: Schedule {
                cron: typed
                    .schedule
                    .cron
                    .map(|cron| (cron.get_ref().clone(), source.line_at(cron.span().start))),
                timezone: typed.schedule.timezone.map_or(Tz::Europe__London, |zone| zone.0),
                until: typed.schedule.until.map(|time| time.0),
            },
        })
    }

    pub fn conduct(&self, job: Job) -> &Conduct {
        &self.conducts[&job]
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TypedConfig {
    allowlist: Option<PathBuf>,
    data: Option<PathBuf>,
    vocabulary: Option<PathBuf>,
    topics: Option<PathBuf>,
    synonyms: Option<PathBuf>,
    word_list: Option<PathBuf>,
    chromium: Option<PathBuf>,
    extra_certificates: Option<PathBuf>,
    metrics: Option<PathBuf>,
    identity: Option<TypedIdentity>,
    #[serde(default)]
    conduct: TypedConduct,
    #[serde(default)]
    jobs: BTreeMap<Job, TypedJob>,
    #[serde(default)]
    limits: TypedLimits,
    email: Option<TypedEmail>,
    #[serde(default)]
    schedule: TypedSchedule,
    #[serde(default)]
    retention: TypedRetention,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct TypedRetention {
    versions: Option<Count>,
    days: Option<Count>,
    request_days: Option<Count>,
}

impl TypedRetention {
    fn validated(self) -> Option<Retention> {
        self.versions.or(self.days).map(|_| Retention {
            versions: self.versions.map_or(NonZeroU16::MIN, |count| count.0),
            time: DAY * self.days.map_or(0, Count::get::<u32>),
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct TypedConduct {
    delay: Option<Span>,
    sites_at_once: Option<Count>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct TypedSchedule {
    cron: Option<Spanned<String>>,
    timezone: Option<Zone>,
    until: Option<TimeOfDay>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Zone(Tz);

impl TryFrom<String> for Zone {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let known = chrono_tz::TZ_VARIANTS.iter().find(|zone| zone.name().eq_ignore_ascii_case(text.trim()));
        known
            .copied()
            .map(Self)
            .ok_or_else(|| format!("`{text}` is not a time zone. Use a name like Europe/London."))
    }
}
