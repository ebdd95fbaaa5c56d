# SimpleITK declares no types.
# mypy: allow-untyped-calls
"""Compare Myofield's level set with ITK's ThresholdSegmentationLevelSetImageFilter.

Both get the same image, window, seed, weight of curvature and cores, and each runs until its own
rule ends it. The image is that of `myofield-cli brain-phantom`, prepared as ITK needs it, which is
not timed: smoothed, freed of its shading (fitted to the true object), and clipped around the value
half-way between the true tissues, so that the whole front takes the longest stable step. Myofield
also runs unaided, on the raw image. Its times include its files.
"""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
EDGE = 0.825  # the object is 1 and the layer around it 0.65
RAMP = 0.05  # the speed is full this far from the edge
CURVATURE = 0.4  # Myofield's default alpha
MOST_ITERATIONS = 2000


@dataclass
class Run:
    mask: Mask
    steps: int
    wall_seconds: float
    cpu_seconds: float


def dice(a: Mask, b: Mask) -> float:
    return float(2 * np.count_nonzero(a & b) / (np.count_nonzero(a) + np.count_nonzero(b)))


def read_mask(path: Path) -> Mask:
    return np.asarray(sitk.GetArrayFromImage(sitk.ReadImage(str(path))) > 0)


def run_cli(cli: Path, *arguments: str) -> Any:
    done = subprocess.run([str(cli), *arguments, "--json"], check=True, capture_output=True)
    return json.loads(done.stdout)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def corrected(path: Path, truth: Mask) -> NDArray[np.float32]:
    """The smoothed image over a quadratic fit of the object's brightness."""
    image = sitk.GetArrayFromImage(sitk.ReadImage(str(path)))
    axis = np.linspace(-1, 1, len(image), dtype=np.float32)
    z, y, x = np.meshgrid(axis, axis, axis, indexing="ij", sparse=True)
    terms = [x**0, x, y, z, x * x, y * y, z * z, x * y, x * z, y * z]
    sample = tuple(index[::50] for index in np.nonzero(truth))
    basis = np.stack([np.broadcast_to(term, image.shape)[sample] for term in terms], axis=1)
    weights = np.linalg.lstsq(basis, image[sample], rcond=None)[0]
    gain = sum(weight * term for weight, term in zip(weights, terms, strict=True))
    smoothed = sitk.DiscreteGaussian(sitk.GetImageFromArray(image), [0.5] * 3)
    return np.asarray(sitk.GetArrayFromImage(smoothed) / gain, dtype=np.float32)


def run_itk(feature: sitk.Image, seed: list[int]) -> Run:
    side = feature.GetWidth()
    z, y, x = np.ogrid[:side, :side, :side]
    ball = np.sqrt((x - seed[0]) ** 2 + (y - seed[1]) ** 2 + (z - seed[2]) ** 2) - 4
    start = sitk.GetImageFromArray(ball.astype(np.float32))
    solver = sitk.ThresholdSegmentationLevelSetImageFilter()
    solver.SetLowerThreshold(EDGE)
    solver.SetUpperThreshold(EDGE + 2 * RAMP)
    solver.SetPropagationScaling(1 / RAMP)
    # ITK sums the two principal curvatures, where Myofield takes their mean.
    solver.SetCurvatureScaling(CURVATURE / (1 - CURVATURE) / 2)
    solver.SetNumberOfIterations(MOST_ITERATIONS)
    wall_before, cpu_before = time.perf_counter(), time.process_time()
    phi = solver.Execute(start, feature)
    wall, cpu = time.perf_counter() - wall_before, time.process_time() - cpu_before
    if solver.GetElapsedIterations() == MOST_ITERATIONS:
        raise SystemExit(f"ITK did not settle: its RMS change is {solver.GetRMSChange():.4f}")
    return Run(sitk.GetArrayFromImage(phi) < 0, solver.GetElapsedIterations(), wall, cpu)


def run_myofield(cli: Path, image: Path, seed: list[int], threads: int, settings: str = "") -> Run:
    mask = image.with_name("mask.nii")
    flags = f"--method level-set --backend cpu --threads {threads} {settings}".split()
    flags += ["--seed", ",".join(map(str, seed)), "-o", str(mask)]
    wall_before, cpu_before = time.perf_counter(), children_cpu_seconds()
    reply = run_cli(cli, "segment", str(image), *flags)
    wall, cpu = time.perf_counter() - wall_before, children_cpu_seconds() - cpu_before
    return Run(read_mask(mask), reply["steps"], wall, cpu)


def report(name: str, run: Run, truth: Mask) -> None:
    print(
        f"{name:17} Dice {dice(run.mask, truth):.4f} after {run.steps} steps, "
        f"{run.wall_seconds:.2f} s, {run.cpu_seconds:.2f} s of CPU",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, default=Path("build/bin/myofield-cli"))
    parser.add_argument("--size", default="128")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(options.threads)

    with tempfile.TemporaryDirectory() as folder:
        made = run_cli(options.cli, "brain-phantom", "-o", folder, "--size", options.size)
        image, seed, truth = Path(made["image"]), made["seed"], read_mask(Path(made["truth"]))
        report("Myofield, unaided", run_myofield(options.cli, image, seed, options.threads), truth)

        feature = sitk.GetImageFromArray(np.clip(corrected(image, truth), EDGE - RAMP, EDGE + RAMP))
        prepared = image.with_name("prepared.nii")
        sitk.WriteImage(feature, str(prepared))
        settings = f"--window-centre {EDGE + RAMP} --half-width {RAMP} --curvature {CURVATURE}"
        settings += " --denoise off --remove-shading off"
        ours = run_myofield(options.cli, prepared, seed, options.threads, settings)
        report("Myofield", ours, truth)
        theirs = run_itk(feature, seed)
        report("ITK", theirs, truth)
    print(
        f"ITK over Myofield: {theirs.wall_seconds / ours.wall_seconds:.1f} times the time, "
        f"{theirs.cpu_seconds / ours.cpu_seconds:.1f} times the CPU time"
    )


if __name__ == "__main__":
    main()
