"""Prints the reference page from the program's help, which comes from the verbs' tables of parameters."""

import re
import subprocess
import sys

COMMON = ("--help", "--json", "--device", "--threads")
HEAD = """# Reference

Every verb's flags, as `latentlens VERB --help` lists them. `tests/manual/redraw.sh` writes this page.
All but `open` also take `--json`, `--device auto|cpu|cuda[:N]` and `--threads N`.
"""


def entries(program, *verb):
    """Each group's name, with the term and the text of its entries. The texts start in one column."""
    lines = subprocess.check_output([program, *verb, "--help"], text=True, env={}).splitlines()
    groups = {}
    for line in lines:
        if re.fullmatch(r"\S.*:", line):
            rows = groups.setdefault(line[:-1], [])
        elif groups and re.match(r" {2,12}\S", line):
            fits = len(line) > 30 and line[28:30].endswith(" ") and line[30] != " "
            rows.append([line[:30].strip(), line[30:]] if fits else [line.strip(), ""])
        elif groups and line.startswith(" " * 30):
            rows[-1][1] = f"{rows[-1][1].strip()} {line.strip()}".strip()
    return groups


def page(program):
    parts = [HEAD]
    for verb, summary in entries(program)["Verbs"]:
        parts.append(f"## `{verb}`\n\n{summary}\n\n| Flag | Meaning |\n|---|---|")
        for rows in entries(program, verb).values():
            for term, text in rows:
                if not set(term.split()) & set(COMMON):
                    parts.append(
                        "| " + " | ".join(cell.replace("|", r"\|") for cell in (f"`{term}`", text)) + " |"
                    )
        parts.append("")
    return "\n".join(parts)


if __name__ == "__main__":
    print(page(sys.argv[1]), end="")
