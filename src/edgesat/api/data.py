"""The public verbs on data."""

from edgesat.engine.rewire import rewire as rewire
from edgesat.measure.description import describe as describe
from edgesat.measure.saturation import node_saturation as node_saturation
from edgesat.measure.saturation import saturation_by_degree as saturation_by_degree
