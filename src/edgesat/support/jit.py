"""The one way in which kernels are compiled."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# Inside kernels, where NumPy's static types do not describe what Numba does.
Array = Any
Word = Any


def kernel(function: Function) -> Function:
    """Compile a serial kernel that releases the GIL, cached on disk where that is possible."""
    return _compile(function)


def lean_kernel(function: Function) -> Function:
    """Compile a kernel that allocates nothing, without reference counts on its arrays.

    Numba otherwise counts references, atomically, at each inlined call in a hot loop.
    """
    return _compile(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Compile a small helper into the kernels that call it."""
    return cast(Function, numba.njit(function, inline="always", error_model="numpy"))


def part(function: Function) -> Function:
    """Compile a part of a kernel, which allocates nothing and cannot be called from Python.

    It is typed once and then inlined by LLVM, which is far quicker to compile than `inlined`.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(function, _nrt=False, error_model="numpy", **options))


def _count_bits(context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.types.int64(numba.types.uint64), generate


count_bits = intrinsic(_count_bits)


def _compile(function: Function, **options: bool) -> Function:
    # Numba's cache misses edits to a callee in another file, so its name says what they held.
    digests = sorted(map(_digest, _source_files(function)))
    function.__qualname__ += "_" + hashlib.sha256(b"".join(digests)).hexdigest()[:8]
    options |= {"nogil": True, "no_cfunc_wrapper": True}
    compile_with = partial(numba.njit, function, error_model="numpy", **options)
    try:
        return cast(Function, compile_with(cache=True))
    except RuntimeError:  # A read-only install with no writable cache folder.
        return cast(Function, compile_with())


def _source_files(function: Callable[..., Any]) -> set[str]:
    found = [function]
    for caller in found:
        for name in caller.__code__.co_names:
            named = caller.__globals__.get(name)
            if isinstance(named, numba.core.dispatcher.Dispatcher) and named.py_func not in found:
                found.append(named.py_func)
    return {each.__code__.co_filename for each in found}


@cache
def _digest(file: str) -> bytes:
    return hashlib.sha256(Path(file).read_bytes()).digest()
