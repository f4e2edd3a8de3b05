//! The console passes axe-core in a real Chromium: wide and narrow, light and dark.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::console::Console;
use crate::harness::{World, eventually};

/// Every rule of WCAG 2.2 A and AA and of best practice, and that the page never scrolls sideways.
const CHECK: &str = "document.querySelectorAll('details').forEach(part => part.open = true);
    axe.run({runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa', 'best-practice']}).then(found => ({
        passes: found.passes.length,
        faults: found.violations.flatMap(rule => rule.nodes.map(node => rule.id + ' ' + node.html))
            .concat(document.documentElement.scrollWidth > document.documentElement.clientWidth ? ['reflow'] : [])}))";

/// One tab, driven over the DevTools pipe, which the console's ban on scripts does not bind.
struct Tab {
    browser: Child,
    output: BufReader<ChildStdout>,
    session: Option<Value>,
    _profile: TempDir,
}

impl Tab {
    fn open() -> Self {
        let profile = TempDir::new().unwrap();
        let mut browser = Command::new("sh")
            .args(["-c", "exec chromium \"$@\" 3<&0 4>&1 >/dev/null", "sh", "--headless", "--no-sandbox"])
            .args(["--remote-debugging-pipe", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"])
            .args(["--no-proxy-server", &format!("--user-data-dir={}", profile.path().display())])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let output = BufReader::new(browser.stdout.take().unwrap());
        let mut tab = Self { browser, output, session: None, _profile: profile };
        let mut target = tab.call("Target.createTarget", json!({"url": "about:blank"}));
        target["flatten"] = true.into();
        tab.session = Some(tab.call("Target.attachToTarget", target)["sessionId"].take());
        tab
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut command = json!({"id": 1, "method": method});
        command["params"] = params;
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        self.browser.stdin.as_ref().unwrap().write_all(format!("{command}\0").as_bytes()).unwrap();
        let messages = (&mut self.output)
            .split(0)
            .map(|bytes| serde_json::from_slice::<Value>(&bytes.unwrap()).unwrap());
        { messages }.find(|message| message["id"] == 1).expect("Chromium answers")["result"].take()
    }

    fn evaluate(&mut self, script: &str) -> Value {
        let params = json!({"expression": script, "awaitPromise": true, "returnByValue": true});
        self.call("Runtime.evaluate", params)["result"]["value"].take()
    }

    fn faults(&mut self, url: &str, axe: &str) -> Vec<String> {
        self.call("Page.navigate", json!({"url": url}));
        eventually("the page has loaded", || {
            self.evaluate("!window.axe && document.readyState == 'complete'") == true
        });
        self.evaluate(axe);
        let mut faults = Vec::new();
        for (width, scheme) in [(1280, "light"), (320, "dark")] {
            let screen = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
            self.call("Emulation.setDeviceMetricsOverride", screen);
            self.call(
                "Emulation.setEmulatedMedia",
                json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
            );
            let found = self.evaluate(CHECK);
            assert!(found["passes"].as_u64() > Some(10), "axe did not run on {url}");
            faults.extend(
                found["faults"].as_array().unwrap().iter().map(|fault| format!("{url} at {width}: {fault}")),
            );
        }
        faults
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        // Chromium ends when its pipe is closed, which waiting does.
        let _ = self.browser.wait();
    }
}

#[test]
#[ignore = "needs Chromium, and axe.min.js named by GLEANER_AXE"]
fn every_kind_of_page_passes_axe() {
    let axe =
        std::fs::read_to_string(std::env::var("GLEANER_AXE").expect("GLEANER_AXE names axe.min.js")).unwrap();
    let worlds = [World::new(), crate::console::two_nights()];
    let [empty, full] = worlds.each_ref().map(|world| Console::start(world, &["--edit"]));
    let mut kinds = HashSet::new();
    let mut targets = full.all_pages();
    targets.retain(|target| kinds.insert(target.split('?').next().map(str::to_owned)));
    targets.extend(full.links("/site?id=a", ".name"));
    let variants = [
        "/search?q=plans",
        "/search?site=x",
        "/schools?show=unlisted",
        "/blocked?show=failed",
        "/nowhere",
        "/edit",
        "/edit?site=closed",
        "/site?id=closed",
        "/sites?sort=x",
        "/schools?show=unread",
    ];
    targets.extend(variants.map(Into::into));
    targets.extend(full.links("/search?q=taxi", "h3 a"));
    targets.extend(["/search?q=plans&site=council", "/search?q=plans&kind=ombudsman"].map(Into::into));
    let urls = targets.iter().map(|target| format!("http://{}{target}", full.address));
    let mut tab = Tab::open();
    let faults: Vec<_> =
        urls.chain([format!("http://{}/", empty.address)]).flat_map(|url| tab.faults(&url, &axe)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
