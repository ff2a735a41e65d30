"""What the steps of one run share: the data set's lock and its snapshot."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import dagster as dg

from irisassets.defs import home
from irisassets.defs.failures import impersonal
from irisassets.engine.run import Outcome, Run
from irisassets.engine.store import Store
from irisassets.errors import SetupError
from irisassets.operations import running
from irisassets.operations.progress import Reporter
from irisassets.results import connection
from irisassets.study import settings
from irisassets.study.snapshot import Snapshot


@dataclass
class Caller:
    """Whoever started the run in this process. They see its progress, and get its results or its error."""

    dataset: str
    compute: settings.Compute
    watched: bool
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    error: Exception | None = None


class Session:
    def __init__(self, store: Store, caller: Caller | None) -> None:
        self.store, self.caller = store, caller
        self.held = ExitStack()
        self._run: Run[Snapshot] | None = None

    @contextmanager
    def step(self, context: dg.AssetExecutionContext) -> Iterator[tuple[Run[Snapshot], Reporter]]:
        """The first step takes the snapshot, so that what fails there is its failure. A retry takes a new one."""
        reporter = Reporter(context.log, watched=bool(self.caller and self.caller.watched))
        with impersonal(retry=self.caller is None):  # a caller sees the error, and decides
            try:
                self._run = self._run or self._start(context, reporter)
                yield self._run, reporter
            except Exception as error:
                self._run = None
                self.held.close()
                if self.caller:
                    self.caller.error = error
                raise

    def _start(self, context: dg.AssetExecutionContext, reporter: Reporter) -> Run[Snapshot]:
        if not context.has_partition_key:
            raise SetupError("A run covers one data set. Choose it as the partition.")
        if (name := context.partition_key) not in settings.load(self.store).datasets:
            raise SetupError(
                f"The catalog has no data set {name!r}, and adding a partition does not make one. Add its "
                "images in a terminal with `irisassets add NAME FOLDER`; it then shows here as a partition."
            )
        home.end_abandoned(context.instance, self.store)
        self.held.enter_context(home.alive(self.store, context.run.run_id))
        run = self.held.enter_context(running.started(self.store, name, reporter))
        # So that other clients can query each table as soon as it is published.
        connection.refresh(self.store)
        return run


def session_resource(store: Store, caller: Caller | None) -> dg.ResourceDefinition:
    @dg.resource(
        description=f"The catalog in {store.root}. Its irisassets.toml says what to compute, and where."
    )
    def session() -> Iterator[Session]:
        shared = Session(store, caller)
        with shared.held:
            yield shared

    return session
