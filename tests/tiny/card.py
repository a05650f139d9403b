"""A graphics card simulated on the CPU, to check where tensors are."""

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

CARD = torch.device("mps")  # any device whose name torch knows, and that starts no CUDA code
_CPU = torch.device("cpu")
_MAY_MIX = {"__set__", "__getitem__", "__setitem__", "copy_", "_has_compatible_shallow_copy_type"}
_SHAPE_ONLY = {"expand_as", "view_as"}


class SimulatedCard(TorchFunctionMode):
    """It marks the storages that would be on the card, and raises where a real one would."""

    def __torch_function__(self, function, _types, arguments=(), options=None):
        name, options = getattr(function, "__name__", ""), options or {}
        if name in ("_parse_to", "device"):
            return function(*arguments, **options)
        if function == Tensor.device.__get__:
            return CARD if is_on_card(arguments[0]) else function(*arguments)
        if function == Tensor.grad.__get__:
            return _marked(function(*arguments), is_on_card(arguments[0]))
        if function is torch.autograd.backward:
            with self:  # checkpointed layers run again within it
                return torch.overrides.redispatch_function(function, _types, arguments, options)
        leaves = tree_leaves((arguments, options))
        places = [is_on_card(leaf) for leaf in leaves if torch.is_tensor(leaf)]
        named = [_is_card(leaf) for leaf in leaves if _is_card(leaf) or _is_cpu(leaf)]
        arguments, options = tree_map(
            lambda one: _CPU if _is_card(one) else one, (arguments, options)
        )
        if name in ("to", "cpu"):
            target = name == "to" and (named or places)[-1]
            result = function(*arguments, **options)
            return _marked(result if target == places[0] else result.clone(), target)
        on_cpu = [
            one for one in leaves if torch.is_tensor(one) and one.ndim and not is_on_card(one)
        ]
        if any(places) and ((on_cpu and name not in _MAY_MIX | _SHAPE_ONLY) or name == "numpy"):
            raise RuntimeError(f"{name} was given tensors on the wrong device")
        result = function(*arguments, **options)
        is_first_that_counts = name in _MAY_MIX | _SHAPE_ONLY
        return _marked(
            result, named[-1] if named else any(places[:1] if is_first_that_counts else places)
        )


def is_on_card(tensor):
    with torch._C.DisableTorchFunction():
        return getattr(tensor.untyped_storage(), "on_card", False)


def _marked(result, on_card):
    for tensor in filter(torch.is_tensor, tree_leaves(result) if on_card else ()):
        tensor.untyped_storage().on_card = True
    return result


def _is_card(value):
    return isinstance(value, str | torch.device) and str(value).startswith(CARD.type)


def _is_cpu(value):
    return isinstance(value, str | torch.device) and str(value) == "cpu"
