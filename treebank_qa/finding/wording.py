"""Phrases that the detectors' messages share."""

NO_ALTERNATIVE = "no other value fits better, but the word or its surroundings look odd"


def times(number: int, noun: str) -> str:
    if noun == "time" and number in (1, 2):
        return "once" if number == 1 else "twice"
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(probability: float) -> str:
    return (
        "under 1%"
        if probability < 0.01
        else "over 99%"
        if probability > 0.99
        else f"{probability:.0%}"
    )


def like_cases(value: str, same: int, other: str, count: int, context: str, quote: str) -> str:
    ours = f"{value} in {same:,}" if same else f"never {value}"
    return f"{other} in {times(count, 'case')} with {context}, such as “{quote}” ({ours})"


def pattern_name(layer: str, value: str, other: str | None, word: str | None = None) -> str:
    subject = layer.upper() + (f" of “{word}”" if word else "")
    return f"{subject}: {value}" + (f" → {other}" if other else "")
