"""What is on the disk, whatever SQLite says."""

import subprocess
from pathlib import Path


def sqlite_bytes(path):
    """The database file and its log. Read by another process, since this one would drop its own locks."""
    return subprocess.check_output(["cat", *(name for name in (path, f"{path}-wal") if Path(name).exists())])
