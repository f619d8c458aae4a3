"""What a test may need from outside the checkout."""

import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def need(present, what):
    """Skip where something is absent, except in CI, which must run everything."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def shared(relative):
    need((SHARED / relative).exists(), f"../shared/{relative}")
    return SHARED / relative
