# SimpleITK declares no types.
# mypy: allow-untyped-calls
"""Compare Myofield's level set with ITK's ThresholdSegmentationLevelSetImageFilter.

Both segment the volume of `myofield-cli brain-phantom` from its seed, on the same cores. ITK gets
every advantage that it needs to be accurate, and none of it is timed: the image is smoothed and
freed of its shading (fitted to the true object), and its window lies half-way between the true
tissues. It is stopped as soon as it reaches the wanted Dice, or at a limit of CPU time.
"""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
WINDOW = (0.825, 1.6)  # the object is 1 and the layer around it 0.65
ITERATIONS_A_ROUND = 100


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


def run_itk(image: Path, truth: Mask, seed: list[int], wanted: float, limit: float) -> None:
    feature = sitk.GetImageFromArray(corrected(image, truth))
    z, y, x = np.ogrid[: truth.shape[0], : truth.shape[1], : truth.shape[2]]
    ball = np.sqrt((x - seed[0]) ** 2 + (y - seed[1]) ** 2 + (z - seed[2]) ** 2) - 4
    phi = sitk.GetImageFromArray(ball.astype(np.float32))
    solver = sitk.ThresholdSegmentationLevelSetImageFilter()
    solver.SetLowerThreshold(WINDOW[0])
    solver.SetUpperThreshold(WINDOW[1])
    solver.SetPropagationScaling(1 / (1 - WINDOW[0]))
    solver.SetCurvatureScaling(0.1)
    solver.SetMaximumRMSError(0)
    solver.SetNumberOfIterations(ITERATIONS_A_ROUND)
    wall = cpu = score = 0.0
    iterations = 0
    while score < wanted and cpu < limit:
        wall_before, cpu_before = time.perf_counter(), time.process_time()
        phi = solver.Execute(phi, feature)
        wall += time.perf_counter() - wall_before
        cpu += time.process_time() - cpu_before
        iterations += solver.GetElapsedIterations()
        score = dice(sitk.GetArrayViewFromImage(phi) < 0, truth)
        print(f"ITK: {iterations} iterations, Dice {score:.4f}, {wall:.1f} s, {cpu:.1f} s of CPU")

    solver.SetNumberOfIterations(0)
    cpu_before = time.process_time()
    solver.Execute(phi, feature)
    print(f"ITK: each round includes {time.process_time() - cpu_before:.2f} s of CPU for set-up")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, default=Path("build/bin/myofield-cli"))
    parser.add_argument("--size", default="256")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--dice", type=float, default=0.99, help="where ITK is stopped")
    parser.add_argument("--limit", type=float, default=90, help="ITK's most seconds of CPU")
    options = parser.parse_args()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(options.threads)

    with tempfile.TemporaryDirectory() as folder:
        made = run_cli(options.cli, "brain-phantom", "-o", folder, "--size", options.size)
        truth = read_mask(Path(made["truth"]))
        mask = Path(folder) / "mask.nii"
        seed = ",".join(map(str, made["seed"]))
        flags = f"--method level-set --backend cpu --threads {options.threads} --seed {seed}"
        wall_before, cpu_before = time.perf_counter(), children_cpu_seconds()
        run_cli(options.cli, "segment", made["image"], *flags.split(), "-o", str(mask))
        wall, cpu = time.perf_counter() - wall_before, children_cpu_seconds() - cpu_before
        score = dice(read_mask(mask), truth)
        print(f"Myofield, files included: Dice {score:.4f}, {wall:.2f} s, {cpu:.2f} s of CPU")
        run_itk(Path(made["image"]), truth, made["seed"], options.dice, options.limit)


if __name__ == "__main__":
    main()
