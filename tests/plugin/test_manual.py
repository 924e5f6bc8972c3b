"""The commands and examples of the manual's pages on the gate."""

import re
import shlex

import pytest
from desk import FEW, QUAY, RULES, edited
from manual import blocks, page


@pytest.mark.parametrize("name", ["gate.md", "ci.md"])
def test_the_commands_work_in_their_order(desk, name):
    desk.write("harbour.conllu", FEW)
    desk.commit()
    for line in "".join(blocks(name, "sh")).splitlines():
        result = desk.type(*shlex.split(line, comments=True))
        may_fail = "findings fail" in line or "ceiling" in line
        assert result.status in (0, may_fail), f"{line}\n{result.printed}"
        assert "could not run" not in result.printed


def test_the_settings_and_exceptions_are_valid(desk):
    desk.write("a.conllu", FEW)
    desk.write("treebank-qa/settings.toml", *blocks("settings.md", "toml"))
    desk.write("treebank-qa/exceptions.toml", *blocks("gate.md", "toml"))
    assert desk.check(*RULES).status == 0


def test_each_example_check_finds_what_it_says(desk):
    desk.own_check("\n".join(blocks("own-checks.md", "python")))
    [command] = blocks("own-checks.md", "sh")
    desk.write("a.conllu", FEW)
    assert desk.type(*shlex.split(command)).status == 0
    text = edited(edited(FEW, QUAY - 1, head="5"), QUAY, head="7")
    desk.write("a.conllu", edited(text, 8, deprel="nsubj"))
    found = {(f["check"], f["line"]) for f in desk.type(*shlex.split(command)).new}
    assert found == {("determiners-come-first", QUAY - 1), ("leaves-det", QUAY), ("one-subject", 8)}


def test_every_option_is_documented(desk):
    options = set(
        re.findall(r"^  (--treebank[\w-]*)", desk.type("pytest", "-h").printed, re.MULTILINE)
    )
    assert options == set(re.findall(r"^\| `(--treebank[\w-]*)", page("settings.md"), re.MULTILINE))
