"""Check that SimpleITK, applying an exported field of an oblique stack, gives our warped image."""

# SimpleITK's classes carry no types.
# mypy: allow-untyped-calls

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import SimpleITK as sitk

TOLERANCE = 1e-3  # of the image's range


def worst_difference(cli: Path, stack: Path, phase: int, flags: list[str], folder: Path) -> float:
    """Return the greatest difference between the two warps, as a share of the image's range."""
    field, ours, cine = (folder / name for name in ("field.nii.gz", "ours.nii", "cine.nii"))
    subprocess.run([cli, "convert", stack, "-o", cine], check=True, capture_output=True)
    motion: list[str | Path] = [cli, "motion", stack, stack, "--moving-phase", str(phase), *flags]
    subprocess.run([*motion, "-o", field, "--predicted", ours], check=True, capture_output=True)

    moving = sitk.ReadImage(cine)[:, :, :, phase]
    predicted = sitk.ReadImage(ours)
    vectors = sitk.ReadImage(field, sitk.sitkVectorFloat64)
    if sitk.ReadImage(field).GetMetaData("intent_code") != "1006":
        raise SystemExit("3D Slicer warns of a field whose intent is not 1006")
    transform = sitk.DisplacementFieldTransform(vectors)

    def resampled(image: sitk.Image) -> sitk.Image:
        return sitk.Resample(image, predicted, transform, sitk.sitkLinear, float("nan"))

    # SimpleITK has no value beyond the image, where we extend its border.
    theirs = sitk.GetArrayFromImage(resampled(moving))
    expected = sitk.GetArrayFromImage(predicted)
    unmoved = sitk.GetArrayFromImage(moving)
    if np.isnan(theirs).mean() > 0.2 or np.abs(unmoved - expected).max() < 0.1 * np.ptp(expected):
        raise SystemExit(f"{stack}: too little motion within the image to compare")
    return float(np.nanmax(np.abs(theirs - expected)) / np.ptp(expected))


def main() -> None:
    """Compare on the phantom, and on any stacks given."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stacks", type=Path, nargs="*", help="further cines of 8 phases or more")
    parser.add_argument("--cli", type=Path, default="build/bin/myofield-cli")
    options = parser.parse_args()

    failed = False
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        phantom: list[str | Path] = ["phantom", "-o", folder / "phantom", "--size", "128"]
        subprocess.run([options.cli, *phantom], check=True, capture_output=True)
        for stack in [folder / "phantom" / "dicom", *options.stacks]:
            for flags in ([], ["--dimensions", "3", "--lattice", "12"], ["--form", "published"]):
                worst = worst_difference(options.cli, stack, 7, flags, folder)
                print(f"{stack.name} {' '.join(flags) or 'default'}: {worst:.1e} of the range")
                failed |= not worst <= TOLERANCE
    sys.exit(failed)


if __name__ == "__main__":
    main()
