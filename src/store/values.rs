//! How each of the program's types is kept in a column.

use rusqlite::ToSql;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::runs::{Delivery, RunState};
use crate::catalogue::document_type::DocumentType;
use crate::config::{Job, SiteKind};
use crate::extract::{MediaType, TextStatus};
use crate::fetch::Trust;
use crate::lifecycle::health::Health;
use crate::lifecycle::{
    Absence, BodyId, ChangeKind, GoneReason, Outcome, RunId, Shortfall, State, Trouble, Unread, UrlId,
    VersionId,
};
use crate::scope::{Admission, Skip};
use crate::time::Timestamp;

macro_rules! ids {
    ($($name:ident),*) => {$(
        impl ToSql for $name {
            fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
                self.0.to_sql(column)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_i64().map(Self)
            }
        }
    )*};
}
ids!(RunId, UrlId, BodyId, VersionId);

macro_rules! kept_as_words {
    ($($name:ty),*) => {$(
        impl ToSql for $name {
            fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
                <&'static str>::from(*self).to_sql(column)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_str()?.parse().map_err(FromSqlError::other)
            }
        }
    )*};
}
kept_as_words!(
    State, GoneReason, ChangeKind, Outcome, Unread, Trouble, RunState, Delivery, Absence, Shortfall, Health
);
kept_as_words!(DocumentType, Admission, Skip, Trust, Job, SiteKind, MediaType, TextStatus, crate::jobs::Rule);

impl ToSql for Timestamp {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        self.millis().to_sql(column)
    }
}

impl FromSql for Timestamp {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self::from_millis)
    }
}

/// A value kept as JSON.
pub(super) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        let text = serde_json::to_string(&self.0);
        text.map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?.to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

/// JSON that can be worked out again. If it is null or does not decode, it reads as nothing.
pub(super) struct Lenient<T>(pub Option<T>);

impl<T: DeserializeOwned> FromSql for Lenient<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(Self(value.as_str().ok().and_then(|json| serde_json::from_str(json).ok())))
    }
}

/// The first byte of each compact value. Raise it when the form of a history or a list of links changes.
const COMPACT_VERSION: u8 = 1;

/// A learnt value in postcard's compact form. One that is null, damaged or of another version reads as nothing.
pub(super) struct Compact<T>(pub Option<T>);

impl<T: Serialize> ToSql for Compact<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        let bytes =
            self.0.as_ref().map(|value| postcard::to_extend(value, vec![COMPACT_VERSION])).transpose();
        bytes.map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?.to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Compact<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let bytes = value.as_blob().ok().and_then(|bytes| bytes.strip_prefix(&[COMPACT_VERSION]));
        Ok(Self(bytes.and_then(|bytes| postcard::from_bytes(bytes).ok())))
    }
}
