"""Sound files are read as the `conllu` library reads them, however they were saved."""

import gzip
import unicodedata

import conllu
import pandas as pd
import pytest
from desk import FEW, SENTENCES
from hypothesis import given, settings
from hypothesis import strategies as st

import treebank_qa
from treebank_qa.corpus.layers import COLUMNS

_TRAPS = [
    "NA",
    "nan",
    "null",
    "007",
    "1e3",
    "True",
    '"',
    '"a',
    "#",
    "\\",
    "_",
    "10 000",
    "a\u2028b",
]
_CELLS = st.sampled_from(_TRAPS) | st.text(
    st.characters(categories=["L", "M", "N", "P", "S"]), min_size=1, max_size=5
).map(lambda text: unicodedata.normalize("NFC", text))
_FEATS = st.sampled_from(["_", "Case=Nom", "Case=Acc,Dat|Number[psor]=Sing"])
_MISC = st.sampled_from(["_", "SpaceAfter=No", "Gloss=a b|Note=#1"])


@st.composite
def sentences(draw):
    order = draw(st.permutations(range(1, draw(st.integers(1, 5)) + 1)))
    heads = {word: draw(st.sampled_from(order[:n] or [0])) for n, word in enumerate(order)}
    lines = [f"# text = {draw(_CELLS)}"] * draw(st.booleans())
    for word, head in sorted(heads.items()):
        if word == 1 and len(order) > 1 and draw(st.booleans()):
            lines.append(f"1-2\t{draw(_CELLS)}" + "\t_" * 8)
        cells = [word, *(draw(_CELLS) for _ in range(4)), draw(_FEATS), head]
        lines.append("\t".join(map(str, [*cells, "obl:arg", f"{head}:obl", draw(_MISC)])))
        if draw(st.integers(0, 5)) == 5:
            lines.append(f"{word}.1\t{draw(_CELLS)}" + "\t_" * 6 + f"\t{word}:conj\t_")
    return "\n".join(lines) + "\n\n"


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(sentences(), min_size=1, max_size=3).map("".join))
def test_the_reader_agrees_with_conllu(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "generated.conllu"
    path.write_bytes(text.encode())
    treebank, expected = treebank_qa.read(path), conllu.parse(text)
    assert not treebank.damage
    columns = ["id", "form", "lemma", "upos", "head", "deprel"]
    words = [token for sentence in expected for token in sentence if isinstance(token["id"], int)]
    assert treebank.words[columns].to_dict("records") == [{c: w[c] for c in columns} for w in words]
    assert len(treebank.extras) == sum(map(len, expected)) - len(words)
    lines = text.split("\n")
    for word in treebank.words.itertuples():
        assert lines[word.line - 1].split("\t") == [str(getattr(word, c)) for c in COLUMNS]
    for ours, theirs in zip(treebank.conllu(), expected, strict=True):
        assert ours.metadata == theirs.metadata
        assert [{c: token[c] for c in COLUMNS} for token in ours] == list(theirs)


def cells(desk, name, content):
    desk.write(name, content)
    treebank = treebank_qa.read(desk / name)
    assert not treebank.damage
    return treebank.words.drop(columns=["file", "line"])


_ACCENTED = FEW.replace("town", "město")
SAVED = {
    "bom.conllu": "\ufeff" + _ACCENTED,
    "joined.conllu": _ACCENTED.replace("# sent_id", "\ufeff# sent_id"),
    "crlf.conllu": _ACCENTED.replace("\n", "\r\n"),
    "cr.conllu": _ACCENTED.replace("\n", "\r"),
    "decomposed.conllu": unicodedata.normalize("NFD", _ACCENTED),
    "unended.conllu": _ACCENTED.rstrip(),
    "airy.conllu": "\n\n" + _ACCENTED.replace("\n\n", "\n \n\n"),
    "padded.conllu": _ACCENTED.replace("\n", "\t\t\n"),
    "packed.CONLLU.GZ": gzip.compress(_ACCENTED.encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(desk, name):
    clean = cells(desk, "clean.conllu", _ACCENTED)
    pd.testing.assert_frame_equal(cells(desk, name, SAVED[name]), clean)


_PLUS = "# global.columns = FORM PARSEME:MWE UPOS\nTake\t1:VPC\tVERB\noff\t1\tADP\n\nGo\t*\tVERB\n"


def test_conllu_plus_has_its_own_columns_in_any_order(desk):
    assert cells(desk, "a.conllup", _PLUS)[
        ["id", "form", "upos", "lemma", "head", "parseme:mwe"]
    ].to_numpy().tolist() == [
        [1, "Take", "VERB", "_", -1, "1:VPC"],
        [2, "off", "ADP", "_", -1, "1"],
        [1, "Go", "VERB", "_", -1, "*"],
    ]


def test_files_with_different_columns_are_pooled(desk):
    desk.write("a.conllu", SENTENCES[0])
    desk.write("b.conllup", _PLUS)
    desk.write("c.conllu", SENTENCES[1])
    treebank = treebank_qa.read(desk.folder)
    firsts = treebank.words[treebank.words["id"] == 1]
    assert firsts[["file", "line", "form", "parseme:mwe"]].to_numpy().tolist() == [
        ["a.conllu", 3, "The", "_"],
        ["b.conllup", 2, "Take", "1:VPC"],
        ["b.conllup", 5, "Go", "*"],
        ["c.conllu", 3, "The", "_"],
    ]


def test_a_file_name_that_is_not_utf8(desk):
    name = "v\udcecty.conllu"
    try:
        desk.write(name, FEW)
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only Unicode names")
    treebank = treebank_qa.read(desk.folder)
    assert treebank.words.iloc[0]["file"] == name
    assert treebank.words[["file", "line"]].to_numpy()[0].tolist() == [name, 3]
    assert next(treebank.conllu())[0]["file"] == name
    assert set(treebank_qa.score(treebank)["file"]) == {name}
    assert desk.check().status == 0
