"""Writes seeded samples with what SciPy makes of them."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy import stats

RANDOM = np.random.default_rng(0)


def t_test_of_last(y, *columns):
    """The partial correlation and its p, from the last coefficient of a multiple regression."""
    design = np.column_stack(columns)
    inverse = np.linalg.pinv(design)
    freedom = len(y) - design.shape[1]
    residuals = y - design @ inverse @ y
    t = (inverse @ y)[-1] / np.sqrt(residuals @ residuals / freedom * (inverse @ inverse.T)[-1, -1])
    return {"r": t / np.sqrt(t * t + freedom), "p": 2 * stats.t.sf(abs(t), freedom)}


def case(count, noise, decimals):
    groups = np.arange(count) % 3
    fixed = RANDOM.normal(size=count) + groups
    x = np.round(fixed + RANDOM.normal(size=count), decimals)
    y = np.round(fixed - 2 * x + noise * RANDOM.normal(size=count), decimals)
    pearson, spearman, line = stats.pearsonr(x, y), stats.spearmanr(x, y), stats.linregress(x, y)
    # The error of the intercept, once 4 is the origin, is that of the line at 4.
    line_error = stats.linregress(x - 4, y).intercept_stderr
    variance = np.sum((y - line.intercept - line.slope * x) ** 2) / (count - 2)
    estimates = np.empty(count)
    for group in range(3):
        held = groups == group
        estimates[held] = np.polyval(np.polyfit(x[~held], y[~held], 1), x[held])
    return {
        "x": x.tolist(),
        "y": y.tolist(),
        "fixed": fixed.tolist(),
        "pearson": {"r": pearson.statistic, "p": pearson.pvalue},
        "interval": list(pearson.confidence_interval()),
        "spearman": {"r": spearman.statistic, "p": spearman.pvalue},
        "partial": t_test_of_last(y, np.ones(count), fixed, x),
        "within": t_test_of_last(y, *np.eye(3)[groups].T, x),
        "line": [line.slope, line.intercept],
        "margin_at_4": stats.t.ppf(0.975, count - 2) * np.sqrt(variance + line_error**2),
        "held_out": np.abs(estimates - y).mean(),
        "quantile_80": np.quantile(x, 0.8),
    }


out = Path(sys.argv[1])
out.mkdir(parents=True, exist_ok=True)
cases = {"few": case(6, 1, 6), "tied": case(40, 3, 0), "close": case(160, 0.1, 6), "loose": case(500, 60, 3)}
(out / "scipy.json").write_text(json.dumps(cases))
