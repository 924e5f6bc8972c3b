"""Which treebanks and files a run has, where that depends on its reference."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from treebank_qa.corpus.discovery import Source, files_below, pooled
from treebank_qa.gate import git
from treebank_qa.gate.earlier import Since, lost_members
from treebank_qa.gate.pending import lost_treebank
from treebank_qa.state.baseline import load_baseline
from treebank_qa.state.exceptions import load_exceptions
from treebank_qa.state.excused_changes import ExcusedKeys


def lost_treebanks(release: Path, sources: Sequence[Source], since: Since) -> dict[Source, bool]:
    """Each with whether its removal is excused. It has the release's folder, and no files."""
    lost = [Source(name, release, ()) for name in lost_members(release, sources, since)]
    if not lost:
        return {}
    excused_keys = ExcusedKeys(lost[0], load_exceptions(lost[0])[1])
    return {
        source: bool(excused_keys.reasons(lost_treebank(source.name).keys)[0]) for source in lost
    }


def tracked(source: Source) -> Source:
    """With only the files that the next commit will have."""
    if not source.whole_folder:
        return source
    in_index = git.in_index(source.folder)
    return replace(source, files=pooled(f for f in files_below(source.folder) if f in in_index))


def as_in_version_1(source: Source) -> Source:
    """Version 1 left out the subfolders beside a folder's own files, so its baseline lacks them."""
    own = tuple(file for file in source.files if "/" not in file)
    if not 0 < len(own) < len(source.files) or not (baseline := load_baseline(source)):
        return source
    sentences = baseline.sentences
    is_version_1 = len(sentences) and (sentences["words"] == "").all()
    has_subfolders = sentences["file"].str.contains("/").any()
    return replace(source, files=own) if is_version_1 and not has_subfolders else source
