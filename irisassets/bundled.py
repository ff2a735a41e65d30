"""Files that stand at the top of a checkout, and inside the package once it is installed."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_ROOT = PACKAGE / "files" if (PACKAGE / "files").is_dir() else PACKAGE.parent

SQL = _ROOT / "sql"
WORKSPACE = _ROOT / "workspace.yaml"
DAGSTER_YAML = _ROOT / "dagster_home" / "dagster.yaml"
