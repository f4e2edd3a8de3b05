//! A running console, and a plain HTTP client for it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use scraper::{Html, Selector};

use super::World;

pub struct Console {
    process: Child,
    pub address: String,
}

pub struct Answer {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn text(&self) -> String {
        String::from_utf8(self.body.clone()).unwrap()
    }
}

impl Console {
    pub fn start(world: &World, more: &[&str]) -> Self {
        let mut process = world.spawn(&[&["serve", "--listen", "127.0.0.1:0"], more].concat());
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { address: line.split('/').nth(2).expect("the console says where it is").to_owned(), process }
    }

    /// Each of `headers` ends its own line.
    pub fn send(&self, request_line: &str, headers: &str, body: &str) -> Answer {
        let mut socket = TcpStream::connect(&self.address).unwrap();
        let head = format!("{request_line} HTTP/1.1\r\n{headers}Content-Length: {}\r\n", body.len());
        socket.write_all(format!("{head}Connection: close\r\n\r\n{body}").as_bytes()).unwrap();
        let mut bytes = Vec::new();
        socket.read_to_end(&mut bytes).unwrap();
        let body = bytes.split_off(memchr::memmem::find(&bytes, b"\r\n\r\n").unwrap() + 4);
        let head = String::from_utf8(bytes).unwrap().to_lowercase();
        Answer { status: head[9..12].parse().unwrap(), head, body }
    }

    pub fn get(&self, target: &str) -> Answer {
        self.send(&format!("GET {target}"), &format!("Host: {}\r\n", self.address), "")
    }

    pub fn post(&self, target: &str, headers: &str, form: &str) -> Answer {
        let usual = format!("Host: {}\r\nContent-Type: application/x-www-form-urlencoded\r\n", self.address);
        self.send(&format!("POST {target}"), &(usual + headers), form)
    }

    /// A page that must be there.
    pub fn page(&self, target: &str) -> Html {
        let answer = self.get(target);
        let html = answer.text();
        assert_eq!(answer.status, 200, "{target}: {html}");
        Html::parse_document(&html)
    }

    /// The words of each element that `selector` picks.
    pub fn texts(&self, target: &str, selector: &str) -> Vec<String> {
        let words =
            |element: scraper::ElementRef| gleaner::safe_text::one_line(&element.text().collect::<String>());
        self.page(target).select(&Selector::parse(selector).unwrap()).map(words).collect()
    }

    pub fn links(&self, target: &str, selector: &str) -> Vec<String> {
        let selector = Selector::parse(selector).unwrap();
        self.page(target).select(&selector).filter_map(|link| link.attr("href")).map(Into::into).collect()
    }

    /// Every page that links lead to from the overview.
    pub fn all_pages(&self) -> Vec<String> {
        let (mut pages, mut next) = (vec!["/".to_owned()], 0);
        while let Some(page) = pages.get(next) {
            for link in self.links(page, "a[href^='/']:not([href^='/original'])") {
                if !pages.contains(&link) {
                    pages.push(link);
                }
            }
            next += 1;
        }
        pages
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
