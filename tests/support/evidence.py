"""The ranker takes an input that it is not given for average, so nothing else would notice."""

from desk import ROOT

import treebank_qa
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.scoring.detecting import Detectors
from treebank_qa.scoring.ranker import shipped_weights


def assert_weights_fit_the_evidence(inputs):
    corpus = IndexedCorpus.of([treebank_qa.read(ROOT / "examples" / "harbour")], inputs)
    [detection] = Detectors(worded=False).run([corpus])
    weights = shipped_weights(informed=bool(inputs.encoder))["layers"]
    assert weights.keys() - detection.features.keys() == {"counts"}
    for layer, features in detection.features.items():
        given, weighed = features.evidence.keys(), weights[layer]["inputs"].keys()
        # No corrections judge XPOS, so it has the weights of UPOS for a part of its evidence.
        assert given >= weighed if layer == "xpos" else given == weighed, (layer, given ^ weighed)
