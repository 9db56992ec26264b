"""Refuses code that would use local memory after it has gone.

Each `Record()`, `ints(n)` or `floats(n)` in the source has one place on the stack. It ends with its function, and is
wiped when that line runs again, whereas Python would make a new object. So this follows every variable that may refer
to such memory through the function's blocks, and marks it stale when its line comes round again.
"""

import operator
from typing import Any, NamedTuple

from numba import types
from numba.core import ir
from numba.core.errors import UnsupportedError

from durbar.engine.compiled.builtins import Constructor, address_of, floats, ints
from durbar.engine.compiled.lowering import ArrayType, RecordType, Reference

MAX_LOCAL_BYTES = 4 * 2**20  # half of the usual stack


class Local(NamedTuple):
    made: ir.Assign
    stale: bool


Held = dict[str, frozenset[Local]]  # what each variable may refer to


def check_lifetimes(blocks: dict[int, ir.Block], typemap: Any) -> None:
    sites = [step for block in blocks.values() for step in block.body if _is_local(step, typemap)]
    if sum(typemap[site.target.name].size for site in sites) > MAX_LOCAL_BYTES:
        raise UnsupportedError(f"local records and arrays may take {MAX_LOCAL_BYTES:,} bytes in all", sites[-1].loc)
    entering: dict[int, Held] = {min(blocks): {}}
    waiting = [min(blocks)] if sites else []
    while waiting:
        label = waiting.pop()
        held = dict(entering[label])
        for step in blocks[label].body:
            _follow(step, held, typemap)
        for successor in blocks[label].terminator.get_targets():
            before = entering.get(successor)
            merged = (before or {}) | {name: kept | (before or {}).get(name, kept) for name, kept in held.items()}
            if merged != before:
                entering[successor] = merged
                waiting.append(successor)


def _follow(step: Any, held: Held, typemap: Any) -> None:
    value = step.value if isinstance(step, ir.Assign) else step
    if isinstance(step, ir.Del):
        held.pop(step.value, None)
        return
    if isinstance(value, ir.Var):  # naming stale memory is harmless until it is used
        held[step.target.name] = held.get(value.name, frozenset())
        return
    used = [var.name for var in value.list_vars() if held.get(var.name)] if isinstance(value, ir.Inst) else []
    if stale := [local.made for name in used for local in held[name] if local.stale]:
        raise UnsupportedError(
            f"this uses what line {stale[0].loc.line} made in an earlier pass of the loop, which the next pass wipes; "
            "make another before the loop, and copy(kept, new) into that",
            step.loc,
        )
    if used and (isinstance(step, ir.Return) or _is_kept_outside(step, held, typemap)):
        made = next(iter(held[used[0]])).made
        raise UnsupportedError(
            f"what line {made.loc.line} makes ends with this function; have the caller make it and pass it in", step.loc
        )
    if _is_local(step, typemap):
        for name, locals_ in held.items():
            held[name] = frozenset(Local(one.made, one.stale or one.made is step) for one in locals_)
        held[step.target.name] = frozenset([Local(step, False)])
    elif isinstance(step, ir.Assign):
        sources = [name for name in used if _may_lead(value, typemap[name], typemap[step.target.name], typemap)]
        held[step.target.name] = frozenset().union(*(held[name] for name in sources))


def _callee(value: Any, typemap: Any) -> Any:
    if not (isinstance(value, ir.Expr) and value.op == "call"):
        return None
    kind = typemap[value.func.name]
    return kind.typing_key if isinstance(kind, types.Function) else type(kind)


def _is_local(step: Any, typemap: Any) -> bool:
    return isinstance(step, ir.Assign) and _callee(step.value, typemap) in (Constructor, ints, floats)


def _is_kept_outside(step: Any, held: Held, typemap: Any) -> bool:
    """Whether a caller's record is left pointing at local memory. A store into any other field is a copy."""
    if not isinstance(step, ir.SetAttr) or held.get(step.target.name):
        return False
    field = typemap[step.target.name].field(step.attr)
    return isinstance(field, Reference) and field.size is None


def _may_lead(value: ir.Expr, source: Any, result: Any, typemap: Any) -> bool:
    """Whether the expression's result may refer to the memory that one of its operands does."""
    if isinstance(result, types.Integer):
        is_sum = value.op in ("binop", "inplace_binop") and value.fn in (operator.add, operator.iadd)
        return is_sum or value.op == "cast" or _callee(value, typemap) is address_of
    return _may_hold(source, result)


def _may_hold(whole: Any, part: Any) -> bool:
    if isinstance(part, types.BaseTuple):
        return any(_may_hold(whole, item) for item in part)
    if isinstance(part, types.Number | types.Boolean | types.NoneType):
        return False
    if not (isinstance(whole, Reference) and isinstance(part, Reference)) or whole == part:
        return True
    if isinstance(whole, RecordType):
        return any(isinstance(field, Reference) and _may_hold(field, part) for _, field in whole.fields.values())
    assert isinstance(whole, ArrayType)
    is_tail = isinstance(part, ArrayType) and part.length is None and part.element == whole.element
    return is_tail or (isinstance(whole.element, Reference) and _may_hold(whole.element, part))
