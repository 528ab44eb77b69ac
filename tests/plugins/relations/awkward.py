"""A subject that sums two squares, and misbehaves as its argument says."""

import json
import os
import random
import signal
import sys
import time

fault = sys.argv[1]
inputs = [{"name": "x", "shape": [2]} | ({} if fault == "no-range" else {"range": [-1, 1]})]
if fault == "banner":
    print("Welcome to the solver")
print(json.dumps({"protocol": 1, "inputs": inputs}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    x = request["inputs"]["x"]
    answer = {"id": request["id"], "output": x[0] ** 2 + x[1] ** 2}
    if request["id"] == 3:
        if fault == "hang":
            time.sleep(600)
        if fault == "raise":
            raise ValueError("the solver diverged")
        if fault == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "twice":
            print(json.dumps(answer))
        if fault == "words":
            answer["output"] = "many"
        if fault == "nonsense":
            print("iteration 1 of 5")
        while fault == "flood":
            print("x" * 1_000_000, end="")
    if fault == "noise":
        answer["output"] += random.random()
    if fault == "undefined" or (fault == "bounded" and max(map(abs, x)) > 1):
        answer["output"] = float("nan")
    print(json.dumps(answer), flush=True)
