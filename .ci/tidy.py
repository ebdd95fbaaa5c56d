"""Runs clang-tidy over every C++ source: python3 .ci/tidy.py BUILD [FOLDER...]

Most of clang-tidy's time goes into the standard and Qt headers, so a folder's sources are read as
one unit. Where their file-local names clash, the unit is halved until it compiles.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Source:
    path: Path
    flags: list[str]


def parsing_flags(command: str) -> list[str]:
    words = shlex.split(command)
    flags = []
    for word, following in zip(words, words[1:], strict=False):
        if word == "-isystem":
            flags.append(word + following)
        elif word.startswith(("-I", "-D")):
            flags.append(word)
    return flags


def sources_in(compiled: Path) -> list[Path]:
    """The file itself, or those that it includes if a unity build wrote it."""
    if compiled.parent.name != "Unity":
        return [compiled.resolve()]
    return [Path(name).resolve() for name in re.findall('#include "(.+)"', compiled.read_text())]


def sources_by_folder(build: Path) -> dict[Path, list[Source]]:
    folders: dict[Path, list[Source]] = defaultdict(list)
    seen: set[Path] = set()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        for path in sources_in(Path(entry["file"])):
            if path.suffix == ".cpp" and build not in path.parents and path not in seen:
                seen.add(path)
                folders[path.parent].append(Source(path, parsing_flags(entry["command"])))
    return folders


def run_tidy(sources: list[Source]) -> subprocess.CompletedProcess[str]:
    flags = list(dict.fromkeys(flag for source in sources for flag in source.flags))
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        for index, source in enumerate(sources):
            unit.write(f'#define main main{index}\n#include "{source.path}"\n#undef main\n')
        unit.flush()
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
        command += [unit.name, "--", "-std=c++20", "-fopenmp", "-fPIC", "-w", *flags]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def findings(sources: list[Source]) -> str:
    """What clang-tidy reports; empty if all is well."""
    result = run_tidy(sources)
    if result.returncode == 0:
        return ""
    errors = [line for line in result.stdout.splitlines() if "[clang-diagnostic-error]" in line]
    if errors and len(sources) > 1:
        print(f"Halving a unit, after {errors[0]}", file=sys.stderr)
        middle = len(sources) // 2
        return findings(sources[:middle]) + findings(sources[middle:])
    return result.stdout or result.stderr or f"clang-tidy failed on {sources[0].path}\n"


def main() -> int:
    wanted = [Path(folder).resolve() for folder in sys.argv[2:]] or [ROOT]
    units = [
        sources
        for folder, sources in sources_by_folder(Path(sys.argv[1]).resolve()).items()
        if any(folder.is_relative_to(parent) for parent in wanted)
    ]
    failed = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for report in pool.map(findings, units):
            print(report, end="", flush=True)
            failed += bool(report)
    print(f"clang-tidy read {sum(map(len, units))} files; {failed} folders have findings")
    return 1 if failed or not units else 0


if __name__ == "__main__":
    sys.exit(main())
