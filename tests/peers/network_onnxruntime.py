"""Times the network on one core, beside ONNX Runtime with the same weights.

Usage: taskset -c 0 python network_onnxruntime.py MYOFIELD_CLI MODEL.safetensors

MODEL is the shipped model, which `bench` uses. Both programs take 20 phases of 12 slices from
images to probabilities. Needs onnx and onnxruntime.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

SIDE, SLICES, PHASES = 144, 12, 20
LEVELS, FIRST_MIXED_LEVEL = 5, 2


def read_weights(path: Path) -> dict[str, NDArray[np.float32]]:
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    return {
        name: np.frombuffer(data[start:][slice(*entry["data_offsets"])], np.float16)
        .reshape(entry["shape"])
        .astype(np.float32)
        for name, entry in json.loads(data[8:start]).items()
        if name != "__metadata__"
    }


class Graph:
    """The layers of training/network.py as ONNX nodes, for one stack."""

    def __init__(self, weights: dict[str, NDArray[np.float32]]) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants = [numpy_helper.from_array(value, name) for name, value in weights.items()]

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, list(inputs), [name], **attributes))
        return name

    def constant(self, values: list[int], kind: type = np.int64) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.array(values, kind), name))
        return name

    def convolve(self, layer: str, features: str, stride: int = 1) -> str:
        pad = self.weights[f"{layer}.weight"].shape[-1] // 2
        inputs = features, f"{layer}.weight", f"{layer}.bias"
        return self.node("Conv", *inputs, pads=[pad] * 4, strides=[stride] * 2)

    def pair(self, block: str, features: str, stride: int = 1) -> str:
        features = self.node("Relu", self.convolve(f"{block}.first", features, stride))
        return self.node("Relu", self.convolve(f"{block}.second", features))

    def shifted(self, features: str, slices: int) -> str:
        return self.node("Pad", features, self.constant([slices, 0, 0, 0, -slices, 0, 0, 0]))

    def probabilities(self, features: str) -> str:
        skips = []
        for level in range(LEVELS):
            features = self.pair(f"down.{level}", features, 2 if level else 1)
            if level >= FIRST_MIXED_LEVEL:
                beside = self.shifted(features, 1), features, self.shifted(features, -1)
                mixed = self.convolve(f"down.{level}.mix", self.node("Concat", *beside, axis=1))
                features = self.node("Relu", self.node("Add", features, mixed))
            skips.append(features)
        for level in reversed(range(LEVELS - 1)):
            doubled = self.node(
                "Resize",
                self.convolve(f"up.{level}.reduce", features),
                "",
                self.constant([1, 1, 2, 2], np.float32),
                mode="nearest",
                nearest_mode="floor",
                coordinate_transformation_mode="asymmetric",
            )
            features = self.pair(f"up.{level}", self.node("Add", skips[level], doubled))
        return self.node("Softmax", self.convolve("head", features), axis=1)


def session_for(model: Path) -> Any:
    graph = Graph(read_weights(model))
    output = graph.probabilities("images")
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [SLICES, channels, SIDE, SIDE])]
        for name, channels in (("images", 1), (output, 4))
    ]
    made = helper.make_model(
        helper.make_graph(graph.nodes, "unet", ends[0], ends[1], graph.constants),
        opset_imports=[helper.make_opsetid("", 17)],
        ir_version=8,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(made.SerializeToString(), options, ["CPUExecutionProvider"])


def children_seconds() -> float:
    spent = os.times()
    return spent.children_user + spent.children_system


def main() -> None:
    cli, model = sys.argv[1], Path(sys.argv[2])
    session = session_for(model)
    images = np.random.default_rng(1).random((SLICES, 1, SIDE, SIDE), np.float32)
    session.run(None, {"images": images})
    # Processor time, unlike the clock, does not count other programs' turns on the core.
    times = []
    for _ in range(PHASES):
        began = time.process_time()
        session.run(None, {"images": images})
        times.append(time.process_time() - began)
    print(f"ONNX Runtime {onnxruntime.__version__}: {PHASES * statistics.median(times):.2f} s")

    # Our side is charged for all of its process: starting, reading the model and making images.
    words = ["bench", "network", "--size", str(SIDE), "--repeats", "1", "--threads", "1"]
    before = children_seconds()
    reply = subprocess.check_output([cli, *words, "--backend", "cpu", "--json"])
    # `bench` keeps a first run of over two seconds, and otherwise takes it as a warm-up.
    runs = 1 if json.loads(reply)["results"][0]["seconds"] > 2 else 2
    print(f"Myofield: {(children_seconds() - before) / runs:.2f} s")


if __name__ == "__main__":
    main()
