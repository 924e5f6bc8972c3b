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
from pathlib import Path

from waitress.server import create_server

from treebank_qa.corpus.discovery import find_source
from treebank_qa.corpus.reader import read_treebank
from treebank_qa.engine.checking import checked
from treebank_qa.engine.checks import Check
from treebank_qa.engine.options import Options
from treebank_qa.engine.plan import make_plan
from treebank_qa.errors import InputError
from treebank_qa.gate.limits import CLEARED
from treebank_qa.progress import progress_bar
from treebank_qa.review.app import LOOPBACK, MOST_REQUEST_BYTES, create_app
from treebank_qa.review.catalogue import Catalogue
from treebank_qa.state.journal import journal_path
from treebank_qa.state.settings import load_settings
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
        catalogue = None if blind else _catalogue(path, seed)
        treebank = catalogue.treebank if catalogue else read_treebank(settings.narrow(source))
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


def _catalogue(path: Path, seed: int) -> Catalogue:
    """Of the findings of the models and the parsebank, less those that exceptions cover."""
    plan = make_plan(Options([str(path)]), Path.cwd(), compares=False)
    with checked(plan, plan.targets[0], _is_listed, progress_bar) as (_, outcome, _):
        if crashed := [check.reason for check in outcome.checks if check.state == "error"]:
            raise InputError(crashed[0])
    found, layers = outcome.findings, plan.targets[0].settings.layers
    wanted = found["layer"].isin(layers) & (found["reason"].isna() | (found["reason"] == CLEARED))
    nuclei = outcome.analysis.nuclei if outcome.analysis else {}
    return Catalogue(outcome.treebank, found[wanted], nuclei, seed)


def _is_listed(check: Check) -> bool:
    return check.statistical and check.name != "sisters"
