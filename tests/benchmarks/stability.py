"""Times the tree verifier beside Veritas, on one thread and the same boxes, and compares their verdicts.

Veritas is asked about one rival at a time, the runner-up first, until it finds a counterexample. It runs
with its default settings and with those of its own robustness search, and the quicker counts.
"""

import json
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import veritas
from processes import ROOT, arguments, run, verdict
from stability_models import default_folder, read_idx, verifiable

TIME_LIMIT = 1
TURN = ["--rotate", "0,10", "--darken", "2", "--brighten", "3"]


def first_above(threshold):
    """Veritas goes left on x < t in double precision; these libraries round x to single, and test x <= t."""
    last = np.float32(threshold)
    last = np.nextafter(last, -np.float32(np.inf)) if float(last) > threshold else last
    halfway = (float(last) + float(np.nextafter(last, np.float32(np.inf)))) / 2
    return np.nextafter(halfway, np.inf) if np.float32(halfway) == last else halfway


def trees_of(model):
    """The base scores, and for each tree a function from a node's number to its split or its scores."""
    if "learner" in model:
        base = json.loads(model["learner"]["learner_model_param"]["base_score"])
        base = base if len(base) > 1 else [0, np.log(base[0] / (1 - base[0]))]
        booster = model["learner"]["gradient_booster"]["model"]

        def xgboost_node(tree, output, at):
            value = np.float32(tree["split_conditions"][at])
            if tree["left_children"][at] < 0:
                return np.eye(len(base))[output + (len(base) == 2)] * float(value)
            below = float(np.nextafter(value, -np.float32(np.inf)))
            return tree["split_indices"][at], below, tree["left_children"][at], tree["right_children"][at]

        pairs = zip(booster["trees"], booster["tree_info"], strict=True)
        return base, [lambda at, pair=pair: xgboost_node(*pair, at) for pair in pairs]

    def catboost_node(tree, at):
        depth, level = len(tree["splits"]), (at + 1).bit_length() - 1
        if level == depth:
            return np.reshape(tree["leaf_values"], (2**depth, -1))[at + 1 - 2**depth]
        split = tree["splits"][depth - 1 - level]
        return split["float_feature_index"], split["border"], 2 * at + 1, 2 * at + 2

    def vote_node(tree, at):
        if tree["left"][at] < 0:
            return np.array(tree["value"][at])
        return tuple(tree[key][at] for key in ("feature", "threshold", "left", "right"))

    node, trees = (
        (vote_node, model["trees"]) if "post_process" in model else (catboost_node, model["oblivious_trees"])
    )
    return [0] * 10, [lambda at, tree=tree: node(tree, at) for tree in trees]


def converted(file):
    base, trees = trees_of(json.loads(file.read_text()))
    ensemble = veritas.AddTree(len(base), veritas.AddTreeType.REGR)
    for index, score in enumerate(base):
        ensemble.set_base_score(index, score)
    for node_at in trees:
        tree = ensemble.add_tree()
        waiting = [(0, tree.root())]
        while waiting:
            source, target = waiting.pop()
            if isinstance(node := node_at(source), tuple):
                tree.split(target, node[0], first_above(node[1]))
                waiting += [(node[2], tree.left(target)), (node[3], tree.right(target))]
            else:
                tree.set_leaf_values(target, node)
    return ensemble


def with_veritas(file, images, lower, upper, focal_eps):
    """Its verdicts, its seconds in all, and those of its search alone, without pruning to the box."""
    ensemble = converted(file)
    contrast = cache(ensemble.contrast_classes)
    tested = cache(lambda *pair: list(contrast(*pair).get_splits()))
    config = veritas.Config(veritas.HeuristicType.MAX_OUTPUT)
    config.ignore_state_when_worse_than = 0
    config.stop_when_num_solutions_exceeds = 1
    config.focal_eps = focal_eps
    verdicts, in_all, searching = [], 0.0, 0.0
    for scores, low, high in zip(ensemble.eval(images), lower, np.nextafter(upper, np.inf), strict=True):
        kept, *rivals = np.argsort(-scores, kind="stable").tolist()
        found, spent = "stable", 0.0
        for rival in rivals:
            box = {f: veritas.Interval(low[f], high[f]) for f in tested(rival, kept)}
            start = time.perf_counter()
            search = config.get_search(contrast(rival, kept), box)
            ready = time.perf_counter()
            reason = search.step_for(max(TIME_LIMIT - spent, 0), 10)
            spent += time.perf_counter() - start
            searching += time.perf_counter() - ready
            if search.num_solutions() > 0 or reason != veritas.StopReason.NO_MORE_OPEN:
                found = "unstable" if search.num_solutions() > 0 else "unknown"
                break
        verdicts.append(found)
        in_all += spent
    return in_all, searching, np.array(verdicts)


def compare(title, model, images, labels, region):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.savez(folder / "set.npz", images=images, labels=labels)
        command = [
            options.build / "bin/latentlens",
            "stability",
            "--model",
            model,
            "--data",
            folder / "set.npz",
            *region,
        ]
        command += [
            "--time-limit",
            TIME_LIMIT,
            "--parts",
            0,
            "--threads",
            1,
            "--out",
            folder,
            "--boxes",
            "--json",
        ]
        result = run(*command).result
        boxes = [np.load(folder / f"{end}.npy") for end in ("lower", "upper")]
    words = {"robust": "stable", "vulnerable": "stable", "unknown": "unknown"}
    ours = np.array([words.get(sample["verdict"], "unstable") for sample in result["samples"]])
    rows = images.reshape(len(images), -1)
    in_all, searching, theirs = min(
        (with_veritas(model, rows, *boxes, eps) for eps in (0.8, 0.2)), key=lambda r: r[0]
    )
    differing = ((ours != theirs) & (ours != "unknown") & (theirs != "unknown")).sum()
    seconds = result["seconds"]["verify"]
    print(f"{title}: {len(ours)} boxes, {(ours == 'stable').sum()} stable, {differing} verdicts differ")
    print(f"  ours {seconds:.4f} s, {(ours == 'unknown').sum()} unknown")
    print(
        f"  Veritas {in_all:.3f} s ({searching:.3f} s in its search), {(theirs == 'unknown').sum()} unknown"
    )
    met = in_all > 2 * seconds and differing == 0
    print(
        f"  {in_all / seconds:.1f} times as fast ({searching / seconds:.1f}); target 2: {verdict(met)}",
        flush=True,
    )


def xgboost_model(name, images, labels, **settings):
    file = default_folder() / f"{source.name}-{name}.json"
    if not file.exists():
        import xgboost

        model = xgboost.XGBClassifier(max_bin=32, n_jobs=1, **settings)
        file.parent.mkdir(parents=True, exist_ok=True)
        model.fit(images.reshape(len(images), -1), labels).get_booster().save_model(file)
    return file


options = arguments(__doc__)
source, test_name = (options.data / "mnist", "t10k") if options.data else (ROOT / "resources/sample", "test")
train, test = (
    (read_idx(source / f"{part}-images-idx3-ubyte.gz"), read_idx(source / f"{part}-labels-idx1-ubyte.gz"))
    for part in ("train", test_name)
)
if options.data:
    for kind in ("forest", "boosted"):
        model = verifiable(source, default_folder(), kind, 5, 20)
        compare(
            f"The grid's largest {kind} model, 0 to 10 degrees", model, test[0][:1000], test[1][:1000], TURN
        )

ten = xgboost_model("ten", train[0][:6000], train[1][:6000], n_estimators=20, max_depth=4)
compare("XGBoost, 10 classes, 200 trees, 0 to 10 degrees", ten, test[0][:200], test[1][:200], TURN)
(train_pair, train_labels), (test_pair, test_labels) = (
    (images[np.isin(labels, [4, 9])], labels[np.isin(labels, [4, 9])] // 9)
    for images, labels in (train, test)
)
pair = xgboost_model("pair", train_pair[:6000], train_labels[:6000], n_estimators=100, max_depth=4)
compare(
    "XGBoost, classes 4 and 9, 100 trees, 8 grey levels",
    pair,
    test_pair[:200],
    test_labels[:200],
    ["--epsilon", 8],
)
slow = {"n_estimators": 300, "max_depth": 6, "learning_rate": 0.05, "colsample_bytree": 0.3}
deep = xgboost_model("deep", train_pair, train_labels, **slow)
compare("The same, 300 deeper trees, 5 grey levels", deep, test_pair[:20], test_labels[:20], ["--epsilon", 5])
