import json
import re
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from werkzeug.serving import make_server

from treebank_qa.api import read
from treebank_qa.features.inputs import Inputs
from treebank_qa.finding.table import finding_table, pool
from treebank_qa.review.app import create_app
from treebank_qa.review.catalogue import Catalogue

EXAMPLE = Path(__file__).parents[2] / "examples" / "harbour" / "harbour.conllu"


class Review:
    """The review of one treebank by ana and ben, whose secrets are their names."""

    def __init__(self, treebank, findings=None, nuclei=None, seed=0, local=True):
        self.treebank, self.folder = treebank, treebank.source.folder
        self.catalogue = Catalogue(
            treebank, finding_table() if findings is None else findings, nuclei or {}, seed
        )
        self.app = create_app(treebank, self.catalogue, {"ana": "ana", "ben": "ben"}, local=local)
        self.client = self.app.test_client()

    def row(self, sent_id, word):
        sentences = self.treebank.sentences.set_index("sent_id")
        return int(sentences.at[sent_id, "start"]) + word - 1

    def key(self, check, row):
        """Of the check's pattern that holds a word."""
        findings = self.catalogue.findings_on([row])
        return findings.loc[findings["check"] == check, "key"].iat[0]

    def data(self, address):
        text = self.client.get(address, follow_redirects=True).text
        return json.loads(re.search(r'application/json">(.*?)</script>', text)[1])

    def post(self, row, wrong=None, correct=(), note="", address="/ana/verdicts"):
        verdict = {"row": row, "correct": correct, "wrong": wrong or {}, "note": note}
        return self.client.post(address, json={"verdicts": [verdict | {"counted": True}]})

    def judge(self, row, wrong=None, correct=(), note="", reviewer="ana"):
        reply = self.post(row, wrong, correct, note, f"/{reviewer}/verdicts")
        assert reply.status_code == 200, reply.text


@pytest.fixture(scope="session")
def open_review():
    return Review


@pytest.fixture(scope="session")
def analysed(tmp_path_factory):
    from treebank_qa.scoring.ranking import analyse

    treebank = read(shutil.copy(EXAMPLE, tmp_path_factory.mktemp("harbour")))
    analysis = analyse(treebank, Inputs())
    nuclei = pool([table for check, table in analysis.found.items() if check.startswith("nuclei")])
    # Nuclei follow from their definition; probabilities would change with every refit.
    planted = (nuclei["sent_id"] == "harbour-060") & (nuclei["word"] == 5)
    probability = (nuclei["row"] % 50 / 100).mask(planted, 0.9)
    return treebank, nuclei.assign(probability=probability), analysis.nuclei


@pytest.fixture
def harbour(tmp_path):
    """A copy of the example, with no state."""
    folder = tmp_path / "přístav"
    folder.mkdir()
    shutil.copy(EXAMPLE, folder)
    return folder


@pytest.fixture
def review(analysed, harbour):
    treebank, findings, nuclei = analysed
    source = replace(treebank.source, name="harbour", folder=harbour, whole_folder=True)
    return Review(replace(treebank, source=source), findings, nuclei)


@pytest.fixture
def served():
    """Serves an application on loopback, and gives its address."""
    servers = []

    def serve(app):
        servers.append(server := make_server("127.0.0.1", 0, app, threaded=True))
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        return f"http://127.0.0.1:{server.port}"

    yield serve
    for server in servers:
        server.shutdown()
