"""Compare `myofield-cli motion` with elastix's B-spline registration on ACDC.

Each program brings the end-diastolic labels onto end-systole, on the same cores. Times are of the
whole process, reading and writing included.
"""

# SimpleITK's classes carry no types.
# mypy: allow-untyped-calls

import argparse
import json
import os
import resource
import subprocess
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk

# Three in-plane resolutions, as the slices are thick; otherwise the manual's advice.
ELASTIX_SETTINGS = """
(Registration "MultiResolutionRegistration")
(Transform "BSplineTransform")
(Metric "AdvancedMattesMutualInformation")
(Optimizer "AdaptiveStochasticGradientDescent")
(Interpolator "LinearInterpolator")
(FixedImagePyramid "FixedSmoothingImagePyramid")
(MovingImagePyramid "MovingSmoothingImagePyramid")
(NumberOfResolutions 3)
(ImagePyramidSchedule 4 4 1 2 2 1 1 1 1)
(FinalGridSpacingInPhysicalUnits 12 12 12)
(ASGDParameterEstimationMethod "DisplacementDistribution")
(MaximumNumberOfIterations 500)
(ImageSampler "RandomCoordinate")
(NumberOfSpatialSamples 2048)
(NewSamplesEveryIteration "true")
(NumberOfHistogramBins 32)
(Resampler "DefaultResampler")
(ResampleInterpolator "FinalBSplineInterpolator")
(FinalBSplineInterpolationOrder 0)
(WriteResultImage "false")
(ResultImageFormat "nii")
(ResultImagePixelType "unsigned char")
"""


@dataclass
class Score:
    """One program's result for one patient."""

    dice: list[float]
    wall_seconds: float
    cpu_seconds: float


def timed(command: list[str | Path]) -> tuple[float, float]:
    """Run the command, and return its wall and CPU seconds."""

    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    wall_before, cpu_before = time.perf_counter(), cpu()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - wall_before, cpu() - cpu_before


def dice(found: Path, expected: Path) -> list[float]:
    """Return the Dice of the RV, the myocardium and the LV."""
    a, b = (sitk.GetArrayFromImage(sitk.ReadImage(path)) for path in (found, expected))
    return [
        float(2 * np.sum((a == label) & (b == label)) / (np.sum(a == label) + np.sum(b == label)))
        for label in (1, 2, 3)
    ]


def run_elastix(patient: Path, settings: str, threads: int, folder: Path) -> Score:
    """Register with elastix. Only the registration is timed, not the warping of the labels."""
    # ACDC's affines have unit scale, so the copies take their spacing from pixdim.
    for name in ("ED", "ES", "ED_seg"):
        image = sitk.ReadImage(patient / f"{name}.nii.gz")
        copy = sitk.GetImageFromArray(sitk.GetArrayFromImage(image))
        copy.SetSpacing([float(image.GetMetaData(f"pixdim[{axis}]")) for axis in (1, 2, 3)])
        sitk.WriteImage(copy, folder / f"{name}.nii")
    (folder / "settings.txt").write_text(settings)
    common: list[str | Path] = ["-out", folder, "-threads", str(threads)]
    images: list[str | Path] = ["-f", folder / "ES.nii", "-m", folder / "ED.nii"]
    seconds = timed(["elastix", *images, "-p", folder / "settings.txt", *common])
    transform = folder / "TransformParameters.0.txt"
    transform.write_text(
        transform.read_text().replace('(WriteResultImage "false")', '(WriteResultImage "true")')
    )
    timed(["transformix", "-in", folder / "ED_seg.nii", "-tp", transform, *common])
    return Score(dice(folder / "result.nii", patient / "ES_seg.nii.gz"), *seconds)


def run_myofield(patient: Path, cli: Path, threads: int, folder: Path) -> Score:
    """Register with the default settings, on the CPU."""
    warped = folder / "warped.nii.gz"
    seconds = timed(
        [
            *(cli, "motion", patient / "ES.nii.gz", patient / "ED.nii.gz"),
            *("-o", folder / "field.nii", "--warp", patient / "ED_seg.nii.gz", "--warped", warped),
            *("--backend", "cpu", "--threads", str(threads)),
        ]
    )
    return Score(dice(warped, patient / "ES_seg.nii.gz"), *seconds)


def report(name: str, scores: list[Score]) -> None:
    """Print a program's means."""
    rv, myocardium, lv = np.mean([score.dice for score in scores], axis=0)
    print(
        f"{name}: Dice {(rv + myocardium + lv) / 3:.3f}"
        f" (LV {lv:.3f}, myocardium {myocardium:.3f}, RV {rv:.3f}),"
        f" {np.mean([score.wall_seconds for score in scores]):.2f} s wall,"
        f" {np.mean([score.cpu_seconds for score in scores]):.2f} s CPU a patient"
    )


def main() -> None:
    """Run the comparison."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("MYOFIELD_DATA"))
    parser.add_argument("--cli", type=Path, default="build/bin/myofield-cli")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--only", choices=["elastix", "myofield"])
    parser.add_argument("--every", type=int, default=1, help="take every Nth patient")
    parser.add_argument("--settings", type=Path, help="another parameter file for elastix")
    options = parser.parse_args()
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    if options.data is None:
        parser.error("give --data or set MYOFIELD_DATA")
    settings = options.settings.read_text() if options.settings else ELASTIX_SETTINGS

    for name in [options.only] if options.only else ["elastix", "myofield"]:
        scores = []
        for patient in sorted((options.data / "acdc").iterdir())[:: options.every]:
            with tempfile.TemporaryDirectory() as folder:
                scores.append(
                    run_elastix(patient, settings, options.threads, Path(folder))
                    if name == "elastix"
                    else run_myofield(patient, options.cli, options.threads, Path(folder))
                )
            print(name, patient.name, json.dumps(asdict(scores[-1])), flush=True)
        report(name, scores)


if __name__ == "__main__":
    main()
