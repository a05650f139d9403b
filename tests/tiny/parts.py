"""What goes with a painter: adapters, LoRAs, the screen and the face finder."""

import json

import timm
import torch
from diffusers import AutoencoderTiny
from safetensors.torch import save_file
from transformers import CLIPVisionConfig, CLIPVisionModelWithProjection

_SOME_LAYERS = ("to_q", "to_v", "to_out.0", "conv1", "q_proj", "out_proj", "fc1")


def save_adapter(folder, unet, encoder_width, width):
    """An IP-Adapter Plus under its authors' tensor names, which diffusers must convert."""
    prompt_width = unet.config.cross_attention_dim
    shapes = {
        "latents": (1, 16, width),
        "proj_in.weight": (width, encoder_width),
        "proj_in.bias": (width,),
        "proj_out.weight": (prompt_width, width),
        "proj_out.bias": (prompt_width,),
    }
    norms = {"norm_out": prompt_width}
    for layer in (f"layers.{number}" for number in range(4)):
        norms |= {f"{layer}.{name}": width for name in ("0.norm1", "0.norm2", "1.0")}
        shapes |= {
            f"{layer}.0.to_q.weight": (width, width),
            f"{layer}.0.to_kv.weight": (2 * width, width),
            f"{layer}.0.to_out.weight": (width, width),
            f"{layer}.1.1.weight": (4 * width, width),
            f"{layer}.1.3.weight": (width, 4 * width),
        }
    tensors = {f"image_proj.{name}": _random(*shape) for name, shape in shapes.items()}
    for name, size in norms.items():
        tensors[f"image_proj.{name}.weight"] = torch.ones(size)
        tensors[f"image_proj.{name}.bias"] = torch.zeros(size)
    for number, name in enumerate(unet.attn_processors):
        if name.endswith("attn2.processor"):
            shape = unet.get_submodule(name.removesuffix(".processor")).to_k.weight.shape
            tensors[f"ip_adapter.{number}.to_k_ip.weight"] = _random(*shape)
            tensors[f"ip_adapter.{number}.to_v_ip.weight"] = _random(*shape)
    file = folder / "models" / "ip-adapter-plus-face_sd15.safetensors"
    file.parent.mkdir(parents=True, exist_ok=True)
    save_file({name: tensor.half() for name, tensor in tensors.items()}, file)


def save_lora(file, rename=str, rank=2, layers=_SOME_LAYERS, **networks):
    """In kohya's layout, as SDXL-Lightning and most style LoRAs are: `unet=`, `te=`, `te1=`..."""
    tensors = {}
    for prefix, network in networks.items():
        for name, layer in network.named_modules():
            if name.endswith(layers):
                path = (
                    rename(name)
                    if prefix == "unet"
                    else f"text_model.{name.removeprefix('text_model.')}"
                )
                key = f"lora_{prefix}_{path.replace('.', '_')}"
                width, *inputs = layer.weight.shape
                up = _random(width, rank).reshape(width, rank, *[1] * (len(inputs) - 1))
                tensors[f"{key}.lora_down.weight"] = torch.randn(rank, *inputs) / 8
                tensors[f"{key}.lora_up.weight"] = up
                tensors[f"{key}.alpha"] = torch.tensor(1.0)
    file.parent.mkdir(parents=True, exist_ok=True)
    save_file({name: tensor.half() for name, tensor in tensors.items()}, file)


def save_image_encoder(folder, **config):
    encoder = CLIPVisionModelWithProjection(CLIPVisionConfig(**config))
    encoder.save_pretrained(folder / "models" / "image_encoder")


def save_draft_decoder(folder, width=64):
    widths = (width,) * 4
    tiny = AutoencoderTiny(encoder_block_out_channels=widths, decoder_block_out_channels=widths)
    tiny.save_pretrained(folder)


def save_screen(folder, verdict="SFW", **architecture):
    """A classifier whose bias outweighs its random weights, so that it always gives `verdict`."""
    name, labels = "vit_tiny_patch16_384", ["NSFW", "SFW"]
    network = timm.create_model(name, num_classes=2, **architecture)
    network.head.bias.data[labels.index(verdict)] = 20
    config = {
        "architecture": name,
        "num_classes": 2,
        "label_names": labels,
        "model_args": architecture,
        "pretrained_cfg": {
            "input_size": [3, 384, 384],
            "fixed_input_size": True,
            "mean": [0.5] * 3,
            "std": [0.5] * 3,
        },
    }
    write_json(folder / "config.json", config)
    save_file(network.state_dict(), folder / "model.safetensors")


def save_face_finder(folder):
    """RetinaFace, biased to report a face at each of its coarsest anchors in any picture."""
    from facexlib.detection.retinaface import RetinaFace

    network = RetinaFace("mobile0.25", device="cpu")
    network.ClassHead[2].conv1x1.bias.data[1] = 9  # "face", for the first anchor
    network.BboxHead[2].conv1x1.bias.data[2:4] = -3.5  # half the anchor's width and height
    folder.mkdir(parents=True, exist_ok=True)
    weights = {f"module.{name}": tensor for name, tensor in network.state_dict().items()}
    torch.save(weights, folder / "detection_mobilenet0.25_Final.pth")


def save_upscaler(folder):
    """Real-ESRGAN's compact network with fewer layers, saved as its authors save it."""
    from spandrel.architectures.Compact import Compact

    folder.mkdir(parents=True, exist_ok=True)
    torch.save({"params": Compact(num_feat=8, num_conv=2).state_dict()}, folder / "upscaler.pth")


def _random(*shape):
    return torch.randn(shape) / shape[-1] ** 0.5


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
