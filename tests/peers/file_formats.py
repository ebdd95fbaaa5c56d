"""Checks NIfTI, PNG and TIFF against nibabel, SimpleITK, tifffile and OpenCV.

Usage: file_formats.py PATH/TO/myofield-cli
"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import cv2
import nibabel
import numpy as np
import SimpleITK
import tifffile

RANDOM = np.random.default_rng(1)


def run(*arguments: object) -> None:
    subprocess.run([sys.argv[1], *map(str, arguments)], check=True, capture_output=True)


def converted(path: Path) -> Any:
    output = path.with_name("converted.nii")
    run("convert", path, "-o", output)
    return nibabel.Nifti1Image.from_bytes(output.read_bytes())


def check_nifti(folder: Path) -> None:
    affine = np.array([[0, -1.5, 0, 9], [1.25, 0, 0, -4], [0, 0, -8, 2], [0, 0, 0, 1]])
    kinds: list[Any] = [nibabel.Nifti1Image, nibabel.Nifti2Image]
    types = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]
    for kind, order, code in itertools.product(kinds, "<>", types):
        stored = RANDOM.integers(0 if code[0] == "u" else -100, 100, (7, 5, 3, 2)).astype(code)
        image = kind(stored, affine, kind.header_class(endianness=order), dtype=code)
        image.header.set_slope_inter(0.5, -3)
        path = folder / ("in.nii" if order == "<" else "in.nii.gz")
        image.to_filename(path)
        result = converted(path)
        np.testing.assert_array_equal(result.get_fdata(), stored * 0.5 - 3)
        np.testing.assert_allclose(result.affine, affine)


def check_patient_space(folder: Path) -> None:
    """The labels lie on the DICOM images, whichever of its two affines a reader takes."""
    for flags in ([], ["--base-first", "on"]):
        run("phantom", "-o", folder, "--size", 32, "--slices", 4, "--phases", 1, *flags)
        itk: Any = SimpleITK
        images = itk.ReadImage(itk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder / "dicom")))
        labels = itk.ReadImage(str(folder / "labels.nii.gz"))
        header: Any = nibabel.Nifti1Image.from_filename(folder / "labels.nii.gz").header
        np.testing.assert_allclose(header.get_qform(), header.get_sform(), atol=1e-4)
        for voxel in [(0, 0, 0), (31, 5, 3)]:
            np.testing.assert_allclose(
                labels.TransformIndexToPhysicalPoint(voxel),
                images.TransformIndexToPhysicalPoint(voxel),
                atol=1e-2,
            )


def check_pictures(folder: Path) -> None:
    luma = np.array([0.299, 0.587, 0.114])
    path = folder / "in.tif"
    layouts: list[dict[str, Any]] = [
        {},
        {"byteorder": ">"},
        {"bigtiff": True, "rowsperstrip": 5},
        {"tile": (16, 16), "compression": "zlib"},
    ]
    for code, layout in itertools.product(["u1", "u2", "i2", "u4", "f4", "f8"], layouts):
        pages = RANDOM.integers(0, 200, (3, 21, 37)).astype(code)
        tifffile.imwrite(path, pages, photometric="minisblack", **layout)
        np.testing.assert_array_equal(converted(path).get_fdata().T, pages)
        tifffile.imwrite(path, pages, photometric="rgb", planarconfig="separate", **layout)
        np.testing.assert_allclose(converted(path).get_fdata()[..., 0], pages.T @ luma, atol=1e-4)

    indices = RANDOM.integers(0, 256, (21, 37)).astype("u1")
    palette = RANDOM.integers(0, 256, (3, 256)).astype("u2")
    tifffile.imwrite(path, indices, photometric="palette", colormap=palette * 257)
    np.testing.assert_allclose(
        converted(path).get_fdata().T[0], palette.T[indices] @ luma, atol=1e-4
    )

    for code, name in itertools.product(["u1", "u2"], ["in.png", "in.tif"]):
        bgr = RANDOM.integers(0, np.iinfo(code).max, (21, 37, 3)).astype(code)
        cv2.imwrite(str(folder / name), bgr)
        np.testing.assert_allclose(
            converted(folder / name).get_fdata().T[0], bgr @ luma[::-1], rtol=1e-6
        )


def main() -> None:
    for check in (check_nifti, check_patient_space, check_pictures):
        with tempfile.TemporaryDirectory() as folder:
            check(Path(folder))
        print(f"{check.__name__}: passed")


if __name__ == "__main__":
    main()
