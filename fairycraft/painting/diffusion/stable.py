"""Stable Diffusion 1.5 and XL: a UNet that attends to CLIP's reading of the prompt."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from typing import Any, ClassVar

import diffusers
import torch
from torch import Tensor

from fairycraft.book.model import Settings
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Catalogue, Model
from fairycraft.models.loading import loading
from fairycraft.painting.diffusion.adapter import Adapters, ReferenceReader, column_masks
from fairycraft.painting.diffusion.brief import Brief
from fairycraft.painting.diffusion.family import Family, Predict
from fairycraft.painting.diffusion.shortcuts import quicken_autoencoder, quicken_unet
from fairycraft.painting.diffusion.stage import Stage
from fairycraft.painting.latents import PLACEHOLDER, Token
from fairycraft.painting.recipe import Recipe
from fairycraft.progress import Progress

# What the UNet attends to, under diffusers' names. Each has a row for every prompt.
Reading = dict[str, Tensor]


class StableDiffusion(Family):
    pipeline_class = "StableDiffusionPipeline"
    # Its own checker blacks pictures out, and many checkpoints lack it. Our screen does its job.
    loading_options: ClassVar[dict[str, object]] = {
        "safety_checker": None,
        "feature_extractor": None,
        "requires_safety_checker": False,
    }
    usual_settings: ClassVar[Settings] = {
        "size": 512,
        "layout": "sd15-layout",
        "adapter": "ip-adapter-face",
        "body_adapter": "ip-adapter",
    }
    _suffixes: ClassVar[tuple[str, ...]] = ("",)

    def __init__(self, pipeline: Any, stage: Stage, catalogue: Catalogue) -> None:
        super().__init__(pipeline, stage, catalogue)
        self.unet = pipeline.unet
        self.readers = [
            (getattr(pipeline, f"tokenizer{suffix}"), getattr(pipeline, f"text_encoder{suffix}"))
            for suffix in self._suffixes
        ]
        # Each would load without complaint, then fail later or ignore every prompt.
        config = self.unet.config
        if config.in_channels != 4 or bool(config.addition_embed_type) != (len(self.readers) > 1):
            raise ValueError("not a text-to-image model of this family")
        if any(len(words) < encoder.config.vocab_size for words, encoder in self.readers):
            raise ValueError("the tokenizer's vocabulary is missing")
        for network in (self.unet, pipeline.vae):
            network.to(memory_format=torch.channels_last)
        if stage.device.type == "cpu":
            quicken_unet(self.unet)
            quicken_autoencoder(pipeline.vae)
        self.dtype, self.channels = self.unet.dtype, config.in_channels
        self.cell = pipeline.vae_scale_factor
        self.grain = self.cell * 2 ** (len(config.block_out_channels) - 1)
        self.most_tokens = pipeline.tokenizer.model_max_length
        self._counters = [deepcopy(tokenizer) for tokenizer, _ in self.readers]
        self._references, self._adapters = ReferenceReader(), Adapters(pipeline, stage)
        self._draft_decoders: dict[str, Any] = {}

    @property
    def defaults(self) -> Settings:
        if not isinstance(self.pipeline.scheduler, diffusers.LCMScheduler):
            return self.usual_settings
        guidance = 8 if self.unet.config.time_cond_proj_dim else 1
        return self.usual_settings | {"steps": 4, "face_steps": 4, "guidance": guidance}

    def fits(self, prompt: str) -> bool:
        return all(len(count(prompt).input_ids) <= self.most_tokens for count in self._counters)

    def hindrance(self, adapter: str, recipe: Recipe) -> str:
        if not adapter:
            return "Its entry in models.toml names no adapter."
        try:
            for part in (adapter, recipe.image_encoder):
                self.catalogue.choose("part", part)
        except FairyCraftError as error:
            return str(error)
        return ""

    def knows(self, token: Token) -> bool:
        widths = [(encoder.config.hidden_size,) for _, encoder in self.readers]
        return [vectors.shape[1:] for vectors in token] == widths and all(
            len(vectors) <= self.most_tokens - 2 for vectors in token
        )

    def draft_decoder(self, recipe: Recipe) -> Any:
        if not (recipe.draft_decoder and (model := self.catalogue[recipe.draft_decoder]).present):
            return None
        if model.id not in self._draft_decoders:
            self._draft_decoders[model.id] = self._tiny_autoencoder(model)
        return self._draft_decoders[model.id]

    def encode(self, pixels: Tensor) -> Tensor:
        vae = self.autoencoder()
        latents: Tensor = vae.encode(pixels.to(vae.device, vae.dtype)).latent_dist.mode()
        return (latents * float(vae.config.scaling_factor)).to(self.dtype)

    def decode(self, latents: Tensor) -> Tensor:
        vae = self.autoencoder()
        pixels: Tensor = vae.decode(latents.to(vae.dtype) / vae.config.scaling_factor).sample
        return pixels

    def schedule(self, recipe: Recipe, steps: int, latents: Tensor) -> Any:
        own = self.pipeline.scheduler
        kind = getattr(diffusers, f"{recipe.scheduler}Scheduler") if recipe.scheduler else type(own)
        spacing = {"timestep_spacing": recipe.spacing} if recipe.spacing else {}
        # DDIM clips by default, which suits pixels and ruins latents.
        scheduler = kind.from_config(own.config, clip_sample=False, **spacing)
        scheduler.set_timesteps(steps, device=latents.device)
        return scheduler

    def noised(self, scheduler: Any, clean: Tensor, noise: Tensor, timestep: Tensor) -> Tensor:
        latents: Tensor = scheduler.add_noise(clean, noise, timestep[None])
        return latents

    @contextmanager
    def attending(self, brief: Brief, progress: Progress) -> Iterator[Predict]:
        recipe = brief.recipe
        guided = recipe.guidance > 1 and not self.unet.config.time_cond_proj_dim
        wanted = self.stage.run(lambda: self.read(brief.prompt, brief.token), progress)
        unwanted = (
            self.stage.run(lambda: self._unwanted(recipe.negative_prompt, wanted), progress)
            if guided
            else {}
        )
        with ExitStack() as until_done:
            if brief.likenesses:
                unwanted["image_embeds"], wanted["image_embeds"] = self._references.read(
                    [file for likeness in brief.likenesses for file in likeness.files],
                    self.catalogue.choose("part", recipe.image_encoder),
                    progress,
                )
                adapter = self.catalogue.choose("part", brief.adapter)
                self.stage.run(
                    lambda: until_done.enter_context(self._adapters.fitted(adapter, brief.weight)),
                    progress,
                )
            rows = (unwanted, wanted) if guided else (wanted,)
            reading = {name: torch.cat([row[name] for row in rows]) for name in wanted}

            def predict(latents: Tensor, timestep: Tensor) -> Tensor:
                masks = column_masks(brief.likenesses, latents)
                batch = torch.cat([latents] * len(rows))
                guesses = self.guess(batch, timestep, reading, recipe.guidance, progress, masks)
                if not guided:
                    return guesses
                without, within = guesses.chunk(2)
                return without + recipe.guidance * (within - without)

            yield predict

    def read(self, prompt: str, token: Token | None) -> Reading:
        (output,) = self._encoded(prompt, token)
        return {"text": output.last_hidden_state}

    def guess(
        self,
        latents: Tensor,
        timesteps: Tensor,
        reading: Reading,
        guidance: float,
        progress: Progress,
        masks: Tensor | None = None,
    ) -> Tensor:
        """The UNet's output. The batch is shared out equally among the rows of `reading`."""
        unet = self.stage.bring(self.unet)
        each = len(latents) // len(reading["text"])
        given: dict[str, Any] = {
            name: rows.to(latents).repeat_interleave(each, dim=0) for name, rows in reading.items()
        }
        if "image_embeds" in given:
            given["image_embeds"] = [given["image_embeds"]]  # one for each adapter
        built_in = None
        if width := unet.config.time_cond_proj_dim:
            scales = torch.full([len(latents)], guidance - 1)
            built_in = self.pipeline.get_guidance_scale_embedding(scales, width).to(latents)
        return self.stage.compiler.call(
            unet,
            progress,
            sample=latents,
            timestep=timesteps,
            encoder_hidden_states=given.pop("text"),
            timestep_cond=built_in,
            added_cond_kwargs=given | self._framing(latents),
            cross_attention_kwargs=None if masks is None else {"ip_adapter_masks": [masks]},
        )

    def _tiny_autoencoder(self, model: Model) -> Any:
        """Too small to need to take turns with the others."""
        with loading(model):
            tiny = diffusers.AutoencoderTiny.from_pretrained(
                model.location, dtype=self.dtype, use_safetensors=True, local_files_only=True
            )
            if tiny.config.latent_channels != self.channels:
                raise ValueError("made for another family")
            quicken_autoencoder(tiny)
            return tiny.to(self.stage.device, memory_format=torch.channels_last)

    def _unwanted(self, negative_prompt: str, wanted: Reading) -> Reading:
        return self.read(negative_prompt, None)

    def _framing(self, latents: Tensor) -> Reading:
        return {}

    def _encoded(self, prompt: str, token: Token | None) -> Iterator[Any]:
        for place, (tokenizer, encoder) in enumerate(self.readers):
            # While a token learns, gradients need the UNet and every encoder to stay put.
            if not (self.stage.taking_turns and torch.is_grad_enabled()):
                self.stage.bring(encoder)
            yield _encode_text(tokenizer, encoder, prompt, token[place] if token else None)


class StableDiffusionXL(StableDiffusion):
    pipeline_class = "StableDiffusionXLPipeline"
    loading_options: ClassVar[dict[str, object]] = {"add_watermarker": False}
    usual_settings: ClassVar[Settings] = {
        "size": 1024,
        "guidance": 5,
        "layout": "sdxl-layout",
        "adapter": "ip-adapter-face-xl",
        "body_adapter": "ip-adapter-xl",
    }
    _suffixes = ("", "_2")

    def autoencoder(self) -> Any:
        vae = super().autoencoder()
        # The original one overflows in float16, and says so in its configuration.
        return vae.float() if vae.dtype == torch.float16 and vae.config.force_upcast else vae

    def read(self, prompt: str, token: Token | None) -> Reading:
        first, second = self._encoded(prompt, token)
        text = torch.cat([first.hidden_states[-2], second.hidden_states[-2]], dim=-1)
        return {"text": text, "text_embeds": second.text_embeds}

    def _unwanted(self, negative_prompt: str, wanted: Reading) -> Reading:
        if negative_prompt or not self.pipeline.config.force_zeros_for_empty_prompt:
            return self.read(negative_prompt, None)
        return {name: torch.zeros_like(rows) for name, rows in wanted.items()}

    def _framing(self, latents: Tensor) -> Reading:
        """Original size, crop corner and final size: a whole picture, painted as large as it is."""
        size = [self.cell * side for side in latents.shape[-2:]]
        return {"time_ids": latents.new_tensor([[*size, 0, 0, *size]] * len(latents))}


def _encode_text(tokenizer: Any, encoder: Any, prompt: str, vectors: Tensor | None) -> Any:
    """`vectors` stand in for the placeholder on their way in, so no vocabulary ever changes."""
    before, after = (prompt, "") if vectors is None else prompt.partition(PLACEHOLDER)[::2]
    lead, rest = tokenizer([before, after], add_special_tokens=False).input_ids
    length, start = tokenizer.model_max_length, tokenizer.bos_token_id
    count = 0 if vectors is None else len(vectors)
    lead = [start, *lead[: length - count - 2]]  # a long prompt never pushes the token out
    ids = [*[*lead, *[start] * count, *rest][: length - 1], tokenizer.eos_token_id]
    ids += [tokenizer.pad_token_id] * (length - len(ids))

    def substitute(_layer: object, _ids: object, words: Tensor) -> Tensor:
        if vectors is not None:
            words[0, len(lead) : len(lead) + count] = vectors.to(words)
        return words

    with encoder.get_input_embeddings().register_forward_hook(substitute):
        return encoder(torch.tensor([ids], device=encoder.device), output_hidden_states=True)
