"""Where machine arithmetic would go on with a wrong number, checked code raises an error that names the line."""

import operator
from functools import cached_property
from pathlib import Path
from typing import Any

from llvmlite.ir import DoubleType
from numba import types
from numba.core import ir
from numba.core.lowering import Lower

from durbar.engine.compiled.lifetimes import check_lifetimes
from durbar.engine.compiled.lowering import INT64, raise_if

_DIVISIONS = operator.floordiv, operator.mod, operator.truediv
_OVERFLOWS = {operator.add: "sadd", operator.sub: "ssub", operator.mul: "smul"}
_KEEP_LOW_BITS = (*_OVERFLOWS, operator.lshift, operator.or_, operator.xor)
_TOO_LARGE = "a whole number does not fit 64 bits"


class CheckingLower(Lower):
    def lower(self) -> None:
        check_lifetimes(self.blocks, self.fndesc.typemap)
        super().lower()

    def lower_inst(self, step: Any) -> None:
        self.builder.place = f"{Path(step.loc.filename).name}, line {step.loc.line}"
        try:
            if self.context.enable_boundscheck:
                self._check(step)
            super().lower_inst(step)
        except Exception as error:
            error.line = step.loc.line  # type: ignore[attr-defined]
            raise

    def _check(self, step: Any) -> None:
        value = step.value if isinstance(step, ir.Assign) else None
        if _operator(value):
            self._check_operands(value, is_exact=step.target.name in self._exact)
        elif isinstance(step, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
            self._check_whole(step.value, self.fndesc.calltypes[step].args[-1])
        elif isinstance(value, ir.Expr) and value.op == "cast":
            self._check_whole(value.value, self.fndesc.restype)

    def lower_call(self, result_type: Any, call: Any) -> Any:
        result, function = super().lower_call(result_type, call), self.typeof(call.func.name)
        is_math = isinstance(function, types.Function) and getattr(function.typing_key, "__module__", "") == "math"
        if self.context.enable_boundscheck and is_math and isinstance(result_type, types.Float):
            broken = self.builder.not_(self._is_finite(result))
            for argument in call.args:
                broken = self.builder.and_(broken, self._is_finite(self._load(argument, types.float64)))
            self._raise_if(broken, ValueError, f"math.{function.typing_key.__name__} has no finite answer here")
        return result

    def _check_operands(self, operation: ir.Expr, is_exact: bool) -> None:
        builder, kinds, op = self.builder, self.fndesc.calltypes[operation].args, _operator(operation)
        if not all(isinstance(kind, types.Number) for kind in kinds):
            return
        if op in _DIVISIONS:
            divisor = self._load(operation.rhs, types.float64)
            self._raise_if(builder.fcmp_ordered("==", divisor, divisor.type(0)), ZeroDivisionError, "division by zero")
        if not all(types.unliteral(kind) == types.int64 for kind in kinds):
            return
        left, right = self._load(operation.lhs, types.int64), self._load(operation.rhs, types.int64)
        if op in (operator.lshift, operator.rshift):
            self._raise_if(builder.icmp_unsigned(">", right, INT64(63)), OverflowError, "a shift must be by 0 to 63")
        if op is operator.pow:
            self._raise_if(builder.icmp_signed("<", right, INT64(0)), ValueError, "a negative power needs a float base")
        if is_exact and op in _OVERFLOWS:
            summed = getattr(builder, f"{_OVERFLOWS[op]}_with_overflow")(left, right)
            self._raise_if(builder.extract_value(summed, 1), OverflowError, _TOO_LARGE)
        elif is_exact and op is operator.lshift:  # the top bit may be a sign or a member of a set
            shifted = builder.shl(left, right)
            lost = [builder.icmp_signed("!=", back(shifted, right), left) for back in (builder.ashr, builder.lshr)]
            self._raise_if(builder.and_(*lost), OverflowError, _TOO_LARGE)
        elif op is operator.pow:
            power = self._intrinsic("pow", *(builder.sitofp(side, DoubleType()) for side in (left, right)))
            size = self._intrinsic("fabs", power)
            self._raise_if(builder.fcmp_ordered(">=", size, size.type(2.0**63)), OverflowError, _TOO_LARGE)

    def _check_whole(self, value: ir.Var, target: Any) -> None:
        if isinstance(self.typeof(value.name), types.Float) and isinstance(target, types.Integer):
            number = self._load(value, types.float64)
            has_fraction = self.builder.fcmp_unordered("!=", number, self._intrinsic("trunc", number))
            self._raise_if(has_fraction, TypeError, "a whole number is needed here; use // or int()")

    @cached_property
    def _exact(self) -> set[str]:
        """The variables whose high bits matter. The rest end under a mask, as a hash does, and may wrap."""
        exact: set[str] = set()
        operands: dict[str, list[str]] = {}
        for step in (step for block in self.blocks.values() for step in block.body):
            value = step.value if isinstance(step, ir.Assign) else step
            used = [value] if isinstance(value, ir.Var) else value.list_vars() if isinstance(value, ir.Inst) else []
            if isinstance(value, ir.Var) or _operator(value) in _KEEP_LOW_BITS:
                operands.setdefault(step.target.name, []).extend(var.name for var in used)
            elif not self._is_mask(value):
                exact.update(var.name for var in used)
        waiting = list(exact)
        while waiting:
            found = set(operands.get(waiting.pop(), ())) - exact
            exact |= found
            waiting += found
        return exact

    def _is_mask(self, value: Any) -> bool:
        if _operator(value) is operator.mod:
            modulus = self.typeof(value.rhs.name)
            return isinstance(modulus, types.IntegerLiteral) and modulus.literal_value.bit_count() == 1
        return _operator(value) is operator.and_

    def _load(self, var: ir.Var, kind: Any) -> Any:
        return self.context.cast(self.builder, self.loadvar(var.name), self.typeof(var.name), kind)

    def _intrinsic(self, name: str, *args: Any) -> Any:
        return self.builder.call(self.builder.module.declare_intrinsic(f"llvm.{name}", [args[0].type]), args)

    def _is_finite(self, number: Any) -> Any:
        return self.builder.fcmp_ordered("<", self._intrinsic("fabs", number), number.type(float("inf")))

    def _raise_if(self, condition: Any, error: type[Exception], cause: str) -> None:
        raise_if(self.context, self.builder, condition, error, cause)


def _operator(value: Any) -> Any:
    if not isinstance(value, ir.Expr):
        return None
    return value.fn if value.op == "binop" else value.immutable_fn if value.op == "inplace_binop" else None
