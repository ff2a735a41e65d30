"""What each command does and prints. `cli.py` has their options."""

from collections.abc import Callable, Iterable

from irisassets.errors import InputError


def for_each(names: Iterable[str], act: Callable[[str], None]) -> None:
    """What is wrong with one data set does not hold up the others. It is said at the end."""
    troubles = []
    for name in names:
        try:
            act(name)
        except InputError as error:
            troubles.append(f"{name}: {error}")
    if troubles:
        raise InputError("\n".join(troubles))
