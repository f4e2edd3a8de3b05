"""The whole job against Scrapy, trafilatura and PyMuPDF, on one nginx. usage: compare.py GLEANER SAMPLES [PAGES PDFS]"""

import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import corpus

ROUNDS = int(os.environ.get("ROUNDS", 3))
NGINX = """daemon off; pid nginx.pid; error_log stderr; events {{}}
http {{ access_log off; log_not_found off; keepalive_requests 100000; types {{ text/html html; application/pdf pdf; text/plain txt; }}
  server {{ listen 127.0.0.1:{port}; root www; add_header Cache-Control max-age=0; }} }}"""
SETTINGS = """allowlist = "sites.toml"
identity = { token = "BenchBot", info_url = "https://example.org/bot", contact = "crawler@example.org" }
conduct = { delay = "0ms" }"""


def memory_mb(process: int) -> float:
    """The proportional set size of a process and its children, so that shared pages count once."""
    try:
        lines = Path(f"/proc/{process}/smaps_rollup").read_text().splitlines()
        children = [child for task in Path(f"/proc/{process}/task").iterdir() for child in (task / "children").read_text().split()]
        return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1000 + sum(map(memory_mb, children))
    except OSError:
        return 0


def seconds(command) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def peak_mb(command) -> float:
    """Taken in a run of its own, as watching costs time."""
    process, peak = subprocess.Popen(command), 0
    while process.poll() is None:
        peak = max(peak, memory_mb(process.pid))
        time.sleep(0.01)
    return peak


def compare(gleaner: str, work: Path, start: str, urls: int):
    (work / "gleaner.toml").write_text(SETTINGS)
    (work / "sites.toml").write_text(f'[[site]]\nid="a"\nname="A"\nkind="council"\nstart=["{start}"]\nexclude=["/elsewhere/"]')
    ours = [gleaner, "--config", work / "gleaner.toml"]
    # The peer does no OCR, so Tesseract is hidden.
    crawl = ["env", "PATH=/nowhere", *ours, "crawl", "--quiet"]
    peer = lambda mode: [sys.executable, Path(__file__).with_name("peer.py"), mode, start, work]
    totals = lambda: json.loads(subprocess.check_output([*ours, "report", "--json"]))["totals"]

    memory = peak_mb(crawl), peak_mb(peer("first"))
    seconds(peer("cached"))
    first, unchanged = [], []
    for _ in range(ROUNDS):
        shutil.rmtree(work / "data")
        os.sync()
        first.append((seconds(crawl), seconds(peer("first"))))
        assert totals()["new"] == urls, totals()
        unchanged.append((seconds(crawl), seconds(peer("cached"))))
        assert totals()["unchanged"] == urls, totals()
    for mode in ("first", "cached"):
        assert len((work / f"{mode}.jsonl").read_text().splitlines()) == urls

    for name, rounds in (("first night", first), ("unchanged night", unchanged)):
        own, theirs = (statistics.median(times) for times in zip(*rounds))
        print(f"{urls} URLs, {name}: gleaner {own:.3f} s, peer {theirs:.2f} s, {theirs / own:.1f}x")
    print(f"{urls} URLs, peak memory: gleaner with its workers {memory[0]:.0f} MB, peer {memory[1]:.0f} MB")


def main(gleaner: str, samples: str, pages="1000", pdfs="40"):
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        work = Path(folder)
        work.chmod(0o755)
        urls = corpus.build(Path(samples) / "samples", work / "www", int(pages), int(pdfs))
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        (work / "nginx.conf").write_text(NGINX.format(port=port))
        nginx = subprocess.Popen(["nginx", "-p", work, "-c", "nginx.conf", "-e", "stderr"])
        try:
            time.sleep(0.5)
            compare(os.path.abspath(gleaner), work, f"http://127.0.0.1:{port}/send/", urls)
        finally:
            nginx.terminate()
            nginx.wait()


main(*sys.argv[1:])
