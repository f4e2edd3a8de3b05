//! Chromium runs a page's scripts, and has no way out but the `Network` that it is given.

use std::net::{TcpListener, UdpSocket};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use gleaner::render::{Browser, Error, MOST_SUBREQUESTS, Network, Reply, Subrequest};
use rustix::process::{Pid, Signal, kill_process};

const ORIGIN: &str = "http://127.0.0.1:8099";
const AGENT: &str = "TestBot/1.0";

#[derive(Default)]
struct Site {
    files: Vec<(&'static str, &'static str)>,
    delay: Duration,
    asked: Vec<String>,
}

impl Network for Site {
    async fn get(&mut self, Subrequest { url, .. }: Subrequest) -> Option<Reply> {
        self.asked.push(url[url::Position::BeforePath..].to_owned());
        tokio::time::sleep(self.delay).await;
        let (path, body) = self.files.iter().find(|(path, _)| *path == url.path())?;
        Some(reply(if path.ends_with(".js") { "text/javascript" } else { "application/json" }, body))
    }
}

fn reply(media_type: &str, body: &str) -> Reply {
    Reply { status: 200, content_type: Some(format!("{media_type}; charset=utf-8")), body: body.into() }
}

fn browser() -> Browser {
    Browser::find(None).expect("Chromium is installed")
}

/// A shell in which `say` writes to the page.
fn shell(markup: &str) -> Reply {
    let say = "<script>say = (text) => document.querySelector('main').append(text + '.')</script>";
    reply("text/html", &format!("<!DOCTYPE html><main></main>{say}{markup}"))
}

/// What the page said, in order of the alphabet.
async fn said(
    browser: &Browser,
    origin: &str,
    markup: &str,
    site: &mut impl Network,
) -> Result<String, Error> {
    let url = format!("{origin}/send").parse().unwrap();
    let html = browser.render(&url, shell(markup), AGENT, site).await?;
    let main = html.split_once("<main>").unwrap().1.split_once("</main>").unwrap().0;
    let mut words: Vec<_> = main.split_terminator('.').collect();
    words.sort_unstable();
    Ok(words.join(" "))
}

/// The live processes whose command line or environment holds `mark`.
fn processes_marked(mark: &str) -> Vec<Pid> {
    let marked = |entry: std::fs::DirEntry| {
        let holds = |file| {
            String::from_utf8_lossy(&std::fs::read(entry.path().join(file)).unwrap_or_default())
                .contains(mark)
        };
        Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)
            .filter(|_| holds("cmdline") || holds("environ"))
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(marked).collect()
}

fn eventually(condition: impl Fn() -> bool) -> bool {
    let started = Instant::now();
    while !condition() && started.elapsed() < Duration::from_secs(30) {
        std::thread::sleep(Duration::from_millis(50));
    }
    condition()
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn scripts_and_their_data_fill_the_page() {
    let app = "import('./part.js').then((part) => part.show()); fetch('/send').then(() => say('self'))";
    let part = "export async function show() {
        const get = async (url) => (await fetch(url, { headers: { 'X-Key': '1' } })).json();
        say(await get('http://localhost:8098/data')); say(await get('http://localhost:8098/data'));
    }";
    let mut site =
        Site { files: vec![("/app.js", app), ("/part.js", part), ("/data", "\"café\"")], ..Site::default() };
    let markup = "<script type=module src=/app.js></script><script src=/refused.js></script>
        <link rel=stylesheet href=/a.css onload=\"say('styled')\">
        <script>alert('hello'); setTimeout(() => say('late'), 3000); say(navigator.userAgent.slice(0, 7))</script>";
    let words = said(&browser(), ORIGIN, markup, &mut site).await.unwrap();
    assert_eq!(words, "TestBot café café late self styled");
    site.asked.sort();
    assert_eq!(site.asked, ["/app.js", "/data", "/part.js", "/refused.js"]);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn what_waits_for_a_frame_or_to_be_seen_is_shown() {
    let mut site = Site { files: vec![("/data", "\"seen\"")], ..Site::default() };
    let markup = "<p style='margin-top: 3000px'>x</p><script>
        requestAnimationFrame(() => requestAnimationFrame(() => say('painted')));
        requestIdleCallback(() => say('idle'));
        new IntersectionObserver(async ([p]) => p.isIntersecting && say(await (await fetch('/data')).json()))
            .observe(document.querySelector('p'));
    </script>";
    assert_eq!(said(&browser(), ORIGIN, markup, &mut site).await.unwrap(), "idle painted seen");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn web_components_are_opened_out() {
    let markup = "<noscript>Turn scripts on</noscript><div>breaks</div><script>
        document.querySelector('div').attachShadow({ mode: 'open' }).innerHTML = '<h1>Short <slot></slot></h1>'
    </script>";
    let html =
        browser().render(&ORIGIN.parse().unwrap(), shell(markup), AGENT, &mut Site::default()).await.unwrap();
    assert!(
        html.contains("<div><h1>Short <slot>breaks</slot></h1></div>") && !html.contains("Turn scripts"),
        "{html}"
    );
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_slow_gate_trips_neither_our_time_limit_nor_the_pages() {
    let mut site =
        Site { files: vec![("/data", "\"patient\"")], delay: Duration::from_secs(11), ..Site::default() };
    let markup = "<script>fetch('/data', { signal: AbortSignal.timeout(1000) }).then((r) => r.json()).then(say)</script>";
    let browser = browser().with_time_limit(Duration::from_secs(10));
    assert_eq!(said(&browser, ORIGIN, markup, &mut site).await.unwrap(), "patient");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_page_that_never_stops_asking_is_capped_and_still_read() {
    let markup = "<script>say('text'); setInterval(() => fetch('/poll?' + Math.random()), 40)</script>";
    let mut site = Site::default();
    assert_eq!(said(&browser(), ORIGIN, markup, &mut site).await.unwrap(), "text");
    assert_eq!(site.asked.len(), MOST_SUBREQUESTS);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn nothing_leaves_but_gets_for_scripts_and_data() {
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (host, udp_host) = (tcp.local_addr().unwrap(), udp.local_addr().unwrap());
    let markup = format!(
        r#"<img src=/a.png><video src=/a.mp4 autoplay></video><iframe src=/frame></iframe><object data=/object></object>
        <link rel=stylesheet href=/a.css><link rel=prefetch href=/next.js as=script><link rel=preconnect href=http://{host}>
        <link rel=manifest href=/manifest><style>@font-face {{ font-family: a; src: url(/font) }} * {{ font-family: a }}</style>
        <script type=speculationrules>{{"prefetch": [{{"urls": ["/soon"]}}], "prerender": [{{"urls": ["/later"]}}]}}</script>
        <form method=post action=/form></form><script>
        fetch('/data'); fetch('/post', {{ method: 'POST', body: 'x' }}); fetch('/b.JPG'); navigator.sendBeacon('/beacon');
        new WebSocket('ws://{host}/socket'); new EventSource('/events'); open('/popup');
        new Worker(URL.createObjectURL(new Blob(["new WebSocket('ws://{host}/worker')"])));
        navigator.serviceWorker.register('/service.js'); new WebTransport('https://{udp_host}/');
        const call = new RTCPeerConnection({{ iceServers: [{{ urls: 'stun:{udp_host}' }},
            {{ urls: 'turn:{host}?transport=tcp', username: 'a', credential: 'b' }}] }});
        call.createDataChannel('a'); call.setLocalDescription();
        setTimeout(() => document.forms[0].submit(), 1000); setTimeout(() => location = '/elsewhere', 2000);
        say('tried');
        </script>"#
    );
    // The delay gives any leak real time in which to show.
    let mut site = Site { delay: Duration::from_secs(2), ..Site::default() };
    assert_eq!(said(&browser(), &format!("http://{host}"), &markup, &mut site).await.unwrap(), "tried");
    assert_eq!(site.asked, ["/data"]);
    tcp.set_nonblocking(true).unwrap();
    udp.set_nonblocking(true).unwrap();
    assert!(tcp.accept().is_err(), "the browser opened a connection");
    assert!(udp.recv(&mut [0; 2000]).is_err(), "the browser sent a datagram");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_spinning_page_is_an_error_and_the_next_one_renders() {
    let browser = browser().with_time_limit(Duration::from_secs(8));
    let spun = said(&browser, ORIGIN, "<script>for (;;);</script>", &mut Site::default()).await;
    assert!(matches!(spun, Err(Error::TooSlow(_))), "{spun:?}");
    assert_eq!(
        said(&browser, ORIGIN, "<script>say('well')</script>", &mut Site::default()).await.unwrap(),
        "well"
    );
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_killed_browser_is_an_error_and_the_next_one_renders() {
    struct Killer(String);
    impl Network for Killer {
        async fn get(&mut self, _: Subrequest) -> Option<Reply> {
            processes_marked(&self.0)
                .into_iter()
                .for_each(|pid| kill_process(pid, Signal::KILL).unwrap_or_default());
            None
        }
    }
    let (browser, agent) = (browser(), format!("Doomed{}Bot", fastrand::u64(..)));
    let page = shell("<script src=/app.js></script>");
    let killed = browser.render(&ORIGIN.parse().unwrap(), page, &agent, &mut Killer(agent.clone())).await;
    assert!(matches!(killed, Err(Error::Stopped)), "{killed:?}");
    assert_eq!(
        said(&browser, ORIGIN, "<script>say('well')</script>", &mut Site::default()).await.unwrap(),
        "well"
    );
}

#[tokio::test]
async fn a_program_that_is_no_browser_is_an_error_that_says_so() {
    assert!(Browser::find(Some(Path::new("/no/such/chromium"))).is_none());
    let impostor = Browser::find(Some(Path::new("false"))).unwrap();
    let failed = said(&impostor, ORIGIN, "", &mut Site::default()).await;
    assert!(matches!(failed, Err(Error::Start(_))), "{failed:?}");
}

/// The test runs itself again, as the process to be killed.
#[tokio::test]
#[ignore = "needs Chromium"]
async fn no_browser_outlives_a_process_killed_outright() {
    const ROLE: &str = "GLEANER_TEST_VICTIM";
    if std::env::var_os(ROLE).is_some() {
        said(&browser(), ORIGIN, "<script>for (;;);</script>", &mut Site::default()).await.unwrap_err();
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let mark = folder.path().to_str().unwrap();
    let mut victim = Command::new(std::env::current_exe().unwrap())
        .args(["--ignored", "no_browser_outlives_a_process_killed_outright"])
        .envs([(ROLE, "1"), ("TMPDIR", mark)])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    assert!(eventually(|| processes_marked(mark).len() > 8));
    std::thread::sleep(Duration::from_secs(1));
    victim.kill().unwrap();
    victim.wait().unwrap();
    assert!(eventually(|| processes_marked(mark).is_empty()));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
