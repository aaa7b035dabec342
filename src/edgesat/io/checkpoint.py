"""Finished pieces of a long job, saved so that the job can resume."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import msgspec

from edgesat._version import __version__
from edgesat.errors import OutputError
from edgesat.io.output import PathLike, whole_file
from edgesat.support.seeds import RNGLike, resolve_seed

Piece = TypeVar("Piece")


class Checkpoint:
    """Stores pieces by key, apart from those of any other settings, seed or version.

    Settings, keys and pieces are anything that msgspec can write as JSON. Without a `folder`,
    nothing is stored. The job must use `seed`: without `rng` one is drawn and stored, so that a
    resumed job goes on with the same one.
    """

    def __init__(
        self, folder: PathLike | None, settings: Mapping[str, object], *, rng: RNGLike = None
    ) -> None:
        self._folder = None if folder is None else Path(folder)
        self._job: tuple[object, ...] = (__version__, settings)
        stored = self.load("seed", int) if rng is None else None
        self.seed = resolve_seed(rng if stored is None else stored)
        if stored is None:
            # A given seed is never read back, but saving it finds an unusable folder at once.
            self.save("seed" if rng is None else "given seed", self.seed)
        self._job += (self.seed,)

    def load(self, key: object, kind: type[Piece]) -> Piece | None:
        """Return the piece saved under `key`, or None if there is no readable one."""
        if self._folder is None:
            return None
        try:
            return msgspec.json.decode((self._folder / self._name(key)).read_bytes(), type=kind)
        except (OSError, ValueError):
            return None

    def save(self, key: object, piece: object) -> None:
        """Save `piece` whole, or raise OutputError and leave the other pieces as they were."""
        if self._folder is None:
            return
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with whole_file(self._folder / self._name(key)) as temporary:
                temporary.write_bytes(msgspec.json.encode(piece))
        except OSError as error:
            cause = error.__cause__ if isinstance(error.__cause__, OSError) else error
            raise OutputError(
                f"cannot save finished work in {self._folder}: {cause.strerror or cause}. "
                "What was saved before is kept, and the same command resumes from there"
            ) from error

    def _name(self, key: object) -> str:
        identity = msgspec.json.encode([self._job, key], order="sorted")
        return f"{hashlib.sha256(identity).hexdigest()[:32]}.json"
