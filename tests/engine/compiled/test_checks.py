"""Compiled code gives Python's answer, or an error that names the line."""

import importlib.util
import sys
import textwrap

import pytest

from durbar.engine import InputError

HEAD = """
import math
import numpy as np
from durbar.engine.compiled import *

TABLE, WORDS = [1, 2], {"a": 1}

class P(Record):
    a: Int16
    cards: Array[Int8] = array(3)
    far: Array[Int64] = pointer()

def plain(n):
    return n

@rule
def better(one: P, other: P) -> P:
    return one if one.a >= other.a else other

@rule
def chosen(p: P, scratch: Array[int]) -> P:
    return p

@rule
def helper(p: P, n: int):
{helper}

@entry
def main(p: P, n: int) -> int:
{main}
"""


@pytest.fixture
def build(tmp_path, monkeypatch):
    def build(main, helper="pass"):
        """A call of the compiled function, one of the uncompiled one, and the place that is marked with #!."""
        source = HEAD
        for name, body in ("{main}", main), ("{helper}", helper):
            source = source.replace(name, textwrap.indent(body.replace(" | ", "\n"), "    "))
        (tmp_path / "toy.py").write_text(source)
        spec = importlib.util.spec_from_file_location("toy", tmp_path / "toy.py")
        monkeypatch.setitem(sys.modules, "toy", toy := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(toy)
        line = source[: source.find("#!")].count("\n") + 1
        return lambda n: toy.main(toy.P(), n), lambda n: toy.main.uncompiled(toy.P(), n), f"toy.py, line {line}: "

    return build


LOOP = "best = P() | for i in range(n): |     c = P() |     c.a = 5 - i |     "


@pytest.mark.parametrize(
    ("main", "helper", "cause"),
    [
        (LOOP + "if c.a > best.a: best = c #! | return best.a", "pass", "earlier pass of the loop"),
        (LOOP + "best = better(best, c) #! | return best.a", "pass", "earlier pass of the loop"),
        ("a = ints(2) | for i in range(n): |     b = ints(2) |     n = a[0] #! |     a = b | return n", "pass", "loop"),
        ("return helper(p, n)[0]", "return ints(3) #!", "ends with this function"),
        ("return helper(p, n).a", "q = P() | return better(p, q) #!", "ends with this function"),
        ("return helper(p, n)[0]", "q = P() | return q.cards #!", "ends with this function"),
        ("return helper(p, n)[0]", "q = ints(4) | return tail(q, n) #!", "ends with this function"),
        ("return helper(p, n)[1][0]", "return n, ints(3) #!", "ends with this function"),
        ("return at(P, helper(p, n)).a", "return address_of(P()) #!", "ends with this function"),
        ("helper(p, n) | return p.far[0]", "p.far = tail(ints(3), 0) #!", "ends with this function"),
        ("return ints(1000000)[n] #!", "pass", "bytes in all"),
        ("return helper(p, n)", "n += 1 | return len([1, n]) #!", "compiled code has only"),
        ("n += 1 | return int(np.zeros(n)[0]) #!", "pass", "compiled code has only"),
        ("n += 1 | return sum(i for i in range(n)) #!", "pass", ""),
        ("n += 1 | with open('x'): n = 2 #! | return n", "pass", ""),
        ("n += 1 | return len(str(n)) #!", "pass", "compiled code has only"),
        ("n += 1 | import os #! | return n", "pass", "compiled code has only"),
        ("n += 1 | return plain(n) #!", "pass", "put @rule above plain"),
        ("n += 1 | return WORDS['a'] #!", "pass", "make it a tuple"),
        ("n += 1 | return TABLE[n] #!", "pass", "make it a tuple"),
        ("n += 1 | return p.b #!", "pass", "toy.P has no field b"),
        ("n += 1 | p.b = 1 #! | return n", "pass", "toy.P has no field b"),
        ("n += 1 | return nothing #!", "pass", "'nothing' is not defined"),
        ("n += 1 | return ints(n)[0] #!", "pass", "a number or a module's constant"),
        ("n += 1 | return helper(p) #!", "return n", "missing a required argument"),
    ],
)  # fmt: skip
def test_refused_when_compiling(build, main, helper, cause):
    compiled, _, place = build(main, helper)
    with pytest.raises(InputError) as caught:
        compiled(3)
    message = str(caught.value).partition("toy.py")[2]
    assert place in str(caught.value) and cause in message and len(message) < 300 and "\n" not in message


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("return 7 // n", ZeroDivisionError),
        ("p.a %= n; return 0", ZeroDivisionError),
        ("return int(7.5 / n)", ZeroDivisionError),
        ("return p.cards[n - 1]", IndexError),
        ("p.cards[0] = n + 128; return 0", OverflowError),
        ("p.a = (n + 3) / 2; return 0", TypeError),
        ("return 1 << n + 70", OverflowError),
        ("return (n + 2**40) * 2**40 % 7", OverflowError),
        ("return (n + 3) ** 50 % 7", OverflowError),
        ("return 2 ** (n - 1)", ValueError),
        ("return int(math.sqrt(n - 1))", ValueError),
    ],
)
def test_stopped_when_running(build, code, error):
    compiled, _, place = build(code + " #!")
    with pytest.raises(error, match=place):
        compiled(0)


@pytest.mark.parametrize(
    ("main", "helper", "expected"),
    [
        (LOOP + "if c.a > best.a: copy(best, c) | return best.a", "pass", 5),
        ("t = 0 | for i in range(n): |     c = ints(2) |     c[0] += i |     t += c[0] | return t", "pass", 3),
        ("return helper(p, n).a", "p.a = n | return chosen(p, ints(3))", 3),
        ("return -7 // n * 10 + -7 % n", "pass", -28),
        ("return (n * 6364136223846793005 + 1) & 0xFFFF", "pass", (3 * 6364136223846793005 + 1) & 0xFFFF),
        ("return bit_count(1 << 60 + n)", "pass", 1),
        ("return helper(p, n)", "if n == 0: return 1 | return n * helper(p, n - 1)", 6),
    ],
)  # fmt: skip
def test_sound_code_compiles_and_agrees_with_python(build, main, helper, expected):
    compiled, uncompiled, _ = build(main, helper)
    assert compiled(3) == uncompiled(3) == expected
