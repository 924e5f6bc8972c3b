"""The web application: who may reach it, and what every page shares."""

import re
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, Response, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug.exceptions import HTTPException, UnprocessableEntity

from treebank_qa import reporting
from treebank_qa.corpus.discovery import Source
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import InputError
from treebank_qa.printing import plain
from treebank_qa.reporting.html_page import FILTERS
from treebank_qa.review.blind import blind_pages
from treebank_qa.review.catalogue import Catalogue
from treebank_qa.review.judging import Judging
from treebank_qa.state.verdicts import Ledger

LOOPBACK = ("127.0.0.1", "localhost", "::1")
MOST_REQUEST_BYTES = 2**20

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src data:; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",  # The secret is in the address.
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # Or the Back button would show verdicts as they once were.
}


def create_app(
    treebank: Treebank, catalogue: Catalogue | None, links: Mapping[str, str], *, local: bool
) -> Flask:
    """`links` gives each reviewer's secret. With no catalogue there is only blind annotation."""
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MOST_REQUEST_BYTES
    app.jinja_env.loader = ChoiceLoader(
        [PackageLoader(package) for package in ("treebank_qa.review", reporting.__name__)]
    )
    app.jinja_env.filters.update(FILTERS)
    shared = Path(reporting.__file__).with_name("static")
    app.register_blueprint(Blueprint("shared", __name__, shared, "/shared"))
    app.register_blueprint(blind_pages(treebank), url_prefix="/<secret>")
    if catalogue:
        judging = Judging(catalogue, Ledger(treebank.source))
        app.register_blueprint(judging.blueprint(), url_prefix="/<secret>")
    else:
        app.add_url_rule("/<secret>/", "home", lambda: redirect(url_for("blind.samples")))
    _guard(app, links, local)
    as_read = _versions(treebank.source)

    @app.context_processor
    def about() -> dict[str, Any]:
        changed = "reviewer" in g and _versions(treebank.source) != as_read
        return {"name": plain(treebank.name), "judging": bool(catalogue), "changed": changed}

    @app.errorhandler(HTTPException)
    @app.errorhandler(InputError)
    def explain(error: HTTPException | InputError) -> ResponseReturnValue:
        if isinstance(error, InputError):
            error = UnprocessableEntity(str(error))
        cause, status = error.description, error.code or 500
        if request.method == "POST":
            return {"error": cause}, status
        return render_template("refusal.html", cause=cause), status

    return app


def _guard(app: Flask, links: Mapping[str, str], local: bool) -> None:
    """A secret in the path, unlike a cookie, is never sent along by another site's page."""

    @app.url_value_preprocessor
    def admit(endpoint: str | None, values: dict[str, Any] | None) -> None:
        # Another site can point its own name at this machine, but cannot hide that name.
        if local and re.sub(r":\d+$", "", request.host).strip("[]") not in LOOPBACK:
            abort(403, "This server answers only under the name of this machine's loopback.")
        if request.origin and request.origin.partition("://")[2] != request.host:
            abort(403, "Other web pages may not use this server.")
        if endpoint in ("static", "shared.static"):
            return
        offered = (values or {}).pop("secret", None) or request.path.split("/")[1]
        for reviewer, secret in links.items():
            if secrets.compare_digest(offered.encode(), secret.encode()):
                g.reviewer = reviewer
                return
        abort(403, "Open the link that `treebank-qa review` printed. Each start gives new links.")

    @app.url_defaults
    def keep_secret(endpoint: str, values: dict[str, Any]) -> None:
        if app.url_map.is_endpoint_expecting(endpoint, "secret"):
            values["secret"] = links[g.reviewer]

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _versions(source: Source) -> list[int | None]:
    paths = [source.folder / file for file in source.files]
    return [path.stat().st_mtime_ns if path.exists() else None for path in paths]
