"""Model files, as docs/methods/network.md lays them out."""

import zlib
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from network import UNet

FORMAT = "myofield-unet-1"
LEVELS = 5


def write_model(path: Path, network: UNet, metadata: dict[str, str]) -> None:
    tensors = {}
    for name, layer in network.convolutions().items():
        for part, values in zip(("weight", "bias"), layer.folded(), strict=True):
            tensors[f"{name}.{part}"] = values.detach().half().contiguous().cpu()
    if not all(values.isfinite().all() for values in tensors.values()):
        raise ValueError("the training diverged: try a lower --rate")
    plain = save(tensors)
    checksum = zlib.crc32(plain[8 + int.from_bytes(plain[:8], "little") :])
    with path.open("xb") as file:
        file.write(save(tensors, metadata | {"format": FORMAT, "crc32": str(checksum)}))


def read_model(path: Path) -> tuple[UNet, dict[str, str]]:
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != FORMAT:
                raise ValueError(f"{path} is not a Myofield model")
            widths = [len(file.get_tensor(f"down.{level}.first.bias")) for level in range(LEVELS)]
            network = UNet(widths, norm=False)
            with torch.no_grad():
                for name, layer in network.convolutions().items():
                    layer.linear.weight.copy_(file.get_tensor(f"{name}.weight"))
                    layer.linear.bias.copy_(file.get_tensor(f"{name}.bias"))
    except SafetensorError as error:
        raise ValueError(f"{path} is damaged: {error}") from error
    return network, metadata
