"""Times the network on the GPU, beside PyTorch with the same weights.

Usage: python network_pytorch.py MYOFIELD_CLI

Both programs get 20 phases of 12 slices in host memory, and end with probabilities there. Needs
PyTorch and safetensors.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "training"))

from model_file import read_model  # noqa: E402

SIDE, SLICES, PHASES = 144, 12, 20
REPEATS = 31


class Probabilities(nn.Module):
    def __init__(self, network: nn.Module, phases: int) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("follows", torch.arange(phases * SLICES) % SLICES > 0)

    def forward(self, images: Tensor) -> Tensor:
        logits: Tensor = self.network(images, self.follows)
        return logits.softmax(1)


def median_seconds(work: Callable[[], object]) -> float:
    work()
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def pytorch_graph(network: nn.Module, images: Tensor) -> Callable[[], object]:
    """Half precision, channels last, cuDNN's best kernels and one CUDA graph. Its host memory is
    pinned and allocated beforehand, which Myofield's is not."""
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    model = Probabilities(network, len(images) // SLICES).eval().cuda().half()
    model = model.to(memory_format=torch.channels_last)
    host_images = images.pin_memory()
    device_images = images.cuda()

    def shares() -> Tensor:
        narrow = device_images.half().contiguous(memory_format=torch.channels_last)
        probabilities: Tensor = model(narrow)
        return (probabilities * 255).round().to(torch.uint8)

    host_shares = torch.empty_like(shares(), device="cpu", pin_memory=True)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        device_images.copy_(host_images, non_blocking=True)
        host_shares.copy_(shares(), non_blocking=True)

    def run() -> object:
        graph.replay()
        torch.cuda.synchronize()
        return model, host_images, device_images, host_shares  # the graph holds only addresses

    return run


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    words = f"bench network --json --backend gpu --size {SIDE} --repeats {REPEATS}".split()
    ours = json.loads(subprocess.check_output([sys.argv[1], *words]))["results"][0]["seconds"]
    network, _ = read_model(ROOT / "resources/model/myofield-unet.safetensors")
    theirs = median_seconds(pytorch_graph(network, torch.rand(SLICES * PHASES, 1, SIDE, SIDE)))
    print(f"Myofield {1e3 * ours:.2f} ms, PyTorch {1e3 * theirs:.2f} ms: {theirs / ours:.2f}x")


if __name__ == "__main__":
    main()
