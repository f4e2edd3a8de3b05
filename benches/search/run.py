#!/usr/bin/env python3
"""How well search answers parents' questions, and how quickly on a large store.

    run.py GLEANER SAMPLES FOLDER [tuning] [held-out] [speed]

SAMPLES holds samples/. FOLDER is the workspace, and is used again if it exists. `speed` needs 3 GB there.
"""
import hashlib
import json
import mimetypes
import random
import resource
import sqlite3
import statistics
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

DOCUMENTS, SITES, SHARE_OF_COPIES = 100_000, 2_500, 0.25
SETTINGS = """allowlist = "sites.toml"
[identity]
token = "BenchBot"
info_url = "https://example.org/bot"
contact = "crawler@example.org"
[conduct]
delay = "0ms"
"""
COMMON_WORDS = [
    ["school", "support", "for", "children"],
    ["how do I change school for my child with special educational needs and an EHCP"],
    ['"children and young people"'],
    ['"of the and to in"'],
    ["school", "support", "--site", "s7"],
    ["school", "support", "--topic", "transport"],
    ["school", "support", "--kind", "ombudsman"],
]


def questions(name):
    lines = (Path(__file__).parent / f"{name}.tsv").read_text().splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def sample_files(samples):
    """Each path that is served, with its type and its file. Scans and one textbook in German are left out."""
    files = {}
    for file in sorted(file for kind in ("pdf", "office", "pages") for file in (samples / kind).iterdir()):
        if not file.name.startswith(("scan_", "sample_geotopo")):
            files[f"/all/{file.parent.name}/{file.name}"] = (mimetypes.guess_type(file)[0] or "application/octet-stream", file)
    for site in sorted((samples / "sites").iterdir()):
        for path, kind, file in (line.split("\t") for line in (site / "responses.tsv").read_text().splitlines()):
            if kind != "redirect":
                files[f"/all/sites/{site.name}{path}"] = (kind, site / "files" / file)
    return files


def serve(files):
    index = "<title>Samples</title><main>" + "".join(f'<p><a href="{path}">Open</a>' for path in files)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            kind, file = files.get(self.path, ("text/html", None))
            body = file.read_bytes() if file else index.encode() * (self.path == "/all/")
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


class Workspace:
    def __init__(self, gleaner, folder):
        self.gleaner, self.folder = gleaner, folder

    def run(self, *arguments):
        """The output, the CPU time and the time by the clock. With no PATH there is no OCR and no browser."""
        def cpu():
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

        before, started = cpu(), time.perf_counter()
        done = subprocess.run([self.gleaner, *arguments], cwd=self.folder, env={"PATH": "/nowhere"}, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout, cpu() - before, time.perf_counter() - started

    def harvest(self, origin):
        def site(name, start):
            return f'[[site]]\nid = "{name}"\nname = "Site {name}"\nkind = "organisation"\nstart = ["{origin}/{start}/"]\n'

        self.folder.mkdir(parents=True)
        (self.folder / "gleaner.toml").write_text(SETTINGS)
        listed = [site("samples", "all"), *(site(f"s{number}", number) for number in range(SITES))]
        (self.folder / "sites.toml").write_text("".join(listed))
        self.run("crawl", "--site", "samples")

    def score(self, name):
        ranks = []
        for question, answers in questions(name):
            hits = self.run("search", "--json", "--site", "samples", question)[0].splitlines()
            urls = enumerate((json.loads(hit)["url"] for hit in hits), 1)
            ranks.append(next((rank for rank, url in urls if any(part in url for part in answers.split())), 999))
            if ranks[-1] > 3:
                print(f"  missed ({ranks[-1]}): {question}")
        print(f"{name}: {ranks.count(1)} first, {sum(rank <= 3 for rank in ranks)} in the first three, of {len(ranks)}")

    def fill(self):
        """Writes varied copies of the samples straight into the store, as a crawl of them would take far longer."""
        store, chance = sqlite3.connect(self.folder / "data/gleaner.sqlite"), random.Random(1)
        store.row_factory = sqlite3.Row
        urls = [dict(row) for row in store.execute("SELECT * FROM url WHERE state = 'live'")]
        if len(urls) >= DOCUMENTS:
            return
        versions = {row["url"]: dict(row) for row in store.execute("SELECT * FROM version")}
        seq, size = store.execute("SELECT seq FROM store").fetchone()[0], 0

        def insert(table, row):
            return store.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", list(row.values())).lastrowid

        for number in range(DOCUMENTS):
            url = chance.choice(urls)
            version = versions[url["id"]]
            if chance.random() >= SHARE_OF_COPIES:
                version = varied(version, chance)
            address, seq, size = f"{url['url']}?copy={number}", seq + 1, size + len(version["text"])
            own = {"id": None, "site": f"s{number * SITES // DOCUMENTS}", "key": address, "url": address, "seq": seq}
            own["content_hash"] = hashlib.sha256(version["text"].encode()).digest()
            insert("version", version | {"id": None, "url": insert("url", url | own)})
        store.execute("UPDATE store SET seq = ?", [seq])
        store.commit()
        print(f"{DOCUMENTS} documents, {size / 1e6:.0f} MB of text")
        print(f"indexing: {self.run('search', 'school')[1]:.1f} s of CPU")
        print(f"the end of a run, with merging: {self.run('crawl', '--site', 'samples', '--max-requests', '1')[1]:.1f} s of CPU")
        print(f"the index takes {store.execute('SELECT sum(length(postings)) FROM search_block').fetchone()[0] / 1e6:.0f} MB")
        store.close()

    def speed(self):
        def cost(arguments):
            runs = [self.run("search", *arguments) for _ in range(3)]
            return 1000 * statistics.median(run[1] for run in runs), 1000 * min(run[2] for run in runs)

        self.fill()
        cpu, clock = zip(*(cost([question]) for question, _ in questions("tuning") + questions("held-out")))
        for name, times in (("CPU", cpu), ("clock", clock)):
            print(f"{len(times)} questions, {name}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")
        for arguments in [["quokka"], *COMMON_WORDS]:
            print("{:4.0f} ms CPU {:4.0f} ms clock".format(*cost(arguments)), *arguments)


def varied(version, chance):
    """A text with about a tenth of its paragraphs left out, and a made-up name and numbers of its own."""
    name = "".join(chance.choices("bcdfglmnprst", k=6)) + "ton"
    numbers = " ".join(str(chance.randrange(10**7)) for _ in range(5))
    kept = [paragraph for paragraph in version["text"].split("\n\n") if chance.random() > 0.1]
    text = "\n\n".join([*kept, f"{name} {numbers}"])
    return version | {"title": f"{version['title'] or ''} {name}", "text": text, "page_starts": "[]"}


if __name__ == "__main__":
    gleaner, samples, folder = (Path(path).resolve() for path in sys.argv[1:4])
    workspace = Workspace(gleaner, folder)
    if not folder.exists():
        workspace.harvest(serve(sample_files(samples / "samples")))
    for part in sys.argv[4:] or ["tuning", "held-out", "speed"]:
        workspace.speed() if part == "speed" else workspace.score(part)
