"""The study's figures as Markdown tables, beside those that the paper publishes for MNIST."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

CAMPAIGNS = ("nc", "kmnc", "nbc")

# Accuracy, LSCD and DSC, where the paper's figure is known.
PUBLISHED_SCORES = {
    "train": ("", "25.10", ""),
    "test": ("98.60%", "25.27", "0.43"),
    "nc": ("", "57.17", "0.61"),
    "kmnc": ("", "57.79", "0.57"),
    "nbc": ("", "57.56", "0.59"),
}


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (header, *rows)]
    lines.insert(1, "|---" * len(header) + "|")
    return f"**{title}**\n\n" + "\n".join(lines) + "\n"


def figure(value: float | None, form: str) -> str:
    return "no data" if value is None else format(value, form).replace("-", "−")


def scores(steps: dict[str, Any]) -> str:
    mutants = [m for m in steps["mutate"]["result"]["mutants"] if m["state"] == "done"]
    rows = []
    for name, (accuracy, lscd, dsc) in PUBLISHED_SCORES.items():
        ours = steps["authors"]["result"]["original"][name]
        faulty, faultless = (
            fmean(m["sets"][name]["mutation_score"] for m in mutants if m["kind"] == kind)
            for kind in ("pre-training", "baseline")
        )
        rows.append(
            [
                *(name, f"{ours['count']:,}", figure(ours["accuracy"], ".2%"), accuracy),
                *(figure(ours["lscd"], ".2f"), lscd, figure(ours["dsc"], ".2f") if dsc else "", dsc),
                *(f"{faulty:.1%}", f"{faultless:.1%}"),
            ]
        )
    header = ["Set", "Images", "Accuracy", "Paper", "LSCD", "Paper", "DSC", "Paper"]
    return table("The original model's scores", [*header, "Mean mutation score", "With no fault"], rows)


def validity(steps: dict[str, Any]) -> str:
    rows = []
    for name in CAMPAIGNS:
        found, judged = steps[name]["result"], steps["validate"]["result"]["sets"][name]
        counts = (f"{found[key]:,}" for key in ("candidates", "corner_cases", "distinct_failures"))
        rows.append([name, *counts, f"{judged['valid_share']:.2%}"])
    rows.append(["Paper, over its three data sets", "", "12,868 to 14,476", "", "99.56%"])
    return table(
        "Corner cases", ["Campaign", "Candidates", "Corner cases", "Distinct failures", "Valid"], rows
    )


def with_p(found: dict[str, Any]) -> str:
    return "no data" if found["r"] is None else f"{figure(found['r'], '.3f')} (p = {found['p']:.1g})"


def pooled(steps: dict[str, Any]) -> str:
    def column(step: str) -> list[str]:
        found = {name: score["pooled"] for name, score in steps[step]["result"]["scores"].items()}
        return [
            *(with_p(found[name]) for name in ("lscd", "dsc")),
            figure(found["dsc"].get("r_mean_over_buckets"), ".3f"),
            with_p(found["accuracy"]),
            *(with_p(found[name]["with_accuracy"]) for name in ("lscd", "dsc")),
            with_p(found["lscd"]["accuracy_fixed"]),
            str(found["lscd"]["n"]),
        ]

    published = {
        "LSCD and mutation score": "0.771",
        "DSC and mutation score": "",
        "The same, averaged over 100 to 1,000 buckets": "0.574",
        "Accuracy and mutation score": "−0.942",
        "Accuracy and LSCD": "−0.786",
        "Accuracy and DSC": "−0.540",
        "LSCD and mutation score, with accuracy held fixed": "",
        "Points": "",
    }
    rows = zip(published, published.values(), column("authors"), column("plain"), strict=True)
    return table(
        "Pearson's r, pooled over the sets", ["", "Paper", "By the authors' rules", "Every mutant"], rows
    )


def within_sets(steps: dict[str, Any]) -> str:
    rows = []
    for step, title in (("authors", "The authors' rules"), ("plain", "Every mutant")):
        found = steps[step]["result"]["scores"]
        for name, lscd in found["lscd"]["by_set"].items():
            cells = (with_p(found[score]["by_set"][name]) for score in ("lscd", "dsc", "accuracy"))
            rows.append([title, name, str(lscd["n"]), *cells])
    header = ["Points", "Set", "Mutants", "LSCD", "DSC", "Accuracy"]
    return table("Pearson's r with the mutation score, within each set", header, rows)


def timing(steps: dict[str, Any]) -> str:
    scoring, sweep = steps["authors"]["result"]["seconds"], steps["mutate"]["result"]
    made = f"Training {len(sweep['mutants']) - 1} mutants and the baseline, and running them on every set"
    rows = [
        ["LSCD of all mutants", f"{scoring['lscd']:.2f} s", "27 s"],
        [
            "DSC of all mutants",
            f"{scoring['dsc']:.2f} s",
            "889 min on one thread, 15 min 44 s on twelve cores",
        ],
        [made, f"{steps['mutate']['seconds']:.0f} s", ""],
        ["The whole study", f"{sum(step['seconds'] for step in steps.values()):.0f} s", ""],
    ]
    return table("Time", ["Work", "Ours", "Paper"], rows)


def failures(steps: dict[str, Any]) -> str:
    mutants = steps["mutate"]["result"]["mutants"]
    return "".join(f"`{m['name']}` {m['state']}. {m['message']}\n" for m in mutants if m["state"] != "done")


def report(steps: dict[str, Any]) -> str:
    parts = (part(steps) for part in (scores, validity, pooled, within_sets, timing, failures))
    return "\n".join(part for part in parts if part)
