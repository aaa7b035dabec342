"""Arrays as NumPy, SciPy and MATLAB save them. Nothing in a file is run."""

import io
import warnings
from typing import Any

import numpy as np

from edgesat.errors import InputError

NUMPY, SPARSE, MATLAB = b"\x93NUMPY", "format.npy", (b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT")


def read_array(content: bytes, file: str, variable: str | None) -> tuple[Any, list[str]]:
    """The array in a file, with any note. Of MATLAB's, the named one or the only square one."""
    import scipy.io
    import scipy.sparse

    try:
        with warnings.catch_warnings(action="ignore"):
            if not content.startswith(MATLAB):
                load: Any = np.load if content.startswith(NUMPY) else scipy.sparse.load_npz
                return load(io.BytesIO(content)), []
            saved = scipy.io.loadmat(io.BytesIO(content))  # type: ignore[arg-type]
    except NotImplementedError:
        raise InputError("it is in MATLAB's format 7.3; save it with -v7") from None
    except Exception as error:  # These parsers raise whatever they meet in a damaged file.
        raise InputError(f"the array is damaged, or holds more than numbers: {error}") from error
    arrays = {k: x for k, x in saved.items() if hasattr(x, "dtype") and x.dtype.kind in "biuf"}
    square = [name for name, x in arrays.items() if x.shape == x.shape[:1] * 2 != (1, 1)]
    chosen = [variable] if variable else square or list(arrays)
    if len(chosen) != 1 or chosen[0] not in arrays:
        advice = f'; name one after the file, as in "{file}#{max(square or arrays, default="A")}"'
        raise InputError(f"its arrays of numbers are: {', '.join(arrays) or 'none'}{advice}")
    array = arrays[chosen[0]]
    # MATLAB has no flat arrays.
    return array.ravel() if 1 in array.shape else array, [f"Took the variable {chosen[0]}."]
