"""A morphological dictionary, and the votes of a user's own taggers."""

import pytest
from grammar import correct, having, tree, without

import treebank_qa

_UNKNOWN = tree(
    "the/2/det boat/3/nsubj lifts/0/root the/5/det "
    "Aloft/3/obj/upos=NOUN/xpos=NN/feats=Number=Sing ./3/punct",
    "unknown",
)
TEXT = correct(60) + _UNKNOWN


def objections(desk, settings):
    desk.write("a.conllu", TEXT)
    desk.write("treebank-qa/settings.toml", settings)
    return having(treebank_qa.findings(desk.folder), check="taggers-upos")


@pytest.mark.parametrize(
    "entries",
    [
        "form\tupos\naloft\tADV\n",
        "\ufeffLemma\tUPOS\tForm\r\n\r\naloft\tADV\tAloft\r\nelse\tADV\telse\r\n",
        'form\tupos\txpos\n"\tPUNCT\t\naloft\tADV\t\n',
        '"form"\t"upos"\n""""\t"PUNCT"\n"aloft"\t"ADV"\n',
    ],
    ids=["plain", "from Windows", "with a quotation mark", "quoted"],
)
def test_a_dictionary_gives_an_unknown_word_its_candidates(desk, entries):
    desk.write("words.tsv", entries)
    found = having(objections(desk, 'dictionary = "words.tsv"'), form="Aloft")
    assert found["suggestion"].tolist() == ["ADV"]
    assert "ADV (HMM, perceptron, log-linear)" in found["message"].item()


def test_a_dictionary_that_has_the_annotated_tag_raises_no_doubt(desk):
    desk.write("words.tsv", "form\tupos\naloft\tNOUN\n")
    assert having(objections(desk, 'dictionary = "words.tsv"'), form="Aloft").empty


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ("aloft\tADV\n", "words.tsv:1: the header needs"),
        ("form;upos\naloft;ADV\n", "words.tsv:1: .*between tabs"),
        ("form\tupos\nboat\tNOUN\naloft ADV\n", "words.tsv:3: 1 tab-separated"),
        ("form\tupos\nboat\tNOUN\naloft\tAdverb\n", "words.tsv:3: .* no UPOS Adverb"),
        ("form\txpos\nboat\tNcs\nlifts\tVm3\n", "words.tsv:2: .* no XPOS Ncs"),
        (b"form\tupos\nna\xefve\tADJ\n", "words.tsv:2: not UTF-8"),
    ],
)
def test_a_faulty_dictionary_is_refused_with_its_line(desk, entries, cause):
    desk.write("words.tsv", entries)
    with pytest.raises(treebank_qa.InputError, match=cause):
        objections(desk, 'dictionary = "words.tsv"')


def test_an_own_tagger_votes_on_the_sentences_that_it_has(desk):
    output = _UNKNOWN.replace("lift\tVERB", "lift\tAUX") + correct(5, "elsewhere")
    desk.write("tagged/mine.conllu", without(output, "lemma", "xpos", "head", "deprel"))
    found = objections(desk, 'votes = ["tagged/mine.conllu"]')
    [vote] = having(found, suggestion="AUX").itertuples()
    assert (vote.sent_id, vote.word) == ("unknown", 3)
    assert "VERB (HMM, perceptron, log-linear) or AUX (own: mine.conllu)" in vote.message


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (tree("other/0/root"), "own tokenisation"),
        (_UNKNOWN + "1\tshort\n", "mine.conllu:9: 2 tab-separated"),
    ],
    ids=["other sentences", "damaged"],
)
def test_unusable_votes_are_refused(desk, output, cause):
    desk.write("tagged/mine.conllu", output)
    with pytest.raises(treebank_qa.InputError, match=cause):
        objections(desk, 'votes = ["tagged/mine.conllu"]')
