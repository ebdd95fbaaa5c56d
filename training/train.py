"""Trains Myofield's network on folders of labelled NIfTI images, or fine-tunes a model on them."""

import argparse
import sys
import time
from pathlib import Path

import torch

from batches import SPACING_MM, Batches
from model_file import LEVELS, read_model, write_model
from network import UNet
from stacks import read_stacks
from trainer import Trainer

WIDTHS = [16, 48, 96, 160, 224]
REPORT_EVERY = 100


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER", help="images and their labels")
    add("-o", "--output", type=Path, required=True, help="the new model, NAME.safetensors")
    add("--from", dest="start", type=Path, metavar="MODEL", help="fine-tune this model")
    add("--name", help="what reports call the model (default: the output's name)")
    add("--licence", default="", help="the terms of the data, which the weights carry")
    add("--steps", type=int, help="default: 10000, or 1000 to fine-tune")
    add("--rate", type=float, help="the peak learning rate (default: 4e-3, or 5e-5 to fine-tune)")
    add("--batch", type=int, default=24, help="slices in a step")
    add("--widths", type=int, nargs=LEVELS, default=WIDTHS, help="multiples of 16")
    add("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if any(width < 16 or width % 16 for width in arguments.widths):
        parser.error("each width must be a multiple of 16")
    if arguments.batch < 2 or (arguments.steps is not None and arguments.steps < 1):
        parser.error("--batch must be at least 2, and --steps at least 1")
    return arguments


def run(arguments: argparse.Namespace) -> None:
    # Both are checked now, so that no training is lost to them.
    if arguments.output.exists():
        raise ValueError(f"{arguments.output} exists already")
    arguments.output.parent.mkdir(parents=True, exist_ok=True)

    torch.manual_seed(arguments.seed)
    torch.backends.cudnn.benchmark = True
    if arguments.start:
        network, inherited = read_model(arguments.start)
        steps, rate = 1000, 5e-5
    else:
        network, inherited = UNet(arguments.widths, norm=True), {}
        steps, rate = 10000, 4e-3
    stacks = read_stacks(arguments.folders)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    print(f"Training on {len(stacks)} stacks, on {device}", flush=True)
    batches = Batches(stacks, arguments.batch, device, arguments.seed)
    steps = arguments.steps or steps
    trainer = Trainer(network, batches, arguments.rate or rate)
    started = time.monotonic()
    for done in range(1, steps + 1):
        trainer.advance((done - 0.5) / steps)
        if done % REPORT_EVERY == 0:
            loss, seconds = trainer.take_loss() / REPORT_EVERY, time.monotonic() - started
            print(f"step {done} of {steps}: loss {loss:.4f}, {seconds:.0f} s", flush=True)

    # Fine-tuned weights still carry the terms of the data that they started from.
    terms = [one for one in (inherited.get("licence"), arguments.licence) if one]
    name = arguments.name or arguments.output.stem
    metadata = {"name": name, "licence": "; ".join(terms), "spacing_mm": str(SPACING_MM)}
    write_model(arguments.output, network, metadata)
    print(f"Wrote {arguments.output}")


if __name__ == "__main__":
    try:
        run(parse_arguments())
    except (OSError, ValueError) as error:
        sys.exit(f"train.py: {error}")
