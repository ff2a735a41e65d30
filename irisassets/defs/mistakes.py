"""Showing a mistake of the user's in the UI as its message alone."""

from collections.abc import Iterator
from contextlib import contextmanager

from dagster._core.errors import DagsterUserCodeProcessError
from dagster_shared.error import SerializableErrorInfo

from irisassets.errors import InputError


class Mistake(DagsterUserCodeProcessError):
    """Dagster puts any other error below one of its own, each with a stack trace. This one it shows as given."""

    def __init__(self, error: InputError) -> None:
        shown = SerializableErrorInfo(message=str(error), stack=[], cls_name=type(error).__name__)
        super().__init__(str(error), user_code_process_error_infos=[shown])  # type: ignore[no-untyped-call]
        self.error = error


@contextmanager
def plainly() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise Mistake(error) from None
