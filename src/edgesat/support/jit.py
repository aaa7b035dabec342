"""The one way in which kernels are compiled."""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, serialize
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
    return _jit(function, inline="always")


def part(function: Function) -> Function:
    """Compile a part of a kernel, which allocates nothing and cannot be called from Python.

    It is typed once and then inlined by LLVM, which is far quicker to compile than `inlined`.
    """
    return _jit(
        function, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True
    )


def _count_bits(context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.types.int64(numba.types.uint64), generate


count_bits = intrinsic(_count_bits)


def _jit(function: Function, **options: object) -> Function:
    _digest(function.__code__.co_filename)  # Now, since the file may be edited while we run.
    return cast(Function, numba.njit(function, error_model="numpy", **options))


def _compile(function: Function, **options: bool) -> Function:
    compiled: Any = _jit(function, nogil=True, no_cfunc_wrapper=True, **options)
    with suppress(RuntimeError):  # A read-only install with no writable cache folder.
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


class _Sealed(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Compiled code, sealed with a digest of itself and of all that it was compiled from.

    Numba itself misses damage, and edits to a callee or a constant in another file.
    """

    def __init__(self, function: FunctionType) -> None:
        super().__init__(function)
        self.function = function

    def seal(self, code: bytes) -> bytes:
        return hashlib.sha256(b"".join([code, *_ingredients(self.function, set())])).digest()

    def reduce(self, result: Any) -> tuple[bytes, bytes]:
        code = serialize.dumps(super().reduce(result))
        return self.seal(code), code

    def rebuild(self, context: Any, stored: tuple[bytes, bytes]) -> Any:
        seal, code = stored
        return super().rebuild(context, pickle.loads(code)) if seal == self.seal(code) else None


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """A cache whose failures cost only a compilation."""

    _impl_class = _Sealed

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # A damaged pickle can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)


def _ingredients(value: Any, seen: set[object]) -> Iterator[bytes]:
    """The source files and constants that go into code which uses `value`."""
    value = getattr(value, "py_func", value)
    if isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape)).encode() + value.tobytes()
    elif isinstance(value, int | float | str | np.generic):
        yield repr(value).encode()
    elif isinstance(value, tuple):
        for each in value:
            yield from _ingredients(each, seen)
    elif isinstance(value, type):
        yield repr(
            list(value) if issubclass(value, Enum) else getattr(value, "_fields", "")
        ).encode()
    elif isinstance(value, FunctionType) and value not in seen:
        seen.add(value)
        yield _digest(value.__code__.co_filename) + value.__code__.co_code
        names = list(_names(value.__code__))
        used = [value.__globals__.get(name) for name in names]
        used += [cell.cell_contents for cell in value.__closure__ or ()]
        ours = (value.__module__.partition(".")[0], "edgesat")
        modules = [m for m in used if isinstance(m, ModuleType) and m.__name__.startswith(ours)]
        used += [vars(module).get(name) for module in modules for name in names]
        yield from _ingredients((*used, value.__defaults__), seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


@cache
def _digest(file: str) -> bytes:
    with suppress(OSError):  # Generated code has no file.
        return hashlib.sha256(Path(file).read_bytes()).digest()
    return b""
