"""Trains Myofield's network on folders of labelled NIfTI images, or fine-tunes a model on them."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from batches import SPACING_MM, Batch, Batches
from intensities import network_input
from model_file import LEVELS, read_model, write_model
from muon import Muon
from network import CLASSES, UNet
from stacks import read_stacks

WIDTHS = [16, 48, 96, 160, 224]
SIDE, SMALL_SIDE = 128, 96
WARM_UP_SHARE = 0.02
LAST_SHARE = 0.12
REPORT_EVERY = 100
DICE_SMOOTHING = 60.0  # pixels: keeps a run with next to none of a structure from dominating


def loss_of(logits: Tensor, batch: Batch) -> Tensor:
    """Cross-entropy plus each run's Dice. What nobody drew counts as background."""
    drawn = batch.drawn[:, :, None, None]
    shares = logits.float().softmax(1)
    background = shares[:, :1] + (shares * (1 - drawn)).sum(1, keepdim=True)
    shares = torch.cat([background, (shares * drawn)[:, 1:]], 1)
    entropy = -(batch.labels * (shares + 1e-7).log()).sum(1).mean()

    same_run = batch.same_run()
    overlap = same_run @ (shares * batch.labels).sum((2, 3))
    sizes = same_run @ (shares * shares + batch.labels * batch.labels).sum((2, 3))
    dice = (2 * overlap + DICE_SMOOTHING) / (sizes + DICE_SMOOTHING)
    return 2 * entropy + 1 - dice[:, 1:].mean()


def as_cuda_graph(step: Callable[[], None]) -> Callable[[], None]:
    """A step is hundreds of small kernels, which would take longer to launch than to run."""
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    replay: Callable[[], None] = graph.replay
    return replay


def train(network: UNet, batches: Batches, steps: int, peak_rate: float) -> Iterator[float]:
    """Gives the mean loss after each REPORT_EVERY steps."""
    device = batches.pixels.device
    on_gpu = device.type == "cuda"
    # A processor without bfloat16 instructions would be much slower in that format.
    in_bfloat16 = on_gpu or torch.cpu._is_avx512_bf16_supported()
    network.to(device, memory_format=torch.channels_last).train()
    rate = torch.zeros((), device=device)
    parameters = list(network.parameters())
    inner = [one for one in parameters if one.ndim > 1 and min(one.shape[:2]) > CLASSES]
    rest = [one for one in parameters if one.ndim == 1 or min(one.shape[:2]) <= CLASSES]
    muon = Muon(list(inner), rate)
    adam = torch.optim.Adam(rest, rate, (0.9, 0.99), fused=True, capturable=on_gpu)
    total_loss = torch.zeros((), device=device)

    def step(side: int) -> None:
        batch = batches.draw(side)
        images = network_input(batch).to(memory_format=torch.channels_last)
        network.zero_grad()
        with torch.autocast(device.type, torch.bfloat16, enabled=in_bfloat16, cache_enabled=False):
            logits = network(images, batch.follows())
        loss = loss_of(logits, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 2.0)
        muon.step()
        adam.step()
        total_loss.add_(loss.detach())

    # Small crops are cheaper. The last steps see what the analysis will: its own size of crop,
    # and batch norms that no longer depend on the few patients in a batch.
    for index in range(steps):
        first_of_last = index == int(steps * (1 - LAST_SHARE))
        if first_of_last:
            network.eval()
        if index == 0 or first_of_last:
            run_step: Callable[[], None] = partial(step, SIDE if first_of_last else SMALL_SIDE)
            run_step = as_cuda_graph(run_step) if on_gpu else run_step
        share = (index + 0.5) / steps
        rate.fill_(peak_rate * min(share / WARM_UP_SHARE, 1 - share))
        run_step()
        if (index + 1) % REPORT_EVERY == 0:
            yield float(total_loss) / REPORT_EVERY
            total_loss.zero_()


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
    started = time.monotonic()
    for report, loss in enumerate(train(network, batches, steps, arguments.rate or rate), 1):
        seconds = time.monotonic() - started
        done = report * REPORT_EVERY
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
