"""The steps of a training: the loss, the optimisers and their schedule."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from batches import Batch, Batches
from intensities import network_input
from muon import Muon
from network import CLASSES, UNet

WARM_UP_SHARE = 0.02
# Each stage's start as a share of the training, its side of crop, and whether the batch norms
# follow the batch. Small crops are cheaper. The last steps see what the analysis will: its own size
# of crop, and norms that no longer depend on the few patients in a batch.
STAGES = [(0.0, 96, True), (0.7, 128, True), (0.88, 128, False)]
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
    stream = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        step()
    replay: Callable[[], None] = graph.replay
    return replay


class Trainer:
    def __init__(self, network: UNet, batches: Batches, peak_rate: float) -> None:
        self.device = batches.pixels.device
        self.on_gpu = self.device.type == "cuda"
        self.network = network.to(self.device, memory_format=torch.channels_last)
        self.batches = batches
        self.peak_rate = peak_rate
        self.rate = torch.zeros((), device=self.device)
        self.total_loss = torch.zeros((), device=self.device)
        parameters = list(network.parameters())
        inner = [one for one in parameters if one.ndim > 1 and min(one.shape[:2]) > CLASSES]
        rest = [one for one in parameters if one.ndim == 1 or min(one.shape[:2]) <= CLASSES]
        self.muon = Muon(list(inner), self.rate)
        self.adam = torch.optim.Adam(
            rest, self.rate, (0.9, 0.99), fused=True, capturable=self.on_gpu
        )
        self.steps: dict[float, Callable[[], None]] = {}

    def advance(self, share: float) -> None:
        """Takes one step, with that share of the training done."""
        self.rate.fill_(self.peak_rate * min(share / WARM_UP_SHARE, 1 - share))
        start, side, norms_follow = max(stage for stage in STAGES if stage[0] <= share)
        if start not in self.steps:
            self.network.train(norms_follow)
            step = partial(self.step, side)
            self.steps[start] = as_cuda_graph(step) if self.on_gpu else step
        self.steps[start]()

    def take_loss(self) -> float:
        """The sum of the losses since the last call."""
        loss = float(self.total_loss)
        self.total_loss.zero_()
        return loss

    def step(self, side: int) -> None:
        batch = self.batches.draw(side)
        images = network_input(batch).to(memory_format=torch.channels_last)
        self.network.zero_grad()
        # A processor without bfloat16 instructions would be much slower in that format.
        narrow = self.on_gpu or torch.cpu._is_avx512_bf16_supported()
        with torch.autocast(self.device.type, torch.bfloat16, enabled=narrow, cache_enabled=False):
            logits = self.network(images, batch.follows())
        loss = loss_of(logits, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        self.muon.step()
        self.adam.step()
        self.total_loss.add_(loss.detach())
