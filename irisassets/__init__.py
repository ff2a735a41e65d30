"""A data catalog for iris biometrics."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from irisassets.database.reader import Catalog

__all__ = ["Catalog"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `irisassets --help` and worker processes start quickly.
    if name == "Catalog":
        from irisassets.database.reader import Catalog

        return Catalog
    raise AttributeError(f"module 'irisassets' has no attribute {name!r}")
