"""How quickly the review server answers, and what the HTML report costs, on a real treebank.

python benchmarks/review_latency.py ../shared/data/gate/English-EWT
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, Request, build_opener

LIMIT_SECONDS = 0.2
EARLIER_PAGES = 25  # Of a hundred verdicts each, by either of two reviewers.
REPEATS = 10


class Reviewer:
    def __init__(self, link: str) -> None:
        self.host, self.home = re.fullmatch(r"(http://[^/]+)(.*)", link).groups()
        self.seconds: dict[str, list[float]] = defaultdict(list)

    def ask(self, kind: str, address: str, body: object = None) -> str:
        address = address if address.startswith("/") else self.home + address
        data = json.dumps(body).encode() if body else None
        request = Request(self.host + address, data, {"Content-Type": "application/json"})
        started = time.perf_counter()
        with build_opener(ProxyHandler({})).open(request) as reply:
            text = reply.read().decode()
        self.seconds[kind].append(time.perf_counter() - started)
        return text

    def page(self, kind: str, address: str) -> dict:
        return json.loads(re.search(r'json">(.*?)</script>', self.ask(kind, address))[1])

    def judge(self, kind: str, page: dict, cards: slice, wrong: bool = False) -> None:
        verdict = {"correct": ["upos"], "wrong": {}, "note": "", "counted": True}
        if wrong:
            verdict |= {"correct": [], "wrong": {"upos": None}}
        verdicts = [{"row": row, **verdict} for row in page["cards"]["row"][cards]]
        self.ask(kind, page["saveUrl"], {"verdicts": verdicts})


def measure(one: Reviewer, other: Reviewer) -> None:
    for number in range(1, EARLIER_PAGES + 1):
        for reviewer in (one, other):
            page = reviewer.page("likeliest errors", f"words?page={number}")
            reviewer.judge(
                "a hundred verdicts", page, slice(None), reviewer is other and number < 4
            )
    for order in ("probability", "size", "name", "random"):
        keys = re.findall(r"/pattern/(\w+)", one.ask("list of patterns", f"?order={order}"))
        for key in keys[:REPEATS]:
            page = one.page("a pattern", f"pattern/{key}?order={order}")
            one.judge("a verdict", page, slice(1))
            one.ask("a sentence", f"sentence/{page['cards']['row'][0]}")
    for _ in range(REPEATS):
        one.ask("list of patterns", "?search=the")
        one.ask("own verdicts", "judged")
        one.ask("disagreements", "judged?disputed")
        page = one.page("next in random order", "next?order=random&check=nuclei-lemma")
        one.judge("a verdict", page, slice(None))
    [sample] = re.findall(r'href="([^"]*/samples/[^"/]+)"', one.ask("samples", "samples"))
    page = one.page("samples", sample)
    for question in page["questions"]:
        answer = {"number": question["number"], "answer": question["candidates"][0]}
        one.ask("a blind answer", page["saveUrl"], answer)
    one.ask("samples", f"{sample}/estimate")


def report_cost(folder: Path) -> str:
    from treebank_qa.api import read
    from treebank_qa.engine.outcome import Outcome
    from treebank_qa.features.inputs import Inputs
    from treebank_qa.finding.table import pool
    from treebank_qa.reporting.html import render_report
    from treebank_qa.scoring.ranking import analyse

    treebank = read(folder)
    analysis = analyse(treebank, Inputs())
    findings = pool(list(analysis.found.values())).assign(status="minor", reason=None)
    started = time.perf_counter()
    page = render_report(Outcome(treebank, analysis, (), findings)).encode()
    seconds = time.perf_counter() - started
    return f"index.html for {len(findings):,} findings: {len(page) / 1e6:.1f} MB in {seconds:.2f} s"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, help="a folder, which is copied and left alone")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for file in parser.parse_args().treebank.glob("*.conllu"):
            shutil.copyfile(file, folder / file.name)
        sample = ["treebank-qa", "sample", folder, "--layer", "upos", "--size", "500"]
        subprocess.run(sample, check=True, stdout=subprocess.DEVNULL)
        review = ["treebank-qa", "review", folder, "--reviewer", "one", "--reviewer", "other"]
        with subprocess.Popen(review, stdout=subprocess.PIPE, encoding="utf-8") as server:
            try:
                one, other = (Reviewer(server.stdout.readline().split()[1]) for _ in range(2))
                measure(one, other)
            finally:
                server.kill()
        print(f"{'request':24}{'count':>6}{'median':>10}{'slowest':>10}")
        for kind, times in one.seconds.items():
            print(f"{kind:24}{len(times):6}{median(times) * 1e3:7.0f} ms{max(times) * 1e3:7.0f} ms")
        print(report_cost(folder))
    return max(map(max, one.seconds.values())) > LIMIT_SECONDS


if __name__ == "__main__":
    sys.exit(main())
