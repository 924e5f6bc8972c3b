"""`treebank-qa review`: find the suspects, give each reviewer a link, and serve."""

import gc
import getpass
import logging
import secrets
import socket
import threading
import unicodedata
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
from waitress.server import create_server

from treebank_qa.cluster import Workers
from treebank_qa.corpus.discovery import find_source
from treebank_qa.corpus.reader import read_treebank
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import InputError, NotApplicable
from treebank_qa.finding.table import pool
from treebank_qa.gate.excusing import Excuses
from treebank_qa.progress import progress_bar
from treebank_qa.review.app import LOOPBACK, MOST_REQUEST_BYTES, create_app
from treebank_qa.review.catalogue import Catalogue
from treebank_qa.state.exceptions import load_exceptions
from treebank_qa.state.journal import journal_path
from treebank_qa.state.settings import Settings, load_settings
from treebank_qa.state.verdicts import Ledger


def serve(
    path: Path,
    reviewers: Sequence[str],
    host: str,
    port: int,
    *,
    seed: int,
    blind: bool,
    open_browser: bool,
) -> None:
    local = host in LOOPBACK
    if not reviewers and not local:
        raise InputError("to serve a team, name each member with --reviewer NAME")
    source = find_source(path)
    settings, ledger = load_settings(source), Ledger(source)
    names = [unicodedata.normalize("NFC", name) for name in reviewers or [_login()]]
    if len({journal_path(ledger.folder, name).name.casefold() for name in names}) < len(names):
        raise InputError("two reviewers have one name, or names that differ only in letter case")
    ledger.verdicts()  # A damaged file is named now, and not after the models have run.
    links = {name: secrets.token_urlsafe(16) for name in names}
    with _listen(host, port) as listener:
        treebank = read_treebank(settings.narrow(source))
        catalogue = None if blind else Catalogue(treebank, _suspects(treebank, settings), seed)
        app = create_app(treebank, catalogue, links, local=local)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = create_server(
            app, sockets=[listener], max_request_body_size=2 * MOST_REQUEST_BYTES
        )
        addresses = {name: f"{_address(listener)}/{secret}/" for name, secret in links.items()}
        for name, address in addresses.items():
            print(f"{name}: {address}")
        if not local:
            print("Send each reviewer their own link. Traffic is not encrypted.")
        print(f"Work is saved at once under {ledger.folder.parent}. Ctrl-C stops.", flush=True)
        if open_browser and len(names) == 1:
            # A text-mode browser would block the server that it waits for.
            opening = (addresses[names[0]],)
            threading.Thread(target=webbrowser.open, args=opening, daemon=True).start()
        gc.freeze()  # Else a full collection now and then holds up an answer.
        server.run()


def _login() -> str:
    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError) as error:
        raise InputError("say who is judging, with --reviewer NAME") from error


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from error


def _address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _suspects(treebank: Treebank, settings: Settings) -> pd.DataFrame:
    """The statistical findings of a run, less those that exceptions cover."""
    from treebank_qa.parsebank.findings import Parsebank
    from treebank_qa.scoring.ranking import analyse

    exceptions, _ = load_exceptions(treebank.source)
    excuses = Excuses(treebank, exceptions)
    with progress_bar() as progress:
        analysis = analyse(treebank, settings.inputs, progress=progress)
        found = dict(analysis.found)
        if settings.parsebank and "parsebank" not in settings.skip_checks:
            with Workers() as workers, suppress(NotApplicable):
                parsebank = Parsebank(treebank, settings.parsebank, workers, progress)
                found["parsebank"] = parsebank.findings(
                    analysis, settings.parsebank_threshold, settings.parsebank_dependency_context
                )
    findings = pool([found[check] for check in found if check not in settings.skip_checks])
    return findings[findings["layer"].isin(settings.layers) & pd.isna(excuses.reasons(findings))]
