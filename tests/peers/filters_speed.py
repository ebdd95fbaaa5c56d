"""Time the filters beside OpenCV on the CPU, or beside CuPy on the GPU, in one run.

Usage: filters_speed.py MYOFIELD_CLI cpu|gpu [--threads N]

Both sides work on 4096 x 4096 images that are already in the device's memory.
"""

import argparse
import importlib
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

SIDE = 4096
SIGMA = 32.0

# Myofield's benchmark and variant, the peer's way of doing it, and that work on one image.
Case = tuple[str, str, str, Callable[[Any], object]]


def noisy_ramp() -> Any:
    noise = np.random.default_rng(1).random((SIDE, SIDE), dtype=np.float32)
    return 20 + np.linspace(0, 140, SIDE, dtype=np.float32) + 60 * noise


def opencv_cases(threads: int) -> Iterator[Case]:
    cv2 = importlib.import_module("cv2")
    cv2.setNumThreads(threads)
    grey = np.empty((SIDE, SIDE), np.uint8)
    along_x, along_y, magnitude = (np.empty((SIDE, SIDE), np.float32) for _ in range(3))
    clahe = cv2.createCLAHE(2.0, (8, 8))

    def sobel(image: Any) -> object:
        cv2.Sobel(image, cv2.CV_32F, 1, 0, along_x)
        cv2.Sobel(image, cv2.CV_32F, 0, 1, along_y)
        return cv2.magnitude(along_x, along_y, magnitude)

    def scaled_sobel(image: Any) -> object:
        return cv2.normalize(sobel(image), grey, 255, 0, cv2.NORM_INF, cv2.CV_8U)

    yield "equalise", "global", "equalizeHist", lambda image: cv2.equalizeHist(image, grey)
    yield "equalise", "adaptive", "CLAHE", lambda image: clahe.apply(image, grey)
    yield "edges", "sobel", "Sobel, magnitude", sobel
    yield "edges", "sobel8", "Sobel, magnitude, normalize", scaled_sobel


def cupy_cases(cp: Any) -> Iterator[Case]:
    ndimage = importlib.import_module("cupyx.scipy.ndimage")
    fft = importlib.import_module("cupyx.scipy.fft")

    def equalise(image: Any) -> object:
        cumulative = cp.cumsum(cp.bincount(image.ravel(), minlength=256))
        return (cumulative * (255 / image.size)).astype(cp.uint8)[image]

    def sobel(image: Any) -> object:
        return cp.hypot(*(ndimage.sobel(image, axis, mode="mirror") for axis in (0, 1)))

    cycles = cp.fft.fftfreq(SIDE)[:, None] ** 2 + cp.fft.rfftfreq(SIDE) ** 2
    gains = (1 - 0.9 * cp.exp(-2 * (np.pi * SIGMA) ** 2 * cycles)).astype(cp.float32)

    def homomorphic(image: Any) -> object:
        return cp.expm1(cp.fft.irfft2(cp.fft.rfft2(cp.log1p(image)) * gains))

    basis = fft.dct(cp.eye(8, dtype=cp.float32), axis=0, norm="ortho")

    def by_fft(image: Any) -> object:
        return fft.dctn(image.reshape(SIDE // 8, 8, SIDE // 8, 8), axes=(1, 3), norm="ortho")

    def by_matrices(image: Any) -> object:
        return (basis @ image.reshape(-1, 8, SIDE)).reshape(-1, 8) @ basis.T

    yield "equalise", "global", "bincount, cumsum, take", equalise
    yield "edges", "sobel", "ndimage.sobel, hypot", sobel
    for form in ("shading", "veil", "published"):
        yield "homomorphic", form, "rfft2, irfft2", homomorphic
    yield "dct", "forward", "dctn, not quantised", by_fft
    yield "dct", "forward", "matmul, not quantised", by_matrices


def median_seconds(
    work: Callable[[Any], object], images: list[Any], finish: Callable[[], object]
) -> float:
    times = []
    for _ in range(10):
        start = time.perf_counter()
        for image in images:
            work(image)
        finish()
        times.append((time.perf_counter() - start) / len(images))
    return statistics.median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli")
    parser.add_argument("backend", choices=["cpu", "gpu"])
    parser.add_argument("--threads", type=int, default=16)
    arguments = parser.parse_args()

    real = noisy_ramp()
    if arguments.backend == "gpu":
        cp = importlib.import_module("cupy")
        cases, finish = list(cupy_cases(cp)), cp.cuda.Device().synchronize
        floats = [cp.asarray(real) for _ in range(8)]
    else:
        cases, finish, floats = list(opencv_cases(arguments.threads)), lambda: None, [real]
    greys = [image.astype(np.uint8) for image in floats]

    names = sorted({f"filters-{case[0]}" for case in cases})
    flags = f"--size {SIDE} --repeats 9 --backend {arguments.backend} --threads {arguments.threads}"
    command = [arguments.cli, "bench", *names, *flags.split(), "--json"]
    results = json.loads(subprocess.check_output(command))["results"]
    ours = {(result["name"], result["variant"]): result["seconds"] for result in results}
    for name, variant, way, work in cases:
        images = greys if name == "equalise" or variant == "sobel8" else floats
        theirs = median_seconds(work, images, finish)
        mine = ours[f"filters-{name}", f"{variant}-resident"]
        print(
            f"{name:12} {variant:10} Myofield {1e3 * mine:7.3f} ms, "
            f"peer {1e3 * theirs:7.3f} ms ({way}): {theirs / mine:.1f}x"
        )


if __name__ == "__main__":
    main()
