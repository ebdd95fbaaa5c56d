"""The U-Net. core/methods/network runs the same layers, under the same names."""

import torch
from torch import Tensor, nn
from torch.nn import functional

CLASSES = 4  # background, RV cavity, myocardium, LV cavity
FIRST_MIXED_LEVEL = 2  # finer levels would see only the shift between breath-holds
DROPOUT = (
    0.15  # of the two coarsest levels' channels, so that training does not learn slices by heart
)


class Convolution(nn.Module):
    """With a batch norm while training from scratch; a model file has the norm folded in."""

    def __init__(self, inputs: int, outputs: int, side: int, norm: bool, stride: int = 1) -> None:
        super().__init__()
        self.linear = nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=not norm)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.02) if norm else None

    def forward(self, features: Tensor) -> Tensor:
        features = self.linear(features)
        return features if self.norm is None else self.norm(features)

    def folded(self) -> tuple[Tensor, Tensor]:
        """The weight and bias of the one convolution that does the same."""
        if self.norm is None:
            return self.linear.weight, self.linear.bias
        gain = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        return (
            self.linear.weight * gain[:, None, None, None],
            self.norm.bias - self.norm.running_mean * gain,
        )


class Down(nn.Module):
    def __init__(self, level: int, inputs: int, width: int, norm: bool) -> None:
        super().__init__()
        self.first = Convolution(inputs, width, 3, norm, stride=2 if level else 1)
        self.second = Convolution(width, width, 3, norm)
        self.mix = Convolution(3 * width, width, 1, norm) if level >= FIRST_MIXED_LEVEL else None

    def forward(self, features: Tensor, follows: Tensor) -> Tensor:
        features = self.second(self.first(features).relu()).relu()
        if self.mix is None:
            return features
        link = follows.to(features.dtype)[:, None, None, None]
        neighbours = [features.roll(1, 0) * link, features, (features * link).roll(-1, 0)]
        mixed = torch.cat(neighbours, 1).contiguous(memory_format=torch.channels_last)
        return (features + self.mix(mixed)).relu()


class Up(nn.Module):
    def __init__(self, inputs: int, width: int, norm: bool) -> None:
        super().__init__()
        self.reduce = Convolution(inputs, width, 1, norm)
        self.first = Convolution(width, width, 3, norm)
        self.second = Convolution(width, width, 3, norm)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        # Autocast would widen the upsampling, and all that follows it, to single precision.
        reduced = self.reduce(coarse)
        with torch.autocast(coarse.device.type, enabled=False):
            features = skip + functional.interpolate(reduced, scale_factor=2.0)
        return self.second(self.first(features).relu()).relu()


class UNet(nn.Module):
    def __init__(self, widths: list[int], norm: bool) -> None:
        super().__init__()
        inputs = [1, *widths]
        self.down = nn.ModuleList(
            Down(level, inputs[level], width, norm) for level, width in enumerate(widths)
        )
        self.up = nn.ModuleList(
            Up(widths[level + 1], width, norm) for level, width in enumerate(widths[:-1])
        )
        self.head = Convolution(widths[0], CLASSES, 1, norm=False)

    def forward(self, images: Tensor, follows: Tensor) -> Tensor:
        """Logits for [slice, 1, y, x]. `follows` marks each slice that lies next to the one before
        it; it is false for the first, so that one batch can hold several stacks."""
        skips: list[Tensor] = []
        features = images
        for down in self.down:
            features = down(features, follows)
            if len(skips) > FIRST_MIXED_LEVEL and torch.is_grad_enabled():
                features = functional.dropout2d(features, DROPOUT)
            skips.append(features)
        for level in reversed(range(len(self.up))):
            features = self.up[level](features, skips[level])
        return self.head(features)

    def convolutions(self) -> dict[str, Convolution]:
        return {name: part for name, part in self.named_modules() if isinstance(part, Convolution)}
