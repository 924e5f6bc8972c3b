import csv
import json
import shutil
from pathlib import Path

import pytest

import treebank_qa
from treebank_qa.cli import main
from treebank_qa.estimation.drawing import draw_sample
from treebank_qa.estimation.sheets import write_sheet
from treebank_qa.features.inputs import Inputs
from treebank_qa.scoring.ranking import analyse
from treebank_qa.state.samples import save_sample

HARBOUR = Path(__file__).parents[2] / "examples" / "harbour" / "harbour.conllu"


@pytest.fixture(scope="package")
def analysed():
    treebank = treebank_qa.read(HARBOUR)
    return treebank, analyse(treebank, Inputs())


class Desk:
    """A folder with a copy of the example, and what a maintainer does in it."""

    def __init__(self, capsys, analysed):
        self._capsys, self._analysed = capsys, analysed
        self.file = Path("harbour", HARBOUR.name)
        self.file.parent.mkdir()
        shutil.copyfile(HARBOUR, self.file)

    def run(self, *arguments):
        self._capsys.readouterr()
        assert main(arguments) == 0
        return self._capsys.readouterr().out

    def refusal(self, *arguments):
        assert main(arguments) == 4
        return self._capsys.readouterr().err

    def draw(self, layer, size=40, seed=0):
        """As the command does, but without training again. Gives the sheet's rows."""
        treebank = treebank_qa.read(self.file.parent)
        self.sample = draw_sample(treebank, self._analysed[1], layer, size, seed)
        self.saved = save_sample(treebank.source, self.sample)
        Path("blank.tsv").unlink(missing_ok=True)
        write_sheet(self.sample, Path("blank.tsv"))
        return self.rows("blank.tsv")

    def rows(self, sheet):
        with Path(sheet).open(encoding="utf-8-sig", newline="") as stream:
            return list(csv.DictReader(stream, delimiter="\t"))

    def agreeing(self, rows, layer):
        """Answers that repeat the treebank, looked up by file and line."""
        column = ["lemma", "upos", "xpos", "feats", "head", "deprel"].index(layer) + 2
        lines = self.file.read_text(encoding="utf-8").split("\n")
        return [row | {"answer": lines[int(row["line"]) - 1].split("\t")[column]} for row in rows]

    def save(self, name, rows, encoding="utf-8", **dialect):
        with Path(name).open("w", encoding=encoding, newline="") as stream:
            writer = csv.DictWriter(stream, rows[0], **{"delimiter": "\t"} | dialect)
            writer.writeheader()
            writer.writerows(rows)
        return name

    def estimate(self, *sheets):
        return json.loads(self.run("estimate", "harbour", *sheets, "--json"))


@pytest.fixture
def desk(tmp_path, monkeypatch, capsys, analysed):
    monkeypatch.chdir(tmp_path)
    return Desk(capsys, analysed)
