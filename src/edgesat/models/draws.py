"""A model whose parameters are uncertain."""

from dataclasses import dataclass

from edgesat.engine.model import Model
from edgesat.engine.workspace import Growth
from edgesat.support.parallel import Progress


@dataclass(frozen=True, kw_only=True)
class Draws(Model):
    """Each network comes from one of `models`, at random. All have the same size."""

    models: tuple[Model, ...]

    @property
    def label(self) -> str:
        return f"one of {len(self.models)} draws of a fitted {type(self.models[0]).__name__}"

    @property
    def is_ordered(self) -> bool:
        return all(model.is_ordered for model in self.models)

    @property
    def fewest_nodes(self) -> int:
        return self.models[0].fewest_nodes

    def expected_edges(self, n: int) -> float:
        return self.models[0].expected_edges(n)

    def simulate(self, n: int, key: int, progress: Progress | None = None) -> Growth:
        return self.models[key % len(self.models)].simulate(n, key, progress)
