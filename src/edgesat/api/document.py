"""What every verb's result can become: JSON, or a page."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import msgspec

from edgesat.io.output import REPORT, Kind, PathLike, write_result
from edgesat.support.display import Shown


class Document(Shown, ABC):
    """A result that is saved as a file of the kind `_saved_as`."""

    _saved_as: ClassVar[Kind]

    @abstractmethod
    def _content(self) -> object:
        """The plain values that its JSON holds."""

    @abstractmethod
    def _page(self) -> str:
        """Its report."""

    def to_json(self) -> str:
        """Strict JSON, as the command prints it with ``--json``."""
        return msgspec.json.encode(self._content()).decode()

    def to_dict(self) -> dict[str, Any]:
        """The same as `to_json`, as dictionaries and lists."""
        return msgspec.json.decode(self.to_json(), type=dict[str, Any])

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the JSON. Only a saved result of the same kind is replaced, unless by `force`."""
        write_result(path, self.to_json() + "\n", self._saved_as, force=force)

    def report(self, path: PathLike, *, force: bool = False) -> None:
        """Write a self-contained HTML page. Only a report is replaced, unless by `force`."""
        write_result(path, self._page(), REPORT, force=force)
