"""All the Numba machinery: records, the two decorators, and the few builtins that compiled code may call.

Compiled code is plain Python over `Record`s, ints, floats and tuples. It has no heap: `Record()`, `ints(n)` and
`floats(n)` give zeroed stack memory, and code that would use it after it has gone is refused. Code outside Durbar has
its indices, stores and arithmetic checked as it runs. The same code runs uncompiled when a `rule` is called from
Python or `NUMBA_DISABLE_JIT=1` is set.
"""

from durbar.engine.compiled.builtins import (
    address_of,
    at,
    bit_count,
    call,
    clear,
    clear_bytes,
    copy,
    copy_bytes,
    floats,
    highest_bit,
    ints,
    lowest_bit,
    scramble,
    tail,
)
from durbar.engine.compiled.decorators import Entry, entry, rule
from durbar.engine.compiled.records import (
    Address,
    Array,
    Bool,
    Float32,
    Float64,
    Int8,
    Int16,
    Int32,
    Int64,
    Record,
    UInt8,
    array,
    dtype_of,
    pointer,
    size_of,
)

__all__ = [
    "Address",
    "Array",
    "Bool",
    "Entry",
    "Float32",
    "Float64",
    "Int8",
    "Int16",
    "Int32",
    "Int64",
    "Record",
    "UInt8",
    "address_of",
    "array",
    "at",
    "bit_count",
    "call",
    "clear",
    "clear_bytes",
    "copy",
    "copy_bytes",
    "dtype_of",
    "entry",
    "floats",
    "highest_bit",
    "ints",
    "lowest_bit",
    "pointer",
    "rule",
    "scramble",
    "size_of",
    "tail",
]
