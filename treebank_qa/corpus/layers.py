"""CoNLL-U's columns, the layers that are judged, and how their values are written."""

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
TAG_LAYERS = ("upos", "xpos", "feats")
ARC_LAYERS = ("head", "deprel")
LAYERS = (*TAG_LAYERS, "lemma", *ARC_LAYERS)
BLANK = "_"

# The labels of UD v2 that are common enough for the ranking to have a weight for each.
UNIVERSAL_TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN"),
    *("PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
UNIVERSAL_RELATIONS = (
    *("acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "compound", "conj"),
    *("cop", "csubj", "dep", "det", "discourse", "expl", "fixed", "flat", "iobj", "mark", "nmod"),
    *("nsubj", "nummod", "obj", "obl", "parataxis", "xcomp"),
)


def feature_values(feats: str) -> dict[str, str]:
    return dict(feature.partition("=")[::2] for feature in feats.split("|") if "=" in feature)
