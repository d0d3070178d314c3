"""Plain Python models of the algorithms, written from their specifications.

Each family's module has a dictionary `MODELS` of `Model`s by algorithm name.
"""

import pkgutil
from functools import cache
from importlib import import_module


@cache
def model(name):
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        models = getattr(import_module(module.name), "MODELS", {})
        if name in models:
            return models[name]
    raise KeyError(name)
