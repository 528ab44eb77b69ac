"""Measures the Corner cases page with 100,000 made-up cases beside 1,000."""

import os
import tempfile
from pathlib import Path

from processes import ROOT, arguments, run, verdict

FRAME_AT_60_HERTZ = 1000 / 60


def main() -> None:
    program = arguments(__doc__).build / "tests/bin/benchmark-gallery"
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = name
        figures = []
        for count in (1000, 100_000):
            project = Path(name) / f"project-{count}"
            run(program, "write", project, count)
            figures.append(run(ROOT / "tests/support/with-display.sh", program, "review", project).result)
    small, large = figures
    print(f"{'1366 x 768, 32-pixel colour images':48}{'1,000':>12}{'100,000':>12}")
    for key in large:
        print(f"{key:48}{small[key]:12,.1f}{large[key]:12,.1f}")
    print(
        f"scrolls at 60 frames a second: {verdict(large['scrolling frame, median ms'] <= FRAME_AT_60_HERTZ)}"
    )


if __name__ == "__main__":
    main()
