"""Compare the values of `myofield-cli filter` with OpenCV, SciPy and double precision.

Usage: filters_values.py MYOFIELD_CLI PICTURE [--backend cpu|gpu]

PICTURE is an 8-bit colour image. The exit status is 1 if any difference is beyond its limit.
"""

import argparse
import importlib
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

cv2 = importlib.import_module("cv2")
fft = importlib.import_module("scipy.fft")

# Runs a filter with its flags on an image, and gives the path of the result.
Filter = Callable[[Any, str], Path]
# What was compared, the largest difference, and its limit.
Finding = tuple[str, float, float]


def read(path: Path) -> Any:
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED).astype(np.float64)


def against_opencv(run: Filter, colour: Any, grey: Any) -> Iterator[Finding]:
    def difference(image: Any, words: str, expected: Any) -> float:
        return float(np.abs(read(run(image, words)) - expected).max())

    yield "equalize, grey levels", difference(grey, "equalize", cv2.equalizeHist(grey)), 1
    each = cv2.merge([cv2.equalizeHist(channel) for channel in cv2.split(colour)])
    yield (
        "equalize by channel, grey levels",
        difference(colour, "equalize --colour channels", each),
        1,
    )
    clahe = cv2.createCLAHE(2.0, (8, 8)).apply(grey)
    yield "adaptive, grey levels", difference(grey, "equalize --method adaptive", clahe), 1
    sobel = np.hypot(cv2.Sobel(grey, cv2.CV_64F, 1, 0), cv2.Sobel(grey, cv2.CV_64F, 0, 1))
    yield "Sobel as floats, grey levels", difference(grey, "edges --float", sobel), 1
    for image, white in ((grey, 255), (grey.astype(np.uint16) * 257, 65535)):
        scaled = np.rint(sobel * white / sobel.max())
        yield f"Sobel up to {white}, grey levels", difference(image, "edges", scaled), 1


def read_dct(path: Path) -> tuple[Any, float, float]:
    """The coefficients [block, v, u] of a coded picture in steps, the step, and the centre."""
    data = path.read_bytes()
    columns, rows, _, _, low, high, step = struct.unpack_from("<4i3f", data, 13)
    order = sorted(range(64), key=lambda i: (i // 8 + i % 8, i // 8))
    at, chunks = 41, []
    while at < len(data) - 4:
        (size,) = struct.unpack_from("<I", data, at)
        stream = iter(zlib.decompress(data[at + 4 : at + 4 + size]))
        at += 4 + size
        codes = np.array([c if c < 255 else next(stream) + 256 * next(stream) for c in stream])
        values = ((codes >> 1) ^ -(codes & 1)).reshape(64, -1)
        values[0] = np.cumsum(values[0])
        chunks.append(values[np.argsort(order)].T)
    blocks = np.concatenate(chunks).reshape(-(-rows // 8), -(-columns // 8), 8, 8)
    return blocks, step, (low + high) / 2


def against_scipy(run: Filter, grey: Any) -> Iterator[Finding]:
    steps, step, centre = read_dct(run(grey, "dct-encode --min-psnr 70"))
    padded = np.pad(grey - centre, [(0, -side % 8) for side in grey.shape], "edge")
    blocks = padded.reshape(len(padded) // 8, 8, -1, 8).swapaxes(1, 2)
    exact = fft.dctn(blocks, axes=(2, 3), norm="ortho") / step
    yield "DCT, quantiser steps (rounding is 0.5)", float(np.abs(steps - exact).max()), 0.501


def convolve(grid: Any, gain: Callable[[Any], Any]) -> Any:
    """`gain` takes the squared angular frequency."""
    cycles = fft.fftfreq(grid.shape[0])[:, None] ** 2 + fft.rfftfreq(grid.shape[1]) ** 2
    return fft.irfft2(fft.rfft2(grid) * gain(4 * np.pi**2 * cycles), grid.shape)


def local_deviation(weighted: Any, weights: Any, sigma: float) -> Any:
    sums, shares = (convolve(g, lambda q: np.exp(-(sigma**2) * q / 2)) for g in (weighted, weights))
    return (sums - weighted.sum() / weights.sum() * shares) / (shares + 1e-3)


def shading_from_slopes(logs: Any, weights: Any, sigma: float) -> Any:
    def derivative(grid: Any, axis: int) -> Any:
        return (np.roll(grid, -1, axis) - np.roll(grid, 1, axis)) / 2

    z = logs / (weights + 1e-9)
    around = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
    roughness = sum((np.roll(z, shift, (0, 1)) - z) ** 2 for shift in around) / (8 * 0.1**2)
    k = np.min([np.roll(weights, shift, (0, 1)) for shift in around], 0) / (1 + roughness**2)
    slopes = [k * derivative(z, axis) for axis in (0, 1)]
    divergence = sum(derivative(local_deviation(slopes[a], k, sigma), a) for a in (0, 1))
    shading = convolve(divergence, lambda q: -1 / np.where(q > 0, q, np.inf))
    shading += sum(np.indices(z.shape)[a] * slopes[a].sum() / k.sum() for a in (0, 1))
    return np.clip(shading - np.average(shading, weights=weights), -np.log(8), np.log(8))


def homomorphic(image: Any, form: str) -> Any:
    """With the default values, in double precision. Only `shading` is defined on cells."""
    sigma, cell = 32, 4
    brightness = image / image.mean()
    z = np.log(brightness + 0.05)
    w = brightness**4 / (brightness**4 + 0.25**4)
    rows, columns = image.shape
    if form == "published":
        shading = convolve(z, lambda q: np.exp(-(sigma**2) * q / 2)) - z.mean()
    elif form == "veil":
        logs, weights = (np.pad(grid, (0, 6 * sigma)) for grid in (w * z, w))
        shading = local_deviation(logs, weights, sigma)[:rows, :columns]
    else:
        halves = [(-(-side // cell) + 3 + 5 * sigma // cell) // 2 for side in image.shape]
        shape = [2 * fft.next_fast_len(half, real=True) for half in halves]
        padding = [(cell, (shape[a] - 1) * cell - image.shape[a]) for a in (0, 1)]
        logs, weights = (
            np.pad(grid, padding).reshape(shape[0], cell, shape[1], cell).mean((1, 3))
            for grid in (w * z, w)
        )
        shading = cv2.resize(
            shading_from_slopes(logs, weights, sigma / cell), None, fx=cell, fy=cell
        )
        shading = shading[cell : cell + rows, cell : cell + columns]
    return image * np.exp(-0.9 * shading)


def against_doubles(run: Filter, grey: Any) -> Iterator[Finding]:
    lit = grey > 0
    for form in ("shading", "veil", "published"):
        ours = read(run(grey, f"homomorphic --float --form {form}"))[lit]
        exact = homomorphic(grey.astype(np.float64), form)[lit]
        yield f"{form}, worst pixel, %", float(100 * np.abs(ours / exact - 1).max()), 1
        yield f"{form}, RMS contrast, %", float(100 * abs(ours.std() / exact.std() - 1)), 1


def veil_left(run: Filter, grey: Any) -> Finding:
    """The veil is the local mean brightness; the detail is what lies about it, as a share."""
    lit = (grey > 0).astype(np.float64)

    def veil_and_detail(image: Any) -> tuple[float, float]:
        sums, shares = (cv2.GaussianBlur(grid, (0, 0), 32)[lit > 0] for grid in (image * lit, lit))
        local = sums / shares
        return float(local.std() / local.mean()), float((image[lit > 0] / local).std())

    (veil, detail), after = veil_and_detail(grey), veil_and_detail(read(run(grey, "homomorphic")))
    return f"veil left, % (detail kept: {100 * after[1] / detail:.0f}%)", 100 * after[0] / veil, 75


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli")
    parser.add_argument("picture")
    parser.add_argument("--backend", default="cpu")
    arguments = parser.parse_args()
    colour = cv2.imread(arguments.picture)
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)

    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.png"), Path(folder, "out.tif")

        def run(image: Any, words: str) -> Path:
            cv2.imwrite(str(source), image)
            name, *flags = words.split()
            command = [arguments.cli, "filter", name, source, "-o", result, *flags]
            subprocess.check_output([*command, "--backend", arguments.backend])
            return result

        findings = [
            *against_opencv(run, colour, grey),
            *against_scipy(run, grey),
            *against_doubles(run, grey),
            veil_left(run, grey),
        ]
    for what, difference, limit in findings:
        print(f"{what:42} {difference:10.5f} {'' if difference <= limit else 'TOO LARGE'}")
    return int(not all(difference <= limit for _, difference, limit in findings))


if __name__ == "__main__":
    sys.exit(main())
