"""Teaches Numba to read and write records.

A record or an array is a bare pointer, and every integer field loads as int64. In checked code, indices (negative
ones too) and the range of every store are checked.
"""

import ctypes
import operator
import zlib
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import RefType, iternext_impl, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, lower_builtin, models, register_model, type_callable, unbox

INT64 = ir.IntType(64)


class Reference(types.Type):
    """The address of `size` bytes (None if unknown) that compiled code may use in place."""

    size: int | None


class RecordType(Reference):
    def __init__(self, record: Any) -> None:
        self.size = ctypes.sizeof(record)
        self.fields = {name: (getattr(record, name).offset, stored_type(ctype)) for name, ctype in _fields(record)}
        # Numba takes types of one name for the same, and a reloaded class may have other fields.
        super().__init__(f"{record.__module__}.{record.__qualname__}#{zlib.crc32(repr(self.fields).encode()):08x}")

    def field(self, name: str) -> Any:
        return self.fields[name][1] if name in self.fields else None


def _fields(record: Any) -> list[tuple[str, Any]]:
    return getattr(record, "_fields_", [])  # a record may have none


class ArrayType(Reference, types.IterableType):
    def __init__(self, element: Any, stride: int, length: int | None) -> None:
        self.element, self.stride, self.length = element, stride, length
        self.dtype = loaded_type(element)
        self.size = None if length is None else stride * length
        super().__init__(f"Array[{element}, {length}]")

    @property
    def iterator_type(self) -> "IteratorType":
        if self.length is None:
            raise TypingError(f"{self} has no length: loop over a range")
        return IteratorType(self)


class IteratorType(types.SimpleIteratorType):
    def __init__(self, array: ArrayType) -> None:
        self.array = array
        super().__init__(f"iter({array})", array.dtype)


@cache
def stored_type(ctype: Any) -> Any:
    if issubclass(ctype, ctypes.Structure):
        return RecordType(ctype)
    if issubclass(ctype, ctypes.Array | ctypes._Pointer):
        element: Any = ctype._type_
        return ArrayType(stored_type(element), ctypes.sizeof(element), getattr(ctype, "_length_", None))
    return from_dtype(np.dtype(ctype))


def loaded_type(stored: Any) -> Any:
    """One integer type keeps arithmetic signed, and needs only one compiled copy of each function."""
    return types.int64 if isinstance(stored, types.Integer) else types.unliteral(stored)


register_model(RecordType)(models.OpaqueModel)
register_model(ArrayType)(models.OpaqueModel)


@register_model(IteratorType)
class IteratorModel(models.StructModel):
    def __init__(self, manager: Any, iterator: IteratorType) -> None:
        super().__init__(manager, iterator, [("array", iterator.array), ("index", types.EphemeralPointer(types.int64))])


@unbox(RecordType)
@unbox(ArrayType)
def _unbox_address(reference: Reference, address: Any, c: Any) -> Any:
    return NativeValue(c.pyapi.long_as_voidptr(address), is_error=c.pyapi.c_api_error())


def raise_if(context: Any, builder: Any, condition: Any, error: type[Exception], cause: str) -> None:
    with cgutils.if_unlikely(builder, condition):
        place = vars(builder).get("place", "compiled code")  # `CheckingLower` notes the line that it is at
        context.call_conv.return_user_exc(builder, error, (f"{place}: {cause}",))


def _is_inline(stored: Any) -> bool:
    return isinstance(stored, Reference) and stored.size is not None


def _load(context: Any, builder: Any, stored: Any, place: Any) -> Any:
    if _is_inline(stored):
        return place
    value = context.unpack_value(builder, stored, builder.bitcast(place, context.get_data_type(stored).as_pointer()))
    return context.cast(builder, value, stored, loaded_type(stored))


def _store(context: Any, builder: Any, stored: Any, place: Any, value: Any) -> None:
    if _is_inline(stored):
        cgutils.raw_memmove(builder, place, value, INT64(stored.size), 1)
        return
    narrow = context.cast(builder, value, loaded_type(stored), stored)
    if context.enable_boundscheck and isinstance(stored, types.Integer):
        wrapped = builder.icmp_signed("!=", context.cast(builder, narrow, stored, types.int64), value)
        raise_if(context, builder, wrapped, OverflowError, f"a value does not fit its {stored} field")
    context.pack_value(builder, stored, narrow, builder.bitcast(place, context.get_data_type(stored).as_pointer()))


def _field(builder: Any, record: RecordType, base: Any, name: str) -> Any:
    return builder.gep(base, [INT64(record.fields[name][0])], inbounds=True)


def element_at(context: Any, builder: Any, array: ArrayType, base: Any, index: Any) -> Any:
    if context.enable_boundscheck:
        outside = builder.icmp_unsigned(">=", index, INT64(2**62 if array.length is None else array.length))
        allowed = "must not be negative" if array.length is None else f"must be from 0 to {array.length - 1}"
        raise_if(context, builder, outside, IndexError, f"this index {allowed}")
    return builder.gep(base, [builder.mul(index, INT64(array.stride), flags=["nsw"])], inbounds=True)


@infer_getattr
class Fields(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        stored = record.field(name)
        return None if stored is None else loaded_type(stored)


@lower_getattr_generic(RecordType)
def _get_field(context: Any, builder: Any, record: RecordType, base: Any, name: str) -> Any:
    return _load(context, builder, record.field(name), _field(builder, record, base, name))


@lower_setattr_generic(RecordType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    record = signature.args[0]
    _store(context, builder, record.field(name), _field(builder, record, args[0], name), args[1])


def _is_lookup(array: Any, index: Any) -> bool:
    return isinstance(array, ArrayType) and isinstance(index, types.Integer | types.Boolean)


@type_callable(operator.getitem)
def _type_get_item(context: Any) -> Any:
    return lambda array, index: array.dtype(array, types.int64) if _is_lookup(array, index) else None


@type_callable(operator.setitem)
def _type_set_item(context: Any) -> Any:
    return lambda array, index, value: types.none(array, types.int64, array.dtype) if _is_lookup(array, index) else None


@type_callable(len)
def _type_len(context: Any) -> Any:
    return lambda array: types.int64 if isinstance(array, ArrayType) and array.length is not None else None


@lower_builtin(operator.getitem, ArrayType, types.int64)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = signature.args[0]
    return _load(context, builder, array.element, element_at(context, builder, array, *args))


@lower_builtin(operator.setitem, ArrayType, types.int64, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = signature.args[0]
    _store(context, builder, array.element, element_at(context, builder, array, *args[:2]), args[2])
    return context.get_dummy_value()


@lower_builtin(len, ArrayType)
def _len(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return INT64(signature.args[0].length)


@lower_builtin("getiter", ArrayType)
def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    iterator = context.make_helper(builder, signature.return_type)
    iterator.array, iterator.index = args[0], cgutils.alloca_once_value(builder, INT64(0))
    return iterator._getvalue()


@lower_builtin("iternext", IteratorType)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    array = signature.args[0].array
    iterator = context.make_helper(builder, signature.args[0], value=args[0])
    index = builder.load(iterator.index)
    more = builder.icmp_signed("<", index, INT64(array.length))
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(
            _load(context, builder, array.element, element_at(context, builder, array, iterator.array, index))
        )
        builder.store(builder.add(index, INT64(1)), iterator.index)
