"""Writes v0.json.gz to v9.json.gz: ten releases of a toy shop's code, each mutated and tested for real."""

import ast
import gzip
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

FIRST_RELEASE = {
    "prices.py": """def discount(total, years):
    rate = 5 if years > 2 else 0
    if total >= 200:
        rate = rate + 10
    return total * rate // 100

def tax(total, food):
    rate = 7 if food else 19
    return (total * rate + 50) // 100

def instalment(total, months):
    fee = 3 * months
    return (total + fee) // (months + 1)
""",
    "shipping.py": """def postage(grams, zone):
    if grams <= 50:
        return 1 + zone
    steps = (grams + 99) // 100
    return 3 + steps * (zone + 1)

def days(grams, zone):
    base = 2 + zone * 2
    return base + 1 if grams > 150 else base

def parcels(grams, spare):
    return grams // 120 + (1 if spare > 0 else 0)
""",
    "dates.py": """def is_leap(year, julian):
    if year % 4 > 0:
        return False
    return julian > 0 or year % 100 > 0 or year % 400 < 1

def quarter(day, offset):
    return (day + offset) // 92 + 1

def weekday(day, first):
    return (day + first - 1) % 7
""",
    "stock.py": """def reorder(count, weekly):
    need = weekly * 30 + 10
    return need - count if count < need else 0

def shelves(count, width):
    return (count + width) // (width + 1)

def is_low(count, weekly):
    return count < weekly * 15
""",
}
EDITS = [
    [("prices.py", "total >= 200", "total >= 150")],
    [("shipping.py", "3 + steps", "4 + steps"), ("prices.py", "7 if food else 19", "5 if food else 16")],
    [("stock.py", "def is_low", "def waste(count, age):\n    return count * age // 20\n\ndef is_low")],
    [("prices.py", "5 if food else 16", "7 if food else 19"), ("shipping.py", "grams > 150", "grams > 100")],
    [("prices.py", "total >= 150", "total > 180"), ("stock.py", "age // 20", "age // 25")],
    [("shipping.py", "4 + steps", "5 + steps"), ("stock.py", "weekly * 30 + 10", "weekly * 28 + 20")],
    [("prices.py", "3 * months", "2 * months + 1"), ("stock.py", "age // 25", "(age + 1) // 25")],
    [("shipping.py", "grams > 100", "grams >= 120"), ("prices.py", "total > 180", "total > 190")],
    [("shipping.py", "return 1 + zone", "return 2 + zone"), ("prices.py", "7 if food", "6 if food")],
]
CALLS = [(0, 0), (15, 1), (50, 3), (100, 0), (120, 2), (151, 4), (200, 1), (400, 0)]
SWAPS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.FloorDiv,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.Mult,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
}


def attempt(call: Callable[[], object]) -> object:
    try:
        return call()
    except ZeroDivisionError:
        return "error"


def answers(source: str) -> dict[str, object]:
    """Each call is one test, which expects the release's own answer."""
    names: dict[str, Any] = {}
    exec(source, {}, names)
    return {f"{name}{call}": attempt(partial(names[name], *call)) for name in names for call in CALLS}


def replacements(source: str) -> Iterator[tuple[ast.expr, str, ast.expr]]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.BinOp):
            yield node, "Arithmetic", ast.BinOp(node.left, SWAPS[type(node.op)](), node.right)
        elif isinstance(node, ast.Compare):
            yield node, "Boundary", ast.Compare(node.left, [SWAPS[type(node.ops[0])]()], node.comparators)
        elif isinstance(node, ast.Constant) and type(node.value) is int:
            yield node, "Constant", ast.Constant(node.value + 1)


def mutants(name: str, source: str) -> Iterator[dict[str, object]]:
    expected = answers(source)
    for number, (node, operator, replacement) in enumerate(replacements(source)):
        lines, code, end = source.split("\n"), ast.unparse(replacement), node.end_col_offset or 0
        line = lines[node.lineno - 1]
        lines[node.lineno - 1] = f"{line[: node.col_offset]}({code}){line[end:]}"
        killers = [test for test, answer in answers("\n".join(lines)).items() if answer != expected[test]]
        yield {
            "id": f"{name}:{number}",
            "mutatorName": operator,
            "replacement": code,
            "location": {
                "start": {"line": node.lineno, "column": node.col_offset + 1},
                "end": {"line": node.lineno, "column": end + 1},
            },
            "status": "Killed" if killers else "Survived",
            "killedBy": killers,
        }


def main() -> None:
    sources = dict(FIRST_RELEASE)
    for version, edits in enumerate([[], *EDITS]):
        for name, old, new in edits:
            assert sources[name].count(old) == 1
            sources[name] = sources[name].replace(old, new)
        files = {
            name: {"language": "python", "source": text, "mutants": list(mutants(name, text))}
            for name, text in sources.items()
        }
        report = {"schemaVersion": "2", "thresholds": {"high": 80, "low": 60}, "files": files}
        packed = gzip.compress(json.dumps(report).encode(), mtime=0)
        Path(__file__).with_name(f"v{version}.json.gz").write_bytes(packed)


if __name__ == "__main__":
    main()
