"""`edgesat forecast`."""


def forecast() -> None:
    """Not built yet."""
    raise NotImplementedError
