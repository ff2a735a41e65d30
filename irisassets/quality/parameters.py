"""Trained parameters that belong to others: read from a folder, or downloaded into it once."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from irisassets.errors import InputError

TIMEOUT = 5  # seconds of silence after which a download is given up


def folder() -> Path:
    """`$IRISASSETS_MODELS`, or else the user's cache."""
    if chosen := os.environ.get("IRISASSETS_MODELS"):
        return Path(chosen).expanduser()
    import pooch

    return Path(pooch.os_cache("irisassets"))


@dataclass(frozen=True)
class ParameterFile:
    name: str
    url: str
    sha256: str

    def read(self) -> bytes:
        """The checked content. Never uses the network."""
        try:
            content = (folder() / self.name).read_bytes()
        except OSError as error:
            raise self._unavailable(f"cannot be read ({error.strerror})") from error
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise self._unavailable("has the wrong SHA-256")
        return content

    def download(self) -> None:
        """Fetch the file, unless the folder holds it already."""
        with suppress(InputError):
            self.read()
            return
        import pooch

        try:
            downloader = pooch.HTTPDownloader(timeout=TIMEOUT)
            pooch.retrieve(self.url, self.sha256, self.name, folder(), downloader=downloader)
        except ValueError as error:
            raise self._unavailable("was downloaded, but had the wrong SHA-256") from error
        except OSError as error:
            raise self._unavailable(f"could not be downloaded ({type(error).__name__})") from error

    def _unavailable(self, cause: str) -> InputError:
        return InputError(
            f"{folder() / self.name} {cause}. Save {self.url} under that name, "
            "or set IRISASSETS_MODELS to a folder that holds it."
        )
