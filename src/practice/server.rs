//! A small HTTP/1.1 server on loopback. It writes its own bytes, so that it can break the rules as real ones do.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::reply::{Manner, Reply};
use crate::time::Clock;

/// No misbehaviour goes on for longer.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The path and query.
    pub target: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }
}

#[derive(Clone, Debug)]
pub struct Logged {
    pub request: Request,
    /// When it arrived, as the clock's uptime.
    pub at: Duration,
    /// When it arrived in real time, which no jump of the clock moves.
    pub instant: Instant,
    pub status: u16,
    /// What was served. The body is kept only where it could be a robots.txt.
    pub reply: Arc<Reply>,
}

type Handler = Arc<dyn Fn(&Request) -> Option<Reply> + Send + Sync>;

#[derive(Default)]
struct Site {
    replies: HashMap<String, Reply>,
    handlers: Vec<Handler>,
    log: Vec<Logged>,
}

struct Shared {
    site: Mutex<Site>,
    clock: Clock,
    connections: AtomicUsize,
    is_stopped: AtomicBool,
}

/// It stops when dropped.
pub struct Server {
    address: SocketAddr,
    shared: Arc<Shared>,
}

impl Server {
    /// Listens on a free port of 127.0.0.`host`, so that servers with different numbers are different hosts.
    pub fn start(host: u8, clock: Clock) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::new(127, 0, 0, host), 0))?;
        let shared = Arc::new(Shared {
            site: Mutex::default(),
            clock,
            connections: 0.into(),
            is_stopped: false.into(),
        });
        let server = Self { address: listener.local_addr()?, shared: shared.clone() };
        thread::spawn(move || {
            for stream in
                listener.incoming().flatten().take_while(|_| !shared.is_stopped.load(Ordering::Relaxed))
            {
                shared.connections.fetch_add(1, Ordering::Relaxed);
                let shared = shared.clone();
                thread::spawn(move || shared.converse(&stream));
            }
        });
        Ok(server)
    }

    /// Its host and port.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// Sets the reply for one path and query.
    pub fn put(&self, target: &str, reply: Reply) -> &Self {
        self.shared.site().replies.insert(target.to_owned(), reply);
        self
    }

    /// Adds a handler for what `put` has not covered. The latest is asked first, and the rest is a 404.
    pub fn handle(&self, handler: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> &Self {
        self.shared.site().handlers.push(Arc::new(handler));
        self
    }

    pub fn log(&self) -> Vec<Logged> {
        self.log_from(0)
    }

    /// The log less its first `place` requests.
    pub fn log_from(&self, place: usize) -> Vec<Logged> {
        self.shared.site().log[place..].to_vec()
    }

    pub fn connections(&self) -> usize {
        self.shared.connections.load(Ordering::Relaxed)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.is_stopped.store(true, Ordering::Relaxed);
        // This wakes the listener. If it fails, the listener has gone already.
        let _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn site(&self) -> MutexGuard<'_, Site> {
        self.site.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn converse(&self, stream: &TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let mut reader = BufReader::new(stream);
        while let Some(request) = read_request(&mut reader)? {
            let (at, instant) = (self.clock.uptime(), Instant::now());
            let reply = self.reply_to(&request).revalidated(&request);
            let is_head = request.method == "HEAD";
            let is_text = reply.headers.iter().any(|(_, value)| value.starts_with("text/plain"));
            let body =
                if is_text || request.target.contains("robots") { reply.body.clone() } else { Vec::new() };
            let served = Arc::new(Reply { body, headers: reply.headers.clone(), ..reply });
            self.site().log.push(Logged { request, at, instant, status: reply.status, reply: served });
            thread::sleep(reply.delay);
            if !write_reply(stream, &reply, is_head)? {
                break;
            }
        }
        Ok(())
    }

    fn reply_to(&self, request: &Request) -> Reply {
        let (fixed, handlers) = {
            let site = self.site();
            (site.replies.get(&request.target).cloned(), site.handlers.clone())
        };
        let handled = || handlers.iter().rev().find_map(|handler| handler(request));
        fixed.or_else(handled).unwrap_or_else(|| Reply::new(404, "text/plain", "There is nothing here."))
    }
}

fn read_request(reader: &mut impl BufRead) -> io::Result<Option<Request>> {
    let mut lines = reader.lines();
    let Some(first) = lines.next().transpose()? else { return Ok(None) };
    let mut words = first.split(' ').map(str::to_owned);
    let (Some(method), Some(target)) = (words.next(), words.next()) else { return Ok(None) };
    let mut headers = Vec::new();
    while let Some((name, value)) = lines.next().transpose()?.as_deref().and_then(|line| line.split_once(':'))
    {
        headers.push((name.to_ascii_lowercase(), value.trim().to_owned()));
    }
    Ok(Some(Request { method, target, headers }))
}

/// Says whether the connection can take another request.
fn write_reply(mut stream: &TcpStream, reply: &Reply, is_head: bool) -> io::Result<bool> {
    let mut head = format!("HTTP/1.1 {} Practice\r\n", reply.status);
    head.extend(reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
    if reply.status != 304 && reply.manner != Manner::NeverEnds {
        head += &format!("Content-Length: {}\r\n", reply.body.len());
    }
    head += "\r\n";
    let body = if is_head { &[][..] } else { &reply.body[..] };
    let with_head = |part: &[u8]| [head.as_bytes(), part].concat();
    let started = Instant::now();
    match reply.manner {
        Manner::Proper | Manner::IgnoresValidators => {
            return stream.write_all(&with_head(body)).map(|()| true);
        }
        Manner::Resets => {}
        Manner::CutsShort => stream.write_all(&with_head(&body[..body.len() / 2]))?,
        Manner::Stalls => {
            stream.write_all(&with_head(&body[..body.len() / 2]))?;
            // This ends when the other side gives up.
            io::copy(&mut stream.take(1), &mut io::sink())?;
        }
        Manner::Drips => {
            stream.write_all(head.as_bytes())?;
            for byte in body.chunks(1).take_while(|_| started.elapsed() < PATIENCE) {
                stream.write_all(byte)?;
                thread::sleep(Duration::from_millis(20));
            }
        }
        Manner::NeverEnds => {
            stream.write_all(head.as_bytes())?;
            while started.elapsed() < PATIENCE {
                stream.write_all(body)?;
            }
        }
    }
    Ok(false)
}
