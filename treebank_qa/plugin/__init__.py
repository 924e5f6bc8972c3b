"""The pytest entry point. Without `--treebank` it adds its options and does nothing more."""

import pytest

from treebank_qa.plugin import options


def pytest_addoption(parser: pytest.Parser) -> None:
    options.add_options(parser)


@pytest.hookimpl(tryfirst=True)  # Before pytest settles where its cache goes.
def pytest_configure(config: pytest.Config) -> None:
    if options.wanted(config):
        # Pytest would recompile a plugin's whole package for its asserts, which numba cannot take.
        getattr(config.pluginmanager.rewrite_hook, "_must_rewrite", set()).discard("treebank_qa")
        from treebank_qa.plugin.configuration import configure

        configure(config)
