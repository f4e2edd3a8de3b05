//! Servers that browsers read and a strict client does not.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use gleaner::fetch::{Answer, Response};

use crate::gate::{Asked, ask};
use crate::harness::tls::{Authority, Stream};
use crate::harness::{World, site};

const HEADERS: u8 = 1;
const END_STREAM: u8 = 1;
const END_HEADERS: u8 = 4;

/// Asks for `/send/` of an https server that answers as `answer` does.
fn ask_secure(
    world: &World,
    protocols: &[&str],
    answer: impl Fn(&mut Stream) -> io::Result<()> + Send + Sync + 'static,
) -> Asked {
    let authority = Authority::new();
    let start = authority.serve(protocols, answer) + "/send/";
    std::fs::write(world.path("ca.pem"), authority.root()).unwrap();
    world.settings("extra_certificates = \"ca.pem\"");
    world.allowlist(&site("a", &start, ""));
    ask(world, &start, None)
}

fn response(asked: Asked) -> Response {
    match asked.answer {
        Answer::Response(response) => response,
        other => panic!("{other:?}"),
    }
}

/// Answers one HTTP/1.1 request: `/send/` with `bytes`, and robots.txt with a 404.
fn answer_with(stream: &mut Stream, bytes: &[u8]) -> io::Result<()> {
    let head: Vec<_> = BufReader::new(&mut *stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let absent = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
    stream.write_all(if head.concat().contains("/send/") { bytes } else { absent })?;
    stream.flush()
}

fn frame(kind: u8, flags: u8, id: &[u8], payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as u32).to_be_bytes()[1..], &[kind, flags], id, payload].concat()
}

/// Speaks just enough HTTP/2 to answer each request with the frames for its stream's id.
fn answer_in_frames(stream: &mut Stream, frames: impl Fn(&[u8]) -> Vec<u8>) -> io::Result<()> {
    const SETTINGS: u8 = 4;
    const ACK: u8 = 1;
    stream.read_exact(&mut [0; 24])?;
    stream.write_all(&frame(SETTINGS, 0, &[0; 4], &[]))?;
    loop {
        let mut head = [0; 9];
        stream.read_exact(&mut head)?;
        stream.read_exact(&mut vec![0; u32::from_be_bytes([0, head[0], head[1], head[2]]) as usize])?;
        match head[3..5] {
            [HEADERS, _] => stream.write_all(&frames(&head[5..]))?,
            [SETTINGS, 0] => stream.write_all(&frame(SETTINGS, ACK, &[0; 4], &[]))?,
            _ => {}
        }
    }
}

#[test]
fn a_server_that_requires_http_1_is_asked_again_in_its_turn() {
    const RESET: u8 = 3;
    let world = World::new();
    let (clock, arrivals) = (world.clock.clone(), Arc::new(Mutex::new(Vec::new())));
    let log = arrivals.clone();
    let asked = ask_secure(&world, &["h2", "http/1.1"], move |stream| {
        log.lock().unwrap().push(clock.uptime());
        match stream.conn.alpn_protocol() {
            Some(b"h2") => answer_in_frames(stream, |id| frame(RESET, 0, id, &[0, 0, 0, 13])),
            _ => answer_with(stream, b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nWords"),
        }
    });
    let arrivals = arrivals.lock().unwrap();
    assert_eq!((asked.requests, arrivals.len()), (3, 3), "only the first request is sent twice");
    assert!(arrivals[1] - arrivals[0] > Duration::from_millis(700));
    assert_eq!(response(asked).body, b"Words");
}

#[test]
fn large_http_2_headers_are_read() {
    const CONTINUATION: u8 = 9;
    const STATUS_200: u8 = 0x88;
    let field = [&[0, 3][..], b"x-a", &[120], &[b'x'; 120]].concat();
    let asked = ask_secure(&World::new(), &["h2"], move |stream| {
        answer_in_frames(stream, |id| {
            let first = frame(HEADERS, END_STREAM, id, &[vec![STATUS_200], field.repeat(120)].concat());
            [first, frame(CONTINUATION, END_HEADERS, id, &field.repeat(120))].concat()
        })
    });
    assert_eq!(response(asked).headers_named("x-a").count(), 240);
}

#[test]
fn hanging_up_ends_an_https_body_only_if_nothing_else_does() {
    let ask = |framing: &str| {
        let bytes = format!("HTTP/1.1 200 OK\r\n{framing}\r\n5\r\nWords\r\n");
        ask_secure(&World::new(), &[], move |stream| answer_with(stream, bytes.as_bytes()))
    };
    assert_eq!(response(ask("")).body, b"5\r\nWords\r\n");
    for framing in ["Content-Length: 50\r\n", "Transfer-Encoding: chunked\r\n"] {
        assert!(matches!(ask(framing).answer, Answer::Failed(_)), "{framing}");
    }
}

#[test]
fn a_redirect_keeps_its_bytes_and_says_whether_it_sets_a_cookie() {
    let bytes = b"HTTP/1.1 302 Found\r\nLocation: /caf\xe9/caf\xc3\xa9\r\nSet-Cookie: a=1\r\n\r\n";
    let response = response(ask_secure(&World::new(), &[], |stream| answer_with(stream, bytes)));
    let target = response.redirect(&"https://example.org/".parse().unwrap()).unwrap();
    assert_eq!((target.path(), response.sets_cookie()), ("/caf%E9/caf%C3%A9", true));
}

#[test]
fn a_server_with_only_old_cipher_suites_is_said_to_be_one() {
    const HANDSHAKE_FAILURE: &[u8] = &[21, 3, 3, 0, 2, 2, 40];
    for answer in [HANDSHAKE_FAILURE, &[]] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let start = format!("https://{}/send/", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut socket in listener.incoming().flatten() {
                assert!(socket.read(&mut [0; 8192]).unwrap() > 0);
                socket.write_all(answer).unwrap();
            }
        });
        let world = World::new();
        world.allowlist(&site("a", &start, ""));
        let said = format!("{:?}", ask(&world, &start, None).answer);
        assert!(said.contains("old versions or cipher suites"), "{said}");
    }
}
