"""The Muon optimiser (Jordan et al. 2024) for convolutions; PyTorch's own takes only matrices."""

import math

import torch
from torch import Tensor

MOMENTUM = 0.9
WEIGHT_DECAY = 0.05
ADAM_RMS = 0.2  # of a typical Adam step, so that one learning rate serves both optimisers


def orthogonalised(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps bring all singular values near to 1."""
    tall = matrix.shape[0] > matrix.shape[1]
    wide = matrix.T if tall else matrix
    wide = (wide / (wide.norm() + 1e-7)).bfloat16()
    for _ in range(5):
        gram = wide @ wide.T
        wide = 3.4445 * wide + (2.0315 * gram @ gram - 4.775 * gram) @ wide
    return wide.T if tall else wide


class Muon:
    def __init__(self, weights: list[Tensor], rate: Tensor) -> None:
        self.weights = weights
        self.rate = rate
        self.velocities = [torch.zeros_like(weight) for weight in weights]

    def step(self) -> None:
        for weight, velocity in zip(self.weights, self.velocities, strict=True):
            assert weight.grad is not None
            velocity.mul_(MOMENTUM).add_(weight.grad)
            matrix = weight.grad.add(velocity, alpha=MOMENTUM).flatten(1)
            change = orthogonalised(matrix).reshape(weight.shape).float()
            weight.data.mul_(1 - self.rate * WEIGHT_DECAY)
            weight.data.sub_(change * (self.rate * ADAM_RMS * math.sqrt(max(matrix.shape))))
