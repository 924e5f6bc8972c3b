"""How long fitted models take to score one changed sentence, beside the time to fit them.

python benchmarks/fitted_models.py [TREEBANK]
"""

import sys
import time
from statistics import median

import corrections
from processes import report_floors

import treebank_qa

SENTENCES = 50


def main(path: object = corrections.SHARED / "data" / "gate" / "English-EWT") -> int:
    treebank = treebank_qa.read(str(path))
    start = time.perf_counter()
    models = treebank_qa.fit(treebank)
    fitting = time.perf_counter() - start
    first = (treebank.source.folder / treebank.source.files[0]).read_text(encoding="utf-8")
    texts = [text for text in first.split("\n\n") if "\tNOUN\t" in text]
    waits = []
    for text in texts[:: max(len(texts) // SENTENCES, 1)]:
        start = time.perf_counter()
        models.score(text=text.replace("\tNOUN\t", "\tVERB\t", 1))
        waits.append(time.perf_counter() - start)
    wait = median(waits)
    print(f"fit {fitting:.1f} s; a sentence {wait:.3f} s, at most {max(waits):.3f} s")
    print(f"that is 1/{fitting / wait:.0f} of fitting")
    return report_floors({"under a fiftieth": 50 * wait < fitting})


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
