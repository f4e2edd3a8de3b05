//! Files shared from Google Drive and SharePoint. Their links lead to a viewer, and the file is at an address beside it.

use url::Url;

use super::Platform;
use crate::config::Site;

pub struct SharedFiles;

/// Drive's ids have 25 to 44 characters.
const SHORTEST_ID: usize = 20;

impl Platform for SharedFiles {
    fn serves(&self, _: &Site, url: &Url) -> bool {
        download_address(url).is_some()
    }

    fn respell(&self, url: &mut Url) {
        if let Some(download) = download_address(url) {
            *url = download;
        }
    }
}

fn download_address(url: &Url) -> Option<Url> {
    let parts: Vec<&str> = url.path_segments()?.collect();
    let is_id = |id: &str| {
        id.len() >= SHORTEST_ID
            && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    let target = match parts[..] {
        ["file", "d", id, ..] | ["file", "u", _, "d", id, ..] if is_id(id) => {
            format!("/uc?export=download&id={id}")
        }
        ["open"] => {
            let (_, id) = url.query_pairs().find(|(name, id)| name == "id" && is_id(id))?;
            format!("/uc?export=download&id={id}")
        }
        ["document", "d", id, ..] if is_id(id) => format!("/document/d/{id}/export?format=pdf"),
        ["presentation", "d", id, ..] if is_id(id) => format!("/presentation/d/{id}/export?format=pdf"),
        ["spreadsheets", "d", id, ..] if is_id(id) => format!("/spreadsheets/d/{id}/export?format=xlsx"),
        // SharePoint's sharing links begin with a letter for the kind of file: PDF, Word, Excel, PowerPoint or text.
        [":b:" | ":w:" | ":x:" | ":p:" | ":t:", ..] => format!("{}?download=1", url.path()),
        _ => return None,
    };
    url.join(&target).ok()
}
