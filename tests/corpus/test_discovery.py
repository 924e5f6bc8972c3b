"""Which files a path stands for."""

import pytest
from grammar import tree

import treebank_qa


def fill(desk, *names):
    for name in names:
        desk.write(name, tree("boat/0/root"))


def files(path):
    return list(treebank_qa.read(path).source.files)


def test_a_stray_file_hides_no_subfolder(desk):
    fill(desk, "b.CoNLL", "c.conllup", "notes.txt", "._a.conllu", "news/d.conllu")
    fill(desk, "not-to-release/e.conllu", "env/pyvenv.cfg", "env/f.conllu", "tagged/g.conllu")
    desk.write("treebank-qa/settings.toml", 'votes = ["tagged"]')
    assert files(desk.folder) == ["b.CoNLL", "c.conllup", "news/d.conllu"]


def test_a_ud_repository_s_subfolders_hold_its_sources(desk):
    fill(desk, "xx_a-ud-test.conllu", "sources/d.conllu", "UD_Other/a.conllu")
    assert files(desk.folder) == ["xx_a-ud-test.conllu"]


def test_a_stray_file_hides_no_treebank_of_a_release(desk):
    fill(desk, "scratch.conllu", "UD_One/a.conllu")
    assert [suite.get("name") for suite in desk.check("-k", "format").junit] == ["desk", "UD_One"]


def test_a_folder_without_any_pools_all_below_it(desk):
    fill(desk, "x/a.conllu", "x/y/b.conllu", ".git/c.conllu", "treebank-qa/d.conllu")
    assert files(desk.folder) == ["x/a.conllu", "x/y/b.conllu"]


def test_a_release_holds_several_treebanks(desk):
    fill(desk, "UD_One/a.conllu", "UD_Two/b.conllu")
    with pytest.raises(treebank_qa.InputError, match=r"holds 2 treebanks; name one.*UD_One"):
        treebank_qa.read(desk.folder)
    assert files(desk / "UD_Two") == ["b.conllu"]


def test_a_file_that_is_named_is_read_whatever_its_ending_or_the_settings(desk):
    fill(desk, "a.conllu", "draft.conllu", "export.txt")
    desk.write("treebank-qa/settings.toml", 'exclude = ["draft*"]')
    assert files(desk.folder) == ["a.conllu"]
    assert files(desk / "draft.conllu") == ["draft.conllu"]
    assert files(desk / "export.txt") == ["export.txt"]


@pytest.mark.parametrize(("path", "cause"), [("absent", "no such file"), (".", "no CoNLL-U file")])
def test_nothing_to_read_is_a_wrong_call(desk, path, cause):
    for result in (desk.check(path=path), desk.type("treebank-qa", "score", path)):
        assert result.status == 4
        assert cause in result.printed
