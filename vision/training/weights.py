# mypy: disable-error-code="untyped-decorator"
"""Writes the networks as ONNX files, and loads such files to train them further."""

import copy
import io
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from vision.recognition.outputs import CROP

_FILTER_RMS = 0.08  # a trained filter's usual scale, which the learning rate assumes
_NEW_SHARE = 0.4  # of a further training's change, which is kept


def export(networks: nn.ModuleDict, folder: Path) -> None:
    networks, crop = copy.deepcopy(networks).cpu().eval(), torch.zeros(1, 3, CROP, CROP)
    for name, inputs, free in (
        ("finder", {"pictures": crop}, {0: "count", 2: "height", 3: "width"}),
        ("reader", {"pictures": crop, "up": torch.zeros(1, 2)}, {0: "count"}),
    ):
        file, axes = io.BytesIO(), dict.fromkeys(inputs, free)
        example = tuple(inputs.values())
        torch.onnx.export(
            networks[name], example, file, input_names=list(inputs), dynamic_axes=axes, opset_version=17, dynamo=False
        )
        onnx.save(_in_half_precision(onnx.load_from_string(file.getvalue())), folder / f"{name}.onnx")


@torch.no_grad()
def load(networks: nn.ModuleDict, folder: Path) -> None:
    """Loads exported weights. Their batch norms were folded into the filters, so each is left as a plain bias."""
    for name, network in networks.items():
        stored = _weights_and_biases(onnx.load(folder / f"{name}.onnx"))
        tensors = [torch.tensor(numpy_helper.to_array(tensor), dtype=torch.float32) for tensor in stored]
        *body, head = zip(tensors[::2], tensors[1::2], strict=True)
        for (convolution, norm), (weight, bias) in zip(_layers(network), body, strict=True):
            convolution.weight.copy_(weight)
            norm.reset_parameters()
            norm.running_var -= norm.eps
            norm.bias.copy_(bias)
        network.head.load_state_dict(dict(zip(("weight", "bias"), head, strict=True)))


def blend_with(earlier: onnx.ModelProto, path: Path) -> None:
    """Moves an exported network's weights part of the way back to those that it was trained from.

    A short training gains on its new scenes and slips on others. The blend keeps most of the gain without the slips.
    """
    model = onnx.load(path)
    for before, after in zip(_weights_and_biases(earlier), _weights_and_biases(model), strict=True):
        old, new = numpy_helper.to_array(before), numpy_helper.to_array(after)
        blend = (1 - _NEW_SHARE) * old.astype("float32") + _NEW_SHARE * new.astype("float32")
        after.CopyFrom(numpy_helper.from_array(blend.astype(new.dtype), after.name))
    onnx.save(model, path)


@torch.no_grad()
def unfold_batch_norms(networks: nn.ModuleDict, run_batch: Callable[[], object]) -> None:
    """Gives loaded networks real batch statistics and filters of the usual scale, without changing their outputs."""
    moments: dict[nn.Module, tuple[Tensor, Tensor]] = {}

    def measure(convolution: nn.Module, _inputs: object, output: Tensor) -> None:
        moments[convolution] = torch.var_mean(output.float(), dim=(0, 2, 3))

    hooks = [convolution.register_forward_hook(measure) for convolution, _ in _layers(networks)]
    networks.eval()
    run_batch()
    networks.train()
    for hook, (convolution, norm) in zip(hooks, _layers(networks), strict=True):
        hook.remove()
        variance, mean = moments[convolution]
        gain = _FILTER_RMS / convolution.weight.square().mean(dim=(1, 2, 3)).sqrt().clamp(min=1e-6)
        convolution.weight *= gain[:, None, None, None]
        norm.running_mean.copy_(mean * gain)
        norm.running_var.copy_(variance * gain**2)
        norm.weight.copy_((norm.running_var + norm.eps).sqrt() / gain)
        norm.bias += mean


def _layers(network: nn.Module) -> list[tuple[nn.Conv2d, nn.BatchNorm2d]]:
    convolutions = (module for module in network.modules() if isinstance(module, nn.Conv2d) and module.bias is None)
    norms = (module for module in network.modules() if isinstance(module, nn.BatchNorm2d))
    return list(zip(convolutions, norms, strict=True))


def _weights_and_biases(model: onnx.ModelProto) -> list[onnx.TensorProto]:
    """Each layer's weight and then its bias, from the first layer to the last."""
    stored = {tensor.name.removesuffix(".half"): tensor for tensor in model.graph.initializer}
    return [stored[key] for node in model.graph.node if node.op_type in ("Conv", "Gemm") for key in node.input[1:]]


def _in_half_precision(model: onnx.ModelProto) -> onnx.ModelProto:
    """Stores the filters as 16-bit floats. They are widened again once, as the model loads."""
    for tensor in model.graph.initializer:
        if len(tensor.dims) == 4:
            name, stored = tensor.name, f"{tensor.name}.half"
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype("float16"), stored))
            model.graph.node.insert(0, helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT))
    return model
