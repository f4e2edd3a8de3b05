//! What visits have learnt of a site. Each part of a visit keeps its own value.

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::values::Json;
use super::{Result, Store};

pub trait Learnt: Serialize + DeserializeOwned + Default {
    /// It ends in a version. Raise that when the value's meaning changes, and it is learnt again.
    const NAME: &'static str;
}

impl Store {
    pub fn learnt<T: Learnt>(&self, site: &str) -> Result<T> {
        Ok(self
            .lenient("SELECT json FROM learnt WHERE site = ? AND name = ?", [site, T::NAME])?
            .unwrap_or_default())
    }

    pub fn save_learnt<T: Learnt>(&self, site: &str, value: &T) -> Result<()> {
        let sql = "INSERT INTO learnt (site, name, json) VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET json = ?3 WHERE json != ?3";
        self.execute(sql, params![site, T::NAME, Json(value)]).map(drop)
    }
}
