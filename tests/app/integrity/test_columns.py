"""Metadata, the two vector spaces and the cache for each sample, held to PyTorch and NumPy."""

import csv
import sqlite3
import unittest

import numpy as np
import torch
from PIL import Image
from torch import nn
from workbench import TEST, TRAIN, Workbench, as_input, sample_network

NETWORK, MEAN, DEVIATION = sample_network()
SITES = ["north", "=south", "", "é, 2"]


class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.patches = nn.Conv2d(1, 16, 7, 7)
        self.query, self.norm, self.head = nn.Linear(16, 16), nn.LayerNorm(16), nn.Linear(16, 10)

    def features(self, images):
        tokens = self.patches(images).flatten(2).transpose(1, 2)
        return self.norm(tokens + (self.query(tokens) @ tokens.transpose(1, 2)).softmax(-1) @ tokens)[:, 0]

    def forward(self, images):
        return (self.head(self.features(images)) / 2).softmax(1)


class ColumnsTest(Workbench):
    def stored(self, name):
        return [np.load(file) for file in self.work.glob(f"p/runs/*/{name}.npy")]

    def write_metadata(self, sites):
        with (self.work / "flat/labels.csv").open("w", newline="") as file:
            rows = [(f"{row}.png", label, sites[row % 4], row / 2) for row, label in enumerate(TEST[1])]
            csv.writer(file).writerows([("file", "label", "site", "distance"), *rows])

    def exported(self, *words):
        self.verb("export --project p --set test --out rows.csv", *words)
        with (self.work / "rows.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    def test_a_tables_columns_are_grouped_filtered_and_exported(self):
        self.write_table()
        self.write_metadata(SITES)
        (self.work / "flat/5.png").write_bytes(b"cut off")
        result = self.analyse("--group-by site", data="--train train.npz --test flat/labels.csv")
        right = NETWORK((as_input(TEST[0]) - MEAN) / DEVIATION).argmax(1).numpy() == TEST[1]
        groups = {group["value"]: group for group in result["sets"]["test"]["groups"]}
        self.assertEqual(groups.keys(), {"north", "=south", "(none)", "é, 2"})
        self.assertAlmostEqual(groups["é, 2"]["accuracy"], right[3::4].mean())
        self.assertEqual(groups["=south"]["count"], len(right[1::4]) - 1)

        rows = self.exported("--where", "site==south")
        self.assertEqual([row["sample"] for row in rows[:2]], ["1.png", "9.png"])
        self.assertEqual((rows[1]["site"], rows[1]["distance (table)"]), ("'=south", "4.5"))
        self.verb("export --project p --set test --out rows.npz")
        self.assertEqual(self.verb("analyze --train rows.npz")["columns"], ["site", "distance (table)"])
        self.refused("Choose one of", "analyze --project p --group-by weather")

        self.write_metadata(["west"] * 4)
        self.assertEqual(self.verb("analyze --project p --test flat/labels.csv")["seconds"]["extract"], 0)
        self.assertEqual({row["site"] for row in self.exported()}, {"west"})

    def test_a_comma_of_thousands_is_no_decimal_point(self):
        self.write_table()
        for cells, kept in ((["1,200", "540"] * 2, "1,200"), (["1,200", "0,5"] * 2, "1.200")):
            self.write_metadata(cells)
            self.analyse(data="--train train.npz --test flat/labels.csv")
            self.assertEqual(self.exported()[0]["site"], kept)
        self.assertEqual(len(self.exported("--where", "site=1.2")), 75)
        self.refused(
            'No sample has "7" in the column "site"', "export --project p --out none.csv --where site=7"
        )

    def assert_features(self, model, features, flags="--preset none"):
        result = self.analyse(flags, model=model, data="--train test.npz")
        self.assertEqual(result["features"], {"dimensions": features.shape[1], "is_latent_space": False})
        self.assertTrue(any(np.allclose(one, features, atol=1e-4) for one in self.stored("features")), model)
        self.assertEqual(
            self.verb("layout --project p --space features")["space_dimensions"], features.shape[1]
        )
        (self.work / "p").rename(self.work / f"p-{model}")

    @torch.no_grad()
    def test_features_feed_the_last_dense_layer(self):
        torch.manual_seed(0)
        images, transformer = as_input(TEST[0]), Transformer().eval()
        lenet = nn.Sequential(
            *(
                nn.Conv2d(1, 6, 5),
                nn.ReLU(),
                nn.AvgPool2d(2),
                nn.Conv2d(6, 16, 5),
                nn.ReLU(),
                nn.AvgPool2d(2),
            ),
            *(nn.Flatten(), nn.Linear(256, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, 10)),
        ).eval()
        torch.save(lenet.state_dict(), self.work / "lenet.pth")
        self.assert_features("lenet.pth", lenet[:-1](images).numpy())
        for name, network, features in (
            ("lenet", lenet, lenet[:-1]),
            ("vit", transformer, transformer.features),
        ):
            torch.jit.trace(network, images[:2]).save(str(self.work / f"{name}.pt"))
            torch.onnx.export(network, (images[:1],), self.work / f"{name}.onnx", dynamo=False)
            for model in (f"{name}.pt", f"{name}.onnx"):
                self.assert_features(model, features(images).numpy())

    def test_without_a_dense_layer_the_latent_space_serves(self):
        network = nn.Sequential(nn.Conv2d(1, 10, 5), nn.AdaptiveAvgPool2d(1), nn.Flatten()).eval()
        torch.jit.trace(network, as_input(TEST[0][:2])).save(str(self.work / "own.pt"))
        result = self.analyse("--preset none --size 28", model="own.pt")
        self.assertEqual(result["features"], {"dimensions": 10, "is_latent_space": True})
        self.assertIn("latent space serves", self.verb("layout --project p --space features")["description"])

    def test_ready_made_vectors_keep_their_scores(self):
        random = np.random.default_rng(0)
        logits = random.normal(size=(400, 10)).astype(np.float32)
        shares = torch.tensor(logits).softmax(1).numpy()
        for scores in ({"logits": logits}, {"predictions": shares}):
            np.savez(self.work / "own", embeddings=random.normal(size=(400, 5)), labels=TRAIN[1], **scores)
            train = self.verb("analyze --train own.npz --metrics gini,margin")["sets"]["train"]
            self.assertAlmostEqual(train["gini"]["mean"], np.mean(1 - (shares**2).sum(1)), places=5)
            self.assertAlmostEqual(train["margin"]["mean"], np.diff(np.sort(logits)[:, -2:]).mean(), places=4)

    def test_only_new_images_run(self):
        self.write_table()
        self.analyse(data="--train train.npz --test flat")
        # A mark in the stored vectors shows which rows were copied.
        (file,) = [one for one in self.work.glob("p/runs/*/latents.npy") if len(np.load(one)) == 150]
        np.save(file, np.load(file) + 100)
        (file.parent / "checksums.txt").unlink()
        Image.fromarray(TEST[0][0][::-1]).save(self.work / "flat/0.png")
        self.verb("analyze --project p --test flat")
        self.verb("export --project p --set test --out rows.npz")
        images = as_input(np.concatenate([TEST[0][:1, ::-1], TEST[0][1:]]))
        expected = NETWORK((images - MEAN) / DEVIATION).detach().numpy()
        expected[1:] += 100
        np.testing.assert_allclose(np.load(self.work / "rows.npz")["latents"], expected, atol=1e-3)

    def test_missing_features_are_extracted_when_first_needed(self):
        self.analyse()
        before = self.verb("layout --project p --space features")
        with sqlite3.connect(self.work / "p/project.sqlite") as database:
            database.execute("DELETE FROM runs WHERE analysis = 'features'")
        after = self.verb("layout --project p --space features")
        for ours, theirs in zip(before["centroids"], after["centroids"], strict=True):
            np.testing.assert_allclose(ours["position"], theirs["position"], atol=1e-3)


if __name__ == "__main__":
    unittest.main()
