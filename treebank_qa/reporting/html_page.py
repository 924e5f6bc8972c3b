"""Templates to one self-contained page."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from hashlib import sha256
from importlib.resources import files
from math import floor, log10
from typing import Any, Protocol

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from treebank_qa.printing import between, counted, percent
from treebank_qa.reporting.html_sentences import clip


class Interval(Protocol):
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


FILTERS: dict[str, Callable[..., Any]] = {
    "clip": clip,
    "number": lambda count: f"{count:,.0f}",
    "counted": counted,
    "rate": percent,
    "interval": lambda bounds: between(bounds.low, bounds.high),
}

_TEMPLATES = Environment(
    loader=PackageLoader("treebank_qa.reporting"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(FILTERS)
_TEMPLATES.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


def axis_end(intervals: Iterable[Interval]) -> float:
    """A round share at or above all the intervals, at which a chart's axis can end."""
    highest = max([0.001, *(interval.high for interval in intervals)])
    unit = 10.0 ** floor(log10(highest))
    return next(step * unit for step in (1, 1.5, 2, 3, 4, 6, 8, 10) if step * unit >= highest)


def render_page(
    template: str, styles: Iterable[str], scripts: Iterable[str], **context: Any
) -> str:
    script = _joined(scripts)
    return _TEMPLATES.get_template(template).render(
        style=_joined(styles),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        **context,
    )


def _joined(names: Iterable[str]) -> Markup:
    folder = files("treebank_qa.reporting") / "static"
    return Markup("\n".join((folder / name).read_text(encoding="utf-8") for name in names))
