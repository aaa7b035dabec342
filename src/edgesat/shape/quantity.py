"""What a sample holds, which results record for their sentences and plots."""

from typing import Literal

from edgesat.network import Data, Values

Quantity = Literal["degree", "value"]


def quantity_of(data: Data) -> Quantity:
    return "value" if isinstance(data, Values) else "degree"
