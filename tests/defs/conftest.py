"""Dagster in this process, without what takes seconds: worker processes, the report's charts and the views."""

from contextlib import contextmanager

import pytest

from irisassets.defs import home
from irisassets.engine import workers
from irisassets.engine.run import Run
from irisassets.render import drawing, summary, view_assets
from irisassets.study import settings
from tests import support
from tests.support import NAME


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(workers, "start", support.no_workers)
    monkeypatch.setattr(view_assets, "assets", dict)
    monkeypatch.setattr(drawing, "panels", lambda _: {})
    monkeypatch.setattr(summary, "plots_as_markdown", lambda _: "")


@pytest.fixture
def instance(store, quick):
    with home.opened(store) as instance:
        yield instance


@contextmanager
def stop_at(table, error):
    """Runs meet this error when they come to that table."""
    materialise = Run.materialise

    def or_raise(run, current, *rest):
        if current is table:
            raise error
        return materialise(run, current, *rest)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Run, "materialise", or_raise)
        yield


def add_twin(store, name, **changes):
    """Another data set like the first."""
    with settings.editing(store) as document:
        document["datasets"][name] = document["datasets"][NAME].unwrap() | changes
