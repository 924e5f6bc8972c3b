"""The pytest entry point. Without `--treebank` it adds its options and does nothing more."""

import pytest

from treebank_qa.engine.options import add_options

_PARSER = pytest.StashKey[pytest.Parser]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(
        parser.getgroup("treebank-qa", "finding annotation errors in CoNLL-U treebanks").addoption
    )


def pytest_load_initial_conftests(early_config: pytest.Config, parser: pytest.Parser) -> None:
    early_config.stash[_PARSER] = parser


@pytest.hookimpl(tryfirst=True)  # Before pytest settles where its cache goes.
def pytest_configure(config: pytest.Config) -> None:
    given = [
        name for name, value in vars(config.option).items() if name.startswith("treebank") and value
    ]
    if given and "treebank" not in given:
        raise pytest.UsageError(f"--{given[0].replace('_', '-')} needs --treebank PATH")
    if given and not config.option.help:
        # Pytest would recompile this whole package for its asserts, and has no public way to stop.
        getattr(config.pluginmanager.rewrite_hook, "_must_rewrite", set()).discard("treebank_qa")
        from treebank_qa.plugin.configuration import configure

        configure(config, config.stash.get(_PARSER, None))
