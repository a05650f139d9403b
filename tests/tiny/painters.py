"""Each family of painters, as a diffusers folder."""

import diffusers
import transformers
from tokenizers.pre_tokenizers import ByteLevel

from .parts import write_json

BETAS = {"beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear"}
TRANSFORMER = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
}
_UNET = {
    "sample_size": 16,
    "block_out_channels": (16, 32),
    "down_block_types": ("CrossAttnDownBlock2D", "DownBlock2D"),
    "up_block_types": ("UpBlock2D", "CrossAttnUpBlock2D"),
    "layers_per_block": 1,
    "norm_num_groups": 4,
    "attention_head_dim": 2,
}
_VAE = {
    "block_out_channels": (8,) * 4,
    "down_block_types": ("DownEncoderBlock2D",) * 4,
    "up_block_types": ("UpDecoderBlock2D",) * 4,
    "layers_per_block": 1,
    "norm_num_groups": 4,
}
_CLIP = {**TRANSFORMER, "vocab_size": 514, "bos_token_id": 512, "eos_token_id": 513}
_CHAT = "<|im_start|>user\n{{ messages[0].content }}<|im_end|>\n<|im_start|>assistant\n"


def save_tiny_painter(folder, scheduler, guidance_width=None, variant=None):
    unet = diffusers.UNet2DConditionModel(
        **_UNET, cross_attention_dim=32, time_cond_proj_dim=guidance_width
    )
    text_encoder = transformers.CLIPTextModel(transformers.CLIPTextConfig(**_CLIP))
    save_painter(folder, unet, diffusers.AutoencoderKL(**_VAE), text_encoder, scheduler, variant)
    return unet


def save_painter(folder, unet, vae, text_encoder, scheduler, variant=None):
    _save_clip_tokenizer(folder / "tokenizer", text_encoder.config.vocab_size)
    distilled = unet.config.time_cond_proj_dim
    index = {
        "_class_name": "LatentConsistencyModelPipeline" if distilled else "StableDiffusionPipeline",
        "tokenizer": ["transformers", "CLIPTokenizer"],
        # Listed but absent, as after a download.
        "feature_extractor": ["transformers", "CLIPImageProcessor"],
        "safety_checker": ["stable_diffusion", "StableDiffusionSafetyChecker"],
    }
    parts = {"unet": unet, "vae": vae, "text_encoder": text_encoder, "scheduler": scheduler}
    _save_parts(folder, index, parts, variant)


def save_tiny_sdxl(folder):
    unet = diffusers.UNet2DConditionModel(
        **_UNET,
        cross_attention_dim=32 + 16,
        use_linear_projection=True,
        addition_embed_type="text_time",
        addition_time_embed_dim=8,
        projection_class_embeddings_input_dim=6 * 8 + 16,
    )
    second = _CLIP | {"hidden_size": 16, "projection_dim": 16}
    save_sdxl(folder, unet, _VAE | {"scaling_factor": 0.13025}, _CLIP, second)
    return unet


def save_sdxl(folder, unet, vae_config, *text_configs):
    """The base model in `folder`, and a second autoencoder, as the float16 fix is, beside it."""
    first, second = map(transformers.CLIPTextConfig.from_dict, map(dict, text_configs))
    parts = {
        "unet": unet,
        "vae": diffusers.AutoencoderKL.from_config(vae_config),
        "text_encoder": transformers.CLIPTextModel(first).to(unet.dtype),
        "text_encoder_2": transformers.CLIPTextModelWithProjection(second).to(unet.dtype),
        "scheduler": diffusers.EulerDiscreteScheduler(
            **BETAS, steps_offset=1, timestep_spacing="leading"
        ),
    }
    _save_clip_tokenizer(folder / "tokenizer", first.vocab_size)
    _save_clip_tokenizer(folder / "tokenizer_2", second.vocab_size, pad_token="!")
    index = {
        "_class_name": "StableDiffusionXLPipeline",
        "force_zeros_for_empty_prompt": True,
        "tokenizer": ["transformers", "CLIPTokenizer"],
        "tokenizer_2": ["transformers", "CLIPTokenizer"],
    }
    _save_parts(folder, index, parts, "fp16")
    fixed = diffusers.AutoencoderKL.from_config(vae_config | {"force_upcast": False})
    fixed.save_pretrained(folder.parent / "vae")


def save_tiny_klein(folder):
    qwen = transformers.Qwen3Config(
        vocab_size=259,
        hidden_size=8,
        intermediate_size=8,
        num_hidden_layers=28,  # layers 9, 18 and 27 are read
        num_attention_heads=1,
        num_key_value_heads=1,
        head_dim=8,
        initializer_range=0.3,
    )
    vae = diffusers.AutoencoderKLFlux2(**_VAE, latent_channels=2)
    vae.bn.running_mean.normal_(std=0.1)
    vae.bn.running_var.uniform_(0.1, 0.5)
    transformer = diffusers.Flux2Transformer2DModel(
        in_channels=8,
        num_layers=1,
        num_single_layers=1,
        attention_head_dim=16,
        num_attention_heads=1,
        joint_attention_dim=3 * 8,
        axes_dims_rope=(4, 4, 4, 4),
        guidance_embeds=False,
    )
    for weights in transformer.parameters():
        weights.data *= 2  # as initialised, it hardly heeds the prompt
    save_klein(folder, transformer, vae, transformers.Qwen3ForCausalLM(qwen))


def save_klein(folder, transformer, vae, text_encoder):
    vocabulary = {letter: number for number, letter in enumerate(sorted(ByteLevel.alphabet()))}
    tokenizer = transformers.Qwen2Tokenizer(vocabulary, merges=[], chat_template=_CHAT)
    tokenizer.add_tokens(["<|im_start|>", "<|im_end|>"], special_tokens=True)
    tokenizer.save_pretrained(folder / "tokenizer")
    parts = {
        "transformer": transformer,
        "vae": vae,
        "text_encoder": text_encoder,
        "scheduler": diffusers.FlowMatchEulerDiscreteScheduler(use_dynamic_shifting=True),
    }
    index = {
        "_class_name": "Flux2KleinPipeline",
        "is_distilled": True,
        "tokenizer": ["transformers", "Qwen2TokenizerFast"],
    }
    _save_parts(folder, index, parts)


def _save_parts(folder, index, parts, variant=None):
    for name, part in parts.items():
        part.save_pretrained(folder / name, variant=variant)
        index[name] = [type(part).__module__.partition(".")[0], type(part).__name__]
    write_json(folder / "model_index.json", index)


def _save_clip_tokenizer(folder, size, **config):
    """CLIP's tokenizer with no merges, so that every letter is a token."""
    letters = sorted(ByteLevel.alphabet())
    tokens = [*letters, *(f"{letter}</w>" for letter in letters)]
    tokens += [f"unused{number}" for number in range(size - len(tokens) - 2)]
    tokens += ["<|startoftext|>", "<|endoftext|>"]
    write_json(folder / "vocab.json", {token: number for number, token in enumerate(tokens)})
    write_json(folder / "tokenizer_config.json", {"model_max_length": 77, **config})
    (folder / "merges.txt").write_text("#version: 0.2\n")
