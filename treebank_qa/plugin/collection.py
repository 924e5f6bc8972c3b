"""The checks as pytest's tree: a treebank, its modules, and their functions."""

import inspect
import pkgutil
import re
import sys
from collections.abc import Generator, Iterable, Iterator
from importlib import import_module, util
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from treebank_qa.engine.checking import SWITCHED_OFF
from treebank_qa.engine.crashes import describe_crash
from treebank_qa.engine.plan import Plan, Target
from treebank_qa.errors import InputError

Node = pytest.Item | pytest.Collector

_BUILT_IN = "treebank_qa.checks"


def check_name(item: pytest.Item) -> str:
    """`test_nuclei[lemma]` is `nuclei-lemma`."""
    if isinstance(item, Refusal):
        return item.name
    function, _, parameters = item.name.removesuffix("]").partition("[")
    name = function.removeprefix("test_").replace("_", "-")
    return " ".join(f"{name}-{parameters}".split()) if parameters else name


def check_doc(item: pytest.Item) -> str:
    doc = inspect.getdoc(item.function) if isinstance(item, pytest.Function) else None
    return " ".join(re.split(r"\n\s*\n", doc or "")[0].split())


class Refusal(pytest.Item):
    """Stands in for checks that cannot be collected, so that other treebanks still run."""

    def __init__(self, *, cause: str, **details: Any) -> None:
        super().__init__(**details)
        self.cause = cause

    def runtest(self) -> None:
        raise InputError(self.cause)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class Checks(pytest.Module):
    """A module of checks. It is imported here, since its name may recur in another treebank."""

    def __init__(self, *, built_in: bool, **details: Any) -> None:
        super().__init__(**details)
        self.built_in = built_in

    def collect(self) -> Iterable[Node]:
        assert isinstance(self.parent, TreebankNode)
        try:
            self.obj = (
                import_module(f"{_BUILT_IN}.{self.path.stem}")
                if self.built_in
                else _import_own(self.path)
            )
            marks = getattr(self.obj, "pytestmark", [])
            for mark in marks if isinstance(marks, list) else [marks]:
                self.add_marker(mark)
            found = list(_items(super().collect()))
        except (Exception, SystemExit, pytest.fail.Exception) as error:
            cause = describe_crash(error, self.path)
            found = [Refusal.from_parent(self, name=self.path.name, cause=cause)]
        return [checked for item in found if (checked := self.parent.admit(item, self.built_in))]


def _items(nodes: Iterable[Node]) -> Iterator[pytest.Item]:
    for node in nodes:
        yield from [node] if isinstance(node, pytest.Item) else _items(node.collect())


def _import_own(path: Path) -> ModuleType:
    spec = util.spec_from_file_location(f"treebank_qa_own_{path.stem}", path)
    assert spec is not None and spec.loader is not None  # noqa: PT018 - it ends in .py
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)
        patch.syspath_prepend(path.parent)
        try:
            spec.loader.exec_module(module)
        finally:
            # Another treebank may have helpers of the same name.
            for helper in path.parent.glob("*.py"):
                if getattr(sys.modules.get(helper.stem), "__file__", None) == str(helper):
                    del sys.modules[helper.stem]
    return module


class TreebankNode(pytest.Collector):
    def __init__(self, *, target: Target, **details: Any) -> None:
        super().__init__(**details)
        self.target = target
        self.checks: list[str] = []
        """All that a full run has, whichever are selected."""
        self._names: set[str] = set()
        self._all_loaded = True

    def collect(self) -> Iterator[Node]:
        package = import_module(_BUILT_IN)
        folder = Path(next(iter(package.__path__)))
        names = [module.name for module in pkgutil.iter_modules(package.__path__)]
        # Damage and accidents come first, since they can be the cause of what the others find.
        first = ("test_format", "test_erased", "test_mass_changes")
        paths = [folder / f"{name}.py" for name in dict.fromkeys([*first, *names])]
        own = self.target.own_checks if self.target.trusted else []
        for path in (*paths, *own):
            name = path.name if path in paths else f"checks/{path.name}"
            nodeid = f"{self.nodeid}::{name}"
            yield Checks.from_parent(
                self, path=path, name=name, nodeid=nodeid, built_in=path in paths
            )

    def admit(self, item: pytest.Item, built_in: bool) -> pytest.Item | None:
        name, settings = check_name(item), self.target.settings
        if name in self._names:
            cause = f"another check is called {name} too; rename this one"
            assert item.parent is not None
            item = Refusal.from_parent(
                item.parent, name=f"{item.name} in {item.path.name}", cause=cause
            )
        self._names.add(name)
        self._all_loaded &= not isinstance(item, Refusal)
        if not all(getattr(settings, mark.args[0]) for mark in item.iter_markers("needs")):
            return None
        if not built_in:
            item.add_marker("own")
            if not item.get_closest_marker("statistical"):
                item.add_marker("rule")
        if name in settings.skip_checks:
            item.add_marker(pytest.mark.skip(reason=SWITCHED_OFF))
        item.extra_keyword_matches.add(name)
        self.checks.append(check_name(item))
        return item

    @property
    def existing(self) -> set[str] | None:
        """The name of every check, also of those not asked for. None if some are not loaded."""
        left_out = self.target.own_checks and not self.target.trusted
        return None if left_out or not self._all_loaded else self._names


def treebank_of(item: pytest.Item | None) -> TreebankNode | None:
    return item.getparent(TreebankNode) if item else None


class Collecting:
    def __init__(self, plan: Plan, only_own_of: str | None) -> None:
        self._plan, self._only_own_of = plan, only_own_of

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            report.result[:0] = [
                TreebankNode.from_parent(collector, name=t.label, nodeid=t.label, target=t)
                for t in self._plan.targets
            ]
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        checks = {item.path for item in items if treebank_of(item)}
        items[:] = [item for item in items if treebank_of(item) or item.path not in checks]
        if self._only_own_of:
            own = [item for item in items if item.get_closest_marker("own")]
            items[:] = [
                item
                for item in own
                if (node := treebank_of(item)) and node.name == self._only_own_of
            ]
        yield
        # Whatever reorders the items, one treebank is done before the next is read.
        order = {node: n for n, node in enumerate(dict.fromkeys(map(treebank_of, items)))}
        items.sort(key=lambda item: order[treebank_of(item)])
