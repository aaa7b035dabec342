"""Random draws and the set of links, inlined into every growth kernel.

A stream is one 64-bit word, advanced by SplitMix64. Each draw returns the
advanced stream with its value, so that the stream stays in a register.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from edgesat.support.jit import Array, Word, part

WORK_PER_CALL = 1 << 21
"""Kernels return after about this many draws, so that Ctrl-C lands."""

BUCKET = 8
"""Keys that fill a cache line. A table of links is whole buckets, each filled from its front."""

ONE, TWO = np.uint64(1), np.uint64(2)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)


@intrinsic  # type: ignore[untyped-decorator]
def high_product(context: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(builder.zext(words[0], wide), builder.zext(words[1], wide))
        return builder.trunc(builder.lshr(product, ir.Constant(wide, 64)), ir.IntType(64))

    return types.uint64(types.uint64, types.uint64), generate


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, into_second_level, of_data = (cgutils.int32_t(flag) for flag in (0, 2, 1))
        builder.call(function, [address, for_reading, into_second_level, of_data])
        return context.get_dummy_value()

    return types.void(array, types.uint64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _place_in_bucket(context: Any, array: Any, index: Any, key: Any) -> Any:
    """The first of `BUCKET` slots that holds `key` or 0, else `BUCKET`; found without a branch."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        bucket = ir.VectorType(ir.IntType(64), BUCKET)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), bucket.as_pointer())
        held = builder.load(address, align=8)
        wanted = empty = ir.Constant(bucket, None)
        for lane in range(BUCKET):
            wanted = builder.insert_element(wanted, arguments[2], cgutils.int32_t(lane))
        fits = builder.or_(*(builder.icmp_unsigned("==", held, each) for each in (wanted, empty)))
        first = builder.cttz(builder.bitcast(fits, ir.IntType(BUCKET)), cgutils.false_bit)
        return builder.zext(first, ir.IntType(64))

    return types.uint64(array, types.uint64, types.uint64), generate


@part
def draw_word(stream: Word) -> tuple[Word, Word]:
    stream += _GOLDEN
    word = (stream ^ (stream >> np.uint64(30))) * _MIX_1
    word = (word ^ (word >> np.uint64(27))) * _MIX_2
    return stream, word ^ (word >> np.uint64(31))


@part
def draw_below(stream: Word, bound: Word) -> tuple[Word, Word]:
    """Draw a whole number under `bound`; each chance is right to within 2**-64."""
    stream, word = draw_word(stream)
    return stream, high_product(word, np.uint64(bound))


@part
def as_fraction(word: Word) -> float:
    """Map a word to the open interval (0, 1)."""
    return (float(np.int64(word >> np.uint64(12))) + 0.5) * 2.0**-52


@part
def draw_uniform(stream: Word) -> tuple[Word, float]:
    stream, word = draw_word(stream)
    return stream, as_fraction(word)


@part
def draw_normal(stream: Word) -> tuple[Word, float]:
    stream, radius = draw_uniform(stream)
    stream, turn = draw_uniform(stream)
    return stream, math.sqrt(-2 * math.log(radius)) * math.cos(2 * math.pi * turn)


@part
def draw_gamma(stream: Word, spread: float) -> tuple[Word, float]:
    """Draw with mean 1 and deviation `spread`, by the method of Marsaglia and Tsang (2000)."""
    if spread < 1e-6:  # Rounding would swamp the test below.
        return stream, 1.0
    shape = 1 / (spread * spread)
    centre, factor = shape - 1 / 3, 1 / shape
    if shape < 1:
        stream, uniform = draw_uniform(stream)
        centre, factor = centre + 1, factor * uniform ** (1 / shape)
    while True:
        stream, normal = draw_normal(stream)
        stream, uniform = draw_uniform(stream)
        cube = (1 + normal / math.sqrt(9 * centre)) ** 3
        if cube > 0 and math.log(uniform) < normal**2 / 2 + centre * (1 - cube + math.log(cube)):
            return stream, factor * centre * cube


@part
def attempt_scale(p: float) -> float:
    return 1.0 / math.log1p(-p) if p < 1.0 else 0.0


@part
def draw_attempts(stream: Word, scale: float) -> tuple[Word, int]:
    """Draw the geometric number of inside attempts before a newcomer; see `attempt_scale`."""
    if scale == 0.0:
        return stream, 0
    stream, uniform = draw_uniform(stream)
    return stream, int(min(math.log(uniform) * scale, 2.0**62))


@part
def set_bit(links: Array, side: Word, one: Word, other: Word) -> Word:
    """Mark a pair in a bit matrix with rows of `side` bits; return 1 if it was free."""
    index = np.uint64(min(one, other)) * np.uint64(side) + np.uint64(max(one, other))
    word, shift = links[index >> np.uint64(6)], index & np.uint64(63)
    links[index >> np.uint64(6)] = word | (ONE << shift)
    return ~(word >> shift) & ONE


@part
def pair_key(one: Word, other: Word) -> Word:
    """Pack a pair into a word, which for two different nodes is never 0."""
    return np.uint64(min(one, other)) << np.uint64(32) | np.uint64(max(one, other))


@part
def home_slot(links: Array, key: Word) -> Word:
    mixed = key * _GOLDEN
    slot = high_product((mixed ^ (mixed >> np.uint64(32))) * _MIX_1, np.uint64(len(links)))
    return slot & ~np.uint64(BUCKET - 1)


@part
def find_slot(links: Array, key: Word) -> Word:
    """Search an open-addressed table, from a key's home slot, for it or for an empty slot."""
    slot = home_slot(links, key)
    while True:
        place = _place_in_bucket(links, slot, key)
        slot += place
        if place < BUCKET:
            return slot
        if slot == np.uint64(len(links)):
            slot = np.uint64(0)


@part
def link(links: Array, side: int, one: Word, other: Word) -> bool:
    """Record a link in a bit matrix or, where `side` is 0, a table; return whether it is new."""
    if one == other:
        return False
    if side:
        return bool(set_bit(links, side, one, other))
    key = pair_key(one, other)
    slot = find_slot(links, key)
    is_new: bool = links[slot] == 0
    links[slot] = key
    return is_new
