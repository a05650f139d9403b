"""The CPU kernels give the libraries' own results, and compiling costs nothing but speed."""

from copy import deepcopy
from importlib import import_module
from pathlib import Path

import diffusers
import pytest
import torch
from diffusers.models.attention_processor import Attention
from tiny.helpers import REQUEST, load, paint
from torch.nn.functional import scaled_dot_product_attention

from fairycraft.painting.diffusion import cpu_kernels
from fairycraft.painting.diffusion.weights import read_unet
from fairycraft.progress import Progress

MINIATURE = Path(__file__).parents[2] / "benchmarks" / "miniature" / "painter"


def apart(ours, theirs):
    return ((ours.float() - theirs.float()).norm() / theirs.float().norm()).item()


@pytest.fixture(autouse=True)
def seeded():
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(0)
        yield


@pytest.mark.parametrize("shape", [(1, 4, 12, 12), (2, 4, 13, 6), (1, 4, 24, 24)])
def test_a_trained_unet_gives_the_same_results(monkeypatch, shape):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    monkeypatch.setattr(cpu_kernels, "_SCORES_AT_ONCE", 999)
    plain = diffusers.UNet2DConditionModel.from_pretrained(MINIATURE / "unet", dtype=torch.bfloat16)
    quick = read_unet(MINIATURE / "unet", None, torch.bfloat16)
    cpu_kernels.optimise_unet(quick)
    kinds = {type(layer.processor) for layer in quick.modules() if isinstance(layer, Attention)}
    assert cpu_kernels.BlockwiseAttention in kinds
    inputs = torch.randn(shape), 500, torch.randn(shape[0], 9, plain.config.cross_attention_dim)
    # The summed kernels of its upsamplers have been rounded to bfloat16.
    assert apart(quick.float()(*inputs).sample, plain.float()(*inputs).sample) < 2**-9


def test_a_trained_vae_gives_the_same_results():
    plain = diffusers.AutoencoderKL.from_pretrained(MINIATURE / "vae", dtype=torch.float32)
    cpu_kernels.optimise_vae(quick := deepcopy(plain))
    latents = torch.randn(1, plain.config.latent_channels, 5, 7)
    assert apart(quick.decode(latents).sample, picture := plain.decode(latents).sample) < 1e-4
    assert torch.equal(*(vae.encode(picture).latent_dist.mode() for vae in (quick, plain)))


@pytest.mark.parametrize("shape", [(1, 128, 48, 48), (2, 128, 132, 36), (1, 128, 50, 48)])
def test_winograd_convolution_equals_the_plain_one(shape):
    plain, maps = torch.nn.Conv2d(128, 160, 3, padding=1), torch.randn(shape)
    cpu_kernels._replace_convolutions(quick := deepcopy(plain), cpu_kernels._WinogradConv)
    error = apart(quick(maps), plain(maps))
    assert error < 1e-5
    assert (error > 0) == (shape[2] % 4 == 0)  # else tiles do not fit, and it is the plain one


def test_the_draft_decoder_gives_the_same_results():
    plain, latents = diffusers.AutoencoderTiny(), torch.randn(1, 4, 3, 2)
    cpu_kernels.optimise_vae(quick := deepcopy(plain))
    assert torch.equal(quick.decode(latents).sample, plain.decode(latents).sample)


def test_what_all_keys_share_costs_attention_no_precision():
    queries, keys, values = torch.randn(3, 256, 40).bfloat16()
    keys += 30
    exact = scaled_dot_product_attention(queries.float(), keys.float(), values.float())
    assert apart(cpu_kernels.attend(queries, keys, values), exact) < 0.01


def test_sharp_attention_stays_within_three_percent():
    queries, keys, values = torch.randn(3, 256, 40).bfloat16()
    exact = scaled_dot_product_attention(8 * queries.float(), keys.float(), values.float())
    assert apart(cpu_kernels.attend(8 * queries, keys, values), exact) < 0.03


def test_attention_survives_scores_that_overflow():
    queries, keys, values = torch.randn(3, 256, 40).bfloat16()
    exact = scaled_dot_product_attention(64 * queries.float(), keys.float(), values.float())
    assert apart(cpu_kernels.attend(64 * queries, keys, values), exact) < 0.01


def test_a_unet_in_several_files_is_read_whole(tmp_path):
    unet = diffusers.UNet2DConditionModel.from_pretrained(MINIATURE / "unet", dtype=torch.float32)
    unet.save_pretrained(tmp_path, variant="fp16", max_shard_size="1MB")
    read = read_unet(tmp_path, "fp16", torch.float32).state_dict()
    assert all(torch.equal(read[name], weights) for name, weights in unet.state_dict().items())


@pytest.mark.parametrize("family", ["lcm", "klein"])
@pytest.mark.parametrize("works", [True, False])
def test_compiling_waits_for_the_second_picture_and_may_fail(family, models, monkeypatch, works):
    def compiled(block):
        def call(*arguments, **inputs):
            calls.append(inputs)
            return block(*arguments, **inputs) if works else import_module("no_compiler_here")

        return call

    calls, progress = [], Progress()
    monkeypatch.setattr(torch, "compile", compiled)
    painter = load(f"tiny-{family}", compile=True)
    first = paint(painter)
    assert not calls
    assert painter.paint(REQUEST, progress) == first
    assert (len(calls) > 1, len(progress.notices)) == ((True, 0) if works else (False, 1))
