"""Small sets from the sample, and users' networks saved in each of the usual ways."""

import gzip
import sys
import warnings
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn

warnings.simplefilter("ignore")
torch.manual_seed(0)
torch.set_num_threads(1)
out, sample = Path(sys.argv[1]), Path(sys.argv[2])
(out / "road").mkdir(parents=True, exist_ok=True)


def read(name, offset):
    return np.frombuffer(gzip.decompress((sample / name).read_bytes()), np.uint8, offset=offset)


images = read("train-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)
labels = read("train-labels-idx1-ubyte.gz", 8).astype(np.int64)
np.savez(out / "tiny.npz", images=images[:45], labels=labels[:45])
np.savez(out / "train.npz", images=images[:1500], labels=labels[:1500])
np.savez(out / "test.npz", images=images[1500:1900], labels=labels[1500:1900])
np.savez(out / "one-class.npz", images=images[:20], labels=labels[:20] * 0)
np.savez(out / "clean.npz", images=images[1900:2000], labels=labels[1900:2000])
# The same, and 20 images of random black and white.
noise = np.random.default_rng(0).integers(0, 2, (20, 28, 28), np.uint8) * 255
np.savez(out / "noisy.npz", images=np.concatenate([images[1900:2000], noise]), labels=labels[1900:2020])

# A bright stripe, whose place is the angle.
rows = ["frame,steering"]
for index, angle in enumerate(np.random.default_rng(0).uniform(-1, 1, 60)):
    frame = np.zeros((66, 200, 3), np.uint8)
    frame[:, int(85 + 80 * angle) : int(115 + 80 * angle)] = 255
    Image.fromarray(frame).save(out / "road" / f"{index}.png")
    rows.append(f"{index}.png,{angle:.4f}")
(out / "road" / "log.csv").write_text("\n".join(rows) + "\n")


def small(*middle, last=()):
    return nn.Sequential(nn.Conv2d(1, 8, 5, 2), *middle, nn.ReLU(), nn.Flatten(), nn.Linear(1152, 10), *last)


def lenet(pool):
    convolutions = [nn.Conv2d(1, 6, 5), nn.ReLU(), pool(2), nn.Conv2d(6, 16, 5), nn.ReLU(), pool(2)]
    dense = [nn.Linear(256, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, 10)]
    return nn.Sequential(*convolutions, nn.Flatten(), *dense).eval()


example = torch.rand(3, 1, 28, 28)
modal = small(nn.BatchNorm2d(8), nn.Dropout(0.2))
torch.jit.trace(modal.train(), example, check_trace=False).save(out / "traced-training.pt")
torch.jit.trace(modal.eval(), example).save(out / "traced-evaluation.pt")
torch.jit.trace(small(nn.Dropout(0.2)).eval(), example).save(out / "traced-dropout.pt")
torch.jit.script(modal).save(out / "scripted.pt")
torch.jit.freeze(torch.jit.script(small().eval())).save(out / "frozen.pt")
torch.jit.trace(small(last=[nn.Softmax(1)]).eval(), example).save(out / "softmax.pt")
torch.jit.trace(lenet(nn.AvgPool2d), example).save(out / "lenet.pt")
torch.jit.trace(lenet(nn.MaxPool2d), example).save(out / "lenet-max.pt")
torch.save(lenet(nn.AvgPool2d).state_dict(), out / "lenet.pth")
torch.onnx.export(small().eval(), example, out / "small.onnx", dynamo=False)
