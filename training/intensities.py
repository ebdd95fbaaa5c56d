"""Makes crops look like those of other scanners, then normalises them as the analysis does."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from batches import Batch, chance, crop_coordinates, smooth_noise, uniform

FLATTENING_STEPS = 5
BRIGHTEST = 6.0  # standard deviations; fat beside a coil would otherwise swamp the first layers


def blurred(images: Tensor) -> Tensor:
    wide = functional.pad(images, (1, 1, 1, 1), mode="replicate")
    rows = wide[..., :-2] + 2 * wide[..., 1:-1] + wide[..., 2:]
    return (rows[..., :-2, :] + 2 * rows[..., 1:-1, :] + rows[..., 2:, :]) / 16


def distorted(batch: Batch) -> Tensor:
    first = batch.first
    own = torch.arange(len(first), device=first.device)
    images = batch.images
    side = batch.images.shape[-1]
    x, y = crop_coordinates(side, first.device)

    soft = blurred(images)
    images = images + uniform(first, -1.5, 1) * chance(first, 0.6) * (soft - images)
    images = images + uniform(first, 0, 1) * chance(first, 0.12) * (blurred(blurred(soft)) - images)
    # Breathing leaves a shifted ghost in single slices.
    ghost = images.roll((2, 9), (2, 3))
    images = images + uniform(own, 0, 0.3) * chance(own, 0.05) * (ghost - images)
    images = images.clamp(min=0) ** (uniform(first, -0.5, 0.45) * chance(first, 0.8)).exp()
    # Some scanners clip the brightest tissue.
    images = images.minimum(uniform(first, 0.6, 1.1) + 9 * chance(first, 0.85))

    gain = smooth_noise(first, side, 1, 4) * uniform(first, 0, 0.3)
    gain += smooth_noise(own, side, 1, 12) * uniform(first, 0, 0.15) * chance(first, 0.3)
    gain += uniform(own, -0.2, 0.2) * chance(first, 0.3)
    # Off-resonance draws dark bands through balanced sequences, most of all at 3 T.
    angle = uniform(first, 0, 2 * math.pi)
    distance = x * angle.cos() + y * angle.sin() + 12 * smooth_noise(first, side, 1, 4)
    band = (-(((distance - uniform(own, 0, 70)) / uniform(first, 2, 8)) ** 2)).exp()
    images = images * gain.exp() * (1 - band * uniform(first, 0.2, 0.8) * chance(first, 0.1))

    noise = torch.randn_like(images)
    noise = noise + uniform(first, 0, 1) * (2.5 * blurred(noise) - noise)
    return (images + noise * uniform(first, 0, 0.06) * chance(first, 0.5)).abs() * batch.inside


def mean_of_runs(values: Tensor, weights: Tensor, same_run: Tensor) -> Tensor:
    total = same_run @ (values * weights).sum((1, 2, 3))
    return (total / (same_run @ weights.sum((1, 2, 3))).clamp(min=1e-6)).view(-1, 1, 1, 1)


def flattened(images: Tensor, inside: Tensor, same_run: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """Multiplies by the exponential ramp that brings the centroid of the intensities' square roots
    to the middle. Coil shading of that form then drops out altogether."""
    axes = [axis - mean_of_runs(axis, inside, same_run) for axis in (x, y)]
    variances = [mean_of_runs(axis * axis, inside, same_run).clamp(min=1) for axis in axes]
    roots = images.sqrt()
    for _ in range(FLATTENING_STEPS):
        for axis, variance in zip(axes, variances, strict=True):
            slope = (mean_of_runs(axis, roots, same_run) / variance).clamp(-0.01, 0.01)
            roots = roots * (-slope * axis).exp()
    return roots * roots


def standardised(images: Tensor, inside: Tensor, same_run: Tensor) -> Tensor:
    images = images - mean_of_runs(images, inside, same_run)
    spread = mean_of_runs(images * images, inside, same_run).sqrt()
    return (images / spread.clamp(min=1e-3)).clamp(-BRIGHTEST, BRIGHTEST)


def network_input(batch: Batch) -> Tensor:
    first = batch.first
    same_run = batch.same_run()
    side = batch.images.shape[-1]
    x, y = crop_coordinates(side, first.device)
    images = flattened(distorted(batch), batch.inside, same_run, x, y)
    # The analysis takes its statistics from a whole cine, and from the whole frame while it looks
    # for the heart, so the network must not rely on their exact values.
    ramp = (x * uniform(first, -1, 1) + y * uniform(first, -1, 1)) * 0.005 * chance(first, 0.5)
    images = standardised(images * ramp.exp(), batch.inside, same_run)
    return images * uniform(first, -0.3, 0.3).exp() + uniform(first, -0.3, 0.4)
