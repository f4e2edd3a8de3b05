//! A folder to run the binary in, and what a run of it costs.

use std::fmt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub struct Workspace(TempDir);

pub struct Cost {
    time: Duration,
    /// This and the peaks of memory are those of the process and its workers, added up.
    processor: Duration,
    megabytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [time, processor] = [self.time, self.processor].map(|span| span.as_secs_f64());
        write!(f, "{time:8.3} s, {processor:7.2} s of CPU, {:4} MB", self.megabytes)
    }
}

impl Workspace {
    /// `conduct` is the body of that table. There is a site of this kind for each start URL.
    pub fn new(conduct: &str, kind: &str, starts: impl IntoIterator<Item = String>) -> Self {
        let site = |(number, start)| {
            format!(
                "[[site]]\nid = 's{number}'\nname = 'Site {number}'\nkind = '{kind}'\nstart = ['{start}']\n"
            )
        };
        Self::with_allowlist(conduct, &starts.into_iter().enumerate().map(site).collect::<String>())
    }

    pub fn with_allowlist(conduct: &str, allowlist: &str) -> Self {
        let workspace = Self(TempDir::new().unwrap());
        let identity =
            "token = 'BenchBot'\ninfo_url = 'https://example.org/bot'\ncontact = 'crawler@example.org'";
        let settings = format!("allowlist = 'sites.toml'\n[identity]\n{identity}\n[conduct]\n{conduct}");
        std::fs::write(workspace.path("gleaner.toml"), settings).unwrap();
        std::fs::write(workspace.path("sites.toml"), allowlist).unwrap();
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gleaner"));
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }

    pub fn output(&self, arguments: &str) -> String {
        String::from_utf8(self.command(arguments).output().unwrap().stdout).unwrap()
    }

    pub fn print_costs(&self, commands: &[&str]) {
        commands.iter().for_each(|arguments| println!("{} {arguments}", self.cost(arguments)));
    }

    pub fn cost(&self, arguments: &str) -> Cost {
        let (started, spent, mut kilobytes) = (Instant::now(), processor_time_of_children(), 0);
        let mut process = self.command(arguments).stdout(Stdio::null()).spawn().unwrap();
        while process.try_wait().unwrap().is_none() {
            kilobytes = kilobytes.max(peak_kilobytes(&process.id().to_string()));
            std::thread::sleep(
                (started.elapsed() / 100).clamp(Duration::from_millis(1), Duration::from_millis(50)),
            );
        }
        assert!(process.wait().unwrap().success(), "{arguments}");
        Cost {
            time: started.elapsed(),
            processor: processor_time_of_children() - spent,
            megabytes: kilobytes / 1000,
        }
    }
}

/// `cutime` and `cstime` of proc(5), which are in hundredths of a second.
fn processor_time_of_children() -> Duration {
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
    let ticks = stat.rsplit_once(") ").unwrap().1.split(' ').skip(13).take(2);
    Duration::from_millis(10 * ticks.map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>())
}

fn peak_kilobytes(process: &str) -> u64 {
    let read = |name: &str| std::fs::read_to_string(format!("/proc/{process}/{name}")).unwrap_or_default();
    let own = read("status")
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
    own.unwrap_or(0)
        + read(&format!("task/{process}/children")).split_whitespace().map(peak_kilobytes).sum::<u64>()
}
