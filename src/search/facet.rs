//! The conditions of a filter one by one, so that an empty search can say which of them emptied it.

use strum::{Display, EnumIter, IntoEnumIterator, IntoStaticStr};

use crate::catalogue::filter::Filter;

/// Each is named as its option and its field in the console are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Facet {
    Site,
    Authority,
    Kind,
    Topic,
    Type,
}

impl Facet {
    pub fn in_use(filter: &Filter) -> Vec<Self> {
        Self::iter().filter(|facet| facet.removed_from(filter) != *filter).collect()
    }

    pub fn removed_from(self, filter: &Filter) -> Filter {
        let filter = filter.clone();
        match self {
            Self::Site => Filter { site: None, ..filter },
            Self::Authority => Filter { authority: None, ..filter },
            Self::Kind => Filter { kind: None, ..filter },
            Self::Topic => Filter { topic: None, ..filter },
            Self::Type => Filter { document_type: None, ..filter },
        }
    }
}
