"""Keeps an interpreter busy with varied work for the given seconds of CPU time."""

import ast
import collections
import decimal
import difflib
import inspect
import json
import pickle
import random
import re
import sys
import time
import zlib

SOURCE = inspect.getsource(difflib)


def parse() -> None:
    tree = ast.parse(SOURCE)
    collections.Counter(type(node).__name__ for node in ast.walk(tree))
    compile(tree, "difflib", "exec")


def serialize(rng: random.Random) -> None:
    rows = [{"id": i, "name": f"row {i}", "score": rng.random()} for i in range(3000)]
    text = json.dumps(sorted(rows, key=lambda row: str(row["score"])), indent=1)
    zlib.compress(pickle.dumps(json.loads(text)), 1)


def compare_text(rng: random.Random) -> None:
    words = re.findall(r"[A-Za-z_]\w+", SOURCE)[:2500]
    edited = [word.upper() if rng.random() < 0.1 else word for word in words]
    difflib.SequenceMatcher(None, words, edited).get_opcodes()


def calculate() -> None:
    sum(decimal.Decimal(n).sqrt() for n in range(1500))
    str(pow(3, 4000) // pow(7, 900))


def main() -> None:
    rng = random.Random(1)
    while time.process_time() < float(sys.argv[1]):
        parse()
        serialize(rng)
        compare_text(rng)
        calculate()


main()
