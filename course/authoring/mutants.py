"""A worked answer with one small slip in it, in every way that we know of.

The build records what each slip gives, so that a check can recognise it. The tests use the same
slips to see that no check lets one pass.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from course.checks.changes import CONFUSED

SIGN = "a term has the wrong sign"
ENTRYWISE = "a matrix product is taken entry by entry, with `*` for `@`"
ORDER = "the two factors of a matrix product are in the other order"
TRANSPOSE = "a transpose is missing"
AXIS = "a sum, a stack or the like is along the wrong axis"
INDEX = "an index or a count is off by one"
VIEW = "an array is kept without a copy, and is later overwritten"
REVERSAL = "a sequence is taken in the wrong direction"
TERM = "a term is missing"
FACTOR = "a factor or a divisor is missing"
QUOTIENT = "a product and a quotient are mixed up, as in `a / 2 * h` for `a / (2 * h)`"
CONSTANT = "a constant has another value"
COMPARISON = "a comparison points the other way"
BOUNDARY = "a comparison treats equal values differently"
POWER = "a power is missing"
REPLACED = "a running total is overwritten, with `=` for `+=`"
CONDITION = "a condition is the opposite of the right one"

_OPERATORS = {
    ast.Add: (ast.Sub, SIGN),
    ast.Sub: (ast.Add, SIGN),
    ast.Mult: (ast.Div, QUOTIENT),
    ast.Div: (ast.Mult, QUOTIENT),
    ast.MatMult: (ast.Mult, ENTRYWISE),
    ast.BitAnd: (ast.BitOr, "`&` and `|` are mixed up"),
    ast.BitOr: (ast.BitAnd, "`&` and `|` are mixed up"),
}
_COMPARISONS = {
    ast.Lt: ((ast.Gt, COMPARISON), (ast.LtE, BOUNDARY)),
    ast.LtE: ((ast.GtE, COMPARISON), (ast.Lt, BOUNDARY)),
    ast.Gt: ((ast.Lt, COMPARISON), (ast.GtE, BOUNDARY)),
    ast.GtE: ((ast.LtE, COMPARISON), (ast.Gt, BOUNDARY)),
    ast.Eq: ((ast.NotEq, CONDITION),),
    ast.NotEq: ((ast.Eq, CONDITION),),
}
_SWAPS = {**dict(CONFUSED), **{second: first for first, second in CONFUSED}}
_FORGOTTEN = {
    "copy": VIEW,
    "clone": VIEW,
    "reversed": REVERSAL,
    "flip": REVERSAL,
    "abs": "an absolute value is not taken",
    "sqrt": "a square root is not taken",
    "inv": "a matrix stands where its inverse should",
    "log": "a logarithm is not taken",
    "exp": "an exponential is not taken",
    "clip": "a value is not clipped",
    "clamp": "a value is not clipped",
}
_LIBRARIES = ("np", "numpy", "torch", "math", "scipy")

Change = tuple[ast.expr | ast.stmt, str]  # what takes a node's place, and the slip in words


@dataclass(frozen=True)
class Mutant:
    source: str  # of the whole cell
    line: str  # the line that holds the slip, without its comment
    slip: str


def mutants(source: str) -> list[Mutant]:
    """Of an answer cell. Only its solution is changed, since students are given the rest."""
    code = source.encode()  # ast counts its columns in bytes
    found: dict[str, Mutant] = {}
    starts = [0, *(newline.end() for newline in re.finditer(b"\n", code))]
    regions = [each.span() for each in re.finditer(rb"BEGIN SOLUTION.*?END SOLUTION", code, re.S)]
    for node, parents in _walk(ast.parse(source), ()):
        start = starts[node.lineno - 1] + node.col_offset
        end = starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
        if regions and not any(first < start < last for first, last in regions):
            continue
        for new, slip in _changes(node, parents):
            text = ast.unparse(new)
            is_compound = isinstance(
                new, ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.Compare | ast.IfExp
            )
            text = f"({text})" if is_compound and isinstance(parents[-1], ast.expr) else text
            changed = (code[:start] + text.encode() + code[end:]).decode()
            line = changed.splitlines()[node.lineno - 1].partition("  #")[0].strip()
            found.setdefault(changed, Mutant(changed, line, slip))
    return list(found.values())


def _walk(
    node: ast.AST, parents: tuple[ast.AST, ...]
) -> Iterator[tuple[ast.expr | ast.stmt, tuple[ast.AST, ...]]]:
    if isinstance(node, ast.JoinedStr):  # positions inside an f-string are not reliable
        return
    if isinstance(node, ast.expr | ast.stmt):
        yield node, parents
    for child in ast.iter_child_nodes(node):
        yield from _walk(child, (*parents, node))


def _changes(node: ast.AST, parents: tuple[ast.AST, ...]) -> Iterator[Change]:
    match node:
        case ast.BinOp():
            yield from _of_operation(node)
        case ast.AugAssign(target, operator, value) if type(operator) in _OPERATORS:
            other, slip = _OPERATORS[type(operator)]
            yield ast.AugAssign(target, other(), value), slip
            yield ast.Assign([target], value, lineno=0), REPLACED
        case ast.UnaryOp(ast.USub(), ast.Constant()) if isinstance(parents[-1], ast.Slice):
            is_step = parents[-1].step is node
            yield node.operand, REVERSAL if is_step else INDEX
        case ast.UnaryOp(ast.USub(), ast.Constant(int())):
            yield node.operand, _role(parents, SIGN)
        case ast.UnaryOp(operator, operand):
            yield operand, SIGN if isinstance(operator, ast.USub) else CONDITION
        case ast.BoolOp(operator, values):
            opposite = ast.Or() if isinstance(operator, ast.And) else ast.And()
            yield ast.BoolOp(opposite, values), "`and` and `or` are mixed up"
        case ast.Compare(left, [comparison], right):
            for other_comparison, slip in _COMPARISONS.get(type(comparison), ()):
                yield ast.Compare(left, [other_comparison()], right), slip
        case ast.Attribute(value, "T" | "mT"):
            yield value, TRANSPOSE
        case ast.Constant(bool(flag)):
            yield ast.Constant(not flag), CONDITION
        case ast.Constant(int(number)):
            for neighbour in (number + 1, number - 1)[: 1 + (number > 0)]:
                yield ast.Constant(neighbour), _role(parents, CONSTANT)
        case ast.Constant(float(number)):
            yield ast.Constant(2 * number or 1.0), CONSTANT
        case ast.Call():
            yield from _of_call(node)


def _of_operation(node: ast.BinOp) -> Iterator[Change]:
    left, operator, right = node.left, type(node.op), node.right
    if operator in _OPERATORS:
        other, slip = _OPERATORS[operator]
        yield ast.BinOp(left, other(), right), slip
    if operator in (ast.Add, ast.Sub):
        yield left, INDEX if isinstance(right, ast.Constant) and right.value == 1 else TERM
        yield right if operator is ast.Add else ast.UnaryOp(ast.USub(), right), TERM
    elif operator in (ast.Mult, ast.Div, ast.MatMult):
        yield left, FACTOR
        yield from [] if operator is ast.Div else [(right, FACTOR)]
    elif operator is ast.Pow:
        yield left, POWER
    if operator is ast.MatMult:
        yield ast.BinOp(right, ast.MatMult(), left), ORDER
    if operator is ast.Div and isinstance(right, ast.BinOp) and isinstance(right.op, ast.Mult):
        yield ast.BinOp(ast.BinOp(left, ast.Div(), right.left), ast.Mult(), right.right), QUOTIENT


def _of_call(node: ast.Call) -> Iterator[Change]:
    function = node.func
    name = function.attr if isinstance(function, ast.Attribute) else ast.unparse(function)
    if other := _SWAPS.get(name):
        renamed = ast.parse(ast.unparse(function).removesuffix(name) + other, mode="eval").body
        yield ast.Call(renamed, node.args, node.keywords), f"`{other}` stands for `{name}`"
    if name in _FORGOTTEN:
        is_method = ast.unparse(function).partition(".")[0] not in (*_LIBRARIES, name)
        operands = [function.value] if is_method and isinstance(function, ast.Attribute) else []
        yield from ((operand, _FORGOTTEN[name]) for operand in [*operands, *node.args][:1])
    others = [keyword for keyword in node.keywords if keyword.arg not in ("axis", "dim")]
    if others != node.keywords:
        yield ast.Call(function, node.args, others), AXIS


def _role(parents: tuple[ast.AST, ...], otherwise: str) -> str:
    """The slip that it is to change an integer in this place."""
    for parent in reversed(parents):
        match parent:
            case ast.keyword("axis" | "dim"):
                return AXIS
            case ast.Subscript() | ast.Slice() | ast.Call(ast.Name("range")):
                return INDEX
            case ast.Call() | ast.stmt():
                break
    return otherwise
