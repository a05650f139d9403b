"""diffusers as each model's card shows it: float32 on a CPU, 16-bit and eager on a GPU.

Its safety checker is left out, which is in its favour.
"""

from itertools import pairwise
from statistics import median
from time import perf_counter

from PIL import Image

from .stopwatch import PROMPTS, Course, Stopwatch

PAPER_STEPS = 100 + 3 * 50  # the page, then three cycles of injection
_TIMED_STEPS = 4


def run(course: Course, references: bool, variant: str = "") -> Stopwatch:
    """`variant` is "openvino", or "model" or "group": diffusers' two ways to offload."""
    watch, pipelines = Stopwatch(), []

    def page(prompt: str, seed: int, **reference: Image.Image) -> Image.Image:
        import torch

        if not pipelines:
            pipelines.append(_placed(_pipeline(course), variant))
        return pipelines[0](
            prompt=prompt,
            width=course.size,
            height=course.size,
            num_inference_steps=course.steps,
            guidance_scale=course.guidance,
            generator=torch.Generator().manual_seed(seed),
            **reference,
        ).images[0]

    watch.time("first picture", page)
    watch.pictures = watch.time("page", page, course.rounds)
    if course.painter == "lcm-dreamshaper" and not (variant or course.precision):
        watch.rows["paper's step"] = {"seconds": _paper_step(pipelines[0], course)}
    if references:
        reference = _shown_portrait(pipelines[0], course)
        watch.time("first with references", lambda *call: page(*call, **reference))
        watch.time("with references", lambda *call: page(*call, **reference), course.rounds)
    return watch


def _pipeline(course: Course):
    import diffusers
    import torch
    import transformers

    for library in (diffusers, transformers):
        library.logging.set_verbosity_error()
        library.logging.disable_progress_bar()
    on_gpu, folder = torch.cuda.is_available(), course.home / "painter"
    dtype = torch.float16 if on_gpu else torch.float32
    dtype = getattr(torch, course.precision) if course.precision else dtype
    load = diffusers.DiffusionPipeline.from_pretrained
    match course.painter:
        case "lcm-dreamshaper":
            pipeline = load(folder, dtype=dtype, safety_checker=None, feature_extractor=None)
        case "sdxl-lightning":
            vae = diffusers.AutoencoderKL.from_pretrained(course.home / "vae", dtype=dtype)
            pipeline = load(folder, dtype=dtype, variant="fp16", vae=vae)
            pipeline.load_lora_weights(
                course.home / "lightning", weight_name="sdxl_lightning_4step_lora.safetensors"
            )
            pipeline.fuse_lora()
            pipeline.unload_lora_weights()
            pipeline.scheduler = diffusers.EulerDiscreteScheduler.from_config(
                pipeline.scheduler.config, timestep_spacing="trailing"
            )
        case _:
            pipeline = load(folder, dtype=torch.bfloat16)
    pipeline.set_progress_bar_config(disable=True)
    return pipeline


def _placed(pipeline, variant: str):
    import torch

    if variant == "openvino":
        from .openvino_peer import with_openvino

        return with_openvino(pipeline)
    if not torch.cuda.is_available():
        return pipeline
    match variant:
        case "model":
            pipeline.enable_model_cpu_offload()
        case "group":
            pipeline.enable_group_offload(
                torch.device("cuda"), offload_type="leaf_level", use_stream=True
            )
        case _:
            pipeline.to("cuda")
    return pipeline


def _shown_portrait(pipeline, course: Course) -> dict[str, Image.Image]:
    from transformers import CLIPVisionModelWithProjection

    portrait = Image.open(course.portrait)
    if course.painter == "flux2-klein":
        return {"image": portrait.resize((course.size // 2,) * 2)}  # as large as ours is
    encoder = CLIPVisionModelWithProjection.from_pretrained(
        course.home / "encoder" / "models" / "image_encoder", dtype=pipeline.dtype
    )
    pipeline.register_modules(image_encoder=encoder.to(pipeline.device))
    (weights,) = (course.home / "body").rglob("*.safetensors")
    pipeline.load_ip_adapter(str(weights.parent), "", weights.name, image_encoder_folder=None)
    return {"ip_adapter_image": portrait}


def _paper_step(lcm, course: Course) -> float:
    """Seconds for one guided DDIM step of Stable Diffusion 1.5, whose UNet this is."""
    import diffusers
    import torch

    def clock(_pipeline, _step, _timestep, tensors):
        tensors["latents"].cpu()  # waits for a GPU
        times.append(perf_counter())
        return tensors

    scheduler = diffusers.DDIMScheduler.from_config(lcm.scheduler.config, clip_sample=False)
    pipeline = diffusers.StableDiffusionPipeline(**lcm.components | {"scheduler": scheduler})
    pipeline.set_progress_bar_config(disable=True)
    times, built_in_guidance = [], lcm.unet.config.time_cond_proj_dim
    lcm.unet.register_to_config(time_cond_proj_dim=None)
    pipeline(
        PROMPTS[0],
        width=course.size,
        height=course.size,
        num_inference_steps=_TIMED_STEPS,
        guidance_scale=7.5,
        generator=torch.Generator().manual_seed(0),
        output_type="latent",
        callback_on_step_end=clock,
    )
    lcm.unet.register_to_config(time_cond_proj_dim=built_in_guidance)
    return median(later - earlier for earlier, later in pairwise(times))
