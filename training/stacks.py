"""Reads a folder of labelled NIfTI images."""

import json
from dataclasses import dataclass
from pathlib import Path

import nibabel
import numpy as np
from numpy.typing import NDArray

RV, MYOCARDIUM, LV = 1, 2, 3
LABEL_ENDINGS = ("_seg", "_gt", "_labels")


@dataclass
class Stack:
    """One labelled phase. Arrays are [slice, y, x]."""

    images: NDArray[np.float32]
    labels: NDArray[np.uint8]
    spacing_mm: tuple[float, float, float]
    # [slice, label]: false where a structure may be in the image though nobody drew it.
    drawn: NDArray[np.bool_]
    weight: float


def stem_of(path: Path) -> str:
    return path.name.removesuffix(".gz").removesuffix(".nii")


def labelled_pairs(folder: Path) -> list[tuple[Path, Path]]:
    """NAME with NAME_seg, NAME_gt or NAME_labels; or `labels` with the one other NIfTI file in its
    folder, which is how `analyze` and `convert` leave them."""
    files = sorted(path for path in folder.rglob("*.nii*") if path.name.endswith((".nii", ".gz")))
    pairs = []
    for labels in files:
        stem = stem_of(labels)
        if stem != "labels" and not stem.endswith(LABEL_ENDINGS):
            continue
        images = [path for path in files if path.parent == labels.parent and path != labels]
        if stem != "labels":
            images = [path for path in images if stem_of(path) == stem.rpartition("_")[0]]
        if len(images) != 1:
            raise ValueError(f"{labels} needs one image beside it, but has {len(images)}")
        pairs.append((images[0], labels))
    return pairs


def read_array(path: Path) -> tuple[NDArray[np.float32], list[float]]:
    """[phase, slice, y, x] and the spacing. The slices are along the axis of the longest step."""
    try:
        file = nibabel.Nifti1Image.from_filename(path)
        values = np.nan_to_num(file.get_fdata(dtype=np.float32), posinf=0, neginf=0)
    except Exception as error:  # nibabel, gzip and zlib each have their own
        raise ValueError(f"cannot read {path}: {error}") from error
    if values.ndim > 4:
        raise ValueError(f"{path} has more than four axes")
    values = values.reshape(values.shape + (1,) * (4 - values.ndim))
    steps = [float(step) for step in file.header["pixdim"][1:4]]
    through = int(np.argmax(steps)) if max(steps) > 1.5 * steps[2] else 2
    x, y = (axis for axis in range(3) if axis != through)
    return values.transpose(3, through, y, x), [steps[x], steps[y], steps[through]]


def read_pair(image_path: Path, labels_path: Path) -> list[Stack]:
    images, (x_mm, y_mm, z_mm) = read_array(image_path)
    labels, _ = read_array(labels_path)
    if labels.shape != images.shape:
        raise ValueError(f"{labels_path} is not of the size of {image_path}")
    if not np.isin(labels, [0, RV, MYOCARDIUM, LV]).all():
        raise ValueError(f"{labels_path} has values other than 0, 1 (RV), 2 (wall) and 3 (LV)")
    settings_path = image_path.parent / "training.json"
    settings = json.loads(settings_path.read_text()) if settings_path.exists() else {}
    phases = [phase for phase in range(len(labels)) if labels[phase].any()]
    stacks = []
    for phase in phases:
        drawn = np.ones((labels.shape[1], 4), bool)
        for label in settings.get("incomplete", []):
            drawn[:, label] = (labels[phase] == label).any(axis=(1, 2))
        values = images[phase] - images[phase].min()
        stacks.append(
            Stack(
                values / max(float(np.percentile(values, 99.5)), 1e-6),
                labels[phase].astype(np.uint8),
                (x_mm, y_mm, z_mm),
                drawn,
                # A cine's phases are much alike, so together they count as one file.
                float(settings.get("weight", 1)) / len(phases),
            )
        )
    return stacks


def read_stacks(folders: list[Path]) -> list[Stack]:
    stacks: list[Stack] = []
    for folder in folders:
        found = [stack for pair in labelled_pairs(folder) for stack in read_pair(*pair)]
        if not found:
            raise ValueError(f"{folder} has no labelled images: see docs/training.md")
        stacks += found
    return stacks
