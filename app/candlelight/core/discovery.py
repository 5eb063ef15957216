"""Finds a package's modules, so that a new task, model, format or route needs only its own file."""

import importlib
import pkgutil
from typing import Any


def collect(package: str, attribute: str) -> dict[str, Any]:
    """`attribute` of each module in `package` that defines it, by module name."""
    names = (found.name for found in pkgutil.iter_modules(importlib.import_module(package).__path__))
    modules = {name: importlib.import_module(f"{package}.{name}") for name in sorted(names)}
    return {
        name: getattr(module, attribute) for name, module in modules.items() if hasattr(module, attribute)
    }
