"""Fixed-size records with named, nested fields, declared as annotated classes.

    class Player(Record):
        score: Int16
        tiles: Array[Int8] = array(22)

A record is a ctypes structure, so Python, NumPy and compiled code all see the same bytes. From Python, a store that
does not fit its field and a negative index are errors; ctypes alone would wrap both.
"""

import ctypes
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Generic, Self, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

Bool = Annotated[bool, ctypes.c_bool]
Int8 = Annotated[int, ctypes.c_int8]
UInt8 = Annotated[int, ctypes.c_uint8]
Int16 = Annotated[int, ctypes.c_int16]
Int32 = Annotated[int, ctypes.c_int32]
Int64 = Annotated[int, ctypes.c_int64]
Float32 = Annotated[float, ctypes.c_float]
Float64 = Annotated[float, ctypes.c_double]
Address = Int64  # of memory or of an entry point whose type the holder need not know

T = TypeVar("T")


class Array(Generic[T]):
    """The annotation of an array. Only those made by `array`, `ints` or `floats` have a length and can be iterated."""

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> T: ...
        def __setitem__(self, index: int, value: T) -> None: ...
        def __len__(self) -> int: ...
        def __iter__(self) -> Iterator[T]: ...


def array(*shape: int) -> Any:
    """Declare a field that holds an array. From Python it can be assigned a list, which is padded with zeros."""
    return shape


def pointer() -> Any:
    """Declare a field that refers to an array elsewhere. From Python, assign a NumPy array; it is kept alive."""
    return ()


def ctype_of(annotation: Any, shape: tuple[int, ...] = ()) -> Any:
    if get_origin(annotation) is Array:
        element = ctype_of(get_args(annotation)[0], shape[1:])
        return array_type(element, shape[0]) if shape else ctypes.POINTER(element)
    if get_origin(annotation) is Annotated:
        return get_args(annotation)[1]
    return {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}.get(annotation, annotation)


def _store(put: Callable[[Any, Any], None], get: Callable[[Any], Any], key: Any, value: Any) -> None:
    old = get(key)
    if isinstance(old, ctypes._Pointer) and isinstance(value, np.ndarray):
        put(key, view_of(value, old._type_))
    elif isinstance(old, ctypes.Array) and not isinstance(value, type(old)):
        ctypes.memset(old, 0, ctypes.sizeof(old))
        for index, item in enumerate(value):
            old[index] = item
    else:
        put(key, value)
        if isinstance(old, int) and get(key) != value:
            put(key, old)
            raise OverflowError(f"{value} does not fit field {key!r}")


def view_of(values: np.ndarray, element: Any) -> Any:
    """A checked, flat view of a NumPy array."""
    if values.dtype != np.dtype(element):
        raise TypeError(f"expected an array of {np.dtype(element)}, not of {values.dtype}")
    return array_type(element, values.size).from_buffer(values)


@cache
def array_type(element: Any, length: int) -> Any:
    class Checked(ctypes.Array):  # type: ignore[type-arg]
        _type_ = element
        _length_ = length

        def __getitem__(self, index: Any) -> Any:
            if not isinstance(index, slice) and index < 0:
                raise IndexError(f"negative index {index}")
            return super().__getitem__(index)

        def __setitem__(self, index: Any, value: Any) -> None:
            _store(super().__setitem__, self.__getitem__, index, value)

    return Checked


class RecordClass(type(ctypes.Structure)):  # type: ignore[misc]
    """Turns a class's annotations into its fields."""

    def __init__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> None:
        super().__init__(name, bases, namespace)
        if hints := get_type_hints(cls, include_extras=True):
            cls._fields_ = [(field, ctype_of(hint, namespace.get(field, ()))) for field, hint in hints.items()]


if TYPE_CHECKING:  # ctypes' own stubs allow any attribute, which would hide misspelt fields from mypy

    class Record:
        def __init__(self, **fields: object) -> None: ...
        def __bytes__(self) -> bytes: ...
        @classmethod
        def from_buffer_copy(cls, data: Any) -> Self: ...

else:

    class Record(ctypes.Structure, metaclass=RecordClass):
        """The base of all records. A new one is all zeros, apart from the fields named in the call."""

        def __setattr__(self, field: str, value: Any) -> None:
            _store(super().__setattr__, self.__getattribute__, field, value)


def size_of(record: type[Record]) -> int:
    return ctypes.sizeof(record)  # type: ignore[arg-type]


def dtype_of(record: type[Record]) -> np.dtype[Any]:
    """The NumPy view of a record, for reading many at once: `states["players"]["score"]`."""
    return np.dtype(record)
