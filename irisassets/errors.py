"""The things that can go wrong without being a bug."""


class InputError(ValueError):
    """Something the user can mend. The message names the thing, the cause and the way out."""


class Failure(Exception):
    """An algorithm cannot handle this image. The message becomes the row's `failure`."""


class WorkerKilled(Exception):
    """A process was ended from outside. Nothing need be wrong with the input, so another try may succeed."""
