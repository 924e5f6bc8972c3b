"""The estimates that a treebank's answered samples give."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import InputError
from treebank_qa.estimation.answers import load_answers, record_sheets, recorded_sheets
from treebank_qa.estimation.estimate import Estimate, estimate
from treebank_qa.estimation.sheets import read_sheets
from treebank_qa.state.samples import list_samples, load_sample


def reviewed_estimates(treebank: Treebank) -> dict[str, Estimate]:
    """By layer, from its newest sample; but one not half done does not displace one that is."""
    ranked = sorted(_answered(treebank), key=lambda found: 2 * found.answered < found.size)
    best = {found.layer: found for found in reversed(ranked)}
    return {layer: best[layer] for layer in LAYERS if layer in best}


def estimate_from_saved(treebank: Treebank, name: str | None = None) -> Estimate:
    """Of the named sample, or else of the newest with an answer."""
    if name is not None:
        sample = load_sample(treebank.source, name)
        return estimate(sample, load_answers(treebank.source, sample), treebank)
    if not (answered := _answered(treebank)):
        drawn = list_samples(treebank.source)
        cure = "give the filled sheets, or answer in `treebank-qa review`"
        if not drawn:
            cure = "draw one with `treebank-qa sample`"
        raise InputError(f"{treebank.name} has no sample with answers; {cure}")
    newest, *older = answered
    others = f"Older samples have answers too (see --sample): {', '.join(o.sample for o in older)}"
    return replace(newest, notes=(*newest.notes, others)) if older else newest


def estimate_from_sheets(
    treebank: Treebank, paths: Sequence[Path], name: str | None = None
) -> Estimate:
    """Also records the sheets' answers beside the sample, where the reports find them."""
    source = treebank.source
    sample, sheets = read_sheets(source, paths)
    if name not in (None, sample.name):
        raise InputError(f"{paths[0]} is a sheet of sample {sample.name}, not of {name}")
    if not any(sheets.values()):
        raise InputError(f"{paths[0]}: the answers are missing; fill in the column `answer`")
    notes = [f"The answers of {who} are all missing." for who, own in sheets.items() if not own]
    if dropped := sorted(recorded_sheets(source, sample).keys() - sheets.keys()):
        notes.append(f"Earlier sheets no longer count ({', '.join(dropped)}); give all together.")
    found = estimate(sample, load_answers(source, sample, sheets), treebank)
    try:
        record_sheets(source, sample, sheets)
    except InputError as error:
        notes.append(f"The reports will not show this estimate: {error}")
    return replace(found, notes=(*found.notes, *notes))


def _answered(treebank: Treebank) -> list[Estimate]:
    """The newest first."""
    samples = list_samples(treebank.source)
    answered = [(sample, load_answers(treebank.source, sample)) for sample in samples]
    return [estimate(sample, answers, treebank) for sample, answers in answered if answers]
