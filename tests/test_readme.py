"""The README's first minute."""

import re
import shlex
import shutil

from desk import EXAMPLE, QUAY, ROOT, slipped

README = (ROOT / "README.md").read_text(encoding="utf-8")
FIRST, TESTS, OWN = re.findall(r"^```sh\n(.*?)^```", README, re.MULTILINE | re.DOTALL)


def test_the_example_passes_until_the_edit(desk):
    shutil.copytree(ROOT / "examples", desk / "examples")
    command = shlex.split(FIRST.rpartition(".venv/bin/")[2])
    result = desk.type(*command)
    shown = re.search(r"^```text\n(.*?)\n```", README, re.MULTILINE | re.DOTALL)[1]
    assert result.status == 0
    assert shown.replace("\n", " ") in result.printed.replace("\\", "/")
    assert "Model estimate" in result.printed

    assert f"`NOUN` to `VERB` on line {QUAY} " in README
    desk.write("examples/harbour/harbour.conllu", slipped(EXAMPLE))
    result = desk.type(*command)
    assert (result.status, result.new_lines) == (1, {QUAY})


def test_the_commands_for_a_treebank_of_ones_own(desk):
    desk.write("PATH/a.conllu", EXAMPLE)
    desk.commit()
    for line in OWN.splitlines():
        assert desk.type(*shlex.split(line, comments=True)).status == 0, line


def test_ci_runs_both_commands_before_it_installs_anything_else():
    script = (ROOT / ".ci" / "run").read_text(encoding="utf-8")
    installing = [line for line in script.splitlines() if "pip install" in line]
    assert installing[:2] == [f"{command.strip()} || exit" for command in (FIRST, TESTS)]
