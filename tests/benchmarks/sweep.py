"""Times the short sweep, six mutants of two epochs, beside the same trainings in a PyTorch loop."""

import sys
import tempfile
from pathlib import Path

from processes import ROOT, arguments, run, verdict

TARGET = 1.5
given = arguments(__doc__)
program = given.build / "bin/latentlens"
if given.data:
    train, test = (given.data / f"mnist/{name}-images-idx3-ubyte.gz" for name in ("train", "t10k"))
else:
    train, test = (ROOT / f"resources/sample/{name}-images-idx3-ubyte.gz" for name in ("train", "test"))

with tempfile.TemporaryDirectory() as folder:
    model, project = Path(folder, "lenet5.pt"), Path(folder, "project")
    on_cpu = ("--device", "cpu", "--json")
    run(program, "train", "--arch", "lenet5", "--train", train, "--epochs", 2, "--out", model, *on_cpu)
    run(program, "analyze", "--model", model, "--train", train, "--test", test, "--project", project, *on_cpu)
    recipe = ("--operators", "short", "--authors-recipe", "--epochs", 2)
    ours = run(program, "mutate", "--project", project, *recipe, *on_cpu)
peer = run(sys.executable, Path(__file__).with_name("sweep_loop.py"), train, test).result

assert ours.result["done"] == len(peer["accuracies"])
print(f"{'Test accuracy':28} Ours    PyTorch")
for mutant, accuracy in zip(ours.result["mutants"], peer["accuracies"], strict=True):
    print(f"{mutant['name']:28} {mutant['sets']['test']['accuracy']:.2%}  {accuracy:.2%}")
ratio = peer["seconds"] / ours.seconds
print(f"Ours, the whole command, with every mutant run on both sets and stored: {ours.seconds:.1f} s")
print(f"Its estimate beforehand: {ours.result['seconds']['estimate']:.1f} s")
print(f"PyTorch, the trainings alone, with the data in memory: {peer['seconds']:.1f} s")
print(f"{ratio:.1f} times as fast; the target of {TARGET} is {verdict(ratio >= TARGET)}")
