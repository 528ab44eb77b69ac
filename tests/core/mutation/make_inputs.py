"""Writes a slice of the sample, one network saved in many ways, and mutants as users bring them."""

import copy
import gzip
import json
import shutil
import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn

warnings.simplefilter("ignore")
torch.set_num_threads(1)
torch.manual_seed(0)
OUT, SAMPLE = Path(sys.argv[1]), Path(sys.argv[2])
EXAMPLE = torch.zeros(2, 1, 28, 28)


def read_set(name, count):
    with gzip.open(SAMPLE / f"{name}-images-idx3-ubyte.gz") as file:
        images = np.frombuffer(file.read(), np.uint8, offset=16)
    with gzip.open(SAMPLE / f"{name}-labels-idx1-ubyte.gz") as file:
        labels = np.frombuffer(file.read(), np.uint8, offset=8)
    return images.reshape(-1, 28, 28)[:count], labels[:count]


def save_set(name, images, labels):
    np.savez(OUT / f"{name}.npz", images=images, labels=labels)
    return torch.tensor(images)[:, None] / 255, torch.tensor(labels).long()


def trained(images, labels):
    """No built-in network is like it, and it has both batch statistics and dropout."""
    net = nn.Sequential(
        *(nn.Conv2d(1, 4, 4, 4), nn.ReLU(), nn.Flatten(), nn.Linear(196, 24), nn.BatchNorm1d(24)),
        *(nn.ReLU(), nn.Dropout(0.1), nn.Linear(24, 10)),
    )
    optimiser = torch.optim.Adam(net.parameters(), 0.01)
    for rows in torch.randint(len(labels), (120, 64)):
        optimiser.zero_grad()
        nn.functional.cross_entropy(net(images[rows]), labels[rows]).backward()
        optimiser.step()
    return net.eval()


def save_onnx(net):
    path = OUT / "own.onnx"
    batch = {"x": {0: "batch"}}
    torch.onnx.export(net, (EXAMPLE,), path, dynamo=False, input_names=["x"], dynamic_axes=batch)
    onnx.save(onnx.load(path), OUT / "side.onnx", save_as_external_data=True, location="side.onnx.data")

    # As Keras and older exporters write a dense layer: inputs by units, with the bias added apart.
    model = onnx.load(path)
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    nodes = []
    for node in model.graph.node:
        if node.op_type != "Gemm":
            nodes.append(node)
            continue
        source, weights, biases = node.input
        values = numpy_helper.to_array(stored[weights]).T
        stored[weights].CopyFrom(helper.make_tensor(weights, 1, values.shape, values.flatten().tolist()))
        nodes.append(helper.make_node("MatMul", [source, weights], [weights + ".product"]))
        nodes.append(helper.make_node("Add", [weights + ".product", biases], node.output))
    graph = model.graph
    graph.CopyFrom(helper.make_graph(nodes, "net", graph.input, graph.output, graph.initializer))
    onnx.save(model, OUT / "matmul.onnx")


def with_zeros(net, rows):
    mutant = copy.deepcopy(net)
    mutant[3].weight[rows] = 0
    return mutant


def save_outside(net, sets):
    """Gives each mutant's mutation score on the test set."""
    folder, test = OUT / "outside", sets["test"]
    (folder / "arrays").mkdir(parents=True)
    mutants = {
        name: with_zeros(net, slice(at, 24, 3)) for at, name in enumerate(("model", "archive", "arrays"))
    }
    torch.jit.script(mutants["model"]).save(folder / "model.pt")
    np.savez_compressed(
        folder / "archive.npz", **{k: mutants["archive"](x).double() for k, x in sets.items()}
    )
    np.save(folder / "arrays" / "test.npy", np.asfortranarray(mutants["arrays"](test)))
    torch.jit.script(nn.Sequential(nn.Flatten(), nn.Linear(784, 7))).save(folder / "seven-classes.pt")
    (folder / "cut-off.pt").write_bytes((folder / "model.pt").read_bytes()[:3000])
    (folder / "notes.txt").write_text("Trained on Tuesday.")
    for name, values in (
        ("short", net(test[1:])),
        ("softmax", net(test).softmax(1)),
        ("shuffled", net(test).flip(0)),
    ):
        (OUT / name).mkdir()
        np.savez(OUT / name / "wrong.npz", test=values)
    return {k: (m(test).argmax(1) != net(test).argmax(1)).double().mean().item() for k, m in mutants.items()}


shutil.rmtree(OUT, ignore_errors=True)
OUT.mkdir(parents=True)
train = save_set("train", *read_set("train", 1500))
test_images, test_labels = read_set("test", 500)
test = save_set("test", test_images, test_labels)
save_set("dim", test_images[:200] // 3, test_labels[:200])
own = trained(*train)
with torch.no_grad():
    torch.jit.script(own).save(OUT / "own.pt")
    torch.jit.trace(own, EXAMPLE).save(OUT / "traced.pt")
    torch.jit.freeze(torch.jit.script(own), optimize_numerics=False).save(OUT / "frozen.pt")
    torch.save(torch.jit.load(SAMPLE / "lenet5.pt").state_dict(), OUT / "lenet5.pth")
    save_onnx(own)
    expected = {
        "layers": [[p.flatten().tolist() for p in own[at].parameters()] for at in (0, 3, 7)],
        "image": test[0][0].flatten().tolist(),
        "logits_without_neuron_5": with_zeros(own, 5)(test[0][:1])[0].tolist(),
        "outside": save_outside(own, {"train": train[0], "test": test[0]}),
    }
(OUT / "expected.json").write_text(json.dumps(expected))
