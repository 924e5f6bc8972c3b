"""Where the gate draws its lines."""

WORSENED = 0.75
"""An edit fails from this probability that it made its sentence worse."""
IMPROVED = 0.4
"""Up to this probability, the edit counts as a fix."""
EDITED = 0.27
"""Where a baseline lacks the old value, a finding on an edited layer fails from here."""
ADDED = 0.59
"""A finding on an added value, or with nothing to compare with, fails from here."""
RULE = 0.5
"""A rule finding that states a lower probability is minor."""
NOTABLE = 0.1
"""An old finding is `known` from here, and `minor` below."""

FEW_SENTENCES = 5
"""So many can be removed or copied in passing."""
LIKE_WORDS = 10
"""So many words that changed alike can be a mass change."""
MANY_WORDS = 20
"""So many words cannot lose something in passing."""
LARGE_WORDS, LARGE_SHARE = 50, 0.01
"""From this number or share of the words, a mass change fails unless it is shown to be sound."""
GONE_USES = 3
"""Something that had this many uses cannot vanish in passing."""

_ODDS = {"lenient": 2.0, "normal": 1.0, "strict": 0.5}


def adjusted(threshold: float, strictness: str) -> float:
    """Strictness scales a threshold's odds, so it stays between 0 and 1."""
    odds = _ODDS[strictness] * threshold / (1 - threshold)
    return odds / (1 + odds)
