"""Tests that need a program skip where it is missing, but fail in CI."""

import os
import shutil

import pytest


def missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not installed, and CI must not skip its tests")
    pytest.skip(f"{what} is not installed")


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or missing(names[0])
