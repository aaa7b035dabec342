"""A fit's result, which can plot, save and report itself."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from edgesat.answers import MechanismAnswer
from edgesat.api.attributes import Named, read_named
from edgesat.api.document import Document
from edgesat.engine.grow import surrogate
from edgesat.engine.model import Model
from edgesat.errors import ParameterError
from edgesat.findings import Findings
from edgesat.io.output import FIT, PathLike
from edgesat.models.catalogue import FAMILIES, ModelsLike, choose_families, mechanisms_named
from edgesat.models.family import Family
from edgesat.network import Data, Network, with_origin
from edgesat.report.attributes.text import sentences
from edgesat.report.degree_plots import plot_survival
from edgesat.report.style import Axes, Figure
from edgesat.report.terminal import summarise
from edgesat.report.wording import ANSWERS, outcome
from edgesat.snapshot.attributes.result import AttributeAnswers
from edgesat.snapshot.attributes.surrogates import relinked
from edgesat.snapshot.model_fit import ModelFit
from edgesat.support.checks import whole_number
from edgesat.support.seeds import RNGLike, resolve_seed
from edgesat.support.stored import load_stored


@dataclass(frozen=True)
class FitResult(Document):
    """What `fit` found. `findings` holds all of it, under the names that `to_dict` uses."""

    findings: Findings
    families: tuple[Family, ...] = field(default=(), compare=False)
    data: Data | None = field(default=None, compare=False, repr=False)
    _saved_as = FIT

    @property
    def verdict(self) -> str:
        """A few plain sentences."""
        return self.findings.verdict

    @property
    def best_model(self) -> str | None:
        """The name of the simplest model that is not rejected."""
        return self.findings.best_model

    @property
    def models(self) -> dict[str, ModelFit]:
        """Each model's parameters and test, simplest first."""
        return self.findings.models

    @property
    def mechanisms(self) -> dict[str, MechanismAnswer]:
        """For each mechanism, whether it is needed, why, and its effect."""
        return self.findings.mechanisms

    @property
    def attributes(self) -> dict[str, AttributeAnswers]:
        """Homophily and sociality for each named attribute, and ``distance`` for a position."""
        return self.findings.attributes

    @property
    def explanations(self) -> tuple[tuple[str, ...], ...]:
        """The set of mechanisms that are probably all at work, if there is one."""
        return self.findings.explanations

    @property
    def either(self) -> tuple[tuple[str, ...], ...]:
        """Groups of mechanisms of which at least one is needed."""
        return self.findings.either

    def odds(self, one: str, other: str) -> float:
        """The odds of mechanism `one` without `other`, against `other` without `one`.

        They are from the finished network, and are given up to 1,000 to 1 either way. Like each
        `probability`, they mean little where the composed model is rejected.
        """
        odds = self.findings.odds
        if not odds:
            raise ParameterError("this fit holds no odds: they need a fit of the composed model")
        names = mechanisms_named(one, odds) + mechanisms_named(other, odds)
        return odds[names[0]][names[1]]

    @property
    def headline(self) -> str:
        return self.verdict

    def _rows(self) -> Iterator[tuple[str, str]]:
        for name, answer in self.mechanisms.items():
            yield name, f"{ANSWERS[answer.needed]}. {answer.reason}"
        for name, found in self.attributes.items():
            yield name, " ".join(sentences(name, found))
        for name, fit in self.models.items():
            yield f"{name} model", f"{outcome(self.findings, name)}, p-value {fit.written_p_value}"

    def __str__(self) -> str:
        return self.summary()

    def summary(self, *, details: bool = False) -> str:
        """The text that ``edgesat fit`` prints: one screen, or with all the `details`."""
        return summarise(self.findings, details=details)

    def _content(self) -> Findings:
        return self.findings

    def _page(self) -> str:
        from edgesat.report.page import render_report

        return render_report(self.findings)

    def plot(self, ax: Axes | None = None, *, model: str | None = None, **style: Any) -> Axes:
        """Draw the survival function in the band of `model`: the best, or else the closest."""
        return plot_survival(self.findings, model=model, ax=ax, **style)

    def figure(self) -> Figure:
        """Draw the degrees against the model shown, and the mechanisms where some mix fits."""
        from edgesat.report.page import draw_fit

        return draw_fit(self.findings)

    def fitted_model(self, model: str | None = None) -> Model:
        """A model at its point estimate, for `grow` or `ensemble`: by default, the one shown."""
        name = self._name(model)
        return self._family(name).build(**self.models[name].settings)

    def _family(self, name: str) -> Family:
        family = (FAMILIES | {each.name: each for each in self.families}).get(name)
        if family is None:
            raise ParameterError(
                f"a saved fit does not hold the code of the {name} model: "
                "give it again, as load(path, models=[...])"
            )
        return family

    def sample(self, count: int, *, model: str | None = None, rng: RNGLike = None) -> list[Network]:
        """Grow `count` surrogate networks of the data's size from a fitted model.

        `model` is by default the simplest that fits and agrees with the answers, or else the
        closest. Those of a rejected model are not like the data, as their ``origin.notes`` say.
        Where a history gave the answers, they follow its rule unless a `model` is named.
        Where attributes were named, they are instead the same nodes, with their names, attributes
        and degrees, relinked with as much homophily and as many triangles.
        Without `rng`, they follow from the fit's own seed.
        """
        count, history = whole_number("count", count, least=0), self.findings.history
        seed = self.findings.provenance.seed if rng is None else resolve_seed(rng)
        if model is None and self.attributes:
            if not isinstance(self.data, Network):
                raise ParameterError(
                    "this fit does not hold the nodes, which its surrogates keep: fit that one "
                    "network again, or name a model for surrogates without attributes"
                )
            options: Named = self.findings.provenance.options
            chosen = read_named(self.data, options)[1]
            closes = "closure" not in options.get("without", ())
            return [relinked(self.data, chosen, closes, seed, index) for index in range(count)]
        if model is None and history and history.growth:
            from edgesat.history.growth import grow_surrogate

            return [grow_surrogate(history.growth, seed, index) for index in range(count)]
        name = self._name(model)
        fit, grower = self.models[name], self.models[name].grower(self._family(name))
        notes = (f"The {name} model was rejected for the data.",) if fit.rejected else ()
        source = f"a surrogate of the {name} model"
        networks = (surrogate(grower, fit.nodes, seed, index) for index in range(count))
        return [with_origin(one, source=source, notes=notes) for one in networks]

    def _name(self, model: str | None) -> str:
        name = model or self.findings.shown_model
        if name is None:
            raise ParameterError("no growth model was fitted to these data")
        if name not in self.models:
            raise ParameterError(f"{name!r} is not among the fitted: {', '.join(self.models)}")
        return name


def load(path: PathLike, *, models: ModelsLike = None) -> FitResult:
    """Read a fit that `FitResult.save`, ``--save`` or ``--json`` wrote. It never runs code.

    A fit holds a custom model's results, but not its generator. Give that in `models`, as to
    `fit`, to grow surrogates from it.

    Raises
    ------
    InputError
        If the file is not a saved fit, or comes from a later version of edgesat.
    """
    findings = load_stored(
        path,
        Findings,
        key="schema",
        noun="saved fit",
        migrations=[_from_schema_1, _from_schema_2],
        check=lambda found: FitResult(found).summary(details=True),
    )
    return FitResult(findings, families=tuple(choose_families(models)))


def _from_schema_1(saved: dict[str, Any]) -> dict[str, Any]:
    """Its models did not yet describe themselves. All else that is new has a default."""
    for name, fit in saved["models"].items():
        family = FAMILIES[name]
        fit |= {
            "phrase": family.phrase,
            "meanings": {key: family.meanings[key] for key in fit["parameters"]},
        }
    return saved


def _from_schema_2(saved: dict[str, Any]) -> dict[str, Any]:
    """It always showed the best model, or else the closest. All else that is new has a default."""
    return saved | {"shown_model": saved["best_model"] or saved["closest_model"]}
