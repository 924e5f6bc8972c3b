import gzip
import re

import pytest
from desk import FEW, QUAY, RULES, SENTENCES, edited
from grammar import without

from treebank_qa.corpus.layers import COLUMNS

VALIDATOR = ("--treebank-validator", "-k", "validator")


def test_its_errors_are_mapped_to_lines_and_gated(desk):
    old = edited(FEW, 4, upos="NOUNS")
    desk.write("a.conllu", SENTENCES[9])
    desk.write("b.conllu.gz", gzip.compress(old.encode()))
    desk.commit()
    desk.write("b.conllu.gz", gzip.compress(edited(old, QUAY, upos="NOUNS").encode()))
    result = desk.check(*VALIDATOR, "--treebank-since=HEAD")
    assert {(found["file"], found["line"]) for found in result.new} == {("b.conllu.gz", QUAY)}
    assert result.having(line=4, status="known", kind="rule")


def _sud(text):
    for ud, sud in {"nsubj": "subj", "obj": "comp:obj", "obl": "udep@x", "case": "mod"}.items():
        text = text.replace(f"\t{ud}\t", f"\t{sud}\t")
    return text


def _plus(text):
    lines = [f"{line}\t*" if line[:1].isdigit() else line for line in text.split("\n")]
    return "\n".join([f"# global.columns = {' '.join(COLUMNS).upper()} MY:MWE", *lines])


@pytest.mark.parametrize("by_baseline", [False, True])
def test_by_default_only_what_an_edit_breaks_fails(desk, by_baseline):
    old = edited(FEW, QUAY - 1, upos="VERB")
    new = edited(old, QUAY, feats="Number=Sing|Case=Acc") + edited(SENTENCES[9], 3, form="Tx")
    result = desk.gate(old, new.replace("\n", "\r\n"), *RULES, by_baseline=by_baseline)
    assert {found["pattern"] for found in result.new} == {
        *("unsorted-features", "text-form-mismatch", "text-extra-chars")
    }


def test_a_comment_or_misc_alone_can_break_a_rule(desk):
    new = FEW.replace("SpaceAfter=No", "_", 1).replace("harbour-004", "harbour 4")
    found = {found["pattern"] for found in desk.gate(FEW, new, *RULES).new}
    assert found >= {"missing-spaceafter", "invalid-sent-id"}


@pytest.mark.parametrize("by_baseline", [False, True])
@pytest.mark.parametrize(
    "scheme",
    [_sud, _plus, lambda text: re.sub("(?m)^#.*\n", "", text), lambda text: without(text, "upos")],
    ids=["SUD", "CoNLL-U Plus", "no comments", "no tags"],
)
def test_a_treebank_is_not_failed_for_its_scheme(desk, scheme, by_baseline):
    old, new = (scheme("".join(SENTENCES[:count])) for count in (30, 60))
    desk.gate(old, new, *RULES, by_baseline=by_baseline).assert_passed()


def test_the_whole_validator_takes_conllu_plus_and_says_that_its_lists_age(desk):
    desk.write("en_x-ud-test.conllu", _plus(edited(FEW, QUAY, feats="Number=Dual")))
    [found] = desk.check(*VALIDATOR, "--treebank-out=reports").new
    assert (found["line"], "installed udtools" in found["message"]) == (QUAY + 1, True)
