"""How a run reports: lines in its log, and a bar with the time left when it has a terminal."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

LOG_SECONDS = 15.0


class Reporter:
    def __init__(self, log: logging.Logger, terminal: bool) -> None:
        self.log = log
        self.console = Console(stderr=True, quiet=not terminal, markup=False, highlight=False, soft_wrap=True)

    def say(self, text: str) -> None:
        self.log.warning(text)
        self.console.print(text)

    def finished(self, table: str, rows: int, computed: int) -> None:
        self.console.print(f"  {table:<20} {rows:>13,} rows {computed:>13,} computed")

    @contextmanager
    def table(self, name: str) -> Iterator[Callable[[int, int], None]]:
        """Gives a function to call with the rows done and the rows to do."""
        started = logged = time.monotonic()
        columns = TextColumn(f"  {name:<20}"), BarColumn(), TextColumn("{task.description}")
        with Progress(
            *columns, console=self.console, transient=True, disable=not self.console.is_terminal
        ) as bar:
            task = bar.add_task("", total=None)

            def update(done: int, total: int) -> None:
                nonlocal logged
                now = time.monotonic()
                text = f"{done:,} of {total:,} rows"
                if done:
                    text += f", {timedelta(seconds=round((now - started) * (total - done) / done))} left"
                bar.update(task, completed=done, total=total, description=text)
                if not done or now - logged > LOG_SECONDS:
                    self.log.info(f"{name}: {text}")
                    if done and not self.console.is_terminal:
                        self.console.print(f"  {name:<20} {text}")
                    logged = now

            yield update
