"""Every statistical check and its detector. The slowest come first, so that no core idles last."""

from functools import partial

from treebank_qa.corpus.layers import TAG_LAYERS
from treebank_qa.detectors import (
    contradictions,
    features,
    heads,
    lemma_rules,
    lemmas,
    nuclei,
    relations,
    repeats,
    taggers,
    tags,
)
from treebank_qa.features.nuclei import KEY_COLUMNS
from treebank_qa.finding.result import Detector

DETECTORS: dict[str, Detector] = {
    "heads": heads.attachments,
    **{f"taggers-{layer}": partial(taggers.disagreement, layer=layer) for layer in TAG_LAYERS},
    "relations-context": relations.given_the_head,
    "tags-upos": tags.upos_in_context,
    "features-value": features.odd_value,
    "lemmas-rule": lemma_rules.odd_rule,
    "repeats-sequence": repeats.sequences,
    "repeats-fixed": repeats.fixed_expressions,
    "repeats-sentence": repeats.sentences,
    "tags-xpos": tags.xpos_in_context,
    "relations-odd": relations.odd_for_the_words,
    "relations-doubled": relations.doubled,
    "lemmas-minority": lemmas.minority,
    "features-missing": features.missing,
    "features-agreement": features.agreement,
    "layers-upos": contradictions.xpos_against_upos,
    "layers-feats": contradictions.xpos_against_feats,
    "layers-enhanced": contradictions.enhanced_against_basic,
    **{f"nuclei-{key}": partial(nuclei.labelled, key=key) for key in KEY_COLUMNS},
    "nuclei-nil": nuclei.unlinked,
}
