import numpy as np
import pytest
from desk import EXAMPLE, FEW, QUAY, RULES, SENTENCES, edited, slipped

from treebank_qa import read
from treebank_qa.state.verdicts import Ledger, Verdict
from treebank_qa.state.words import words_at

EXCEPTIONS = "treebank-qa/exceptions.toml"
NO_QUAYS = '''
def test_no_quays(words, expect_none):
    """Nobody mentions a quay."""
    expect_none(words[words.form == "quay"])
'''


def test_the_printed_command_excuses_an_edit_until_the_word_changes_again(desk):
    desk.write("a.conllu", EXAMPLE)
    desk.commit()
    desk.write("a.conllu", slipped(EXAMPLE))
    failed = desk.check("--treebank-since=HEAD")
    assert desk.type(*failed.command("To excuse it:")).status == 0
    desk.write("a.conllu", "# moved\n" + slipped(EXAMPLE).replace("harbour-004", "renamed"))
    result = desk.check("--treebank-since=HEAD")
    assert result.status == 0
    assert result.having(line=QUAY + 1, status="excused", reason="it is right")
    desk.write("a.conllu", edited(EXAMPLE, QUAY, upos="ADP"))
    result = desk.check("--treebank-since=HEAD")
    assert result.new_lines == {QUAY}
    assert "1 stale exception" in result.printed
    assert "Removed 1 stale exception" in desk.type(*result.command("To remove:")).printed
    assert "[[exception]]" not in desk.read(EXCEPTIONS)


def test_a_pattern_excuses_its_words_in_every_check(desk):
    desk.write("a.conllu", EXAMPLE)
    desk.accept()
    desk.write("a.conllu", slipped(EXAMPLE))
    assert desk.type(*desk.check().command("all of its kind:")).status == 0
    assert {found["status"] for found in desk.check().having(line=QUAY, layer="upos")} == {
        "excused"
    }


@pytest.mark.parametrize("what", ["damage", "own check"])
def test_the_printed_command_excuses_a_rule(desk, what):
    desk.write("a.conllu", edited(FEW, QUAY, head="99") if what == "damage" else FEW)
    desk.own_check(NO_QUAYS)
    assert desk.type(*desk.check(*RULES).command("To excuse it:")).status == 0
    desk.write("a.conllu", SENTENCES[6] + desk.read("a.conllu"))
    assert desk.check(*RULES).status == 0


def test_an_exception_for_a_word_does_not_lift_a_rule(desk):
    desk.write("a.conllu", FEW)
    desk.own_check(NO_QUAYS)
    desk.write(EXCEPTIONS, '[[exception]]\nform = "quay"\nreason = "a name"')
    assert desk.check(*RULES).new_lines == {QUAY}


def test_pruning_keeps_comments_and_the_exceptions_of_checks_that_did_not_run(desk):
    desk.write("a.conllu", FEW)
    desk.own_check(NO_QUAYS)
    entries = {
        name: f'[[exception]]\ncheck = "{name}"\nreason = "so"  # {name}\n'
        for name in ("validator", "no-quays", "deleted")
    }
    desk.write(EXCEPTIONS, "# Ours.\n" + "\n".join(entries.values()))
    assert "Removed 1 stale exception" in desk.type("treebank-qa", "prune", ".").printed
    assert desk.read(EXCEPTIONS) == f"# Ours.\n\n{entries['no-quays']}\n{entries['validator']}"


def test_a_comment_goes_with_the_exception_below_it(desk):
    desk.write("a.conllu", FEW)
    entries = [
        f'# On {form}.\n[[exception]]\nform = "{form}"\nreason = """so\n[[so]]"""\n'
        for form in ("gone", "quay", "lost")
    ]
    desk.write(EXCEPTIONS, "version = 1\n\n" + "\n".join(entries) + "\n# The end.\n")
    assert "Removed 2" in desk.type("treebank-qa", "prune", ".").printed
    assert desk.read(EXCEPTIONS) == f"version = 1\n\n# The end.\n\n{entries[1]}"


def test_the_exceptions_of_a_damaged_sentence_are_kept(desk):
    desk.write("a.conllu", FEW)
    desk.type("treebank-qa", "excuse", ".", f"--at=a.conllu:{QUAY}", "--layer=upos", "--reason=so")
    desk.write("a.conllu", edited(FEW, QUAY - 1, head="99"))
    assert "Removed 0" in desk.type("treebank-qa", "prune", ".").printed


def test_nothing_is_pruned_while_a_file_cannot_be_read(desk):
    desk.write("a.conllu", FEW)
    desk.write("b.conllu", b"\xff")
    desk.write(EXCEPTIONS, text := '[[exception]]\nsent_id = "in-b"\nreason = "so"')
    assert desk.type("treebank-qa", "prune", ".").status == 4
    assert desk.read(EXCEPTIONS) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[[exception]]\nform = "a"', "exceptions.toml:1: an exception needs its reason"),
        ('[[exception]]\nreason = "all"', "needs a sent_id, text, form"),
        ('[[exception]]\nfrom = "a"', "exceptions.toml:2: unknown key 'from'; did you mean 'form'"),
        ('[exception]\nform = "a"', "with a line [[exception]]"),
        ("version = 3", "is newer"),
        ("=======\n", "exceptions.toml:1: a merge-conflict marker"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(desk, text, cause):
    desk.write("a.conllu", FEW)
    desk.write(EXCEPTIONS, text)
    desk.check().assert_refused(cause)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "say what to excuse"),
        (["--pattern=x"], "need the --check"),
        (["--check=nuclie-form", "--pattern=x"], "did you mean 'nuclei-form'"),
        (["--since=HEAD", "--check=heads"], "drop --check"),
        (["--change=12345678"], "no mass change 12345678"),
        (["--at=a.conllu"], "expected FILE:LINE"),
        (["--at=b.conllu:3"], "not a file of the treebank"),
        (["--at=a.conllu:9999"], "no readable sentence"),
        (["--at=a.conllu:1", "--layer=upos"], "no word is on this line"),
        (["--at=a.conllu:3", "--reason= "], "needs its reason"),
    ],
)
def test_a_wrong_excuse_writes_nothing(desk, arguments, cause):
    desk.write("a.conllu", FEW)
    desk.type("treebank-qa", "excuse", ".", "--reason=so", *arguments).assert_refused(cause)
    assert not (desk / EXCEPTIONS).exists()


def test_a_word_judged_correct_in_review_is_excused(desk):
    desk.write("a.conllu", slipped(EXAMPLE))
    treebank = read(desk.folder)
    [word] = words_at(treebank, np.flatnonzero(treebank.words["line"] == QUAY))
    Ledger(treebank.source).record("someone", [Verdict(word, "quay", "", (), correct=("upos",))])
    found = desk.check().having(line=QUAY, layer="upos")
    assert {(f["status"], f["reason"]) for f in found} == {("excused", "judged correct in review")}
