"""A diffusion painter's `settings` in models.toml."""

from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError

from fairycraft.book.schema import Settings
from fairycraft.errors import FairyCraftError

Scheduler = Literal["DDIM", "DPMSolverMultistep", "EulerAncestralDiscrete", "EulerDiscrete", "LCM"]


class Recipe(BaseModel, frozen=True):
    """Each model family overrides some of these defaults."""

    size: int = Field(default=512, ge=32, le=2048)  # the square that the model was trained on
    steps: int = Field(default=25, ge=1, le=500)
    guidance: float = Field(default=7.5, ge=0, le=30)
    negative_prompt: str = ""
    scheduler: Scheduler | None = None  # else the folder's own
    spacing: Literal["leading", "trailing", "linspace"] | None = None  # of the timesteps
    precision: Literal["auto", "float32", "float16", "bfloat16"] = "auto"
    compile: bool = False
    sketch: Literal["auto", "always", "never"] = "auto"  # whether it paints over the composition

    # Ids in models.toml.
    layout: str = ""  # the configuration and tokenizers that a single-file checkpoint lacks
    vae: str = ""
    draft_decoder: str = ""  # a tiny VAE, used if it is installed
    distilling_lora: str = ""
    lora: str = ""
    adapter: str = ""  # the IP-Adapter for a face
    body_adapter: str = ""  # the IP-Adapter for a whole picture
    image_encoder: str = "clip-vit-h"

    # The scales of the style LoRA and of the two IP-Adapters.
    lora_weight: float = Field(default=1, ge=0, le=2)
    likeness: float = Field(default=0.7, ge=0, le=2)
    body_likeness: float = Field(default=0.5, ge=0, le=2)
    photo_style: float = Field(default=0.25, ge=0, le=1)  # their share in the UNet's style blocks

    # Noise levels, as noise ÷ (noise + picture).
    sketch_strength: float = Field(default=0.8, ge=0.2, le=1)
    restyle_strength: float = Field(default=0.62, ge=0.2, le=1)
    retouch_strength: float = Field(default=0.85, ge=0.2, le=1)
    face_strength: float = Field(default=0.68, ge=0.2, le=1)
    face_steps: int | None = Field(default=None, ge=1, le=100)  # else as few as the level needs
    face_size: int | None = Field(default=None, ge=32, le=2048)  # of a close-up; else `size`

    @classmethod
    def of(cls, model_id: str, settings: Settings) -> Self:
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            fault = error.errors()[0]
            raise FairyCraftError(
                f"The setting {fault['loc'][0]} of {model_id} cannot be used: "
                f"{fault['msg'].lower()}. Correct it in models.toml."
            ) from error
