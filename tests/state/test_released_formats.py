"""`version-1/` is a state folder as release 0.1.0 wrote it. Never write it anew."""

import json
import shutil
from pathlib import Path

import pytest
from desk import QUAY, slipped


@pytest.fixture
def stored(desk):
    shutil.copytree(Path(__file__).parent / "version-1", desk.folder, dirs_exist_ok=True)
    return desk


def test_settings_exceptions_verdicts_and_parsebank_counts_still_hold(stored):
    result = stored.check()
    result.assert_passed()
    assert not result.having(check="nuclei-delex")
    assert "610 words" in result.printed
    assert result.having(check="parsebank", line=QUAY, value="obl", suggestion="obj")
    for line, layer in ((435, "upos"), (414, "head")):
        assert {found["status"] for found in result.having(line=line, layer=layer)} == {"excused"}


def test_the_baseline_tells_an_edit(stored):
    stored.write("a.conllu", slipped(stored.read("a.conllu")))
    assert stored.check().new_lines == {QUAY}


def test_a_correction_is_offered(stored):
    assert "+8\tquay\tpier\t" in stored.type("treebank-qa", "fix", ".").printed


def test_a_sample_and_its_answers_give_the_same_estimate(stored):
    estimate = json.loads(stored.type("treebank-qa", "estimate", ".", "--json").printed)
    expected = {"rate": 0.1, "low": 0.021763, "high": 0.287687, "count": 3}
    assert estimate["incorrect"] == pytest.approx(expected, abs=1e-6)
