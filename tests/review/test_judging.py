"""The review's rules, through its web interface."""

import re
import shutil
import subprocess

import pytest
from desk import EXAMPLE, slipped

from treebank_qa.api import read
from treebank_qa.corpus.layers import LAYERS
from treebank_qa.errors import InputError
from treebank_qa.review.precision import precisions
from treebank_qa.state.verdicts import Ledger, cleared_cells

CHECK = "nuclei-delex"


def listed(review, query):
    text = review.client.get(f"/ana/?{query}").text
    return re.findall(r"/pattern/(\w+)", text)


def judge_pattern(review, key, order, wrong=None, leave=0):
    data = review.data(f"/ana/pattern/{key}?order={order}&check={CHECK}")
    for row in data["cards"]["row"][leave:]:
        correct = () if wrong else ["deprel"]
        assert review.post(row, wrong, correct, address=data["saveUrl"]).status_code == 200


def measured(review):
    found = precisions(Ledger(review.treebank.source).verdicts(), 0).get(CHECK)
    return found and (found.erroneous, found.judged)


@pytest.mark.parametrize(
    ("order", "column", "descending"),
    [("probability", "probability", True), ("size", "size", True), ("name", "name", False)],
)
def test_patterns_are_sorted(review, order, column, descending):
    values = review.catalogue.patterns.loc[listed(review, f"order={order}"), column].tolist()
    assert len(set(values)) > 2
    assert values == sorted(values, reverse=descending)


def test_the_random_order_follows_the_seed_alone(review, analysed, open_review):
    query, findings = f"order=random&check={CHECK}", analysed[1]
    order = listed(review, query)
    assert listed(open_review(review.treebank, findings[::-1], seed=0), query) == order
    reseeded = listed(open_review(review.treebank, findings, seed=1), query)
    assert reseeded != order
    assert sorted(reseeded) == sorted(order)


def test_only_verdicts_given_in_the_random_order_count_toward_precision(review):
    first, second, third, *_ = listed(review, f"order=random&check={CHECK}")
    judge_pattern(review, first, "probability", {"other": None})
    judge_pattern(review, third, "random", {"other": None})
    judge_pattern(review, first, "random", leave=1)
    assert not measured(review)
    judge_pattern(review, first, "random")
    assert measured(review) == (0, 1)
    assert second in review.client.get(f"/ana/next?order=random&check={CHECK}").location
    judge_pattern(review, second, "random", {"other": None})
    assert measured(review) == (1, 2)


def test_correct_clears_a_cell_until_someone_objects_or_the_word_changes(review):
    row = review.row("harbour-060", 5)
    review.judge(row, correct=["deprel"])
    assert cleared_cells(review.treebank) == {(row, "deprel")}
    review.judge(row, {"deprel": None}, reviewer="ben")
    assert cleared_cells(review.treebank) == set()
    review.judge(row, reviewer="ben")

    file = review.folder / "harbour.conllu"
    blocks = file.read_text(encoding="utf-8").split("\n\n")
    file.unlink()
    moved = review.folder / "moved.conllu"
    moved.write_text("\n\n".join(blocks[::-1]), encoding="utf-8")
    treebank = read(review.folder)
    [(found, _)] = cleared_cells(treebank)
    assert (found != row, treebank.words["form"].iat[found]) == (True, "morning")
    moved.write_text("\n\n".join(blocks).replace("\tobj\t", "\tiobj\t"), encoding="utf-8")
    assert cleared_cells(read(review.folder)) == set()


def test_a_finding_judged_correct_no_longer_fails_the_gate(desk, open_review):
    desk.write("harbour.conllu", EXAMPLE)
    desk.accept()
    desk.write("harbour.conllu", slipped(EXAMPLE))
    failing = desk.check().new
    assert failing
    review = open_review(read(desk.folder))
    for found in failing:
        row = review.data(f"/ana/go?place={found['file']}:{found['line']}")["chosen"]
        review.judge(row, correct=list(LAYERS))
    assert desk.check().status == 0


def test_a_stale_verdict_is_shown_as_such(review, open_review):
    row = review.row("harbour-060", 5)
    review.judge(row, correct=["deprel"])
    file = review.folder / "harbour.conllu"
    file.write_bytes(file.read_bytes().replace(b"\tobj\t", b"\tiobj\t"))
    later = open_review(read(review.folder))
    cards = later.data(f"/ana/sentence/{row}")["cards"]
    assert [r for r, stale in zip(cards["row"], cards["stale"], strict=True) if stale] == [row]
    assert "1 word are stale" in later.client.get("/ana/").text


@pytest.mark.parametrize(
    "place",
    ["harbour.conllu:46", r"C:\data\harbour.conllu:46", "../a/harbour.conllu:46: “quay”: 3"],
)
def test_going_to_a_place_as_the_terminal_prints_it(review, place):
    reply = review.client.get("/ana/go", query_string={"place": place})
    assert reply.location == f"/ana/sentence/{review.row('harbour-004', 8)}"


def test_going_to_a_sentence_or_to_nowhere(review):
    assert review.data("/ana/go?place=harbour-004")["chosen"] == review.row("harbour-004", 1)
    for place in ("other.conllu:46", "harbour.conllu:99999", "<b>"):
        reply = review.client.get("/ana/go", query_string={"place": place})
        assert reply.status_code == 422
        assert "No sentence is at" in reply.text
        assert "“<b>" not in reply.text


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"upos": "NO UN"}, "no space"),
        ({"lemma": "a\tb"}, "no tab"),
        ({"lemma": "a\nb"}, "no tab"),
        ({"feats": "Plural"}, "Case=Nom"),
        ({"head": "99"}, "has only"),
        ({"head": "x"}, "a word's number"),
        ({"head": "5"}, "its own governor"),
        ({"deprel": "obj"}, "obj already"),
        ({"form": "x"}, "no layer"),
    ],
)
def test_a_value_that_cannot_be_written_is_refused(review, wrong, cause):
    reply = review.post(review.row("harbour-060", 5), wrong)
    assert (reply.status_code, cause in reply.json["error"]) == (422, True)
    assert not Ledger(review.treebank.source).verdicts()


@pytest.mark.parametrize(
    "body", [None, [], {"verdicts": 3}, {"verdicts": [{}]}, {"verdicts": [{"row": -1}]}]
)
def test_a_malformed_request_is_refused(review, body):
    assert 400 <= review.client.post("/ana/verdicts", json=body).status_code < 500


@pytest.mark.parametrize(
    ("address", "headers"),
    [
        ("/", {}),
        ("/anna/", {}),
        ("/é/words", {}),
        ("/ana/", {"Host": "rebound.example"}),
        ("/ana/", {"Origin": "http://other.example"}),
        ("/ana/", {"Origin": "null"}),
    ],
)
def test_strangers_are_turned_away(review, address, headers):
    reply = review.client.get(address, headers=headers)
    assert reply.status_code == 403
    assert "harbour" not in reply.text


def test_a_team_server_answers_under_any_name_but_only_to_a_secret(review, open_review):
    client, host = open_review(review.treebank, local=False).client, {"Host": "lab.example:8000"}
    assert ">ben<" in client.get("/ben/", headers=host).text
    assert client.get("/eve/", headers=host).status_code == 403
    assert client.post("/eve/verdicts", headers=host, json={"verdicts": []}).status_code == 403


def test_every_page_works_with_no_findings(review, open_review):
    client = open_review(review.treebank).client
    for address in ("", "words", "judged", "judged?disputed", "samples", "sentence/0", "next"):
        assert client.get(f"/ana/{address}", follow_redirects=True).status_code == 200


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_one_reviewers_verdicts_from_two_branches_merge(review):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *identity, *arguments], cwd=review.folder, check=True)

    def commit(row, **verdict):
        review.judge(row, **verdict)
        git("add", ".")
        git("commit", "-qm", "Judge")

    git("init", "-qb", "dev")
    commit(1, correct=["upos"])
    git("switch", "-qc", "laptop")
    commit(2, correct=["upos"])
    commit(3, wrong={"upos": None})
    git("switch", "-q", "dev")
    commit(3, correct=["upos"])
    git("merge", "-q", "--no-edit", "laptop")
    assert cleared_cells(review.treebank) == {(1, "upos"), (2, "upos"), (3, "upos")}


def test_a_verdict_file_may_be_saved_again_but_damage_is_named(review):
    review.judge(1, correct=["upos"])
    file = review.folder / "treebank-qa" / "verdicts" / "ana.jsonl"
    line = file.read_bytes()
    file.write_bytes(b"\xef\xbb\xbf" + line.replace(b"\n", b"\r\n") + line[:30])
    assert cleared_cells(review.treebank) == {(1, "upos")}
    file.write_bytes(line + b'{"version": 1}\n')
    with pytest.raises(InputError, match=r"ana\.jsonl:2: a verdict without"):
        cleared_cells(review.treebank)
