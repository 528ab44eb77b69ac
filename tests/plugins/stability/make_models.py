"""Writes models/: tiny ensembles of each format, and their own libraries' answers.

The tests run without those libraries, so the files are committed. Run this in the peers' environment.
A row of NAME.expected holds the three features, the predicted class and the raw scores.
For xgboost-missing-*, whether a box of 0.15 is stable comes before the score.
xgboost-early has the class by all trees in place of the scores.
"""

import itertools
import json
import re
import sys
from pathlib import Path

import catboost
import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

HERE = Path(__file__).resolve().parent
OUT = HERE / "models"
sys.path.insert(0, str(HERE.parents[2] / "resources/scripts"))
from export_model import export_forest  # noqa: E402

random = np.random.default_rng(0)
# Whole numbers with both signs, as thresholds often equal those; decimals, which no float holds; and noise.
X = np.column_stack([random.integers(-2, 3, 300), random.integers(0, 20, 300) / 10, random.normal(size=300)])
signal = X @ [0.8, 1.5, 1] + random.normal(size=300) * 0.3
TWO, THREE = (signal > 2).astype(int), np.digitize(signal, [0.5, 2])
NAMES = ["size", "wheel base", "noise"]


def probes(splits):
    """Training rows with one feature on a threshold, and on its neighbours in both precisions."""
    rows = []
    for feature, threshold in sorted(set(splits)):
        single = np.float32(threshold)
        below, above = (float(np.nextafter(single, np.float32(end))) for end in (-np.inf, np.inf))
        values = {threshold, np.nextafter(threshold, np.inf), float(single), below, above}
        for value in sorted(values | {(below + float(single)) / 2, (above + float(single)) / 2}):
            for row in X[random.choice(len(X), 2)]:
                row[feature] = value
                rows.append(row)
    return np.array(rows)


def expect(name, rows, classes, scores):
    scores = np.asarray(scores, dtype=float).reshape(len(rows), -1)
    lines = [
        " ".join([*map(repr, row.tolist()), str(int(answer)), *(f"{score:.7g}" for score in raw)])
        for row, answer, raw in zip(rows, np.ravel(classes), scores, strict=True)
    ]
    (OUT / f"{name}.expected").write_text("\n".join(lines) + "\n")


def with_xgboost(name, labels, dumps=False, **settings):
    model = xgboost.XGBClassifier(n_estimators=2, max_depth=2, n_jobs=1, **settings).fit(X, labels)
    booster = model.get_booster()
    booster.save_model(OUT / f"{name}.json")
    if dumps:
        booster.dump_model(OUT / f"{name}.dump.json", dump_format="json")
        booster.dump_model(OUT / f"{name}.dump.txt", with_stats=True)
    splits = re.findall(r"\[f(\d)<(.+?)\]", "".join(booster.get_dump()))
    rows = probes((int(feature), float(threshold)) for feature, threshold in splits)
    expect(name, rows, model.predict(rows), model.predict(rows, output_margin=True))


def with_missing():
    """Models that hold a missing value or were stopped early, which their files do not settle."""
    rows = X.copy()
    rows[::3, 1] = -999
    for name, value, feature in (("xgboost-missing-zero", 0, 0), ("xgboost-missing-mark", -999, 1)):
        # Missing is a class with the high values, which no threshold could join it with.
        labels = ((rows[:, feature] == value) | (rows[:, feature] > 1) | (rows[:, 2] > 1)).astype(int)
        model = xgboost.XGBClassifier(
            n_estimators=3, max_depth=3, learning_rate=1, n_jobs=1, missing=value, base_score=0.5
        )
        booster = model.fit(rows, labels).get_booster()
        booster.save_model(OUT / f"{name}.json")
        booster.dump_model(OUT / f"{name}.dump.txt")
        booster.dump_model(OUT / f"{name}.dump.json", dump_format="json")
        asked = rows[:90].round(2)
        asked[80:, feature] = np.nan
        # Features 0 and 1 are multiples of 0.1, so these steps reach every cell of a box of 0.15.
        stable = []
        for row in asked:
            cuts = [float(t) for t in re.findall(r"\[f2<(.+?)\]", "".join(booster.get_dump()))]
            steps = np.array([-0.15, -0.1, -0.05, 0, 0.05, 0.1, 0.15])
            noise = [*(row[2] + steps), *(t for t in [*cuts, value] if abs(t - row[2]) <= 0.15)]
            box = np.array(
                list(itertools.product((row[0] + steps).round(2), (row[1] + steps).round(2), noise))
            )
            stable.append(len(set(model.predict(box))) == 1)
        expect(
            name,
            asked,
            model.predict(asked),
            np.column_stack([stable, model.predict(asked, output_margin=True)]),
        )

    model = xgboost.XGBClassifier(max_depth=2, learning_rate=1, early_stopping_rounds=3, n_jobs=1)
    model.fit(X[:40], THREE[:40], eval_set=[(X[40:], THREE[40:])], verbose=False)
    model.save_model(OUT / "xgboost-early.json")
    asked = X[40:100]
    everything = model.get_booster().predict(xgboost.DMatrix(asked)).argmax(1)
    assert (everything != model.predict(asked)).any()
    expect("xgboost-early", asked, model.predict(asked), everything)


def with_lightgbm(name, labels, **settings):
    model = lightgbm.LGBMClassifier(
        n_estimators=2, num_leaves=4, learning_rate=0.7, n_jobs=1, verbose=-1, **settings
    )
    booster = model.fit(X, labels).booster_
    text = booster.model_to_string()
    (OUT / f"{name}.txt").write_text(text[: text.index("feature_importances:")])
    features, thresholds = (
        " ".join(re.findall(f"(?m)^{key}=(.*)", text)).split() for key in ("split_feature", "threshold")
    )
    rows = probes(zip(map(int, features), map(float, thresholds), strict=True))
    expect(name, rows, model.predict(rows), booster.predict(rows, raw_score=True))


def save_catboost(model, name):
    """Without the record of its training, which is most of the file."""
    file = OUT / f"{name}.json"
    model.save_model(str(file), format="json")
    saved = json.loads(file.read_text())
    info = saved["model_info"]
    saved["model_info"] = {
        "class_params": info["class_params"],
        "params": {"loss_function": info["params"]["loss_function"]},
    }
    file.write_text(json.dumps(saved) + "\n")
    return saved


def new_catboost(**settings):
    return catboost.CatBoostClassifier(
        iterations=3,
        depth=2,
        learning_rate=0.7,
        thread_count=1,
        verbose=False,
        allow_writing_files=False,
        **settings,
    )


def with_catboost(name, labels, scale_and_bias=None, **settings):
    model = new_catboost(**settings).fit(X, labels)
    if scale_and_bias:
        model.set_scale_and_bias(*scale_and_bias)
    features = save_catboost(model, name)["features_info"]["float_features"]
    rows = probes((feature["feature_index"], border) for feature in features for border in feature["borders"])
    classes = np.searchsorted(model.classes_, model.predict(rows))
    expect(name, rows, classes, model.predict(rows, prediction_type="RawFormulaVal"))


def with_sklearn(name, kind, labels):
    forest = kind(3, max_depth=2, random_state=0).fit(pd.DataFrame(X, columns=NAMES), labels)
    export_forest(forest, OUT / f"{name}.json")
    trees = [member.tree_ for member in forest.estimators_]
    rows = probes(
        (f, t) for tree in trees for f, t in zip(tree.feature, tree.threshold, strict=True) if f >= 0
    )
    table = pd.DataFrame(rows, columns=NAMES)
    expect(name, rows, np.searchsorted(forest.classes_, forest.predict(table)), forest.predict_proba(table))


def refused():
    kinds = pd.DataFrame({"kind": pd.Categorical((X[:, 0] + 2).astype(int)), "noise": X[:, 2]})
    odd = (X[:, 0] % 2).astype(int)
    small = {"n_estimators": 1, "n_jobs": 1}
    booster = (
        xgboost.XGBClassifier(max_depth=1, enable_categorical=True, **small).fit(kinds, odd).get_booster()
    )
    booster.save_model(OUT / "xgboost-categorical.json")
    booster.dump_model(OUT / "xgboost-categorical.dump.json", dump_format="json")
    booster.dump_model(OUT / "xgboost-categorical.dump.txt")
    for name, model in {
        "xgboost-linear": xgboost.XGBClassifier(booster="gblinear", **small),
        "xgboost-regressor": xgboost.XGBRegressor(max_depth=1, **small),
        "xgboost-vector": xgboost.XGBClassifier(max_depth=1, multi_strategy="multi_output_tree", **small),
    }.items():
        model.fit(X, THREE).get_booster().save_model(OUT / f"{name}.json")
    for name, data, labels, settings in [
        ("lightgbm-categorical", kinds, odd, {}),
        ("lightgbm-linear", X, TWO, {"linear_tree": True}),
        ("lightgbm-zero", X, np.isin(X[:, 0], [-2, 0]), {"zero_as_missing": True}),
    ]:
        model = lightgbm.LGBMClassifier(num_leaves=2, verbose=-1, **small, **settings).fit(data, labels)
        text = model.booster_.model_to_string()
        (OUT / f"{name}.txt").write_text(text[: text.index("feature_importances:")])
    save_catboost(
        new_catboost(one_hot_max_size=9).fit(kinds, odd, cat_features=["kind"]), "catboost-categorical"
    )


OUT.mkdir(exist_ok=True)
with_xgboost("xgboost-binary", TWO)
with_xgboost("xgboost-raw", TWO, objective="binary:logitraw", base_score=0.25)
with_xgboost("xgboost-multi", THREE)
with_xgboost("xgboost-dart", THREE, booster="dart", rate_drop=0.5, one_drop=1)
with_xgboost("xgboost-pruned", THREE, dumps=True, tree_method="exact", gamma=15, base_score=0.5)
with_lightgbm("lightgbm-binary", TWO)
with_lightgbm("lightgbm-multi", THREE)
with_catboost("catboost-binary", TWO, scale_and_bias=(2, -0.3))
with_catboost("catboost-multi", np.array(["van", "bus", "car"])[THREE])
with_catboost("catboost-depthwise", THREE, grow_policy="Depthwise")
with_sklearn("sklearn-forest", RandomForestClassifier, np.array(["van", "bus", "car"])[THREE])
with_sklearn("sklearn-extra", ExtraTreesClassifier, TWO)
with_missing()
refused()
