//! `gleaner.toml` and the allowlist: parsed as typed, then validated once into working values.

mod allowlist;
mod conduct;
mod email;
mod exclusions;
mod host;
mod identity;
mod period;
mod settings;
mod site;
mod source;
mod units;

pub use allowlist::Allowlist;
pub use conduct::{Conduct, Limits};
pub use email::{Email, Security, TokenCommand};
pub use exclusions::{Exclusion, ExclusionWatch, Exclusions, excludable_host};
pub use host::{HostPattern, host_name};
pub use identity::Identity;
pub use period::{Tense, parse_period, parse_time_of_day};
pub use settings::{Config, Retention, Schedule, invocation};
pub use site::{Every, Job, Prefix, Site, SiteKind, WebAddress};
pub use source::{Error, FileStamp, Source, replace_file, replace_file_with};
