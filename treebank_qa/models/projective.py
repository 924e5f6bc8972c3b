"""Probabilities of arcs within a projective tree (inside-outside on Eisner's spans)."""

import numpy as np

from treebank_qa.hashing import Floats, Ints
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.compiling import compiled

LONGEST = 150
"""The cost is cubic, so a longer sentence keeps the probabilities that it has."""
_UNLISTED = 1e-6


def within_tree(heads: Candidates, probabilities: Floats, sentence_bounds: Ints) -> Floats:
    """Each word chooses a head word, or itself for being the one root."""
    result = probabilities.copy()
    _marginals(
        sentence_bounds, heads.bounds, heads.options, np.zeros((5, LONGEST, LONGEST)), result
    )
    return result


@compiled
def _marginals(
    sentence_bounds: Ints, bounds: Ints, options: Ints, tables: Floats, probabilities: Floats
) -> None:
    # Indexed by [head, far end]. `linked` spans end in the head's dependent, `closed` ones in
    # the edge of its subtree. The `around` tables hold the weight of everything else.
    arc, linked, closed = tables[0], tables[1], tables[2]
    around_linked, around_closed = tables[3], tables[4]
    for sentence in range(len(sentence_bounds) - 1):
        start = sentence_bounds[sentence]
        size = sentence_bounds[sentence + 1] - start
        if size > LONGEST:
            continue
        for word in range(size):
            for head in range(size):
                arc[head, word] = _UNLISTED
                around_linked[head, word] = around_closed[head, word] = 0
            for k in range(bounds[start + word], bounds[start + word + 1]):
                arc[options[k] - start, word] += probabilities[k]
            closed[word, word] = 1
        for width in range(1, size):
            for left in range(size - width):
                right, halves, rightward, leftward = left + width, 0.0, 0.0, 0.0
                for cut in range(left, right):
                    halves += closed[left, cut] * closed[right, cut + 1]
                linked[left, right] = halves * arc[left, right]
                linked[right, left] = halves * arc[right, left]
                for cut in range(left, right):
                    rightward += linked[left, cut + 1] * closed[cut + 1, right]
                    leftward += linked[right, cut] * closed[cut, left]
                closed[left, right], closed[right, left] = rightward, leftward
        total = 1e-300
        for word in range(size):
            linked[word, word] = arc[word, word] * closed[word, 0] * closed[word, size - 1]
            around_linked[word, word] = 1
            around_closed[word, 0] += arc[word, word] * closed[word, size - 1]
            around_closed[word, size - 1] += arc[word, word] * closed[word, 0]
            total += linked[word, word]
        for width in range(size - 1, 0, -1):
            for left in range(size - width):
                right = left + width
                rightward, leftward = around_closed[left, right], around_closed[right, left]
                for cut in range(left, right):
                    around_linked[left, cut + 1] += rightward * closed[cut + 1, right]
                    around_closed[cut + 1, right] += rightward * linked[left, cut + 1]
                    around_linked[right, cut] += leftward * closed[cut, left]
                    around_closed[cut, left] += leftward * linked[right, cut]
                halves = around_linked[left, right] * arc[left, right]
                halves += around_linked[right, left] * arc[right, left]
                for cut in range(left, right):
                    around_closed[left, cut] += halves * closed[right, cut + 1]
                    around_closed[right, cut + 1] += halves * closed[left, cut]
        for word in range(size):
            for k in range(bounds[start + word], bounds[start + word + 1]):
                head = options[k] - start
                probabilities[k] = linked[head, word] * around_linked[head, word] / total
