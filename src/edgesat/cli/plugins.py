"""Models from a user's own Python file."""

import runpy
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from edgesat.engine.model import Model
from edgesat.errors import ParameterError
from edgesat.models.catalogue import FAMILIES, choose_families


def with_plugins(models: str | None, plugins: Sequence[Path]) -> list[str | Model]:
    """The built-in models named, and every model that the plugins hold in a variable."""
    own = [model for plugin in plugins for model in _models_in(plugin)]
    names = {getattr(model, "name", None) for model in own}
    named = list(FAMILIES) if models is None else [name.strip() for name in models.split(",")]
    chosen: list[str | Model] = [
        *(name for name in named if name not in names or name in FAMILIES),
        *own,
    ]
    choose_families(chosen)  # Refuse a wrong name before any data are read.
    return chosen


def _models_in(plugin: Path) -> list[Model]:
    path = plugin.expanduser().resolve()
    # Last, so that a file beside the plugin cannot stand in for a library that we import later.
    sys.path.append(str(path.parent))
    try:
        with redirect_stdout(sys.stderr):
            variables = runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        raise ParameterError(f"{plugin} failed to run: {type(error).__name__}: {error}") from error
    values = [
        each
        for value in variables.values()
        for each in (value if isinstance(value, list | tuple) else [value])
    ]
    models = {id(value): value for value in values if isinstance(value, Model)}
    if not models:
        raise ParameterError(f"{plugin} holds no model: add mine = edgesat.custom_model(...)")
    return list(models.values())
