//! Opening the harvest for the commands that read it.

use super::output::tell;
use crate::catalogue::topic::TopicWords;
use crate::config::{Allowlist, Config, ExclusionWatch};
use crate::store::Store;
use crate::time::Clock;

/// The store, less whatever has been excluded since it was last opened.
pub fn open(config: &Config) -> anyhow::Result<Store> {
    let store = Store::open(&config.data)?;
    finish_upgrade(config, &store)?;
    store.apply_exclusions(ExclusionWatch::new(&config.allowlist).current(), Clock::system().now())?;
    Ok(store)
}

/// Fills in the catalogue and the search index of a store that has just been migrated. After that, each crawl keeps them up to date.
pub fn finish_upgrade(config: &Config, store: &Store) -> anyhow::Result<()> {
    if !store.is_read_only() && !store.is_catalogued()? {
        let (allowlist, words) =
            (Allowlist::load(&config.allowlist)?, TopicWords::load(config.topics.as_deref())?);
        if store.head_of_feed()? > 0 {
            tell(
                "Cataloguing and indexing the store for this release. It is done once, and can take some minutes.",
            );
        }
        store.update_catalogue(&allowlist, &words)?;
        store.update_index()?;
    }
    Ok(())
}

/// The id that `--site` names. The allowlist is slow to read when it is long, so the store is asked first.
pub fn site(config: &Config, store: &Store, id: Option<&str>) -> anyhow::Result<Option<String>> {
    let known =
        |id: &str| if store.has_site(id)? { Ok(id.to_owned()) } else { super::listed_site(config, id) };
    id.map(known).transpose()
}

/// `--since` a run that has not happened gives no rows, which would look like "nothing has changed".
pub fn warn_if_unknown_run(store: &Store, since: Option<u32>) -> anyhow::Result<()> {
    let last = store.last_run()?.map_or(0, |run| run.id.0);
    if since.is_some_and(|run| i64::from(run) > last) {
        tell(&format!("The last run is {last}. If the store was restored or replaced, load it all again."));
    }
    Ok(())
}
