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
pub use exclusions::{Exclusion, ExclusionWatch, Exclusions, is_shared_suffix};
pub use host::{HostPattern, host_name};
pub use identity::Identity;
pub use period::{Tense, parse_period};
pub use settings::{Config, Retention, Schedule};
pub use site::{Every, Job, Prefix, Site, SiteKind, WebAddress};
pub use source::{Error, Source, replace_file};
pub use units::parse_time_of_day;
