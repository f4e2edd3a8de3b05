//! A running console, and a plain HTTP client for it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use gleaner::config::Config;
use gleaner::console::{self, Options};
use scraper::{ElementRef, Html, Selector};

use super::World;

pub struct Console {
    process: Option<Child>,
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

    pub fn texts(&self, selector: &str) -> Vec<String> {
        select(&Html::parse_document(&self.text()), selector).into_iter().map(words).collect()
    }
}

pub fn select<'a>(page: &'a Html, selector: &str) -> Vec<ElementRef<'a>> {
    page.select(&Selector::parse(selector).unwrap()).collect()
}

pub fn words(element: ElementRef) -> String {
    gleaner::safe_text::one_line(&element.text().collect::<String>())
}

impl Console {
    pub fn start(world: &World, more: &[&str]) -> Self {
        let mut process = world.spawn(&[&["serve", "--listen", "127.0.0.1:0"], more].concat());
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self {
            address: line.split('/').nth(2).expect("the console says where it is").to_owned(),
            process: Some(process),
        }
    }

    /// One that may scan the test's own server, which no flag of `serve` allows. It lasts as long as the tests.
    pub fn scanning_loopback(world: &World) -> Self {
        let options = Options { may_edit: false, may_scan_loopback: true, program: crate::GLEANER.into() };
        let console =
            console::Console::new(Config::load(&world.path("gleaner.toml")).unwrap(), options).unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap().to_string();
        std::thread::spawn(move || runtime.block_on(console::serve(console, listener, Vec::new())));
        Self { process: None, address }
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
        select(&self.page(target), selector).into_iter().map(words).collect()
    }

    pub fn links(&self, target: &str, selector: &str) -> Vec<String> {
        let selector = Selector::parse(selector).unwrap();
        self.page(target).select(&selector).filter_map(|link| link.attr("href")).map(Into::into).collect()
    }

    /// Sends a form as a browser would, when the button with these words is pressed after typing `typed`.
    pub fn press(&self, target: &str, button: &str, typed: &[(&str, &str)]) -> Answer {
        let page = self.page(target);
        let pressed = select(&page, "button").into_iter().find(|found| words(*found).starts_with(button));
        let pressed = pressed.unwrap_or_else(|| panic!("{target} has no button “{button}”"));
        let form = pressed
            .ancestors()
            .filter_map(ElementRef::wrap)
            .find(|outer| outer.value().name() == "form")
            .unwrap();
        let mut body = url::form_urlencoded::Serializer::new(String::new());
        let fields =
            form.descendent_elements().filter(|field| matches!(field.value().name(), "input" | "select"));
        for field in fields.chain([pressed]) {
            let Some(name) = field.attr("name") else { continue };
            let given = field.descendent_elements().find_map(|inner| inner.attr("value")).unwrap_or_default();
            body.append_pair(
                name,
                typed.iter().find(|(own, _)| *own == name).map_or(given, |(_, value)| value),
            );
        }
        self.post(
            form.attr("action").unwrap(),
            &format!("Origin: http://{}\r\n", self.address),
            &body.finish(),
        )
    }

    /// Every page that links lead to from the overview, with its address. Each must be there.
    pub fn walk(&self) -> Vec<(String, Html)> {
        let (mut targets, mut pages) = (vec!["/".to_owned()], Vec::new());
        while let Some(target) = targets.get(pages.len()).cloned() {
            let is_a_download = target.starts_with("/original");
            assert!(!is_a_download || self.get(&target).status == 200, "{target}");
            let page = if is_a_download { Html::new_document() } else { self.page(&target) };
            // Every order of every filtered list would be hundreds of pages more.
            let links = if target.contains("health=") { "a[href^='/']:not(thead a)" } else { "a[href^='/']" };
            for link in select(&page, links).into_iter().filter_map(|link| link.attr("href")) {
                if !targets.iter().any(|known| known == link) {
                    targets.push(link.to_owned());
                }
            }
            pages.push((target, page));
        }
        pages.retain(|(target, _)| !target.starts_with("/original"));
        pages
    }

    pub fn all_pages(&self) -> Vec<String> {
        self.walk().into_iter().map(|(target, _)| target).collect()
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            let _ = process.kill();
            let _ = process.wait();
        }
    }
}
