"""A ComfyUI workflow in its API format, and the changes that make it paint one request."""

import re
from collections.abc import Iterator, Sequence
from graphlib import TopologicalSorter
from itertools import cycle
from math import sqrt
from typing import Any, Self

from pydantic import BaseModel, Field, RootModel

from fairycraft.errors import FairyCraftError
from fairycraft.paths import asset

OUTPUT = "fairycraft-output"

_OUTPUTS = ("PreviewImage", "SaveImage")
_TEXTS = {"text", "prompt", "text_g", "text_l", "clip_l", "clip_g", "t5xxl"}
_SEEDS = {"seed", "noise_seed"}
_USUAL_SIDE = 1024
_EXPORT_AGAIN = "In ComfyUI, see that it paints a picture from words, and save it by Export (API)."

Link = list[Any]  # a node's id, and the number of its output


class Node(BaseModel):
    class_type: str
    inputs: dict[str, Any]
    meta: dict[str, Any] = Field(default_factory=dict, alias="_meta")

    @property
    def links(self) -> dict[str, Link]:
        return {name: value for name, value in self.inputs.items() if _is_link(value)}

    @property
    def named_files(self) -> dict[str, str]:
        """Loaders call these inputs ckpt_name, lora_name, clip_name1 and so on."""
        texts = {name: value for name, value in self.inputs.items() if isinstance(value, str)}
        return {name: text for name, text in texts.items() if "_name" in name}

    @property
    def is_reference(self) -> bool:
        title = str(self.meta.get("title", ""))
        return self.class_type == "LoadImage" and title.lower().startswith("reference")

    def replace(self, names: set[str], value: object) -> None:
        self.inputs |= dict.fromkeys(names & self.inputs.keys(), value)


class Workflow(RootModel[dict[str, Node]]):
    """Changed in place, so each picture takes a fresh one."""

    @classmethod
    def bundled(cls, checkpoint: str, side: int) -> Self:
        workflow = cls.exported(asset("comfyui-workflow.json").read_bytes())
        for node in workflow.root.values():
            node.replace({"ckpt_name"}, checkpoint)
            node.replace({"width", "height"}, side)
        return workflow

    @classmethod
    def exported(cls, content: str | bytes) -> Self:
        """With one output, which leaves no file in the server's output folder."""
        try:
            workflow = cls.model_validate_json(content)
            outputs = [one for one in workflow.root.values() if one.class_type in _OUTPUTS]
            last = max(reversed(outputs), key=lambda node: _OUTPUTS.index(node.class_type))
            workflow._add(OUTPUT, "PreviewImage", images=last.links["images"])
            workflow._drop_unused()
        except (ValueError, KeyError):  # also pydantic's errors, and a cycle
            raise FairyCraftError(f"That file is no workflow to run. {_EXPORT_AGAIN}") from None
        if not (any(workflow._prompts()) and any(workflow._canvases())):
            raise FairyCraftError(
                f"That workflow has no prompt or no empty latent. {_EXPORT_AGAIN}"
            )
        workflow.model_copy(deep=True).set_references([])
        return workflow

    @property
    def side(self) -> int:
        width, height = (next(self._canvases()).inputs[name] for name in ("width", "height"))
        is_plain = isinstance(width, int) and isinstance(height, int)
        return round(sqrt(width * height)) if is_plain else _USUAL_SIDE

    @property
    def reference_slots(self) -> int:
        return sum(node.is_reference for node in self.root.values())

    def as_json(self) -> dict[str, Any]:
        self._drop_unused()
        return {id_: node.model_dump(by_alias=True) for id_, node in self.root.items()}

    def set_seed(self, seed: int) -> None:
        for node in self.root.values():
            node.replace(_SEEDS, seed)

    def fill(self, prompt: str, size: tuple[int, int]) -> None:
        literal = re.sub(r"[()]", r"\\\g<0>", prompt)  # ComfyUI reads "(red:3)" as a weight
        for node in list(self._prompts()):
            node.replace(_TEXTS, literal)
        first = dict(next(self._canvases()).inputs)
        for node in self.root.values():
            # A scheduler may be told the size too.
            if all(node.inputs.get(name) == first[name] for name in ("width", "height")):
                node.inputs |= {"width": size[0], "height": size[1]}
                node.replace({"batch_size"}, 1)

    def set_references(self, files: Sequence[str]) -> None:
        """Spare slots repeat the first files. With none, whatever takes one is bypassed."""
        slots = sorted(
            (id_ for id_, node in self.root.items() if node.is_reference),
            key=lambda id_: str(self.root[id_].meta["title"]),
        )
        for id_, file in zip(slots, cycle(files), strict=False):
            self.root[id_].inputs["image"] = file
        if not files:
            self._bypass(set(slots))

    def start_from(self, picture: str, denoise: float, mask: str | None = None) -> None:
        """The picture takes the empty latent's place."""
        nodes = list(self.root.values())
        vaes = [one.links["vae"] for one in nodes if {"vae", "samples"} <= one.links.keys()]
        first = next((one for one in nodes if "denoise" in one.inputs), None)
        if not (vaes and first):
            raise FairyCraftError(
                "Your ComfyUI workflow cannot paint over a picture: it has no “denoise” setting. "
                "Connect one with a KSampler or a BasicScheduler."
            )
        first.inputs["denoise"] = denoise
        canvases = list(self._canvases())
        pixels = self._add("fairycraft-picture", "LoadImage", image=picture)
        latent = self._add("fairycraft-latent", "VAEEncode", pixels=pixels, vae=vaes[0])
        if mask:
            brushed = self._add("fairycraft-mask", "LoadImageMask", image=mask, channel="red")
            latent = self._add(
                "fairycraft-part", "SetLatentNoiseMask", samples=latent, mask=brushed
            )
        for node in nodes:
            if (link := node.links.get("latent_image")) and self.root[link[0]] in canvases:
                node.inputs["latent_image"] = latent

    def _canvases(self) -> Iterator[Node]:
        links = (node.links.get("latent_image") for node in self.root.values())
        sources = (self.root[link[0]] for link in links if link)
        return (node for node in sources if {"width", "height"} <= node.inputs.keys())

    def _prompts(self) -> Iterator[Node]:
        """The text encoders that a sampler or guider reaches by its positive side."""
        for node in self.root.values():
            if "model" in node.links:
                yield from self._encoders_of(node)

    def _encoders_of(self, node: Node) -> Iterator[Node]:
        if "clip" in node.links and _TEXTS & node.inputs.keys():
            yield node
        for name, (id_, _) in node.links.items():
            if name.startswith(("positive", "cond")):
                yield from self._encoders_of(self.root[id_])

    def _bypass(self, gone: set[str]) -> None:
        """As ComfyUI's own Bypass: a node that needs one of these passes its input through."""
        for id_, node in self.root.items():  # each comes after those that it needs
            for name, link in node.links.items():
                if link[0] in gone:
                    links = self.root[link[0]].links
                    through = links.get(name) or links.get("conditioning")
                    if through and through[0] not in gone:
                        node.inputs[name] = through
                    else:
                        gone.add(id_)
        if OUTPUT in gone:
            raise FairyCraftError(
                "That workflow cannot paint without a reference, and not every page has one. "
                "Let references change only its model or its conditioning."
            )

    def _drop_unused(self) -> None:
        """And put each node after those that it needs."""
        needs: dict[str, list[str]] = {}
        waiting = [OUTPUT]
        while waiting:
            if (id_ := waiting.pop()) not in needs:
                needs[id_] = [link[0] for link in self.root[id_].links.values()]
                waiting += needs[id_]
        self.root = {id_: self.root[id_] for id_ in TopologicalSorter(needs).static_order()}

    def _add(self, id_: str, class_type: str, **inputs: object) -> Link:
        self.root[id_] = Node(class_type=class_type, inputs=inputs)
        return [id_, 0]


def _is_link(value: object) -> bool:
    return isinstance(value, list) and list(map(type, value)) == [str, int]
