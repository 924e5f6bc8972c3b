import gzip

from desk import EXAMPLE, FEW, QUAY, RULES, SENTENCES, edited, slipped


def test_an_edit_fails_with_its_old_value_and_its_undoing_counts_as_fixed(desk):
    desk.write("data/a.conllu", EXAMPLE)
    desk.commit()
    desk.write("data/a.conllu", slipped(EXAMPLE))
    result = desk.check("--treebank-since=master", path="data")
    assert (result.status, result.new_lines) == (1, {QUAY})
    [edit] = result.having(check="edits", status="new", layer="upos")
    assert (edit["former"], edit["value"]) == ("NOUN", "VERB")
    assert f"data/a.conllu:{QUAY}: {edit['message']}" in result.printed
    assert "--treebank-accept" not in result.printed
    assert desk.git("status", "--porcelain") == " M data/a.conllu\n"
    desk.commit()
    desk.write("data/a.conllu", EXAMPLE)
    result = desk.check("--treebank-since=HEAD", path="data")
    assert result.status == 0
    assert "0 new, 1 fixed" in result.printed


def test_a_corrected_spelling_does_not_fail_the_sentence_s_old_errors(desk):
    desk.write("old/a.conllu", slipped(EXAMPLE))
    respelt = edited(slipped(EXAMPLE), QUAY - 6, form="sister", lemma="sister")
    desk.write(
        "new/a.conllu",
        respelt.replace("Her brother mends the nets on", "Her sister mends the nets on", 1),
    )
    assert desk.check("--treebank-since=old", path="new").status == 0


def test_rules_fail_only_on_what_the_earlier_state_lacks(desk):
    damaged = edited(FEW, QUAY, head="99")
    desk.write("old/a.conllu.gz", gzip.compress(damaged.encode()))
    desk.write("new/b.conllu", SENTENCES[0] + damaged)
    result = desk.check("--treebank-since=old", *RULES, path="new")
    assert [found["pattern"] for found in result.new] == ["sent-id"]
    assert result.having(pattern="head", status="known", sent_id="harbour-004")


def test_a_branch_is_compared_from_where_it_left(desk):
    desk.write("a.conllu", edited(FEW, QUAY, head="99"))
    desk.commit()
    desk.git("branch", "dev")
    desk.write("a.conllu", FEW)
    desk.commit()
    desk.git("checkout", "dev")
    assert desk.check("--treebank-since=master", *RULES).status == 1
    assert desk.check("--treebank-since=master...", *RULES).status == 0


def test_the_first_commit_has_only_added_sentences(desk):
    desk.write("a.conllu", FEW)
    desk.git("init")
    result = desk.check("--treebank-since=HEAD", *RULES)
    assert result.status == 0
    assert "all count as added" in result.printed


def test_an_unknown_reference_is_refused_with_its_cure(desk):
    def refusal(since, **where):
        result = desk.check(f"--treebank-since={since}", **where)
        assert result.status == 4
        return result.printed

    desk.write("origin/a.conllu", FEW)
    assert "not in a git repository" in refusal("master", cwd="origin")
    desk.commit("origin")
    desk.git("branch", "release", cwd="origin")
    desk.write("origin/a.conllu", slipped(FEW))
    desk.commit("origin")
    desk.git("clone", "origin", "full")
    desk.git("clone", "--depth=1", (desk / "origin").as_uri(), "shallow")
    assert "check the spelling" in refusal("--output=mastre", cwd="full")
    assert "use origin/release" in refusal("release", cwd="full")
    assert "fetch-depth: 0" in refusal("HEAD~1", cwd="shallow")
    assert "the treebank itself" in refusal(".", cwd="full")
    (desk / "full/master").mkdir()
    assert "both a git revision and a folder" in refusal("master", cwd="full")


def test_a_release_can_be_held_under_a_ceiling(desk):
    desk.write("a.conllu", FEW)
    assert desk.check("--treebank-ceiling=100%", "-k", "ceiling").status == 0
    over = desk.check("--treebank-ceiling=0.0001%", "-k", "ceiling")
    assert over.status == 1
    assert "over the ceiling" in over.printed
    assert "like 2.5%" in desk.check("--treebank-ceiling=0.5").printed
