"""Starting groundwell's own helper processes."""

import sys


def module_command(module: str, *arguments: str) -> list[str]:
    """-P keeps the working directory off the import path: it may be a stranger's folder of Python files."""
    return [sys.executable, "-P", "-m", module, *arguments]
