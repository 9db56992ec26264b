"""Arithmetic on `LANES` floats at once, for networks. The order of operations is fixed, so all machines agree."""

import ctypes
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from durbar.engine.compiled.builtins import _builtin, address_of
from durbar.engine.compiled.lowering import INT64
from durbar.engine.compiled.records import Array, Float32, Record, array

LANES = 64  # as many sums as fit in the vector registers, with room to spare
_VECTOR, _INT32 = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)
_ZEROS = ir.Constant(_VECTOR, None)


class Lanes(Record):
    values: Array[Float32] = array(LANES)


def aligned(count: int) -> np.ndarray:
    """Zeroed floats that start on a cache line, with room to read whole `Lanes` at any of them."""
    room = np.zeros(count + LANES + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][: count + LANES]


def _view(lanes: Any) -> np.ndarray:
    return np.ctypeslib.as_array((ctypes.c_float * LANES).from_address(address_of(lanes)))


def _load(builder: Any, lanes: Any) -> Any:
    return builder.load(builder.bitcast(lanes, _VECTOR.as_pointer()), align=4)


def _add(context: Any, builder: Any, sums: Any, vector: Any) -> Any:
    builder.store(builder.fadd(_load(builder, sums), vector), builder.bitcast(sums, _VECTOR.as_pointer()), align=4)
    return context.get_dummy_value()


def _pick(builder: Any, vector: Any, places: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT32, len(places)), list(places)))


def _emit_nonzero_bits(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.bitcast(builder.fcmp_unordered("!=", _load(builder, values), _ZEROS), INT64)


@_builtin(types.int64, _emit_nonzero_bits)
def nonzero_bits(values: Array[Float32] | Lanes) -> int:
    """A bit for each of the first `LANES` values that is not zero."""
    return int.from_bytes(np.packbits(_view(values) != 0, bitorder="little").tobytes(), "little")


def _emit_add_scaled(context: Any, builder: Any, signature: Any, sums: Any, values: Any, factor: Any) -> Any:
    factor = context.cast(builder, factor, signature.args[2], types.float32)
    factors = _pick(builder, builder.insert_element(_ZEROS, factor, _INT32(0)), [0] * LANES)
    return _add(context, builder, sums, builder.fmul(factors, _load(builder, values)))


@_builtin(types.none, _emit_add_scaled)
def add_scaled(sums: Lanes, values: Lanes, factor: float) -> None:
    _view(sums)[:] += np.float32(factor) * _view(values)


def _emit_add_positive(context: Any, builder: Any, signature: Any, sums: Any, values: Any) -> Any:
    vector = _load(builder, values)
    return _add(context, builder, sums, builder.select(builder.fcmp_ordered(">", vector, _ZEROS), vector, _ZEROS))


@_builtin(types.none, _emit_add_positive)
def add_positive(sums: Lanes, values: Lanes) -> None:
    _view(sums)[:] += np.maximum(_view(values), 0)


def _emit_dot(context: Any, builder: Any, signature: Any, first: Any, second: Any) -> Any:
    terms, half = builder.fmul(_load(builder, first), _load(builder, second)), LANES
    while half := half // 2:
        terms = builder.fadd(_pick(builder, terms, range(half)), _pick(builder, terms, range(half, 2 * half)))
    return builder.fpext(builder.extract_element(terms, _INT32(0)), ir.DoubleType())


@_builtin(types.float64, _emit_dot)
def dot(first: Lanes, second: Lanes) -> float:
    terms = _view(first) * _view(second)
    while half := len(terms) // 2:
        terms = terms[:half] + terms[half:]
    return float(terms[0])
