"""Files that stand at the top of a checkout, and inside the package once it is installed."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

SQL = _ROOT / "sql"
WORKSPACE = _ROOT / "workspace.yaml"
DAGSTER_YAML = _ROOT / "dagster_home" / "dagster.yaml"
