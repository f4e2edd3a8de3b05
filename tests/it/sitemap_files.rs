//! Reading sitemaps as sites really write them.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use gleaner::extract::sitemap::{Entry, Error, read};

fn urls(entries: &[Entry]) -> Vec<&str> {
    entries.iter().map(|entry| entry.url.as_str()).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_address_is_read_whole() {
    let xml = "\u{feff}\n <?xml version='1.0'?><!DOCTYPE x><s:urlset xmlns:s='x'>\
        <s:url><s:loc> http://a/?x=1&amp;y=2&#38;z=3 </s:loc></s:url><url><loc><![CDATA[http://a/?b&c]]></loc></url>\
        <url><image:image><image:loc>http://a/no.png</image:loc></image:image><loc>http://a/?d=1&e=2</loc></url>\
        <url><loc/></url><url><loc>http://a/cut-sh";
    for bytes in [xml.as_bytes().to_vec(), gzip(xml.as_bytes())] {
        assert_eq!(
            urls(&read(&bytes).unwrap().pages),
            ["http://a/?x=1&y=2&z=3", "http://a/?b&c", "http://a/?d=1&e=2"]
        );
    }
}

#[test]
fn a_bad_date_loses_only_the_date() {
    for (written, meant) in [
        ("2026-03-04", Some("2026-03-04T00:00:00Z")),
        ("2026-03-04T10:30+01:00", Some("2026-03-04T09:30:00Z")),
        ("2026-03-04T10:30:15.123Z", Some("2026-03-04T10:30:15Z")),
        ("2026-03-04 10:30:15", Some("2026-03-04T10:30:15Z")),
        ("2026-13-45", None),
        ("yesterday", None),
    ] {
        let xml = format!("<urlset><url><lastmod>{written}</lastmod><loc>http://a/</loc></url></urlset>");
        assert_eq!(read(xml.as_bytes()).unwrap().pages[0].lastmod.map(|at| at.to_string()).as_deref(), meant);
    }
}

#[test]
fn indexes_and_plain_lists_are_read() {
    let index = read(b"<sitemapindex><sitemap><loc>http://a/1.xml</loc></sitemap></sitemapindex>").unwrap();
    assert_eq!((urls(&index.sitemaps), index.pages.len()), (vec!["http://a/1.xml"], 0));
    assert_eq!(urls(&read(b"http://a/1\r\n\r\nhttps://a/2\n").unwrap().pages), ["http://a/1", "https://a/2"]);
}

#[test]
fn feeds_give_each_entrys_own_link_and_latest_date() {
    for feed in [
        "<rss><channel><link>http://a/</link><image><link>http://a/logo</link></image><item><guid>http://a/?p=1</guid>\
         <link>http://a/1</link><pubDate>Mon, 04 Mar 2026 10:30:00 BST</pubDate></item>\
         <item><guid>http://a/2</guid></item><item><guid isPermaLink='false'>http://a/?p=3</guid></item></channel></rss>",
        "<rdf:RDF><channel><link>http://a/</link><items><rdf:Seq/></items></channel><item><link>http://a/1</link>\
         <dc:date>2026-03-04T09:30:00Z</dc:date></item><item><link>http://a/2</link></item></rdf:RDF>",
        "<feed><link href='http://a/'/><entry><link rel='edit' href='http://a/edit'/><link href='http://a/1'/>\
         <published>2020-01-01T00:00:00Z</published><updated>2026-03-04T09:30:00Z</updated></entry>\
         <entry><source><link href='http://b/'/></source><link rel='alternate' href='http://a/2'/></entry></feed>",
    ] {
        let read = read(feed.as_bytes()).unwrap();
        assert!(read.is_feed && !read.is_cut_short, "{feed}");
        assert_eq!(urls(&read.pages), ["http://a/1", "http://a/2"]);
        assert_eq!(read.pages[0].lastmod.unwrap().to_string(), "2026-03-04T09:30:00Z");
    }
}

#[test]
fn a_file_that_breaks_off_says_so_and_gives_only_whole_addresses() {
    let list: String = (0..5000).map(|n| format!("http://a/{n}/end\n")).collect();
    let entries: String = list.lines().map(|url| format!("<url><loc>{url}</loc></url>")).collect();
    let xml = format!("<urlset>{entries}</urlset>").into_bytes();
    for whole in [gzip(list.as_bytes()), gzip(&xml), xml] {
        let (all, half) = (read(&whole).unwrap(), read(&whole[..whole.len() / 2]).unwrap());
        assert!(!all.is_cut_short && !all.is_feed && half.is_cut_short);
        assert!(half.pages.len() > 100 && all.pages.starts_with(&half.pages));
    }
}

#[test]
fn what_is_no_sitemap_or_is_past_the_limits_is_refused() {
    for body in ["<!doctype html><html><body>Not found", "<?xml version='1.0'?><html><p>Sorry</html>"] {
        assert!(matches!(read(body.as_bytes()), Err(Error::WebPage)), "{body}");
    }
    for body in ["<error>None</error>", "Not found", ""] {
        assert!(matches!(read(body.as_bytes()), Err(Error::NotASitemap)), "{body}");
    }
    assert_eq!(read("http://a/\n".repeat(50_000).as_bytes()).unwrap().pages.len(), 50_000);
    assert!(matches!(read("http://a/\n".repeat(100_001).as_bytes()), Err(Error::TooManyEntries)));
    assert!(matches!(read(&gzip(&vec![b' '; 1 << 20]).repeat(500)), Err(Error::TooLarge)));
}

#[test]
#[ignore = "reads the samples"]
fn sample_sitemaps_give_every_entry() {
    for file in std::fs::read_dir(crate::shared("samples/sitemaps")).unwrap() {
        let xml = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let pages = read(xml.as_bytes()).unwrap().pages;
        assert_eq!(pages.len(), xml.matches("<loc>").count());
        assert_eq!(
            pages.iter().filter(|page| page.lastmod.is_some()).count(),
            xml.matches("<lastmod>").count()
        );
    }
}
