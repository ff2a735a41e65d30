import pytest


@pytest.fixture
def tree(tmp_path):
    """Make a folder of empty files: a survey reads names only."""

    def make(name, paths):
        folder = tmp_path / name
        folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).touch()
        return folder

    return make
