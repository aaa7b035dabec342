"""The public verbs on evidence."""

from edgesat.evidence.hump import assess_hump as assess_hump
from edgesat.evidence.hump import ensemble_hump as ensemble_hump
from edgesat.evidence.superposition import fit_superposition as fit_superposition
from edgesat.evidence.tail import fit_tail as fit_tail
