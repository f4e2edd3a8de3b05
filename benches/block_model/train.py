#!/usr/bin/env python3
"""Trains the model that tells a page's content from what stands round it, and cross-validates it.

usage: train.py FOLDER      from the project's root, with numpy and lightgbm installed

FOLDER is laid out as the WCXB benchmark is, with html/*.html.gz and ground-truth/*.json. The model is written
to src/extract/html/trim/model.txt. Train again after changing a feature, or the rules that run before the model.
"""
import gzip
import json
import re
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import lightgbm
import numpy as np

MODEL = Path("src/extract/html/trim/model.txt")
HEADER = """\
# Made by benches/block_model/train.py from the Web Content Extraction Benchmark (WCXB) by Murrough Foley,
# https://github.com/Murrough-Foley/web-content-extraction-benchmark, CC BY 4.0. It holds none of the pages' text.
"""
KINDS = {"article", "service", "documentation", "listing"}
FOLDS = 5
TREES = 90
SETTINGS = dict(objective="cross_entropy", num_leaves=16, learning_rate=0.1, feature_fraction=0.3,
                min_data_in_leaf=100, lambda_l2=50, max_bin=32, num_threads=1, verbose=-1)
# As in src/extract/html/trim/unlikely.rs.
LEAST_CHANCE = 0.65


@dataclass
class Page:
    site: str
    truth: str
    blocks: list


def words(text):
    return re.findall(r"\w+", text.lower())


def triples(sequence):
    return zip(sequence, sequence[1:], sequence[2:])


def site_of(html, name):
    tag = re.search(rb"""<[^<>]*(?:rel=["']?canonical|og:url)[^<>]*>""", html)
    host = tag and re.search(rb"//(?:www\.)?([^/\"' >]+)", tag[0])
    return host[1].decode() if host else name


def read_pages(folder):
    pages, files = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for file in sorted(folder.glob("ground-truth/*.json")):
            record = json.loads(file.read_text())
            truth = record["ground_truth"]["main_content"] or ""
            if words(truth) and record["_internal"]["page_type"]["primary"] in KINDS:
                html = gzip.decompress((folder / f"html/{file.stem}.html.gz").read_bytes())
                files.append(Path(scratch, file.stem))
                files[-1].write_bytes(html)
                pages.append((site_of(html, file.stem), truth))
        lines = subprocess.check_output(["cargo", "run", "--quiet", "--example", "measure-blocks", *files])
    return [Page(*page, json.loads(line)) for page, line in zip(pages, lines.splitlines(), strict=True)]


def labels(page):
    """The share of each block that is in the true text. Each true word vouches for one copy only."""
    ours = [word for block in page.blocks for word in words(block["text"])]
    unused = Counter(triples(words(page.truth)))
    is_true = np.zeros(len(ours))
    for place, triple in enumerate(triples(ours)):
        if unused[triple] > 0:
            unused[triple] -= 1
            is_true[place:place + 3] = 1
    lines = Counter(tuple(words(line)) for line in page.truth.splitlines())
    start = 0
    for block in page.blocks:
        own = tuple(words(block["text"]))
        yield 1 if lines[own] > 0 else is_true[start:start + len(own)].sum() / max(len(own), 1)
        lines[own] -= 1
        start += len(own)


def weights(page):
    """What each block can do to its page's F1."""
    counts = np.array([len(words(block["text"])) for block in page.blocks])
    return counts / (counts.sum() + len(words(page.truth)))


def features(pages):
    return np.array([block["features"] for page in pages for block in page.blocks])


def train(pages):
    weight = np.concatenate([weights(page) for page in pages])
    label = np.array([share for page in pages for share in labels(page)])
    return lightgbm.train(SETTINGS, lightgbm.Dataset(features(pages), label, weight=weight / weight.mean()), TREES)


def kept_by(model, page):
    if not page.blocks:
        return []
    chances = model.predict(features([page]))
    least = LEAST_CHANCE * np.average(chances, weights=[block["length"] for block in page.blocks])
    kept, stays = [], False
    for block, chance in zip(page.blocks[::-1], chances[::-1]):
        stays = chance >= least or block["is_protected"] or block["introduces"] and stays
        if stays:
            kept.append(block)
    return kept


def score(page, blocks):
    ours, right = Counter(word for block in blocks for word in words(block["text"])), Counter(words(page.truth))
    shared = (ours & right).total()
    return shared / (ours.total() or 1), shared / right.total(), 2 * shared / (ours.total() + right.total())


def cross_validate(pages):
    """Scores each page by a model that has seen no page of its site."""
    for fold in range(FOLDS):
        is_held_out = lambda page: zlib.crc32(page.site.encode()) % FOLDS == fold
        model = train([page for page in pages if not is_held_out(page)])
        yield from (score(page, kept_by(model, page)) for page in filter(is_held_out, pages))


def branch(node):
    if "leaf_value" in node:
        return f"{node['leaf_value']:.3f}"
    # LightGBM writes a split at zero as 1e-35 or its negative, which a 32-bit float still holds.
    split = f"{node['split_feature']}<{node['threshold']:.4g}"
    return " ".join([split, branch(node["left_child"]), branch(node["right_child"])])


def write(model):
    trees = model.dump_model()["tree_info"]
    MODEL.write_text(HEADER + "".join(branch(tree["tree_structure"]) + "\n" for tree in trees))


if __name__ == "__main__":
    pages = read_pages(Path(sys.argv[1]))
    results = {"rules alone": [score(page, page.blocks) for page in pages], "held out": list(cross_validate(pages))}
    for name, scores in results.items():
        print("{}: precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(name, *np.mean(scores, axis=0)))
    write(train(pages))
