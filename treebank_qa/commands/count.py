"""Count a treebank's pairs in a parsebank, and save the counts for --treebank-parsebank."""

import argparse
from pathlib import Path

from treebank_qa.commands import add_treebank
from treebank_qa.errors import InputError, NotApplicable
from treebank_qa.progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_treebank(parser)
    parser.add_argument(
        "parsebank",
        type=Path,
        nargs="+",
        metavar="PARSEBANK",
        help="files or folders of parsed text: plain, gzip or xz",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.npz")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="count on a Dask cluster, like tcp://HOST:8786"
    )


def run(options: argparse.Namespace) -> None:
    import numpy as np

    from treebank_qa.api import read
    from treebank_qa.cluster import connect
    from treebank_qa.parsebank.counts import count_parsebank, own_arcs
    from treebank_qa.parsebank.findings import describe, fault_lines
    from treebank_qa.parsebank.saved import SUFFIX, is_saved, saved_arrays
    from treebank_qa.printing import plain
    from treebank_qa.state.storage import replacing

    if not is_saved(options.out):
        raise InputError(f"{options.out}: the name of saved counts must end in {SUFFIX}")
    treebank = read(options.path)
    try:
        groups = own_arcs(treebank)["group"].to_numpy()
    except NotApplicable as reason:
        raise InputError(f"{treebank.name}: nothing to count: {reason}") from reason
    # The file is opened first, so that hours of counting do not end in "cannot be written".
    with (
        replacing(options.out) as stream,
        connect(options.scheduler) as workers,
        progress_bar() as progress,
    ):
        counts = count_parsebank(treebank, options.parsebank, workers, progress)
        np.savez_compressed(stream, **saved_arrays(counts, groups))  # type: ignore[arg-type]
    met = np.isin(groups, counts.rows["group"]).sum()
    print(f"Read {describe(counts)}.", *map(plain, fault_lines(counts)), sep="\n")
    print(f"They hold the pair and context of {met:,} of the treebank's {len(groups):,} arcs.")
    print(f"Saved as {options.out}; give that to --treebank-parsebank.")
