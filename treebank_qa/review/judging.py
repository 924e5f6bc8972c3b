"""The pages on which reviewers judge suspects."""

import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.review.cards import opinion_data, page_data, posted_verdicts
from treebank_qa.review.catalogue import ORDERS, Catalogue, Pattern
from treebank_qa.review.precision import draw_of, next_in_turn, precisions
from treebank_qa.state.verdicts import Draw, Ledger, disputed_layers
from treebank_qa.state.words import find_place, sentence_digests

PAGE_LENGTH = 100


class Judging:
    def __init__(self, catalogue: Catalogue, ledger: Ledger) -> None:
        self.catalogue, self.ledger = catalogue, ledger
        self._turn = threading.Lock()  # The server's threads share the ledger and the caches.
        catalogue.rows_of(ledger.verdicts())  # So that the first page is as quick as the rest.

    def blueprint(self) -> Blueprint:
        pages = Blueprint("judging", __name__)
        for rule, view, method in (
            ("/", self.patterns, "GET"),
            ("/pattern/<key>", self.pattern, "GET"),
            ("/next", self.next_pattern, "GET"),
            ("/words", self.words, "GET"),
            ("/sentence/<int:row>", self.sentence, "GET"),
            ("/go", self.go, "GET"),
            ("/judged", self.judged, "GET"),
            ("/verdicts", self.save, "POST"),
        ):
            pages.add_url_rule(rule, view.__name__, self._one_at_a_time(view), methods=[method])
        return pages

    def _one_at_a_time(self, view: Callable[..., Any]) -> Callable[..., Any]:
        def locked(**arguments: object) -> Any:
            with self._turn:
                return view(**arguments)

        return locked

    def patterns(self) -> str:
        verdicts = self.ledger.verdicts()
        listed = self.catalogue.listed(**_listing())
        shown, paging = _paged(listed)
        rows = self.catalogue.rows_of(verdicts)
        mine = [row for word, row in rows.items() if g.reviewer in verdicts[word]]
        disputed = [row for word, row in rows.items() if disputed_layers(verdicts[word])]
        shown = shown.assign(
            judged=self.catalogue.count_among(shown.index, mine),
            disputed=self.catalogue.count_among(shown.index, disputed),
        )
        return render_template(
            "patterns.html",
            patterns=list(shown.itertuples()),
            paging=paging,
            listing=_listing(),
            checks=self.catalogue.patterns["check"].value_counts().sort_index(),
            precisions=precisions(verdicts, self.catalogue.seed),
            seed=self.catalogue.seed,
            judged=len(mine),
            disputed=len(disputed),
            stale=len(verdicts) - len(rows),
        )

    def pattern(self, key: str) -> str:
        pattern, listing = self._pattern(key), _listing()
        draw = self._draw(pattern)
        trees = pattern.trees[pattern.trees["drawn"]] if draw else pattern.trees
        return self._trees(
            trees,
            draw,
            pattern,
            heading=pattern.name,
            out_of_turn=listing["order"] == "random" and not draw,
            left_out=len(pattern.trees) - len(trees),
        )

    def next_pattern(self) -> ResponseReturnValue:
        listing = _listing()
        if listing["order"] == "random" and listing["check"]:
            key = next_in_turn(self.catalogue, self.ledger.verdicts(), listing["check"])
        else:
            keys = self.catalogue.listed(**listing).index
            following = keys.get_indexer(pd.Index([request.args.get("after", "")]))[0] + 1
            key = next(iter(keys[following:]), None)
        if key is None:
            return redirect(url_for(".patterns", **listing))
        return redirect(url_for(".pattern", key=key, **listing))

    def words(self) -> str:
        return self._trees(
            self.catalogue.suspects.assign(label="", flagged=True), None, heading="Likeliest errors"
        )

    def sentence(self, row: int) -> str:
        """Any word can be judged here: a new governor often means one for another word too."""
        treebank = self.catalogue.treebank
        if row >= len(treebank.words):
            abort(404, "The treebank has no such word.")
        sentence = treebank.sentences.iloc[treebank.numbers("sentence")[row]]
        rows = sentence["start"] + np.arange(sentence["length"])
        trees = pd.DataFrame({"row": rows, "other": treebank.governors[rows]})
        return self._trees(
            trees.assign(layer=None, label="", flagged=True),
            None,
            heading=f"Sentence {sentence['sent_id'] or 'at ' + sentence['file']}",
            chosen=row,
        )

    def go(self) -> ResponseReturnValue:
        row = find_place(self.catalogue.treebank, request.args.get("place", ""))
        return redirect(url_for(".sentence", row=row))

    def judged(self) -> str:
        only_disputed = "disputed" in request.args
        trees = pd.DataFrame(self._judged(only_disputed), columns=["label", "row", "layer"])
        return self._trees(
            trees.sort_values(["label", "row"]).assign(other=-1, flagged=True),
            None,
            heading="Disagreements" if only_disputed else "Your verdicts",
        )

    def save(self) -> ResponseReturnValue:
        key = request.args.get("pattern")
        pattern = self._pattern(key) if key else None
        draw = self._draw(pattern) if pattern else None
        try:
            posted = request.get_json()["verdicts"]
            rows = [item["row"] for item in posted]
            if pattern and draw and set(rows) - set(pattern.trees.query("drawn")["row"]):
                draw = None
            standing = self.ledger.verdicts()
            verdicts = posted_verdicts(self.catalogue, posted, standing, g.reviewer, draw)
        except (AttributeError, KeyError, IndexError, OverflowError, TypeError, ValueError):
            abort(400, "That is not a list of verdicts.")
        self.ledger.record(g.reviewer, verdicts)
        standing = self.ledger.verdicts()
        states = sentence_digests(self.catalogue.treebank, "annotation", np.array(rows, int))
        return [
            opinion_data(standing.get(verdict.word, {}), draw, state)
            for verdict, state in zip(verdicts, states, strict=True)
        ]

    def _judged(self, only_disputed: bool) -> Iterator[tuple[str, int, str | None]]:
        verdicts = self.ledger.verdicts()
        for word, row in self.catalogue.rows_of(verdicts).items():
            own = verdicts[word].get(g.reviewer)
            if only_disputed and (layers := disputed_layers(verdicts[word])):
                label = f"disputed: {', '.join(layers)}"
            elif own and not only_disputed:
                layers = list(own.wrong or own.correct)
                label = f"judged wrong: {', '.join(sorted(layers))}" if own.wrong else "correct"
            else:
                continue
            yield label, row, next((layer for layer in layers if layer in LAYERS), None)

    def _pattern(self, key: str) -> Pattern:
        if key not in self.catalogue.patterns.index:
            abort(404, "The treebank has no such pattern.")
        return self.catalogue.pattern(key)

    def _draw(self, pattern: Pattern) -> Draw | None:
        if _listing()["order"] != "random":
            return None
        return draw_of(self.catalogue, self.ledger.verdicts(), pattern)

    def _trees(
        self,
        trees: pd.DataFrame,
        draw: Draw | None,
        pattern: Pattern | None = None,
        chosen: int | None = None,
        **context: Any,
    ) -> str:
        """`chosen` is the row of the word to open at."""
        shown, paging = _paged(
            trees, int((trees["row"] == chosen).to_numpy().argmax()) if chosen else 0
        )
        positions = pd.Series(np.arange(len(trees))).groupby(trees["label"].to_numpy(), sort=False)
        labels = [
            {"label": label, "size": len(own), "page": int(own.iloc[0]) // PAGE_LENGTH + 1}
            for label, own in positions
        ]
        key, listing = pattern.key if pattern else None, _listing()
        data = page_data(self.catalogue, shown, self.ledger.verdicts(), draw) | {
            "labels": labels,
            "chosen": chosen,
            "reviewer": g.reviewer,
            "inTurn": draw is not None,
            "pattern": key,
            "query": pattern and pattern.query,
            "saveUrl": url_for(".save", pattern=key, **listing),
            "sentenceUrl": url_for(".sentence", row=0).removesuffix("0"),
        }
        return render_template(
            "trees.html", data=data, paging=paging, pattern=pattern, listing=listing, **context
        )


def _listing() -> dict[str, Any]:
    order = request.args.get("order", "probability")
    if order not in ORDERS:
        abort(400, f"Patterns can be sorted by {', '.join(ORDERS)}.")
    return {"order": order, **{name: request.args.get(name, "") for name in ("check", "search")}}


def _paged(table: pd.DataFrame, start: int = 0) -> tuple[pd.DataFrame, dict[str, int]]:
    """The page that was asked for, or else the one that holds position `start`."""
    pages = max(1, -(-len(table) // PAGE_LENGTH))
    page = min(max(1, request.args.get("page", start // PAGE_LENGTH + 1, int)), pages)
    shown = table.iloc[(page - 1) * PAGE_LENGTH : page * PAGE_LENGTH]
    return shown, {"page": page, "pages": pages, "total": len(table)}
