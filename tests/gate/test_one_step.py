"""`treebank-qa excuse --since`: a deliberate change passes in one step, and nothing else does."""

import pytest
from desk import EXAMPLE, FEW, QUAY, RULES, SENTENCES, edited, slipped, swept

EXCEPTIONS = "treebank-qa/exceptions.toml"
ALL = "To excuse all that is new:"
SINCE = "--treebank-since=master"
SOME = swept(EXAMPLE, {"lemma": "the"}, slice(0, None, 2), upos="PRON")


@pytest.fixture
def branch(desk):
    desk.write("a.conllu", EXAMPLE)
    desk.commit()
    desk.git("checkout", "-b", "dev")
    return desk


def _keys_files(desk):
    return list((desk / "treebank-qa/excused").glob("*"))


def test_one_command_excuses_every_kind_of_finding(branch):
    branch.own_check("def test_no_x(words, expect_none): expect_none(words[words.upos == 'X'])")
    text = edited(edited(slipped(SOME), 4, upos="X"), 1012, head="99")
    branch.write(
        "a.conllu",
        text.removesuffix("".join(SENTENCES[-1:])).replace("".join(SENTENCES[150:150]), ""),
    )
    branch.write("b.conllu", SENTENCES[20].replace("Number", "Nubmer").replace("harbour", "port"))
    failed = branch.check(SINCE)
    assert {found["check"] for found in failed.new} >= {
        "mass-changes",
        "format",
        "edits",
        "no-x",
        "spelling",
    }
    command = failed.command(ALL)
    assert branch.type(*command).status == 0
    assert branch.read(EXCEPTIONS).count("\n") < 10
    assert "UPOS of “the”: DET → PRON" in branch.read(EXCEPTIONS)
    branch.check(SINCE).assert_passed()
    assert "Nothing is new" in branch.type(*command).printed


def test_the_excuse_outlives_later_edits_and_covers_none_of_them(branch):
    branch.write("a.conllu", SOME)
    assert branch.type(*branch.check(SINCE, *RULES).command(ALL)).status == 0
    blocks = [f"{block}\n\n" for block in SOME.replace("harbour-", "x-").strip().split("\n\n")]
    branch.write("a.conllu", "".join(blocks[:1:-1]))
    branch.check(SINCE).assert_passed()
    branch.write("a.conllu", slipped(SOME))
    assert branch.check(SINCE).new_lines == {QUAY}
    branch.write("a.conllu", swept(EXAMPLE, {"lemma": "the"}, upos="PRON"))
    branch.check(SINCE, *RULES).assert_fails_once("mass-changes")


@pytest.mark.parametrize("by_baseline", [False, True])
def test_a_mass_change_is_excused_alone(desk, by_baseline):
    failed = desk.gate(EXAMPLE, slipped(SOME), by_baseline=by_baseline)
    assert desk.type(*failed.command("DET → PRON:")).status == 0
    assert desk.gate(EXAMPLE, slipped(SOME), by_baseline=by_baseline).new_lines == {QUAY}
    passed = desk.gate(EXAMPLE, SOME, by_baseline=by_baseline)
    passed.assert_passed()
    assert "excused  " in passed.printed


def test_an_excused_loss_covers_no_other(branch):
    branch.write("a.conllu", "".join(SENTENCES[:150]))
    branch.type("treebank-qa", "excuse", ".", "--since", "master", "--reason", "their licence")
    branch.check(SINCE, *RULES).assert_passed()
    branch.write("a.conllu", "".join(SENTENCES[:130]))
    branch.check(SINCE, *RULES).assert_fails_once("erased", "20 sentences removed")
    branch.type("treebank-qa", "prune", ".", SINCE).assert_refused("20 sentences removed")


def test_prune_removes_it_once_it_is_history(branch):
    branch.write("a.conllu", SOME)
    branch.type("treebank-qa", "excuse", ".", "--since", "master", "--reason", "a new guideline")
    branch.commit()
    assert "stale" not in branch.check("--treebank-since=HEAD").printed
    assert "Removed 0" in branch.type("treebank-qa", "prune", ".").printed
    branch.git("branch", "--force", "master")
    assert "1 stale exception" in branch.check(SINCE).printed
    assert "Removed 1" in branch.type("treebank-qa", "prune", ".").printed
    assert ("[[change]]" in branch.read(EXCEPTIONS), _keys_files(branch)) == (False, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "commit it with"), ("version 1\nxyz\n", "is damaged"), ("version 9\n", "is newer")],
)
def test_the_gate_is_not_green_without_the_excuse_s_keys(branch, content, cause):
    branch.write("a.conllu", SOME)
    branch.type("treebank-qa", "excuse", ".", "--since", "master", "--reason", "so")
    [file] = _keys_files(branch)
    file.write_text(content, encoding="utf-8") if content else file.unlink()
    branch.check(SINCE).assert_refused(cause)


def test_what_hides_sentences_cannot_be_excused(branch):
    branch.write("a.conllu", f"<<<<<<< HEAD\n{FEW}")
    assert ALL not in branch.check(SINCE, *RULES).printed
    refused = branch.type("treebank-qa", "excuse", ".", "--since", "master", "--reason", "so")
    refused.assert_refused("merge-conflict")
    assert not (branch / EXCEPTIONS).exists()


def test_printed_commands_are_quoted_as_every_shell_reads_them(desk):
    desk.write("my data/a.conllu", FEW)
    desk.commit()
    desk.write("my data/a.conllu", edited(FEW, QUAY, head="99"))
    printed = desk.check("--treebank-since=HEAD~0", *RULES, path="my data").printed
    assert 'excuse "my data" --since="HEAD~0" --reason="a deliberate change"' in printed
