"""The functions that compiled code needs and Numba lacks. Each is written in Python, with its machine code above it."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model, typeof_impl

from durbar.engine.compiled.lowering import INT64, ArrayType, Reference, element_at, loaded_type, stored_type
from durbar.engine.compiled.records import Array, Record, RecordClass, array_type

T = TypeVar("T")
R = TypeVar("R", bound=Record)
F = TypeVar("F", bound=Callable[..., Any])

entry_points: dict[int, Callable[..., Any]] = {}  # by address, for `call` when uncompiled


def _builtin(result: Any, emit: Callable[..., Any]) -> Callable[[F], F]:
    """Compile calls as `emit(context, builder, signature, *args)`. `result` is a type, or finds it from arguments'."""

    def register(function: F) -> F:
        class Template(AbstractTemplate):
            key = function
            prefer_literal = True

            def generic(self, args: Any, keywords: Any) -> Any:
                returned = result if isinstance(result, types.Type) else result(*args)
                return returned(*map(loaded_type, args))

        infer_global(function, types.Function(Template))
        lower_builtin(function, types.VarArg(types.Any))(lambda c, b, signature, args: emit(c, b, signature, *args))
        return function

    return register


def _emit_local(context: Any, builder: Any, signature: Any, *args: Any) -> Any:
    size = signature.return_type.size
    memory = builder.bitcast(cgutils.alloca_once(builder, ir.ArrayType(INT64, (size + 7) // 8)), cgutils.voidptr_t)
    cgutils.memset(builder, memory, INT64(size), 0)
    return memory


class Constructor(types.Callable, types.Dummy):
    """A record class as compiled code sees it: calling it makes a zeroed record on the stack."""

    def __init__(self, record: Any) -> None:
        self.instance = stored_type(record)
        super().__init__(f"type[{self.instance}]")

    def get_call_type(self, context: Any, args: Any, keywords: Any) -> Any:
        return None if args or keywords else self.instance()

    def get_call_signatures(self) -> Any:
        return [self.instance()], False

    def get_impl_key(self, signature: Any) -> Any:
        return Constructor


typeof_impl.register(RecordClass)(lambda record, context: Constructor(record))
register_model(Constructor)(models.OpaqueModel)
lower_builtin(Constructor)(_emit_local)


def _type_local(element: Any, length: Any) -> Any:
    if not isinstance(length, types.IntegerLiteral) or length.literal_value < 0:
        raise TypingError("ints and floats take a number or a module's constant, not a length that is worked out")
    return ArrayType(element, 8, length.literal_value)


@_builtin(lambda length: _type_local(types.int64, length), _emit_local)
def ints(length: int) -> Array[int]:
    """A zeroed local array. `length` is a number or a module's constant."""
    return array_type(ctypes.c_int64, length)()


@_builtin(lambda length: _type_local(types.float64, length), _emit_local)
def floats(length: int) -> Array[float]:
    """A zeroed local array. `length` is a number or a module's constant."""
    return array_type(ctypes.c_double, length)()


def _as_address(builder: Any, value: Any) -> Any:
    return builder.ptrtoint(value, INT64) if isinstance(value.type, ir.PointerType) else builder.zext(value, INT64)


@_builtin(types.int64, lambda context, builder, signature, value: _as_address(builder, value))
def address_of(value: Any) -> int:
    """The address of a record or an array. Whole numbers pass through."""
    if isinstance(value, np.ndarray):
        return value.ctypes.data
    if isinstance(value, ctypes._Pointer):
        return ctypes.cast(value, ctypes.c_void_p).value or 0
    return int(value) if isinstance(value, int | np.integer) else ctypes.addressof(value)


@_builtin(
    lambda record, address: record.instance,
    lambda context, builder, signature, record, address: builder.inttoptr(address, cgutils.voidptr_t),
)
def at(record: type[R], address: int) -> R:
    """The record that lies at `address`."""
    return record.from_address(address)  # type: ignore[attr-defined]


@_builtin(
    lambda values, start: ArrayType(values.element, values.stride, None),
    lambda context, builder, signature, values, start: element_at(context, builder, signature.args[0], values, start),
)
def tail(values: Array[T], start: int) -> Array[T]:
    """The array from `start` on, sharing its memory."""
    element = values._type_  # type: ignore[attr-defined]
    return ctypes.cast(address_of(values) + start * ctypes.sizeof(element), ctypes.POINTER(element))


def _emit_copy(context: Any, builder: Any, signature: Any, target: Any, source: Any, size: Any = None) -> Any:
    target, source = (builder.inttoptr(_as_address(builder, side), cgutils.voidptr_t) for side in (target, source))
    cgutils.raw_memmove(builder, target, source, size or INT64(signature.args[0].size), 1)
    return context.get_dummy_value()


def _emit_clear(context: Any, builder: Any, signature: Any, target: Any, size: Any = None) -> Any:
    target = builder.inttoptr(_as_address(builder, target), cgutils.voidptr_t)
    cgutils.memset(builder, target, size or INT64(signature.args[0].size), 0)
    return context.get_dummy_value()


def _type_whole(target: Any, *others: Any) -> Any:
    if not isinstance(target, Reference) or target.size is None or any(other != target for other in others):
        raise TypingError("copy and clear take records or arrays of one type and of known length")
    return types.none


@_builtin(_type_whole, _emit_copy)
def copy(target: T, source: T) -> None:
    copy_bytes(target, source, ctypes.sizeof(target))  # type: ignore[arg-type]


@_builtin(_type_whole, _emit_clear)
def clear(target: Any) -> None:
    clear_bytes(target, ctypes.sizeof(target))


@_builtin(types.none, _emit_copy)
def copy_bytes(target: Any, source: Any, size: int) -> None:
    ctypes.memmove(address_of(target), address_of(source), size)


@_builtin(types.none, _emit_clear)
def clear_bytes(target: Any, size: int) -> None:
    ctypes.memset(address_of(target), 0, size)


def _emit_call(context: Any, builder: Any, signature: Any, address: Any, *args: Any) -> Any:
    convention, words = context.call_conv, [types.int64] * len(args)
    function = builder.inttoptr(address, convention.get_function_type(types.int64, words).as_pointer())
    status, result = convention.call_function(
        builder, function, types.int64, words, [_as_address(builder, arg) for arg in args]
    )
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


@_builtin(types.int64, _emit_call)
def call(address: int, *args: Any) -> int:
    """Call the entry point at `address` with whole numbers, records and arrays. Its exceptions reach the caller."""
    return entry_points[address](*map(address_of, args))


@_builtin(types.int64, lambda context, builder, signature, bits: builder.ctpop(bits))
def bit_count(bits: int) -> int:
    return (bits % 2**64).bit_count()


@_builtin(types.int64, lambda context, builder, signature, bits: builder.cttz(bits, cgutils.false_bit))
def lowest_bit(bits: int) -> int:
    """The position of the lowest set bit, or 64 if there is none."""
    return (bits & -bits).bit_length() - 1 if bits else 64


@_builtin(
    types.int64, lambda c, builder, signature, bits: builder.sub(INT64(63), builder.ctlz(bits, cgutils.false_bit))
)
def highest_bit(bits: int) -> int:
    """The position of the highest set bit, or -1 if there is none."""
    return (bits % 2**64).bit_length() - 1


_GOLDEN, _ROUNDS = 0x9E3779B97F4A7C15, ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))


def _emit_scramble(context: Any, builder: Any, signature: Any, key: Any, count: Any) -> Any:
    bits = builder.add(key, builder.mul(count, INT64(_GOLDEN)))
    for shift, factor in _ROUNDS:
        bits = builder.mul(builder.xor(bits, builder.lshr(bits, INT64(shift))), INT64(factor))
    return builder.lshr(builder.xor(bits, builder.lshr(bits, INT64(31))), INT64(1))


@_builtin(types.int64, _emit_scramble)
def scramble(key: int, count: int) -> int:
    """The top 63 bits of output `count` of SplitMix64 seeded with `key`. Uncompiled, it takes uint64 arrays too."""
    word = 2**64 - 1
    bits = (key + (count * _GOLDEN & word)) & word
    for shift, factor in _ROUNDS:
        bits = (bits ^ bits >> shift) * factor & word
    return (bits ^ bits >> 31) >> 1
