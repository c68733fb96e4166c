"""Ask git about a folder, where git is installed."""

import os
import subprocess
from pathlib import Path

# Inside a hook these name the repository that is committing, whichever folder is asked about.
REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def ask_git(folder: Path, *arguments: str) -> str | None:
    """Its answer; None where it has none."""
    environment = {k: v for k, v in os.environ.items() if k not in REPOSITORY_VARIABLES}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, capture_output=True, check=False
        )
    except FileNotFoundError:
        return None
    return os.fsdecode(done.stdout).removesuffix("\n") if done.returncode == 0 else None
