"""A subject for `latentlens relations`: the energy of six masses on a ring of springs.

With --faulty it forgets the spring that closes the ring.
"""

import json
import sys

INPUTS = [
    {"name": "position", "shape": [6], "range": [-1, 1]},
    {"name": "stiffness", "range": [1, 2]},
]


def energy(position: list[float], stiffness: float) -> float:
    first = 1 if "--faulty" in sys.argv else 0
    return stiffness / 2 * sum((position[i] - position[i - 1]) ** 2 for i in range(first, len(position)))


print(json.dumps({"protocol": 1, "inputs": INPUTS}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], "output": energy(**request["inputs"])}), flush=True)
