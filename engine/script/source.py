"""Reading a script's source: to name a line, and to find the mistakes that would play on in silence."""

import ast
import inspect
import random
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from durbar.engine.script.rules import Script, ScriptError, place
from durbar.engine.script.values import per_class

REQUESTS = "choose", "chance"
ANSWERS = "is_over", "view", "winners"  # the methods that must return something


class Code(NamedTuple):
    """A function of the designer's, with its line numbers as in its file."""

    function: Any
    tree: ast.AST

    def place(self, node: Any) -> str:
        return place(self.function.__code__.co_filename, node.lineno)


def place_of(script: type[Script], method: str = "turn") -> str:
    """Of that method, or of the class if it has none of its own."""
    if (function := getattr(script, method)) is not getattr(Script, method, None) and hasattr(function, "__code__"):
        return place(function.__code__.co_filename, function.__code__.co_firstlineno)
    with suppress(OSError, TypeError):
        return place(inspect.getfile(script), inspect.getsourcelines(script)[1])
    return script.__name__


def place_of_store(script: type[Script], attribute: str) -> str:
    """Where the attribute is assigned, or else where it is first named."""
    found = [(code, node) for code, node in _nodes(script) if _is_own(node) and node.attr == attribute]
    found.sort(key=lambda pair: not isinstance(pair[1].ctx, ast.Store))
    return found[0][0].place(found[0][1]) if found else place_of(script)


def place_in_view(script: type[Script], key: object) -> str:
    """Of that entry of the view."""
    for code, node in _nodes(script):
        if code.function.__name__ == "view" and isinstance(node, ast.Constant) and node.value == key:
            return code.place(node)
    return place_of(script, "view")


def may_hide(script: type[Script]) -> bool:
    """Whether any choice or outcome names those who see it, however seldom its line is reached."""
    calls = (node for _, node in _nodes(script) if isinstance(node, ast.Call) and _called(node) in REQUESTS)
    return any(len(call.args) > 2 or any(given.arg == "seen_by" for given in call.keywords) for call in calls)


def may_draw(script: type[Script]) -> bool:
    return any(_is_own(node) and node.attr == "chance" for _, node in _nodes(script))


def check_source(script: type[Script]) -> None:
    for method in "turn", "is_over":
        if getattr(script, method) is getattr(Script, method):
            raise ScriptError(f"{script.__name__} needs a method {method}(self) ({place_of(script, method)})")
    for method in "is_over", "view":
        if inspect.isgeneratorfunction(getattr(script, method)):
            raise ScriptError(f"{method} yields, which only set_up and turn may ({place_of(script, method)})")
    for code in _codes(script):
        if (name := code.function.__name__) in ANSWERS and code.function is getattr(script, name) and _is_mute(code):
            raise ScriptError(f"{name} gives no answer; write `return` before it ({place_of(script, name)})")
    if script.set_up is Script.set_up and (near := [name for name in dir(script) if _is_near_set_up(script, name)]):
        raise ScriptError(f"{near[0]} is never called; name it set_up ({place_of(script, near[0])})")
    helpers = {code.function.__name__ for code in _codes(script) if _asks(code)}
    for code in _codes(script):
        for node in ast.walk(code.tree):
            if _is_random(node, code.function):
                raise ScriptError(
                    f"this uses random ({code.place(node)}), so a game could not be repeated, and search would foresee "
                    "its luck; draw each card and roll each die with `yield self.chance(...)`"
                )
        for call in _dropped(code.tree):
            if (name := _called(call)) in (*REQUESTS, *helpers):
                word = "yield" if name in REQUESTS else "yield from"
                raise ScriptError(f"self.{name}(...) does nothing without `{word}` before it ({code.place(call)})")


def _is_mute(code: Code) -> bool:
    answers = ast.Return | ast.Lambda | ast.Yield | ast.YieldFrom
    return not any(isinstance(node, answers) for node in ast.walk(code.tree))


def _is_near_set_up(script: type[Script], name: str) -> bool:
    """A method such as `setup`, which no line of the script calls."""
    if name == "set_up" or name.lower().replace("_", "") != "setup" or not inspect.isfunction(getattr(script, name)):
        return False
    return not any(_is_own(node) and node.attr == name for _, node in _nodes(script))


@per_class
def _codes(script: type[Script]) -> list[Code]:
    """Its methods, and the functions that those name in their own folder, where the source is to be had."""
    members = (inspect.getattr_static(script, name) for name in dir(script) if name != "__class__")
    waiting = [getattr(member, "__func__", getattr(member, "fget", member)) for member in members]
    codes: dict[FunctionType, Code] = {}
    while waiting:
        function = waiting.pop(0)
        if not isinstance(function, FunctionType) or function in codes or function.__module__ == Script.__module__:
            continue
        with suppress(OSError, SyntaxError):
            lines, first = inspect.getsourcelines(function)
            opening = "if True:\n" if lines[0][0].isspace() else "\n"  # so that a method may stay indented
            tree = ast.increment_lineno(ast.parse(opening + "".join(lines)), first - 2)
            codes[function] = Code(function, tree)
            named = (_value(node, function) for node in ast.walk(tree))
            waiting += (one for one in named if isinstance(one, FunctionType) and _folder(one) == _folder(function))
    return list(codes.values())


def _folder(function: FunctionType) -> Path:
    return Path(function.__code__.co_filename).parent


def _nodes(script: type[Script]) -> Iterator[tuple[Code, Any]]:
    return ((code, node) for code in _codes(script) for node in ast.walk(code.tree))


def _is_own(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == "self"


def _called(call: Any) -> str:
    """The name of the script's own method, if it calls one."""
    return call.func.attr if _is_own(call.func) else ""


def _value(node: ast.AST, function: FunctionType) -> Any:
    """What a global name, or one within a module, stands for."""
    if isinstance(node, ast.Name) and node.id not in function.__code__.co_varnames:
        return function.__globals__.get(node.id)
    if isinstance(node, ast.Attribute) and isinstance(module := _value(node.value, function), ModuleType):
        return getattr(module, node.attr, None)
    return None


def _is_random(node: ast.AST, function: FunctionType) -> bool:
    if isinstance(node, ast.Import | ast.ImportFrom):
        names = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
        return any(name.rpartition(".")[2] in ("random", "secrets") for name in names)
    value = _value(node, function)
    generators = random.Random, np.random.Generator, np.random.RandomState
    if any(value is one for one in (random, secrets, np.random, np.random.default_rng, *generators)):
        return True
    return isinstance(getattr(value, "__self__", value), generators)


def _asks(code: Code) -> bool:
    """Whether it is a part of a turn, and no ordinary generator."""
    yielded = (node.value for node in ast.walk(code.tree) if isinstance(node, ast.Yield))
    return any(isinstance(value, ast.Call) and _called(value) in REQUESTS for value in yielded)


def _dropped(tree: ast.AST) -> Iterator[ast.Call]:
    """The calls whose results are not yielded or handed on."""
    passed = [node for node in ast.walk(tree) if isinstance(node, ast.Yield | ast.YieldFrom | ast.Return | ast.Lambda)]
    names = {node.value.id for node in passed if isinstance(getattr(node, "value", None), ast.Name)}  # type: ignore[union-attr]
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") in names:
            passed.append(node)  # type: ignore[arg-type]
    kept = {inner for node in passed for inner in ast.walk(node)}
    return (node for node in ast.walk(tree) if isinstance(node, ast.Call) and node not in kept)
