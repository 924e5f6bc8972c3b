"""The check `parsebank`, and `treebank-qa count`."""

import gzip
import json
import lzma
import threading
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treebank_qa
from treebank_qa.cli import main
from treebank_qa.cluster import connect
from treebank_qa.corpus.layers import COLUMNS
from treebank_qa.features.inputs import Inputs
from treebank_qa.parsebank import counts as parsebank_counts
from treebank_qa.parsebank import files as parsebank_files
from treebank_qa.parsebank.findings import Parsebank
from treebank_qa.parsebank.trees import sound_trees
from treebank_qa.scoring.ranking import analyse


def sentence(*words):
    """Each word is `lemma head deprel`."""
    rows = [word.split() for word in words]
    lines = [f"{n}\t{w}\t{w}\tX\t_\t_\t{h}\t{r}\t_\t_\n" for n, (w, h, r) in enumerate(rows, 1)]
    return "".join(lines) + "\n"


def visit(relation, last="today"):
    return sentence("we 2 nsubj", "visit 0 root", f"café 2 {relation}", f"{last} 2 advmod")


OBL, OBJ = visit("obl"), visit("obj")
TURNED = sentence("we 2 nsubj", "visit 3 amod", "café 0 root", "today 2 advmod")
EMBEDDED = sentence(
    "we 2 nsubj", "visit 6 ccomp", "café 2 obj", "today 2 advmod", "I 6 nsubj", "say 0 root"
)


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    file = tmp_path_factory.mktemp("own") / "own.conllu"
    file.write_text(OBL + sentence("rain 2 nsubj", "fall 0 root"), encoding="utf-8")
    treebank = treebank_qa.read(file)
    return treebank, analyse(treebank, Inputs())


@pytest.fixture
def check(analysed, tmp_path, monkeypatch):
    """Writes the files of a parsebank; gives the findings and the notes."""
    monkeypatch.chdir(tmp_path)
    Path("parsed").mkdir()

    def run(files, threshold=5, stricter=False, paths=("parsed",)):
        for name, text in files.items() if isinstance(files, dict) else [("a.conllu", files)]:
            Path("parsed", name).write_bytes(text if isinstance(text, bytes) else text.encode())
        treebank, analysis = analysed
        with connect(None) as workers:
            parsebank = Parsebank(treebank, [*map(Path, paths)], workers, lambda *_: None)
        found = parsebank.findings(analysis, threshold, stricter)
        return found, "\n".join(parsebank.notes(found, analysis))

    return run


def test_an_arc_against_the_parsebanks_commonest_label(check, analysed):
    found, notes = check(4 * OBJ + OBL)
    (finding,) = found.itertuples()
    assert (finding.file, finding.line, finding.layer) == ("own.conllu", 3, "deprel")
    assert (finding.value, finding.suggestion, finding.pattern) == ("obl", "obj", "café ~ visit")
    assert "as obj in 4 of 5 cases, and as here in 1" in finding.message
    assert finding.probability == analysed[1].probabilities["deprel"][2]
    assert "20 words, 0 damaged sentences" in notes


@pytest.mark.parametrize(
    ("text", "options", "layers"),
    [
        (4 * OBJ, {}, []),
        (4 * OBJ, {"threshold": 4}, ["deprel"]),
        (3 * OBJ + 3 * OBL, {}, []),
        (9 * visit("obj", "tomorrow"), {}, []),
        (5 * TURNED, {}, ["head"]),
        (5 * EMBEDDED, {}, ["deprel"]),
        (5 * EMBEDDED, {"stricter": True}, []),
        (5 * OBJ, {"stricter": True}, ["deprel"]),
    ],
    ids=["few", "threshold", "tie", "context", "turned", "embedded", "stricter", "stricter-alike"],
)
def test_the_definition(check, text, options, layers):
    assert list(check(text, **options)[0]["layer"]) == layers


def plus(text):
    rows = [line.split("\t") for line in text.split("\n")]
    lines = ["\t".join(cells[i] for i in (0, 7, 6, 2)) if cells[0] else "" for cells in rows]
    return "# global.columns = ID DEPREL HEAD LEMMA\n" + "\n".join(lines)


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.conllu.gz", lambda text: gzip.compress(text.encode())),
        ("a.CONLL.XZ", lambda text: lzma.compress(text.encode())),
        ("ž.conllu", lambda text: text.replace("1\twe", "\ufeff1\twe").replace("\n", "\r\n")),
        ("a.conllu", lambda text: unicodedata.normalize("NFD", text).rstrip()),
        ("a.conllu", lambda text: text.replace("\n", " \t\n")),
        ("a.conllu", lambda text: text.replace("1\twe", "# c\n1-2" + "\t_" * 9 + "\n1\twe")),
        ("a.conllup", plus),
    ],
    ids=["gzip", "xz", "windows", "decomposed", "padded", "multiword", "plus"],
)
def test_the_same_text_saved_another_way(check, monkeypatch, name, saved):
    # So small that sentences straddle chunks, and a plain file is cut into several jobs.
    monkeypatch.setattr(parsebank_files, "CHUNK_BYTES", 64)
    monkeypatch.setattr(parsebank_files, "_SMALLEST_JOB", 300)
    monkeypatch.setattr(parsebank_counts, "_MOST_PENDING_ROWS", 5)
    found, notes = check({name: saved(30 * OBJ + 10 * OBL)})
    assert "as obj in 30 of 40 cases" in found["message"].item()
    assert "160 words, 0 damaged" in notes


@pytest.mark.parametrize(
    "damaged",
    [
        OBL.replace("\tobl\t_", "\tobl").encode(),
        OBL.replace("\t2\tobl", "\t9\tobl").encode(),
        OBL.replace("\t2\tobl", "\t3\tobl").encode(),
        OBL.replace("\t2\tobl", "\t0\tobl").encode(),
        OBL.replace("3\t", "4\t").encode(),
        OBL.encode("latin-1"),
        sentence("_ 0 root").encode(),
        b"x" * 5000 + b"\n" + OBL.encode(),
    ],
    ids=["columns", "head", "cycle", "roots", "id", "latin-1", "no-lemmas", "endless"],
)
def test_a_damaged_sentence_is_skipped_and_counted(check, monkeypatch, damaged):
    monkeypatch.setattr(parsebank_files, "CHUNK_BYTES", 256)
    monkeypatch.setattr(parsebank_files, "MOST_SENTENCE_BYTES", 1000)
    found, notes = check((3 * OBJ).encode() + damaged + (2 * OBJ).encode())
    assert "in 5 of 5 cases" in found["message"].item()
    assert "20 words, 1 damaged sentence skipped" in notes


def test_faulty_files_are_named(check):
    packed = lzma.compress((50 * OBJ).encode())
    wide = OBJ.encode("utf-16")
    _, notes = check({"a.conllu": OBJ, "cut.conllu.xz": packed[:-20], "wide.conllu": wide})
    assert "cut.conllu.xz: a damaged archive" in notes
    assert "wide.conllu: no sound sentence" in notes


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 300), st.binary(max_size=3), st.integers(0, 3))))
def test_damaged_bytes_leave_only_trees(edits):
    text = (3 * OBJ).encode()
    for place, inserted, removed in edits:
        text = text[:place] + inserted + text[place + removed :]
    scanned = sound_trees(text, COLUMNS)
    sentences, attached = np.cumsum(scanned.first), scanned.governors >= 0
    assert (~attached).sum() == scanned.first.sum()
    assert (sentences[scanned.governors] == sentences)[attached].all()
    assert scanned.lemma.codes.max(initial=-1) < len(scanned.lemma.labels)


def test_the_example_against_a_plain_count(tmp_path):
    """Every tenth arc of a copy is relabelled, so the findings can be worked out plainly."""
    original = Path(__file__).parents[2] / "examples" / "harbour" / "harbour.conllu"
    lines = [line.split("\t") for line in original.read_text(encoding="utf-8").split("\n")]
    for cells in lines[::10]:
        cells[7:8] = ["dep"] * (len(cells) == 10)
    parsed = tmp_path / "parsed.conllu"
    parsed.write_text(3 * "\n".join("\t".join(cells) for cells in lines), encoding="utf-8")

    def arcs(path):
        for tokens in treebank_qa.read(path).conllu():
            words = [token for token in tokens if isinstance(token["id"], int)]
            lemmas = [None, *(word["lemma"] for word in words), None]
            for word in filter(lambda word: word["head"], words):
                left, right = sorted([word["id"], word["head"]])
                pair = frozenset([lemmas[left], lemmas[right]])
                label = word["deprel"], word["head"] == left
                yield word["line"], (pair, lemmas[left - 1], lemmas[right + 1]), label

    counts = {}
    for _, group, label in arcs(parsed):
        counts.setdefault(group, Counter())[label] += 1
    expected = [
        line
        for line, group, label in arcs(original)
        if counts[group].total() >= 3 and counts[group][label] < max(counts[group].values())
    ]
    treebank = treebank_qa.read(original)
    with connect(None) as workers:
        parsebank = Parsebank(treebank, [parsed], workers, lambda *_: None)
    found = parsebank.findings(analysis := analyse(treebank, Inputs()), 3, False)
    assert sorted(found["line"]) == expected
    others = {
        line
        for table in analysis.found.values()
        for line in table["line"][table["layer"].isin(["head", "deprel"])]
    }
    missed = found["line"][found["message"].str.endswith("would have missed this")]
    assert set(missed) == set(expected) - others
    assert 0 < len(missed) < len(found)
    assert next(parsebank.notes(found, analysis)).endswith(f"would have missed {len(missed)}.")


def test_saved_counts_stand_in_for_the_parsebank(check, analysed, capsys):
    own = str(analysed[0].source.folder)
    found, notes = check(5 * EMBEDDED + 2 * OBL + "damaged\n")
    assert main(["count", own, "parsed", "--out", "counts.npz"]) == 0
    assert "38 words, 1 damaged sentence" in capsys.readouterr().out
    Path("parsed", "a.conllu").unlink()
    again, same_notes = check({}, paths=["counts.npz", "./counts.npz"])
    assert len(found) == 1
    assert again.equals(found)
    assert same_notes == notes
    assert check({}, stricter=True, paths=["counts.npz"])[0].empty
    assert "in 6 of 8 cases" in check(OBJ, paths=["counts.npz", "parsed"])[0]["message"].item()


def test_a_run_says_when_saved_counts_no_longer_cover_the_treebank(check, capsys):
    check(3 * OBJ)
    Path("own", "treebank-qa").mkdir(parents=True)
    Path("own", "a.conllu").write_text(OBL, encoding="utf-8")
    assert main(["count", "own", "parsed", "--out", "own/treebank-qa/counts.npz"]) == 0
    Path("own", "treebank-qa", "settings.toml").write_text(
        'parsebank = "treebank-qa/counts.npz"\nparsebank-threshold = 3\n', encoding="utf-8"
    )
    Path("own", "b.conllu").write_text(sentence("rain 2 nsubj", "fall 0 root"), encoding="utf-8")
    pytest.main(["--treebank", "own", "--treebank-out", "out", "-k", "parsebank"])
    printed = " ".join(capsys.readouterr().out.split())
    assert "no longer cover the treebank: they lack 1 of its 4 arcs" in printed
    assert "the first at b.conllu:1" in printed
    finding = json.loads(Path("out", "findings.jsonl").read_bytes())
    assert (finding["check"], finding["line"], finding["suggestion"]) == ("parsebank", 3, "obj")
    assert "no longer cover" in Path("out", "index.html").read_text(encoding="utf-8")


def test_unusable_input_is_refused_and_leaves_old_counts_alone(check, analysed, capsys):
    own = str(analysed[0].source.folder)
    Path("old.npz").write_bytes(b"old")

    def refusal(*paths, out="old.npz"):
        assert main(["count", *paths, "--out", out]) == 4
        return capsys.readouterr().err

    assert "no such file" in refusal(own, "nowhere")
    assert "no CoNLL-U file" in refusal(own, "parsed")
    assert "the treebank itself" in refusal(own, own)
    assert "must end in .npz" in refusal(own, "parsed", out="a.conllu")
    Path("bare.conllu").write_text(sentence("_ 2 dep", "_ 0 root"), encoding="utf-8")
    assert "bare.conllu: no sound sentence with lemmas" in refusal(own, "bare.conllu")
    assert "has no LEMMA" in refusal("bare.conllu", own)
    Path("few.conllup").write_text("# global.columns = ID LEMMA\n1\tx\n", encoding="utf-8")
    assert "lacks HEAD, DEPREL" in refusal(own, "few.conllup")
    assert Path("old.npz").read_bytes() == b"old"
    with pytest.raises(treebank_qa.InputError, match=r"old\.npz: not saved counts"):
        check({}, paths=["old.npz"])


def test_an_interrupted_count_stops_reading(check, monkeypatch):
    read, started, interrupted = [], threading.Event(), threading.Event()

    def chunks(*_):
        for number in range(100):
            read.append(number)
            started.set()
            interrupted.wait()
            yield OBJ.encode()

    def interrupt(self, future):
        started.wait()
        raise KeyboardInterrupt

    monkeypatch.setattr(parsebank_counts, "chunks", chunks)
    monkeypatch.setattr("treebank_qa.cluster.Workers.wait", interrupt)
    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        check(OBJ)
    interrupted.set()
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert read == [0]
