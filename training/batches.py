"""Cuts batches of randomly placed crops out of the stacks, which stay on the device."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from network import CLASSES
from stacks import Stack

SPACING_MM = 1.5
PLANS = 4096  # batches of slices that are planned ahead; each use is placed and distorted anew


@dataclass
class Batch:
    """Several runs of neighbouring slices, one after the other."""

    images: Tensor  # [slice, 1, y, x]
    inside: Tensor  # the same: 1 where the crop lies within the image
    labels: Tensor  # [slice, class, y, x], the share of each pixel
    drawn: Tensor  # [slice, class]
    first: Tensor  # [slice]: where that slice's run starts

    def follows(self) -> Tensor:
        return self.first != torch.arange(len(self.first), device=self.first.device)

    def same_run(self) -> Tensor:
        return (self.first[:, None] == self.first[None, :]).float()


def uniform(first: Tensor, low: float, high: float) -> Tensor:
    """One random number for each run, as [slice, 1, 1, 1]."""
    return (low + (high - low) * torch.rand(len(first), 1, 1, 1, device=first.device))[first]


def chance(first: Tensor, share: float) -> Tensor:
    return (uniform(first, 0, 1) < share).float()


def smooth_noise(first: Tensor, side: int, channels: int, knots: int) -> Tensor:
    coarse = torch.randn(len(first), channels, knots, knots, device=first.device)[first]
    # One matrix on each side: PyTorch's bicubic kernel is slow on many small images.
    basis = torch.eye(knots, device=first.device)[None, None]
    basis = functional.interpolate(basis, (side, knots), mode="bicubic", align_corners=True)[0, 0]
    return basis @ coarse @ basis.T


def crop_coordinates(side: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """x and y from the crop's centre, in millimetres."""
    line = (torch.arange(side, device=device) - (side - 1) / 2) * SPACING_MM
    return line.view(1, 1, 1, side), line.view(1, 1, side, 1)


def plan_batch(
    stacks: list[Stack], starts: list[int], size: int, random: np.random.Generator
) -> list[tuple[int, int]]:
    """For each place in a batch, its slice and the place where its run starts."""
    weights = np.array([stack.weight for stack in stacks])
    places: list[tuple[int, int]] = []
    for index in random.choice(len(stacks), size, p=weights / weights.sum()):
        stack = stacks[index]
        # Thin slices are mostly taken at the usual step, and usual ones sometimes at twice it.
        stride = 2 if random.random() < (0.5 if stack.spacing_mm[2] < 7 else 0.12) else 1
        run = list(range(random.integers(stride), len(stack.images), stride)) or [0]
        # A run may overhang the stack, so that the end slices are seen as often as the others.
        length = 1 if random.random() < 0.08 else int(random.integers(4, 10))
        start = int(random.integers(1 - length, len(run)))
        start = start if random.random() < 0.5 else int(random.choice([0, len(run) - length]))
        run = run[max(start, 0) : start + length][:: int(random.choice([1, -1]))]
        first = len(places)
        places += [(starts[index] + one, first) for one in run]
        if len(places) >= size:
            break
    return places[:size]


class Batches:
    def __init__(self, stacks: list[Stack], size: int, device: torch.device, seed: int) -> None:
        rows: list[list[float]] = []
        starts = []
        offset = 0
        for stack in stacks:
            starts.append(len(rows))
            _, height, width = stack.images.shape
            _, ys, xs = np.nonzero(stack.labels)
            centre = [(xs.min() + xs.max()) / 2, (ys.min() + ys.max()) / 2]
            for _ in stack.images:
                rows.append([offset, width, height, *centre, *stack.spacing_mm[:2]])
                offset += width * height
        table = torch.tensor(rows, dtype=torch.float64, device=device)
        self.layout = table[:, :3].long()
        self.geometry = table[:, 3:].float()
        self.pixels = torch.cat([torch.tensor(one.images).flatten() for one in stacks]).to(device)
        self.labels = torch.cat([torch.tensor(one.labels).flatten() for one in stacks]).to(device)
        self.drawn = torch.cat([torch.tensor(one.drawn) for one in stacks]).float().to(device)
        random = np.random.default_rng(seed)
        plans = [plan_batch(stacks, starts, size, random) for _ in range(PLANS)]
        self.plans = torch.tensor(plans, device=device)

    def draw(self, side: int) -> Batch:
        """It never waits for the device, so that a CUDA graph can hold it."""
        choice = torch.randint(PLANS, (1,), device=self.plans.device)
        slices, first = self.plans[choice][0].unbind(1)
        x_mm, y_mm = self.placement(first, side)
        centre_x, centre_y, step_x, step_y = self.geometry[slices].T[..., None, None, None]
        x = centre_x + x_mm / step_x
        y = centre_y + y_mm / step_y

        offset, width, height = self.layout[slices].T[..., None, None, None]
        images = torch.zeros_like(x)
        labels = torch.zeros_like(x).repeat(1, CLASSES, 1, 1)
        for column in (x.floor(), x.floor() + 1):
            for row in (y.floor(), y.floor() + 1):
                share = (1 - (x - column).abs()) * (1 - (y - row).abs())
                at = row.long().clamp(min=0).minimum(height - 1) * width
                at = offset + at + column.long().clamp(min=0).minimum(width - 1)
                images += share * self.pixels.take(at)
                labels.scatter_add_(1, self.labels.take(at).long(), share)
        inside = ((x >= -0.5) & (x < width - 0.5) & (y >= -0.5) & (y < height - 0.5)).float()
        labels *= inside
        labels[:, :1] += 1 - inside
        return Batch(images * inside, inside, labels, self.drawn[slices], first)

    @staticmethod
    def placement(first: Tensor, side: int) -> tuple[Tensor, Tensor]:
        """Where each pixel of the crops lies, in millimetres from the heart's centre."""
        x, y = crop_coordinates(side, first.device)
        warp = smooth_noise(first, side, 2, 5) * uniform(first, 0, 4)
        warp += smooth_noise(first, side, 2, 11) * uniform(first, 0, 1.5) * chance(first, 0.5)
        scale = uniform(first, math.log(0.75), math.log(1.4)).exp()
        stretch = uniform(first, -0.1, 0.1).exp()
        x = (x + warp[:, :1]) * scale * stretch * (2 * chance(first, 0.5) - 1)
        y = (y + warp[:, 1:]) * scale / stretch
        angle = uniform(first, 0, 2 * math.pi)
        # Some crops miss the heart, which teaches the network to find it in a whole frame.
        reach = 15 + 130 * chance(first, 0.07)
        breathing = torch.randn(2, len(first), 1, 1, 1, device=first.device)
        breathing = breathing * uniform(first, 0, 4) * chance(first, 0.5)
        return (
            x * angle.cos() - y * angle.sin() + reach * uniform(first, -1, 1) + breathing[0],
            x * angle.sin() + y * angle.cos() + reach * uniform(first, -1, 1) + breathing[1],
        )
