//! The options by which `export` and `search` choose a part of the harvest.

use std::ffi::OsStr;
use std::marker::PhantomData;
use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::exit::Usage;
use super::harvest;
use crate::catalogue::document_type::DocumentType;
use crate::catalogue::filter::Filter;
use crate::catalogue::topic::Topic;
use crate::config::{Config, SiteKind};
use crate::store::Store;

#[derive(Debug, clap::Args)]
pub struct FilterArgs {
    /// Only this site, whatever its job
    #[arg(long, value_name = "ID")]
    site: Option<String>,
    /// Only this council, its schools and the Ombudsman's decisions about it: its id, name, DfE code or GSS code
    #[arg(long, value_name = "COUNCIL")]
    authority: Option<String>,
    /// Only this kind of site
    #[arg(long, value_parser = Named::<SiteKind>(PhantomData))]
    kind: Option<SiteKind>,
    /// Only what is about this topic
    #[arg(long, value_parser = Named::<Topic>(PhantomData))]
    topic: Option<Topic>,
    /// Only this type of document
    #[arg(long = "type", value_name = "TYPE", value_parser = Named::<DocumentType>(PhantomData))]
    document_type: Option<DocumentType>,
}

impl FilterArgs {
    /// A site or an authority that is not known is refused, so that a slip does not pass for an empty harvest.
    pub fn resolve(&self, config: &Config, store: &Store) -> anyhow::Result<Filter> {
        let code = |name: &str| {
            let advice = "Give a council's DfE code, or the id or name of a council that has `la_code` in the allowlist.";
            anyhow::Ok(
                store
                    .authority_code(name)?
                    .ok_or_else(|| Usage(format!("no authority `{name}` is known. {advice}")))?,
            )
        };
        Ok(Filter {
            site: harvest::site(config, store, self.site.as_deref())?,
            authority: self.authority.as_deref().map(code).transpose()?,
            kind: self.kind,
            topic: self.topic,
            document_type: self.document_type,
        })
    }
}

/// Reads one of a type's names in any letter case, with spaces or hyphens for its underscores.
#[derive(Clone)]
struct Named<T>(PhantomData<T>);

impl<T> TypedValueParser for Named<T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        typed: &OsStr,
    ) -> Result<T, clap::Error> {
        let name = typed.to_string_lossy().trim().to_lowercase().replace([' ', '-'], "_");
        PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse()).parse_ref(
            command,
            arg,
            name.as_ref(),
        )
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(T::VARIANTS.iter().map(PossibleValue::new)))
    }
}
