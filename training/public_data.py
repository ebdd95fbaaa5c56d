"""Lays out the shipped model's training data for train.py.

The patients on whom the analysis is measured are left out. docs/training.md has the whole recipe.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import nibabel
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from stacks import LV, MYOCARDIUM, RV

HELD_OUT_EVERY = 5  # ACDC's numbers run through five diagnoses, so this keeps four of each
SUNNYBROOK_CINES = ("SC-HF-I-01", "SC-HF-I-02", "SC-HF-I-04")
SUNNYBROOK_PHASES = 20
LEAST_AGREEMENT = 0.9  # Dice between two models' RVs in a slice
SUNNYBROOK_SPACING_MM = (1.33, 1.33, 9.0)
# Side, slices, EF, noise and shading. None of them is the built-in sample's own setting.
PHANTOMS = [
    (224, 11, 66, 0.02, 0.2),
    (128, 8, 52, 0.04, 0.5),
    (192, 13, 35, 0.01, 0.0),
    (272, 10, 61, 0.03, 0.4),
    (96, 6, 72, 0.03, 0.1),
]
# Whole exams: pose, slice step, heart's scale, descent, EF and noise. The tests use other poses.
EXAM_PHANTOMS = [
    (1000, 9, 1.0, 12, 60, 0.03),
    (1001, 13, 0.85, 9, 66, 0.02),
    (1002, 11, 1.2, 14, 48, 0.04),
    (1003, 15, 0.95, 6, 30, 0.03),
    (1004, 7, 0.75, 11, 56, 0.01),
    (1005, 12, 1.1, 17, 70, 0.03),
]
PHANTOM_WEIGHT = 2


def sunnybrook_mask(path: Path) -> NDArray[np.bool_]:
    """These masks are half a pixel too large, and lie 0.75 pixel right of and below the image."""
    mask = np.array(Image.open(path)) > 0
    inward = ndimage.distance_transform_edt(mask) - 0.5
    depth = np.where(mask, inward, 0.5 - ndimage.distance_transform_edt(~mask))
    return np.asarray(ndimage.shift(depth, -0.75, order=1, mode="nearest") > 0.5)


def write_sunnybrook(source: Path, folder: Path) -> None:
    stacks = defaultdict(list)
    for path in sorted((source / "images").glob("*.png")):
        patient, _, rest = path.name.partition("-IM-")
        phase = int(rest[5:9]) % SUNNYBROOK_PHASES
        if patient not in SUNNYBROOK_CINES:
            stacks[f"{patient}-{'ES' if 3 <= phase <= 16 else 'ED'}"].append(path)
    folder.mkdir(parents=True)
    for name, paths in stacks.items():
        images = np.stack([np.array(Image.open(path)) for path in paths])
        labels = np.zeros_like(images)
        for index, path in enumerate(paths):
            for kind, label in (("outer", MYOCARDIUM), ("inner", LV)):
                if (source / kind / path.name).exists():
                    labels[index][sunnybrook_mask(source / kind / path.name)] = label
        affine = np.diag([*SUNNYBROOK_SPACING_MM, 1])
        nibabel.Nifti1Image(images.T, affine).to_filename(folder / f"{name}.nii")
        nibabel.Nifti1Image(labels.T, affine).to_filename(folder / f"{name}_seg.nii")
    # This set adds another vendor's images, but ACDC's way of drawing should prevail.
    settings = {"incomplete": [RV, MYOCARDIUM], "weight": 0.3}
    (folder / "training.json").write_text(json.dumps(settings))


def rv_by_model(program: Path, model: Path, image: Path) -> NDArray[np.bool_]:
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "analyze", image, "--model", model, "--no-strain", "-o", folder]
        subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
        labels = nibabel.Nifti1Image.from_filename(Path(folder) / "labels.nii.gz")
        return np.asarray(labels.get_fdata() == RV)


def add_rvs(program: Path, models: list[Path], folder: Path) -> None:
    """Sunnybrook's experts drew no RV. Where two models agree on one, it is added, so that the
    network learns how this vendor's images show it."""
    for path in sorted(folder.glob("*_seg.nii")):
        file = nibabel.Nifti1Image.from_filename(path, mmap=False)
        labels = file.get_fdata().astype(np.uint8)
        image = path.with_name(path.name.replace("_seg", ""))
        first, second = (rv_by_model(program, one, image).reshape(labels.shape) for one in models)
        sizes = first.sum((0, 1)) + second.sum((0, 1))
        agreed = 2 * (first & second).sum((0, 1)) > LEAST_AGREEMENT * sizes
        labels[second & agreed & (labels == 0)] = RV
        nibabel.Nifti1Image(labels, file.affine).to_filename(path)


def write_phantom(program: Path, folder: Path, settings: dict[str, object]) -> None:
    flags = [f"--{name}={value}" for name, value in settings.items()]
    subprocess.run([program, "phantom", "-o", folder, "--phases=5", *flags], check=True)
    subprocess.run([program, "convert", folder / "dicom", "-o", folder / "cine.nii.gz"], check=True)
    shutil.rmtree(folder / "dicom")
    (folder / "training.json").write_text(json.dumps({"weight": PHANTOM_WEIGHT}))


def write_phantoms(program: Path, folder: Path) -> None:
    """Experts draw around trabeculae, so without these a smooth wall's cavity comes out large."""
    plain = ("size", "slices", "ef", "noise", "shading")
    whole = ("pose", "slice-step", "heart-scale", "descent", "ef", "noise")
    exam: dict[str, object] = {"long-axis": "on", "size": 192, "breath-shift": 3}
    hearts: list[dict[str, object]] = [dict(zip(plain, row, strict=True)) for row in PHANTOMS]
    hearts += [exam | dict(zip(whole, row, strict=True)) for row in EXAM_PHANTOMS]
    for index, settings in enumerate(hearts):
        write_phantom(program, folder / str(index), settings | {"noise-seed": 100 + index})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds acdc and sunnybrook-slices")
    add("cli", type=Path, help="myofield-cli")
    add("folder", type=Path, help="a new folder for the examples")
    add("--fold", type=int, choices=range(1, HELD_OUT_EVERY), help="leave out this quarter too")
    add("--rv-from", nargs=2, type=Path, metavar="MODEL", help="label Sunnybrook's RV with these")
    arguments = parser.parse_args()
    data, program, target = arguments.data, arguments.cli.resolve(), arguments.folder
    for patient in sorted((data / "acdc").iterdir()):
        if int(patient.name) % HELD_OUT_EVERY not in (0, arguments.fold):
            shutil.copytree(patient, target / "acdc" / patient.name)
    write_sunnybrook(data / "sunnybrook-slices", target / "sunnybrook")
    if arguments.rv_from:
        add_rvs(program, arguments.rv_from, target / "sunnybrook")
    (target / "phantoms").mkdir()
    write_phantoms(program, target / "phantoms")


if __name__ == "__main__":
    main()
