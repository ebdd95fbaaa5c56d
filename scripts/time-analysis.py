#!/usr/bin/env python3
"""Times `myofield-cli analyze` on a study, with and without the network, and prints a table."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STAGES = ["load", "labels", "measures", "strain", "write"]
RUNS = 5


def run_once(command: list[str]) -> tuple[list[float], float]:
    """The seconds of each stage and of the whole command, and the peak memory in megabytes."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        with subprocess.Popen(
            [*command, "--json", "-o", folder], stdout=subprocess.PIPE, stderr=errors
        ) as process:
            assert process.stdout is not None
            reply = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        whole = time.perf_counter() - started
        if status != 0:
            errors.seek(0)
            sys.exit(errors.read().decode(errors="replace").strip())
    stages = json.loads(reply)["stage_seconds"]
    return [*(stages[name] for name in STAGES), whole], usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", help="a DICOM folder or a NIfTI file")
    parser.add_argument("--cli", default=Path(__file__).parent.parent / "build/bin/myofield-cli")
    parser.add_argument("--backend", choices=["auto", "cpu", "gpu"], default="cpu")
    arguments = parser.parse_args()

    print("| `--model` |", " | ".join(STAGES), "| whole command | peak memory |")
    print("|---" * (len(STAGES) + 3) + "|")
    for model in ["auto", "none"]:
        command = [str(arguments.cli), "analyze", arguments.study]
        command += ["--model", model, "--backend", arguments.backend]
        # All stages come from one run, since the medians of stages would not add up.
        runs = sorted((run_once(command) for _ in range(RUNS)), key=lambda run: run[0][-1])
        seconds, megabytes = runs[RUNS // 2]
        cells = " | ".join(f"{1000 * value:,.0f} ms" for value in seconds)
        print(f"| `{model}` | {cells} | {megabytes:.0f} MB |")


if __name__ == "__main__":
    main()
