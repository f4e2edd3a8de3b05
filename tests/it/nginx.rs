//! Against nginx: real validators on real files, and real HTTPS and HTTP/2.

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};

use gleaner::practice::{link, page};

use crate::harness::tls::Authority;
use crate::harness::{NO_DELAY, World, eventually, site};

/// Serves the world's `www` folder until dropped.
struct Nginx {
    process: Child,
    port: u16,
}

impl Nginx {
    /// `listen` follows the address in the `listen` directive.
    fn start(world: &World, listen: &str) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|name| format!("{name}_temp_path temp;"))
            .concat();
        let settings = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
             http {{ {temporary} log_format brief '$status $server_protocol $uri'; access_log access.log brief;
                     gzip on; log_not_found off; types {{ text/html html; }} server {{ listen 127.0.0.1:{port} {listen}; root www; }} }}"
        );
        std::fs::set_permissions(world.folder.path(), PermissionsExt::from_mode(0o755)).unwrap();
        std::fs::write(world.path("nginx.conf"), settings).unwrap();
        let process = Command::new("nginx")
            .arg("-p")
            .arg(world.folder.path())
            .args(["-c", "nginx.conf", "-e", "stderr"])
            .spawn();
        let nginx = Self { process: process.unwrap(), port };
        eventually("nginx listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        nginx
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

fn publish_index(world: &World, names: &[String]) {
    std::fs::create_dir_all(world.path("www/send")).unwrap();
    let links: String = names.iter().map(|name| link(name, name)).collect();
    std::fs::write(world.path("www/send/index.html"), page("Contents", &links)).unwrap();
}

#[test]
#[ignore = "needs nginx and the samples"]
fn a_second_night_gets_304_for_every_real_page_and_pdf() {
    let world = World::new();
    let folders = ["samples/pages", "samples/pdf"].map(|folder| crate::shared(folder).read_dir().unwrap());
    let mut files: Vec<_> = folders.into_iter().flatten().flatten().collect();
    // Large files and OCR are slow in a debug build, and are tested with extraction.
    files.retain(|file| {
        file.metadata().unwrap().len() < 300_000 && !file.file_name().to_string_lossy().starts_with("scan_")
    });
    let names: Vec<String> = files.iter().map(|file| file.file_name().into_string().unwrap()).collect();
    publish_index(&world, &names);
    for (file, name) in files.iter().zip(&names) {
        std::fs::copy(file.path(), world.path("www/send").join(name)).unwrap();
    }
    let nginx = Nginx::start(&world, "");
    world.settings(&format!("chromium = \"none\"\n{NO_DELAY}"));
    world.allowlist(&site("a", &format!("http://127.0.0.1:{}/send/", nginx.port), ""));
    // Tesseract is hidden, as drawing every picture for it takes a debug build many minutes.
    let crawl = || -> serde_json::Value {
        let output = world.command(&["crawl", "--json"]).env("PATH", "/nowhere").output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap()
    };
    assert_ne!(crawl()["new"], 0);
    assert_eq!(crawl()["changed"], 0);
    let log = std::fs::read_to_string(world.path("access.log")).unwrap();
    for name in names {
        let answers: Vec<&str> =
            log.lines().filter(|line| line.ends_with(&format!("/{name}"))).map(|line| &line[..3]).collect();
        assert_eq!(answers, ["200", "304"], "{name}");
    }
}

#[test]
#[ignore = "needs nginx"]
fn https_is_verified_and_each_fault_in_a_chain_is_named() {
    let authority = Authority::new();
    let (root, intermediate) = (authority.root(), authority.intermediate());
    let cases = [
        (2099, &intermediate, &root, None),
        (2020, &intermediate, &root, Some("expired")),
        (2099, &String::new(), &root, Some("intermediate certificate")),
        (2099, &String::new(), &intermediate, None),
    ];
    for (last_year, chain, trusted, complaint) in cases {
        let world = World::new();
        let own = authority.issue(last_year);
        for (name, pem) in
            [("chain.pem", &(own.certificate + chain)), ("key.pem", &own.key), ("ca.pem", trusted)]
        {
            std::fs::write(world.path(name), pem).unwrap();
        }
        publish_index(&world, &[]);
        let nginx = Nginx::start(&world, "ssl http2; ssl_certificate chain.pem; ssl_certificate_key key.pem");
        world.settings(&format!("extra_certificates = \"ca.pem\"\n{NO_DELAY}"));
        world.allowlist(&site("a", &format!("https://127.0.0.1:{}/send/", nginx.port), ""));
        world.stdout(&["crawl"]);
        let log = std::fs::read_to_string(world.path("access.log")).unwrap();
        let report = world.stdout(&["report"]);
        match complaint {
            None => assert!(log.contains("200 HTTP/2.0 /send/") && world.live() == ["/send/"], "{report}"),
            Some(complaint) => assert!(report.contains(complaint) && !log.contains("/send/"), "{report}"),
        }
    }
}
