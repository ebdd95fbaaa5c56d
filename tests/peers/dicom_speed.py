"""Times the opening of one DICOM series beside SimpleITK's reader, and compares the pixels.

Usage: dicom_speed.py PATH/TO/myofield-cli [FOLDER]

Without a folder it takes a phantom of 240 files. Both use one thread, and times are processor
time. Myofield's includes starting the program; SimpleITK's leaves out its import.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK

ITK: Any = SimpleITK


def run(*arguments: object) -> None:
    command = [sys.argv[1], *map(str, arguments), "--threads", "1"]
    subprocess.run(command, check=True, capture_output=True)


def processor_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def median_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = processor_seconds()
        work()
        times.append(processor_seconds() - start)
    return statistics.median(times)


def read_with_itk(folder: Path) -> Any:
    return ITK.ReadImage(ITK.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)))


def frames_of(image: Any) -> list[bytes]:
    """In no meaningful order, since SimpleITK does not tell slices from phases."""
    pixels = ITK.GetArrayFromImage(image).astype(np.float32)
    return sorted(frame.tobytes() for frame in pixels.reshape(-1, *pixels.shape[-2:]))


def main(scratch: Path) -> None:
    ITK.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    ITK.ProcessObject.SetGlobalWarningDisplay(False)
    if len(sys.argv) > 2:
        folder = Path(sys.argv[2])
    else:
        run("phantom", "-o", scratch, "--slices", 12, "--phases", 20)
        folder = scratch / "dicom"
    run("convert", folder, "-o", scratch / "cine.nii")
    if frames_of(ITK.ReadImage(str(scratch / "cine.nii"))) != frames_of(read_with_itk(folder)):
        sys.exit("the two readers give different pixels")
    print(f"Myofield   {median_seconds(lambda: run('info', folder)):.3f} s")
    print(f"SimpleITK  {median_seconds(lambda: read_with_itk(folder)):.3f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
