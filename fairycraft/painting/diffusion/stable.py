"""Stable Diffusion 1.5 and XL: a UNet conditioned on CLIP text embeddings."""

from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from functools import partial
from typing import Any, ClassVar

import diffusers
import torch
from torch import Tensor

from fairycraft.book.schema import Settings
from fairycraft.models.catalogue import Catalogue, Model
from fairycraft.models.loading import loading
from fairycraft.painting.diffusion.conditioning import Conditioning
from fairycraft.painting.diffusion.cpu_kernels import optimise_unet, optimise_vae
from fairycraft.painting.diffusion.family import Family, Predict
from fairycraft.painting.diffusion.ip_adapter import IPAdapters, ReferenceEncoder, subject_masks
from fairycraft.painting.diffusion.offload import Offloader
from fairycraft.painting.families import DEFAULT_ADAPTERS, ip_adapter_problem
from fairycraft.painting.latents import PLACEHOLDER, Token
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress

# What the UNet attends to, under diffusers' names. Each has a row for every prompt.
Embeddings = dict[str, Tensor]


class StableDiffusion(Family):
    pipeline_class = "StableDiffusionPipeline"
    # Its checker blacks pictures out and many checkpoints lack it, so SafetyChecker runs instead.
    loading_options: ClassVar[dict[str, object]] = {
        "safety_checker": None,
        "feature_extractor": None,
        "requires_safety_checker": False,
    }
    default_settings: ClassVar[Settings] = {
        "size": 512,
        "layout": "sd15-layout",
        **DEFAULT_ADAPTERS["sd15"],
    }
    _suffixes: ClassVar[tuple[str, ...]] = ("",)
    _style_blocks = "up_blocks.1."  # as found by InstantStyle (Wang et al. 2024)

    def __init__(self, pipeline: Any, offloader: Offloader, catalogue: Catalogue) -> None:
        super().__init__(pipeline, offloader, catalogue)
        self.denoiser = self.unet = pipeline.unet
        self.tokenizers, self.text_encoders = (
            [getattr(pipeline, f"{name}{suffix}") for suffix in self._suffixes]
            for name in ("tokenizer", "text_encoder")
        )
        # Each would load without complaint, then fail later or ignore every prompt.
        config = self.unet.config
        if config.in_channels != 4 or bool(config.addition_embed_type) != (
            len(self.text_encoders) > 1
        ):
            raise ValueError("not a text-to-image model of this family")
        pairs = zip(self.tokenizers, self.text_encoders, strict=True)
        if any(len(words) < encoder.config.vocab_size for words, encoder in pairs):
            raise ValueError("the tokenizer's vocabulary is missing")
        if offloader.device.type == "cpu":
            optimise_unet(self.unet)
            optimise_vae(pipeline.vae)
        self.dtype, self.channels = self.unet.dtype, config.in_channels
        self.latent_scale = pipeline.vae_scale_factor
        self.size_multiple = self.latent_scale * 2 ** (len(config.block_out_channels) - 1)
        self.most_tokens = pipeline.tokenizer.model_max_length
        self._own_tokenizers = deepcopy(self.tokenizers)
        self._references = ReferenceEncoder()
        self._adapters = IPAdapters(pipeline, offloader, self._style_blocks)
        self._draft_decoders: dict[str, Any] = {}

    @property
    def defaults(self) -> Settings:
        if not isinstance(self.pipeline.scheduler, diffusers.LCMScheduler):
            return self.default_settings
        guidance = 8 if self.unet.config.time_cond_proj_dim else 1
        return self.default_settings | {"steps": 4, "face_steps": 4, "guidance": guidance}

    def working_bytes(self, recipe: Recipe) -> float:
        named = {recipe.adapter, recipe.body_adapter} & self.catalogue.models.keys()
        adapter_gb = max((self.catalogue[id_].size_gb for id_ in named), default=0)
        return super().working_bytes(recipe) + adapter_gb * 1e9 * self.dtype.itemsize / 2

    def fits(self, prompt: str) -> bool:
        return all(
            len(tokenize(prompt).input_ids) <= self.most_tokens for tokenize in self._own_tokenizers
        )

    def adapter_problem(self, adapter: str, recipe: Recipe) -> str:
        return ip_adapter_problem(adapter, recipe, self.catalogue)

    def accepts_token(self, token: Token) -> bool:
        widths = [(encoder.config.hidden_size,) for encoder in self.text_encoders]
        return [vectors.shape[1:] for vectors in token] == widths and all(
            len(vectors) <= self.most_tokens - 2 for vectors in token
        )

    def draft_decoder(self, recipe: Recipe) -> Any:
        if not (recipe.draft_decoder and (model := self.catalogue[recipe.draft_decoder]).present):
            return None
        if model.id not in self._draft_decoders:
            self._draft_decoders[model.id] = self._load_tiny_vae(model)
        return self._draft_decoders[model.id]

    def encode(self, pixels: Tensor) -> Tensor:
        vae = self.vae()
        latents: Tensor = vae.encode(pixels.to(vae.device, vae.dtype)).latent_dist.mode()
        return (latents * float(vae.config.scaling_factor)).to(self.dtype)

    def decode(self, latents: Tensor) -> Tensor:
        vae = self.vae()
        pixels: Tensor = vae.decode(latents.to(vae.dtype) / vae.config.scaling_factor).sample
        return pixels

    def schedule(
        self, recipe: Recipe, latents: Tensor, strength: float, steps: int | None
    ) -> tuple[Any, Tensor]:
        own = self.pipeline.scheduler
        kind = getattr(diffusers, f"{recipe.scheduler}Scheduler") if recipe.scheduler else type(own)
        spacing = {"timestep_spacing": recipe.spacing} if recipe.spacing else {}
        # DDIM clips by default, which suits pixels and ruins latents.
        scheduler = kind.from_config(own.config, clip_sample=False, **spacing)
        picture, noise = scheduler.alphas_cumprod.sqrt(), (1 - scheduler.alphas_cumprod).sqrt()
        levels = noise / (noise + picture)  # of each timestep in training
        share = max(1, int((levels <= strength).sum())) / len(levels)
        most = scheduler.config.get("original_inference_steps", len(levels) // 2)  # LCM has few
        whole = max(steps, min(round(steps / share), most)) if steps else recipe.steps
        scheduler.set_timesteps(whole, device=latents.device)
        first = 0
        if strength < 1:
            nearest = (levels[scheduler.timesteps.long().cpu()] - strength).abs().argmin()
            # From the first timestep, nothing of the picture would be left.
            first = max(int(nearest), min(1, whole - 1))
        if hasattr(scheduler, "set_begin_index"):
            scheduler.set_begin_index(first)
        return scheduler, scheduler.timesteps[first:]

    def add_noise(self, scheduler: Any, clean: Tensor, noise: Tensor, timestep: Tensor) -> Tensor:
        latents: Tensor = scheduler.add_noise(clean, noise, timestep[None])
        return latents

    @contextmanager
    def conditioned(self, conditioning: Conditioning, progress: Progress) -> Iterator[Predict]:
        recipe = conditioning.recipe
        guided = recipe.guidance > 1 and not self.unet.config.time_cond_proj_dim
        positive = self.offloader.run(
            lambda: self.encode_prompt(conditioning.prompt, conditioning.token), progress
        )
        negative = (
            self.offloader.run(lambda: self._negative(recipe.negative_prompt, positive), progress)
            if guided
            else {}
        )
        state: Hashable = ()
        with ExitStack() as until_done:
            if conditioning.subjects:
                negative["image_embeds"], positive["image_embeds"] = self._references.encode(
                    [file for subject in conditioning.subjects for file in subject.files],
                    self.catalogue.choose("part", recipe.image_encoder),
                    progress,
                )
                adapter = self.catalogue.choose("part", conditioning.adapter)
                scales = conditioning.adapter_scale, recipe.photo_style
                state = self.offloader.run(
                    lambda: until_done.enter_context(self._adapters.attached(adapter, *scales)),
                    progress,
                )
            rows = (negative, positive) if guided else (positive,)
            embeddings = {name: torch.cat([row[name] for row in rows]) for name in positive}

            def predict(latents: Tensor, timestep: Tensor, _source: Tensor) -> Tensor:
                masks = subject_masks(conditioning.subjects, latents)
                batch = torch.cat([latents] * len(rows))
                outputs = self.run_unet(
                    batch, timestep, embeddings, recipe.guidance, progress, masks, state
                )
                if not guided:
                    return outputs
                unconditional, conditional = outputs.chunk(2)
                return unconditional + recipe.guidance * (conditional - unconditional)

            yield predict

    def encode_prompt(self, prompt: str, token: Token | None) -> Embeddings:
        (output,) = self._encoder_outputs(prompt, token)
        return {"text": output["last"]}

    def run_unet(
        self,
        latents: Tensor,
        timesteps: Tensor,
        embeddings: Embeddings,
        guidance: float,
        progress: Progress,
        masks: Tensor | None = None,
        state: Hashable = (),
    ) -> Tensor:
        """The UNet's output. The batch is shared out equally among the rows of `embeddings`."""
        each = len(latents) // len(embeddings["text"])
        given: dict[str, Any] = {
            name: rows.to(latents).repeat_interleave(each, dim=0)
            for name, rows in embeddings.items()
        }
        if "image_embeds" in given:
            given["image_embeds"] = [given["image_embeds"]]  # one for each adapter
        guidance_embedding = None
        if width := self.unet.config.time_cond_proj_dim:
            scales = torch.full([len(latents)], guidance - 1)
            guidance_embedding = self.pipeline.get_guidance_scale_embedding(scales, width).to(
                latents
            )
        return self.run_denoiser(
            state,
            progress,
            sample=latents,
            timestep=timesteps,
            encoder_hidden_states=given.pop("text"),
            timestep_cond=guidance_embedding,
            added_cond_kwargs=given | self._size_conditioning(latents),
            cross_attention_kwargs=None if masks is None else {"ip_adapter_masks": [masks]},
        )

    def _load_tiny_vae(self, model: Model) -> Any:
        """Too small to be worth offloading."""
        with loading(model):
            tiny = diffusers.AutoencoderTiny.from_pretrained(
                model.location, dtype=self.dtype, use_safetensors=True, local_files_only=True
            )
            if tiny.config.latent_channels != self.channels:
                raise ValueError("made for another family")
            optimise_vae(tiny)
            return tiny.to(self.offloader.device, memory_format=torch.channels_last)

    def _negative(self, negative_prompt: str, positive: Embeddings) -> Embeddings:
        return self.encode_prompt(negative_prompt, None)

    def _size_conditioning(self, latents: Tensor) -> Embeddings:
        return {}

    def _encoder_outputs(self, prompt: str, token: Token | None) -> Iterator[Embeddings]:
        for place, encoder in enumerate(self.text_encoders):
            vectors = token[place] if token else None
            ids, start = _token_ids(self.tokenizers[place], prompt, vectors)
            yield self.graphs.run(
                encoder,
                () if vectors is None else None,
                partial(_encode_text, encoder, vectors, start),
                ids=torch.tensor([ids], device=self.offloader.device),
            )


class StableDiffusionXL(StableDiffusion):
    pipeline_class = "StableDiffusionXLPipeline"
    loading_options: ClassVar[dict[str, object]] = {"add_watermarker": False}
    default_settings: ClassVar[Settings] = {
        "size": 1024,
        "guidance": 5,
        "layout": "sdxl-layout",
        **DEFAULT_ADAPTERS["sdxl"],
    }
    _suffixes = ("", "_2")
    _style_blocks = "up_blocks.0.attentions.1."

    def __init__(self, pipeline: Any, offloader: Offloader, catalogue: Catalogue) -> None:
        # SDXL's original VAE overflows in float16, and says so in its configuration.
        if pipeline.vae.dtype == torch.float16 and pipeline.vae.config.force_upcast:
            pipeline.vae.float()
        super().__init__(pipeline, offloader, catalogue)

    def encode_prompt(self, prompt: str, token: Token | None) -> Embeddings:
        first, second = self._encoder_outputs(prompt, token)
        text = torch.cat([first["penultimate"], second["penultimate"]], dim=-1)
        return {"text": text, "text_embeds": second["pooled"]}

    def _negative(self, negative_prompt: str, positive: Embeddings) -> Embeddings:
        if negative_prompt or not self.pipeline.config.force_zeros_for_empty_prompt:
            return self.encode_prompt(negative_prompt, None)
        return {name: torch.zeros_like(rows) for name, rows in positive.items()}

    def _size_conditioning(self, latents: Tensor) -> Embeddings:
        """Original size, crop corner and final size: a whole picture, painted as large as it is."""
        size = [self.latent_scale * side for side in latents.shape[-2:]]
        return {"time_ids": latents.new_tensor([[*size, 0, 0, *size]] * len(latents))}


def _token_ids(tokenizer: Any, prompt: str, vectors: Tensor | None) -> tuple[list[int], int]:
    """The padded ids, with room for `vectors` in the placeholder's position; and that position."""
    before, after = (prompt, "") if vectors is None else prompt.partition(PLACEHOLDER)[::2]
    lead, rest = tokenizer([before, after], add_special_tokens=False).input_ids
    length, start = tokenizer.model_max_length, tokenizer.bos_token_id
    count = 0 if vectors is None else len(vectors)
    lead = [start, *lead[: length - count - 2]]  # a long prompt never pushes the token out
    ids = [*[*lead, *[start] * count, *rest][: length - 1], tokenizer.eos_token_id]
    return ids + [tokenizer.pad_token_id] * (length - len(ids)), len(lead)


def _encode_text(encoder: Any, vectors: Tensor | None, start: int, ids: Tensor) -> Embeddings:
    """A hook puts `vectors` in from `start` on, so the vocabulary never changes."""

    def substitute(_layer: object, _ids: object, words: Tensor) -> Tensor:
        if vectors is not None:
            words[0, start : start + len(vectors)] = vectors.to(words)
        return words

    with encoder.get_input_embeddings().register_forward_hook(substitute):
        output = encoder(ids, output_hidden_states=True)
    return {
        "last": output.last_hidden_state,
        "penultimate": output.hidden_states[-2],
        "pooled": output.text_embeds if "text_embeds" in output else output.pooler_output,
    }
