"""Prints statsmodels.json: seeded groups of unequal size, and what statsmodels and SciPy make of them."""

import json

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.multicomp import pairwise_tukeyhsd

random = np.random.default_rng(4)
x = [random.poisson(2 + 0.6 * group, count) for group, count in enumerate((20, 4, 25, 9, 30, 3, 14))]
y = [np.round(0.25 * g + (0.1 + 0.03 * g) * v + random.normal(0, 0.6, len(v)), 3) for g, v in enumerate(x)]
groups = np.repeat(range(len(x)), [len(values) for values in x])
table = pd.DataFrame({"x": np.concatenate(x), "y": np.concatenate(y), "g": groups})
pooled, parallel, separate = (ols(f"y ~ {terms}", table).fit() for terms in ("x", "x + C(g)", "x * C(g)"))
interaction = anova_lm(parallel, separate).iloc[1]


def term(model, name):
    return [model.params[name], model.bse[name], model.pvalues[name]]


expected = {
    "x": [values.tolist() for values in x],
    "y": [values.tolist() for values in y],
    "anova": list(stats.f_oneway(*y)),
    "tukey_p": pairwise_tukeyhsd(table.y, table.g).pvalues.tolist(),
    "pooled": [term(pooled, "Intercept"), term(pooled, "x")],
    "reference": [term(separate, "Intercept"), term(separate, "x")],
    "r_squared": [pooled.rsquared, separate.rsquared],
    "common_slope": term(parallel, "x"),
    "offsets": [term(separate, f"C(g)[T.{group}]") for group in range(1, len(x))],
    "interactions": [term(separate, f"x:C(g)[T.{group}]") for group in range(1, len(x))],
    "interaction_test": [interaction["F"], interaction["Pr(>F)"]],
    "quantiles": [
        [level, count, freedom, stats.studentized_range.ppf(level, count, freedom)]
        for level, count, freedom in (
            (0.95, 2, 1),
            (0.99, 35, 2),
            (0.95, 7, 686),
            (0.95, 35, 3430),
            (0.5, 21, 40),
        )
    ],
}
print("{\n" + ",\n".join(f' "{key}": {json.dumps(value)}' for key, value in expected.items()) + "\n}")
