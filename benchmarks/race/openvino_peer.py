"""A Stable Diffusion pipeline whose UNet and VAE decoder run in OpenVINO, with its defaults.

Each is converted when first called, for that call's shapes, since static shapes run fastest.
"""

import openvino
import torch


def with_openvino(pipeline):
    unet, decoder = _Compiled(_UNet(pipeline.unet)), _Compiled(pipeline.vae.decoder)

    def denoise(sample, timestep, encoder_hidden_states, timestep_cond, **_):
        return (unet(sample, timestep[None].float(), encoder_hidden_states, timestep_cond),)

    pipeline.unet.forward, pipeline.vae.decoder.forward = denoise, decoder
    return pipeline


class _UNet(torch.nn.Module):
    def __init__(self, unet) -> None:
        super().__init__()
        self.unet = unet

    def forward(self, sample, timestep, text, guidance):
        return type(self.unet).forward(self.unet, sample, timestep, text, None, guidance).sample


class _Compiled:
    def __init__(self, network: torch.nn.Module) -> None:
        self._network, self._compiled = network, None

    def __call__(self, *inputs: torch.Tensor) -> torch.Tensor:
        if not self._compiled:
            hook = vars(self._network).pop("forward", None)  # so that the real one is traced
            traced = torch.jit.trace(self._network, inputs, check_trace=False)
            model = openvino.convert_model(traced, input=[one.shape for one in inputs])
            self._compiled = openvino.compile_model(model, "CPU")
            self._network.forward = hook
        return torch.from_numpy(self._compiled([one.numpy() for one in inputs])[0])
