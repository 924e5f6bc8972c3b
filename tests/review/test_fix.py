import gzip
import os
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treebank_qa.api import read
from treebank_qa.cli import main
from treebank_qa.corpus.layers import COLUMNS
from treebank_qa.review import fix as fixing
from treebank_qa.review.enhanced import follow_arc

TEXT = """\
# sent_id = a
# text = Boats leave quays
1	Boats	boat	NOUN	NNS	Number=Plur	2	nsubj	2:nsubj	_
2	leave	leaf	VERB	VBP	_	0	root	0:root	_
3	quays	quay	NOUN	NNS	Number=Plur	2	obl	2:obl	SpaceAfter=No

# sent_id = b
1-2	Don't	_	_	_	_	_	_	_	_
1	Do	do	AUX	VB	_	3	aux	3:aux	_
2	n't	not	PART	RB	_	3	advmod	3:advmod	_
3	café	café	VERB	VB	_	0	root	0:root	Gloss=a\u2028b\x0cc\x85
3.1	go	go	VERB	VB	_	_	_	3:conj	_

"""
LEMMA_FIXED = TEXT.replace("leaf", "leave")


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "data" / "a.conllu"
    path.parent.mkdir()
    path.write_bytes(TEXT.encode())
    return path


@pytest.fixture
def judge(file, open_review):
    return open_review(read(file.parent)).judge


@pytest.fixture
def fix(file, capsys):
    def run(*options, status=0, path=file.parent):
        assert main(["fix", str(path), *map(str, options)]) == status
        return capsys.readouterr()

    return run


def text_of(path):
    return path.read_bytes().decode()


def test_the_diff_is_shown_and_applied_only_on_request(file, judge, fix):
    judge(2, {"deprel": "obj"})
    shown = fix()
    assert shown.out.splitlines() == [
        "--- a/a.conllu",
        "+++ b/a.conllu",
        "@@ -5 +5 @@ a: Boats leave quays",
        "-3\tquays\tquay\tNOUN\tNNS\tNumber=Plur\t2\tobl\t2:obl\tSpaceAfter=No",
        "+3\tquays\tquay\tNOUN\tNNS\tNumber=Plur\t2\tobj\t2:obj\tSpaceAfter=No",
    ]
    assert shown.err == "Add --apply to correct 1 word in 1 file.\n"
    assert text_of(file) == TEXT
    assert fix("--apply").out == shown.out
    assert text_of(file) == TEXT.replace("obl", "obj")
    assert fix("--apply").err.startswith("Nothing to correct")


@pytest.mark.parametrize(
    ("second", "reason"),
    [
        ({"correct": ["lemma"]}, "reviewers disagree on lemma (ana, ben)"),
        ({"wrong": {"lemma": "left"}}, "reviewers disagree on lemma (ana, ben)"),
        ({}, "judged by 1 of the 2 reviewers asked for"),
    ],
)
def test_only_what_reviewers_agree_on_is_written(file, judge, fix, second, reason):
    judge(1, {"lemma": "leave"})
    judge(1, reviewer="ben", **second)
    assert f"skipped a.conllu:4: leave: {reason}" in fix("--apply", "--min-reviewers", 2).err
    assert text_of(file) == TEXT
    judge(1, {"lemma": "leave"}, reviewer="ben")
    fix("--apply", "--min-reviewers", 2)
    assert text_of(file) == LEMMA_FIXED


@pytest.mark.parametrize(
    ("row", "wrong", "reason"),
    [
        (1, {"head": "3"}, "break its tree: the heads run in a cycle"),
        (0, {"head": "0", "deprel": "root"}, "a second root"),
        (0, {"deprel": "root"}, "HEAD 0 and the relation root must go together"),
        (0, {"upos": None}, "no right value given (see the guidelines)"),
    ],
)
def test_a_correction_that_cannot_be_made_is_skipped(file, judge, fix, row, wrong, reason):
    judge(row, wrong, note="see the guidelines")
    judge(3, {"xpos": "VBP"})
    assert reason in fix("--apply").err
    assert text_of(file) == TEXT.replace("AUX\tVB", "AUX\tVBP")


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("nsubj", "obj", "the sentence has changed since"),
        ("VBP", "VB", "the sentence has changed since"),
        ("quays", "docks", "the sentence is gone or reworded"),
    ],
)
def test_a_sentence_that_has_changed_since_is_skipped(file, judge, fix, old, new, reason):
    judge(1, {"lemma": "leave"})
    file.write_bytes(TEXT.replace(old, new).encode())
    assert reason in fix("--apply").err
    assert text_of(file) == TEXT.replace(old, new)


def test_a_fix_follows_a_sentence_that_moved_and_reaches_its_copies(file, judge, fix):
    judge(1, {"lemma": "leave"})
    file.write_bytes(f"# newdoc\n{TEXT}".encode())
    (copy := file.with_name("b.conllu")).write_bytes(TEXT.encode())
    assert "2 words in 2 files" in fix("--apply").err
    assert (text_of(file), text_of(copy)) == (f"# newdoc\n{LEMMA_FIXED}", LEMMA_FIXED)


def test_one_file_is_not_troubled_with_its_neighbours_verdicts(file, judge, fix):
    judge(1, {"lemma": "leave"})
    (other := file.with_name("b.conllu")).write_bytes(TEXT.replace("quays", "docks").encode())
    assert fix(path=other).err.startswith("Nothing to correct")


@pytest.mark.parametrize("treebank_first", [False, True])
def test_source_files_are_corrected_instead(file, judge, fix, tmp_path, treebank_first):
    source = tmp_path / "sources" / "news" / "1.conllu"
    source.parent.mkdir(parents=True)
    first = TEXT.split("\n\n")[0] + "\n"
    source.write_bytes(first.encode())
    judge(1, {"lemma": "leave"})
    judge(3, {"xpos": "VBP"})
    if treebank_first:
        fix("--apply")
    before = text_of(file)
    shown = fix("--apply", "--sources", tmp_path / "sources")
    assert "+++ b/news/1.conllu" in shown.out
    assert treebank_first or "Do: the source files do not hold the sentence" in shown.err
    assert (text_of(source), text_of(file)) == (first.replace("leaf", "leave"), before)
    assert "leave:" not in fix("--sources", tmp_path / "sources").err


def test_source_files_may_have_fewer_columns(judge, fix, tmp_path):
    source = tmp_path / "source.conllup"
    text = "# global.columns = FORM LEMMA\nBoats\tboat\nleave\tleaf\nquays\tquay\n"
    source.write_bytes(text.encode())
    judge(1, {"lemma": "leave"})
    judge(2, {"deprel": "obj"})
    assert "quays: the source files lack that layer" in fix("--apply", "--sources", source).err
    assert text_of(source) == text.replace("leaf", "leave")


def test_a_failed_write_changes_no_file(file, judge, fix, monkeypatch):
    (copy := file.with_name("b.conllu")).write_bytes(TEXT.encode())
    judge(1, {"lemma": "leave"})
    synced = []

    def fill_the_disk(descriptor):
        if synced:
            raise OSError(28, "No space left on device")
        synced.append(descriptor)

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    assert "No space left" in fix("--apply", status=4).err
    assert text_of(file) == text_of(copy) == TEXT
    assert {path.name for path in file.parent.iterdir()} == {"a.conllu", "b.conllu", "treebank-qa"}


def test_an_edit_made_meanwhile_is_not_overwritten(file, judge, fix, monkeypatch):
    judge(1, {"lemma": "leave"})
    prepare = fixing.prepare

    def prepare_and_edit(plan):
        rewrites = prepare(plan)
        file.write_bytes(f"# edited\n{TEXT}".encode())
        return rewrites

    monkeypatch.setattr(fixing, "prepare", prepare_and_edit)
    assert "changed while it was being fixed" in fix("--apply", status=4).err
    assert text_of(file) == f"# edited\n{TEXT}"


def test_the_diff_cannot_command_the_terminal(file, fix, open_review):
    file.write_bytes(TEXT.replace("Boats", "\x1b[2J").encode())
    open_review(read(file)).judge(0, {"upos": "X"})
    assert "\x1b" not in fix().out


@pytest.mark.parametrize(
    ("deps", "old", "new", "expected"),
    [
        ("_", "2 obj", "3 obj", "_"),
        ("2:obj|10:nsubj", "2 obj", "11 obj", "10:nsubj|11:obj"),
        ("2:obl:at", "2 obl", "4 nmod", "4:nmod:at"),
        ("2:obl:at", "2 obl", "2 obj", "2:obj"),
        ("2:conj:and|5:obj", "2 conj", "1 conj", "1:conj:and|5:obj"),
        ("2:nsubj|4:nsubj", "2 nsubj", "4 nsubj", "4:nsubj"),
        ("3:ref", "5 nsubj", "5 obj", "3:ref"),
        ("12:obj|2.1:obj", "2 obj", "3 obj", "12:obj|2.1:obj"),
    ],
)
def test_the_enhanced_graph_follows_where_it_mirrored_the_arc(deps, old, new, expected):
    assert follow_arc(deps, tuple(old.split()), tuple(new.split())) == expected


LINES = TEXT.split("\n")[:-2]
WORD_LINES = [number for number, line in enumerate(LINES) if line.split("\t")[0].isdigit()]
TAGS = st.text('ÀžΩ$,"#\\', min_size=1, max_size=4)
CORRECTIONS = st.fixed_dictionaries(
    {}, optional={"lemma": TAGS, "upos": TAGS, "xpos": TAGS, "feats": st.just("Case=Nom")}
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    ends=st.lists(st.sampled_from(["\n", "\r\n", "\r", " \n", "\t\r\n"]), min_size=12, max_size=12),
    mark=st.sampled_from(["", "\ufeff"]),
    last=st.sampled_from(["", "\n", "\r\n\r\n\r\n"]),
    spelling=st.sampled_from(["NFC", "NFD"]),
    packed=st.booleans(),
    corrections=st.lists(CORRECTIONS, min_size=6, max_size=6),
    reattach=st.booleans(),
)
def test_a_fix_changes_only_its_cells_whatever_the_line_ends(
    tmp_path_factory, open_review, ends, mark, last, spelling, packed, corrections, reattach
):
    def written(rows):
        # A CR before a blank line's LF would make one line end of the two.
        lines = ["\t".join(cells) or " " for cells in rows]
        return (mark + "".join(map(str.__add__, lines, [*ends[: len(lines) - 1], last]))).encode()

    rows = [unicodedata.normalize(spelling, line).split("\t") for line in LINES]
    path = tmp_path_factory.mktemp("fix") / ("a.conllu.gz" if packed else "a.conllu")
    path.write_bytes(gzip.compress(written(rows)) if packed else written(rows))
    review = open_review(read(path))
    if reattach:
        corrections[4] |= {"head": "1", "deprel": "fixed"}
        rows[WORD_LINES[4]][COLUMNS.index("deps")] = "1:fixed"
    for row, (line, cells) in enumerate(zip(WORD_LINES, corrections, strict=True)):
        review.judge(row, cells)
        for layer, value in cells.items():
            rows[line][COLUMNS.index(layer)] = value
    assert main(["fix", str(path), "--apply"]) == 0
    assert (gzip.decompress(path.read_bytes()) if packed else path.read_bytes()) == written(rows)
