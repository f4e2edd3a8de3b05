"""A site of real council pages and PDFs, with no link that leaves it."""

import itertools
import random
import re
import shutil
import zlib
from pathlib import Path

PAGES_IN_A_HUB = 50
WORDS = "assessment plan school review support transport appeal meeting child week parent advice".split()
# These are an error page and a page that needs a browser.
NOT_TEMPLATES = ("503-", "js-shell")
ADDRESS = re.compile(rb"""\b(href|src|action|data)\s*=\s*("[^"]*"|'[^']*')""", re.I)
STEERING = re.compile(rb"<base\b[^>]*>|<meta[^>]*(refresh|robots)[^>]*>", re.I)
CONTENT = [re.compile(pattern, re.I | re.S) for pattern in (rb"<main\b.*?</h1>", rb"<main\b[^>]*>", rb"</h1>", rb"<body\b[^>]*>")]


def disarmed(page: bytes) -> bytes:
    """Keeps each link, as reading links is part of the work, but points it at a folder that is not crawled."""
    local = lambda found: b'%s="/elsewhere/%x"' % (found[1], zlib.crc32(found[2]))
    return ADDRESS.sub(local, STEERING.sub(b"", page))


def with_paragraph(template: bytes, paragraph: str) -> bytes:
    place = next(found.end() for pattern in CONTENT for found in [pattern.search(template)] if found)
    return template[:place] + f"<p>{paragraph}</p>".encode() + template[place:]


def index(title: str, names) -> str:
    items = "".join(f'<li><a href="{name}">{name}</a></li>' for name in names)
    return f"<!doctype html><title>{title}</title><main><h1>{title}</h1><ul>{items}</ul></main>"


def build(samples: Path, root: Path, pages: int, pdfs: int) -> int:
    """Writes the site under `root`/send, and returns how many URLs it has."""
    folder = root / "send"
    folder.mkdir(parents=True)
    sources = sorted(path for path in (samples / "pages").iterdir() if not path.name.startswith(NOT_TEMPLATES))
    templates = [disarmed(path.read_bytes()) for path in sources]
    chance, names = random.Random(1), []
    for number, template in zip(range(pages), itertools.cycle(templates)):
        names.append(f"page-{number}.html")
        paragraph = f"Notice {number}: {' '.join(chance.choices(WORDS, k=60))}."
        (folder / names[-1]).write_bytes(with_paragraph(template, paragraph))
    with_text = sorted(path for path in (samples / "pdf").iterdir() if not path.name.startswith("scan_"))
    for path in with_text[:pdfs]:
        names.append(path.name)
        shutil.copy(path, folder)
    chance.shuffle(names)
    hubs = {f"hub-{start}.html": names[start : start + PAGES_IN_A_HUB] for start in range(0, len(names), PAGES_IN_A_HUB)}
    for name, listed in hubs.items():
        (folder / name).write_text(index(name, listed))
    (folder / "index.html").write_text(index("Contents", hubs))
    (root / "robots.txt").write_text("User-agent: *\nDisallow: /private/\n")
    return len(names) + len(hubs) + 1
