"""The public verbs on history."""

from edgesat.history.paper_rule import HistoryFit as HistoryFit
from edgesat.history.paper_rule import fit_history as fit_history
