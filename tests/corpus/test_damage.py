"""What is not CoNLL-U is a finding or a refusal, with its place and cause."""

import gzip

import pytest
from desk import FEW, QUAY, RULES, SENTENCES, edited
from grammar import tree
from hypothesis import given, settings
from hypothesis import strategies as st

import treebank_qa
from treebank_qa.corpus.blocks import MOST_LINE_CHARACTERS
from treebank_qa.corpus.lines import MOST_SENTENCE_LINES
from treebank_qa.corpus.text import MOST_BYTES

_QUAY_LINE = FEW.split("\n")[QUAY - 1]
DAMAGED = {
    "9 tab-separated columns instead of 10": FEW.replace(_QUAY_LINE, _QUAY_LINE.split("\t", 1)[1]),
    "spaces where tabs should be": FEW.replace(_QUAY_LINE, _QUAY_LINE.replace("\t", " ")),
    "merge-conflict marker": FEW.replace(_QUAY_LINE, "<<<<<<< HEAD"),
    "null character": edited(FEW, QUAY, form="qu\0ay"),
    "LEMMA is empty": edited(FEW, QUAY, lemma=""),
    "ID x is no number": edited(FEW, QUAY, id="x"),
    "ID 9 where 8 should follow": edited(FEW, QUAY, id="9"),
    "HEAD _ is not a word's number": edited(FEW, QUAY, head="_"),
    "HEAD 10 in a sentence of 9 words": edited(FEW, QUAY, head="10"),
    "second root": edited(FEW, QUAY, head="0"),
    "cycle": edited(FEW, QUAY, head="8"),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_sentence_is_named_and_the_rest_is_read(desk, cause):
    desk.write("a.conllu", DAMAGED[cause])
    treebank = treebank_qa.read(desk.folder)
    [damage] = treebank.damage
    assert (damage.file, damage.line, damage.sent_id) == ("a.conllu", QUAY, "harbour-004")
    assert cause in damage.cause
    assert len(treebank.sentences) == 5


def _with_token(name, before=QUAY, **cells):
    lines = FEW.split("\n")
    lines.insert(before - 1, name + "\tx" + "\t_" * 8)
    return edited("\n".join(lines), before, **cells)


MARRED = {
    "ID 08 has a leading zero": edited(FEW, QUAY, id="08"),
    "HEAD 03 has a leading zero": edited(FEW, QUAY, head="03"),
    "range 9-8 must run from a word to a later one": _with_token("9-8"),
    "range 8-8 must run": _with_token("8-8"),
    "range 8-10 in a sentence of 9 words": _with_token("8-10"),
    "range 6-7 must stand directly before word 6": _with_token("6-7"),
    "UPOS of a multiword token must be _": _with_token("8-9", upos="NOUN"),
    "empty node 3.1 where 7.1 should follow": _with_token("3.1"),
    "empty node 7.2 where 7.1 should follow": _with_token("7.2"),
    "HEAD of an empty node must be _": _with_token("7.1", head="3"),
    "DEPS obl is not a list": edited(FEW, QUAY, deps="obl"),
    "DEPS 3:obl| is not a list": edited(FEW, QUAY, deps="3:obl|"),
    "the head 10, which the sentence lacks": edited(FEW, QUAY, deps="3:obl|10:obj"),
    "the head 3.1, which the sentence lacks": edited(FEW, QUAY, deps="3.1:obl"),
    "a comment after the sentence's first word": FEW.replace(_QUAY_LINE, f"# so\n{_QUAY_LINE}"),
}


@pytest.mark.parametrize("cause", MARRED)
def test_a_fault_beside_the_words_is_named_and_the_sentence_is_still_read(desk, cause):
    desk.write("a.conllu", MARRED[cause])
    treebank = treebank_qa.read(desk.folder)
    [damage] = treebank.damage
    assert (damage.line, len(treebank.sentences)) == (QUAY, 6)
    assert cause in damage.cause


def test_overlapping_ranges_are_named_and_sound_ones_pass(desk):
    def token(name, deps="_"):
        return f"{name}\tx" + "\t_" * 6 + f"\t{deps}\t_\n"

    sound = [("0.1", "0:root"), ("1-2",), ("1", "0.1:obl:в:gen"), ("2",), ("2.1",), ("2.2",)]
    desk.write("a.conllu", "".join(token(*cells) for cells in [*sound, ("3-4",), ("3",), ("4",)]))
    assert not treebank_qa.read(desk.folder).damage
    desk.write("a.conllu", "".join(map(token, ["1-2", "1", "2-3", "2", "3"])))
    assert "overlaps" in treebank_qa.read(desk.folder).damage[0].cause


def test_damage_fails_the_run_and_the_rest_is_still_checked(desk):
    desk.write("a.conllu", DAMAGED["cycle"])
    desk.write("b.conllu", SENTENCES[0])
    result = desk.check()
    assert result.status == 1
    assert {(found["check"], found["pattern"], found["line"]) for found in result.new} == {
        ("format", "cycle", QUAY),
        ("format", "sent-id", 1),
    }
    assert result.having(kind="statistical")


UNREADABLE = {
    r":4: not UTF-8 \(byte 0xE9\)": FEW.replace("\ttown", "\tcafé").encode("latin-1"),
    ":1: not UTF-8": FEW.encode("utf-16"),
    ":1: the file holds no sentence": b"",
    ":1: global.columns": b"# global.columns = FORM FORM\na\tb\n",
    ":1: a sentence of more than 10,000 lines": b"x\n" * (MOST_SENTENCE_LINES + 1),
    ":2: a line of more than 1,000,000 characters": b"#\n" + b"x" * (MOST_LINE_CHARACTERS + 1),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_file_that_cannot_be_read(desk, cause):
    desk.write("bad.conllu", UNREADABLE[cause])
    with pytest.raises(treebank_qa.InputError, match=f"bad.conllu{cause}"):
        treebank_qa.read(desk.folder)
    desk.write("good.conllu", FEW)
    treebank = treebank_qa.read(desk.folder)
    assert [(damage.file, damage.kind) for damage in treebank.damage] == [
        ("bad.conllu", "unreadable")
    ]
    assert len(treebank.sentences) == 6


def test_a_sentence_and_a_line_at_the_limits_are_read(desk):
    words = ["boat/0/root", *(f"rope/{n}/conj" for n in range(1, MOST_SENTENCE_LINES))]
    desk.write("a.conllu", tree(" ".join(words)) + "#" * MOST_LINE_CHARACTERS + "\n" + FEW)
    treebank = treebank_qa.read(desk.folder)
    assert not treebank.damage
    assert treebank.sentences["length"].max() == MOST_SENTENCE_LINES


def test_an_archive_that_unpacks_past_the_limit_is_refused(desk):
    desk.write("a.conllu.gz", gzip.compress(b"\n" * 2**20) * (MOST_BYTES // 2**20 + 1))
    desk.check(*RULES).assert_refused("more than 512 MiB of text")


def test_an_archive_that_is_cut_short_is_refused(desk):
    desk.write("a.conllu.gz", gzip.compress(FEW.encode())[:-20])
    with pytest.raises(treebank_qa.InputError, match="damaged gzip archive"):
        treebank_qa.read(desk.folder)


_SOUND = "".join(SENTENCES[4:6]).encode()
_DEBRIS = st.binary(max_size=3) | st.sampled_from(
    [b"\t", b"\n", b"\n\n", b"\r", b"_", b"0", b"1-2", b"1.1", b"#", b"|", b"=", b'"', b"9" * 30]
)
_SPLICES = st.tuples(st.sampled_from(range(len(_SOUND))), st.integers(0, 40), _DEBRIS)
_CELL_EDITS = st.tuples(
    st.sampled_from([3, 4, 5, 8, 9, 13, 15, 18]),
    st.sampled_from(["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps"]),
    st.sampled_from(["_", " ", "0", "-1", "²", "1-2", "=", "|", "A=|=B", ":", "3:", "\\", "\x1c"]),
)


@st.composite
def damaged_bytes(draw):
    text = _SOUND.decode()
    for line, column, value in draw(st.lists(_CELL_EDITS, max_size=3)):
        text = edited(text, line, **{column: value})
    data = text.encode()
    for start, length, debris in draw(st.lists(_SPLICES, max_size=3)):
        data = data[:start] + debris + data[start + length :]
    return data


def _attempt(call, folder, data):
    (path := folder / "damaged.conllu").write_bytes(data)
    try:
        return call(path)
    except treebank_qa.InputError as refusal:
        message = str(refusal)
    assert "damaged.conllu:" in message
    return None


@settings(max_examples=150, deadline=None, derandomize=True)
@given(damaged_bytes())
def test_no_word_of_damaged_bytes_is_lost_in_silence(tmp_path_factory, data):
    treebank = _attempt(treebank_qa.read, tmp_path_factory.getbasetemp(), data)
    if treebank and not treebank.damage:
        tokens = [line for line in data.splitlines() if line.strip(b" \t")[:1] not in b"#"]
        assert len(treebank.words) + len(treebank.extras) == len(tokens)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(damaged_bytes())
def test_damaged_bytes_give_findings_or_a_refusal(tmp_path_factory, data):
    found = _attempt(treebank_qa.findings, tmp_path_factory.getbasetemp(), data)
    if found is not None:
        assert found["probability"].between(0, 1).all()
        assert found["line"].between(1, len(data.splitlines())).all()
        assert all(found["message"])
