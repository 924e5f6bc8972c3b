"""What each of the parsers sees of a word and a candidate for its head."""

from functools import partial

import numpy as np

from treebank_qa.features.feature_cases import feature_named
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.features.tag_templates import Features
from treebank_qa.hashing import Ints, combined_hash
from treebank_qa.models.log_linear import Feature

_RARE = 5
_GRAMMATICAL = ("ADP", "SCONJ", "CCONJ", "PUNCT", "PART", "AUX")


def surface(study: Study) -> Features:
    """Words, tags and features, but nothing of the tree."""
    tag, stem, feats = study.upos.keys, study.stem, study.feats.keys
    fine, word = combined_hash(tag, feats, study.xpos.keys), combined_hash(stem, tag)
    before, after = study.near(tag, -1), study.near(tag, 1)
    left, right = combined_hash(tag, before), combined_hash(tag, after)
    anything = np.ones_like(tag)
    for link in ("distance", "nth", "barriers", "like_me_between"):
        yield Feature(tag, tag, link)
    yield from (Feature(word, tag, "nth"), Feature(tag, word, "nth"), Feature(word, word, "side"))
    yield from (Feature(word, anything, "distance"), Feature(None, word, "distance"))
    yield from (Feature(fine, tag, "nth"), Feature(tag, fine, "nth"), Feature(fine, fine, "side"))
    for own in (left, right):
        yield from (Feature(own, theirs, "side") for theirs in (left, right))
        yield from (Feature(own, tag, "distance"), Feature(tag, own, "distance"))
    yield Feature(combined_hash(left, study.near(tag, -2)), tag, "nth")
    yield Feature(combined_hash(tag, study.near(stem, -1)), tag, "nth")
    yield Feature(tag, combined_hash(tag, study.near(stem, -1)), "side")
    yield Feature(combined_hash(tag, study.near(stem, 1)), tag, "side")
    yield Feature(combined_hash(tag, study.shape), combined_hash(tag, study.shape), "distance")
    # The word that probably opens a word's phrase or clause, found without the tree.
    opener = np.where(study.upos.among(*_GRAMMATICAL), stem, tag)
    relative = study.feats.test(lambda label: "PronType=Rel" in label)
    phrase, clause = (
        combined_hash(tag, study.at(opener, study.previous(chosen)))
        for chosen in (
            study.upos.among(*_GRAMMATICAL, "VERB", "NOUN", "PRON"),
            study.upos.among("VERB", "AUX", "SCONJ", "CCONJ", "PUNCT") | relative,
        )
    )
    for opened in (phrase, clause):
        yield from (Feature(opened, tag, "nth"), Feature(opened, opened, "side"))
    yield from (Feature(phrase, word, "side"), Feature(tag, phrase, "nth"))
    yield from (Feature(phrase, tag, "barriers"), Feature(tag, clause, "barriers"))
    for name, link in (
        ("Case", "nth"),
        ("VerbForm", "nth"),
        ("Number", "side"),
        ("Gender", "side"),
    ):
        inflected = combined_hash(tag, study.feats.map(partial(feature_named, name)).keys)
        yield Feature(inflected, inflected, link)
    verbs: Ints = np.cumsum(study.upos.among("VERB"))
    before_it, after_it = verbs - verbs[study.forest.first], verbs[study.forest.last] - verbs
    among_verbs = combined_hash(tag, np.minimum(before_it, 2), np.minimum(after_it, 2))
    yield from (Feature(among_verbs, tag, "side"), Feature(tag, among_verbs, "side"))


def words(study: Study) -> Features:
    """Forms and coarse tags only, since a wrong head often goes with wrong features."""
    tag, form, anything = study.upos.keys, study.lower.keys, np.ones(study.size, np.uint64)
    rare = study.uses < _RARE
    coarse = np.where(study.upos.among("NOUN", "PROPN", "NUM", "X", "SYM"), 0, tag)
    kind = np.where(rare, combined_hash(coarse, study.shape), form)
    yield from (
        Feature(None, anything, "distance"),
        Feature(coarse, coarse, "distance"),
        Feature(coarse, coarse, "barriers"),
    )
    yield from (
        Feature(kind, kind, "side"),
        Feature(kind, coarse, "distance"),
        Feature(coarse, kind, "distance"),
        Feature(kind, coarse, "nth"),
    )
    yield Feature(kind, anything, "distance")
    yield Feature(study.near(kind, -1), coarse, "distance")
    yield Feature(coarse, study.near(kind, -1), "side")


def in_tree(study: Study) -> Features:
    """Leaves out the word's own relation, which was chosen to suit its present head."""
    tag, stem, feats, marker = study.upos.keys, study.stem, study.feats.keys, study.marker
    relation, word, anything = study.relation.keys, combined_hash(stem, tag), np.ones_like(tag)
    introducers = study.relation.among("case", "mark", "cc", "cop")
    kind = combined_hash(tag, study.below(relation, introducers))
    marked, role = combined_hash(tag, marker), combined_hash(tag, relation)
    left, right = study.forest.edges
    opening = combined_hash(kind, tag[left], study.near(tag, -1)[left])
    closing = combined_hash(kind, tag[right], study.near(tag, 1)[right])
    yield from (Feature(None, anything, "crossing"), Feature(kind, anything, "crossing"))
    for link in ("gap", "inner", "outer", "passed", "barriers", "nth", "same_marker"):
        yield Feature(kind, tag, link)
    yield from (Feature(kind, role, "side"), Feature(kind, relation, "passed"))
    yield from (Feature(marked, tag, "passed"), Feature(marked, word, "side"))
    yield from (Feature(marked, role, "side"), Feature(marked, marked, "side"))
    yield from (Feature(word, role, "side"), Feature(word, tag, "gap"), Feature(word, word, "side"))
    yield from (Feature(kind, word, "side"), Feature(kind, combined_hash(tag, feats), "side"))
    yield Feature(combined_hash(kind, feats), combined_hash(tag, feats), "side")
    yield from (Feature(combined_hash(kind, feats), tag, "passed"), Feature(kind, kind, "side"))
    yield from (
        Feature(combined_hash(tag, study.valency), tag, "side"),
        Feature(word, anything, "inner"),
    )
    yield from (Feature(opening, tag, "passed"), Feature(closing, tag, "passed"))
    yield Feature(combined_hash(kind, study.shape), combined_hash(tag, study.shape), "gap")
    yield Feature(combined_hash(kind, study.suffixes[2]), study.suffixes[2], "side")


def labelled(study: Study) -> Features:
    """The word's own relation and the rest of the tree."""
    tag, stem, feats = study.upos.keys, study.stem, study.feats.keys
    relation, anything = study.deprel.keys, np.ones_like(tag)
    role, word = combined_hash(tag, relation), combined_hash(stem, tag)
    for link in ("crossing", "twin", "gap", "inner", "outer", "passed", "same_marker"):
        yield Feature(relation, anything, link)
    yield from (Feature(role, tag, "nth"), Feature(relation, role, "side"))
    yield from (Feature(relation, word, "side"), Feature(relation, tag, "barriers"))
    yield Feature(relation, relation, "side")
    yield from (
        Feature(combined_hash(relation, study.marker), word),
        Feature(combined_hash(relation, stem), tag, "gap"),
    )
    yield from (
        Feature(combined_hash(relation, feats), feats),
        Feature(relation, combined_hash(tag, feats), "side"),
    )
    yield Feature(combined_hash(relation, stem), stem)
