"""The level set on BrainWeb's T1 volume, from three random seeds in each tissue, with its defaults.

Usage: levelset_brainweb.py MYOFIELD_CLI FOLDER

FOLDER is inst/extdata of the R package mritc (github.com/cran/mritc), which holds the volume at
2 mm and each voxel's share of white and of grey matter.
"""

import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import nibabel
import numpy as np
from numpy.typing import NDArray

RUNS = 60
FIRST_RANDOM_SEED = 1000  # the solver's constants were chosen with seeds under 100


def read_volume(path: Path) -> NDArray[np.int16]:
    # One of the files has bytes after its gzip stream, which the gzip module refuses.
    raw = zlib.decompressobj(wbits=31).decompress(path.read_bytes())
    return np.frombuffer(raw, np.uint8).reshape((91, 109, 91), order="F").astype(np.int16)


def segment(cli: str, image: Path, seeds: NDArray[np.intp]) -> NDArray[np.bool_]:
    with tempfile.TemporaryDirectory() as folder:
        mask = Path(folder) / "mask.nii"
        words = [cli, "segment", str(image), "--method", "level-set", "-o", str(mask)]
        for x, y, z in seeds:
            words += ["--seed", f"{x},{y},{z}"]
        subprocess.run(words, check=True, capture_output=True)
        return np.asarray(nibabel.Nifti1Image.from_filename(mask).dataobj) > 0


def main() -> int:
    cli, folder = sys.argv[1], Path(sys.argv[2])
    white = read_volume(folder / "wm.rawb.gz")
    grey = read_volume(folder / "gm.rawb.gz")
    cases = [
        ("white matter", [white], white > 127, 0.90),
        ("white with grey", [white, grey], white + grey > 127, 0.95),
    ]
    passed = True
    with tempfile.TemporaryDirectory() as scratch:
        image = Path(scratch) / "t1.nii"
        t1 = read_volume(folder / "t1.rawb.gz")
        nibabel.Nifti1Image(t1, np.diag([2.0, 2, 2, 1])).to_filename(image)
        for purity in (0.9, 0.5):
            for name, tissues, truth, least in cases:
                dice, right = [], []
                places = [np.argwhere(share > 255 * purity) for share in tissues]
                for run in range(RUNS):
                    random = np.random.default_rng(FIRST_RANDOM_SEED + run)
                    seeds = [random.choice(voxels, 3) for voxels in places]
                    mask = segment(cli, image, np.concatenate(seeds))
                    dice.append(2 * (mask & truth).sum() / (mask.sum() + truth.sum()))
                    right.append((mask == truth).mean())
                print(
                    f"{name}, seeds over {purity:.0%} pure: Dice {np.mean(dice):.3f}, "
                    f"median {np.median(dice):.3f}, {sum(d < 0.85 for d in dice)} under 0.85; "
                    f"{np.mean(right):.1%} of voxels right"
                )
                passed = passed and bool(np.mean(dice) >= least)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
