"""The gate finds the earlier state wherever it was, or refuses; it fails nothing for its name."""

import shutil

import pytest
from desk import EXAMPLE, FEW, QUAY, RULES, SENTENCES, edited, slipped
from grammar import without

OLD = edited(FEW, QUAY, head="99")
"""It fails unless the reference is found."""
HEAD = ("--treebank-since=HEAD", *RULES)
both_references = pytest.mark.parametrize("by_baseline", [False, True], ids=["since", "baseline"])


def _finds_the_reference(desk, file, path, *options):
    desk.check(*options or HEAD, path=path).assert_passed()
    desk.write(file, without(OLD, "lemma"))
    assert desk.check(*options or HEAD, path=path).having(check="erased", status="new")


@pytest.mark.parametrize("target", ["tb2", "data/deep/tb"])
def test_a_renamed_folder(desk, target):
    desk.write("tb/news/a.conllu", OLD)
    desk.write("other/a.conllu", "".join(SENTENCES[20:30]))
    desk.commit()
    shutil.rmtree(desk / "other")
    shutil.move(desk / "tb", desk / target)
    _finds_the_reference(desk, f"{target}/news/a.conllu", target)


def test_a_file_that_is_lost_in_a_rename(desk):
    desk.write("tb/a.conllu", FEW)
    desk.write("tb/b.conllu", SENTENCES[20])
    desk.commit()
    desk.git("mv", "tb", "tb2")
    (desk / "tb2/b.conllu").unlink()
    desk.check(*HEAD, path="tb2").assert_fails_once("erased", "b.conllu is gone")


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize(
    ("link", "target"), [("tb/a.conllu", "../data/a.conllu"), ("tb/sub", "../data")]
)
def test_links(desk, link, target, committed):
    desk.write("data/a.conllu", OLD)
    desk.commit()
    (desk / "tb").mkdir()
    (desk / link).symlink_to(target)
    if committed:
        desk.commit()
    _finds_the_reference(desk, "data/a.conllu", "tb")


@pytest.mark.parametrize("path", [".", "tb"])
def test_a_submodule_seen_from_its_parent(desk, path):
    desk.write("../origin/a.conllu", OLD)
    desk.commit("../origin")
    desk.git("init")
    desk.git(
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        str(desk.folder.parent / "origin"),
        "tb",
    )
    desk.commit()
    _finds_the_reference(desk, "tb/a.conllu", path)
    desk.commit("tb")
    assert desk.check(*HEAD, path=path).status == 1


@pytest.mark.parametrize(
    ("kept", "ignored", "cause"),
    [
        ("README.md", "tb/", "does not keep"),
        ("tb/b.conllu", "a.conllu", "does not keep"),
        ("README.md", "", "has no file of tb"),
    ],
)
def test_data_that_git_has_no_earlier_state_of_is_refused(desk, kept, ignored, cause):
    desk.write(kept, SENTENCES[20])
    desk.write(".gitignore", ignored)
    desk.commit()
    desk.write("tb/a.conllu", FEW)
    desk.check(*HEAD, path="tb").assert_refused(cause)


@pytest.mark.parametrize("files", [{}, {"b.conllu": SENTENCES[20]}])
def test_a_reference_that_cannot_be_read_is_refused(desk, files):
    result = desk.gate({"a.conllu": b"\xff", **files}, {"a.conllu": FEW, **files}, *RULES)
    result.assert_refused("cannot be read there")


def test_an_older_copy_inside_the_treebank_is_no_part_of_it(desk):
    desk.write("a.conllu", OLD)
    desk.write("old/a.conllu", OLD)
    _finds_the_reference(desk, "a.conllu", ".", "--treebank-since=old", *RULES)


@pytest.mark.parametrize(("old", "new"), [("a", "xx_a-ud-test"), ("xx_a-ud-test", "a")])
def test_the_state_stays_when_files_gain_or_lose_ud_s_names(desk, old, new):
    options = (*RULES, "--treebank-out=reports")
    desk.write(f"{old}.conllu", OLD)
    desk.accept(*options)
    (desk / f"{old}.conllu").rename(desk / f"{new}.conllu")
    assert ("release check rejects" in desk.check(*options).printed) == (old == "a")
    _finds_the_reference(desk, f"{new}.conllu", ".", *options)
    for folder in ("treebank-qa", "not-to-release/treebank-qa"):
        desk.write(f"{folder}/settings.toml", "")
    desk.check(*options).assert_refused("hold this treebank's state")


@both_references
@pytest.mark.parametrize("names", [("x-dev", "x-test"), ("a", "b")])
def test_renamed_ids_and_splits_make_nothing_new(desk, names, by_baseline):
    texts = FEW + "# sent_id = harbour-empty\n\n", SENTENCES[3] + SENTENCES[9]
    old = {f"{name}.conllu": text for name, text in zip(names, texts, strict=True)}
    new = {"x-test.conllu": texts[0], "x-train.conllu": texts[1]}
    new = {name: text.replace("= harbour-", "= port-") for name, text in new.items()}
    result = desk.gate(old, new, *RULES, by_baseline=by_baseline)
    result.assert_passed()
    assert {f["check"] for f in result.having(status="known")} == {"format", "splits-overlap"}


@both_references
@pytest.mark.parametrize("damage", [{"head": "99"}, {"misc": "_\t_"}, {"id": "9"}])
def test_a_repair_does_not_fail_the_sentence_s_old_errors(desk, damage, by_baseline):
    desk.be_strict("new")
    wrong = edited(slipped(EXAMPLE), QUAY - 1, feats="PronType=Art|Definite=Def")
    result = desk.gate(edited(wrong, QUAY, **damage), wrong, by_baseline=by_baseline)
    result.assert_passed()
    assert "0 new, 1 fixed" in result.printed


@both_references
def test_a_finding_that_went_with_its_sentence_is_not_fixed(desk, by_baseline):
    old = edited(edited(FEW, QUAY, head="99"), 4, deps="x")
    result = desk.gate(
        old, "".join(SENTENCES[1:3] + SENTENCES[4:6]), *RULES, by_baseline=by_baseline
    )
    assert "0 new, 0 fixed" in result.printed
