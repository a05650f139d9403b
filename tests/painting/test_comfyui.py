import json
import time

import pytest
from PIL import Image
from stand_in_servers import ComfyUI, comfyui_server, nodes
from tiny.parts import save_screen

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.errors import FairyCraftError, Stopped, UnfitPicture
from fairycraft.models.catalogue import Catalogue
from fairycraft.painting.comfyui.client import Client
from fairycraft.painting.comfyui.workflow import Workflow
from fairycraft.painting.engines import can, load_painter
from fairycraft.painting.safety_checker import SafetyChecker
from fairycraft.progress import Progress
from fairycraft.studio import connecting

REQUEST = PictureRequest(
    painter="painter-server",
    prompt="a hen",
    scene=Scene(),
    figures=(),
    style="",
    seed=7,
    size=(96, 48),
)


def node(kind, title="", **inputs):
    return {"class_type": kind, "inputs": inputs, "_meta": {"title": title or kind}}


# Shaped as one for FLUX: a guider, a separate scheduler, and references in two ways.
OWN = {
    "1": node("CheckpointLoaderSimple", ckpt_name="fairy.safetensors"),
    "2": node("CLIPTextEncode", clip=["1", 1], text="a bottle"),
    "3": node("CLIPTextEncode", clip=["1", 1], text="blurry"),
    "4": node("LoadImage", "Reference 1", image="example.png"),
    "5": node("LoadImage", "reference 2", image="example.png"),
    "6": node("VAEEncode", pixels=["4", 0], vae=["1", 2]),
    "7": node("ReferenceLatent", conditioning=["2", 0], latent=["6", 0]),
    "8": node("IPAdapter", model=["1", 0], image=["5", 0]),
    "9": node("CFGGuider", model=["8", 0], positive=["7", 0], negative=["3", 0]),
    "10": node("EmptyFlux2LatentImage", width=64, height=64, batch_size=4),
    "11": node("Flux2Scheduler", steps=4, width=64, height=64),
    "12": node("RandomNoise", noise_seed=1),
    "13": node(
        "SamplerCustomAdvanced",
        noise=["12", 0],
        guider=["9", 0],
        sigmas=["11", 0],
        latent_image=["10", 0],
    ),
    "14": node("VAEDecode", samples=["13", 0], vae=["1", 2]),
    "15": node("SaveImage", images=["14", 0]),
    "16": node("PreviewImage", images=["4", 0]),
}


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    save_screen(folder := tmp_path_factory.mktemp("comfyui") / "screen")
    return folder


@pytest.fixture
def connect(screen, add_models, fairycraft, monkeypatch):
    add_models(f'[picture-screen]\npath = "{screen.as_posix()}"')
    monkeypatch.setattr("fairycraft.painting.comfyui.client._POLL_SECONDS", 0.2)
    with comfyui_server() as server:

        def run(*options):
            usual = ("--model", "fairy.safetensors", "--side", 64)
            fairycraft("models", "connect", "painter", server.address, *usual, *options)
            return server

        yield run


def painter():
    return load_painter(Catalogue.load().choose("painter"), Catalogue.load())


def test_comfyui_paints_a_book_that_does_not_name_its_address(
    connect, use_real, fairycraft, tmp_path
):
    use_real("minilm")
    server, scene = connect(), Scene(place="a farm", action="a hen runs")
    pages = [Page.of(text).but(scene=scene, own_scene=True) for text in ("One.", "Two.")]
    folder = BookFolder.create(tmp_path / "book", Book(title="Hens", pages=pages))
    fairycraft("paint", folder.path)
    fairycraft("export", folder.path, tmp_path / "hens.html")
    assert "ComfyUI" in (tmp_path / "hens.html").read_text(encoding="utf-8")
    assert "127.0.0.1" not in folder.file.read_text(encoding="utf-8")
    for page, graph in zip((book := folder.load()).pages, server.asked[:2], strict=True):
        request = page.picture.request
        assert graph["1"]["inputs"] == {"ckpt_name": "fairy.safetensors"}
        assert "a hen runs" in graph["2"]["inputs"]["text"] == request.prompt
        assert graph["5"]["inputs"]["seed"] == request.seed
        assert Image.open(folder.picture(page.chosen)).size == request.size
    assert server.told == [("/history", {"delete": ["job"]})] * 3  # with the cover

    server.fault = "out of memory"
    with pytest.raises(SystemExit, match="KSampler: CUDA out of memory"):
        fairycraft("paint", folder.path, "--page", 1)
    assert folder.load() == book


def test_photos_go_to_an_own_workflow_only_once_allowed_and_are_blanked_after(connect, tmp_path):
    (tmp_path / "own.json").write_text(json.dumps(OWN))
    server, progress = connect("--workflow", tmp_path / "own.json"), Progress()
    for colour in ("red", "blue"):
        Image.new("RGB", (9, 9), colour).save(tmp_path / f"{colour}.png")
    references = {"Mia": [tmp_path / "red.png"] * 2, "Leo": [tmp_path / "blue.png"]}
    assert painter().paint(REQUEST, progress, references).size == (96, 48)
    with pytest.raises(FairyCraftError, match="allow it"):
        painter().img2img(Image.new("RGB", (9, 9)), REQUEST, progress)
    assert (server.files, progress.notices[0][:17]) == ({}, "No photo was sent")
    inputs = {id_: one["inputs"] for id_, one in server.asked[0].items()}
    assert inputs["9"] == {"model": ["1", 0], "positive": ["2", 0], "negative": ["3", 0]}
    assert (inputs["2"]["text"], inputs["3"]["text"]) == ("a hen", "blurry")
    assert inputs["10"] == {"width": 96, "height": 48, "batch_size": 1}
    assert (inputs["11"]["width"], inputs["12"]) == (96, {"noise_seed": 7})
    assert not nodes(server.asked[0], "SaveImage")

    connecting.allow_pictures(True)
    painter().paint(REQUEST, progress, references)
    assert {one.getpixel((0, 0)) for one in server.loaded} == {(255, 0, 0), (0, 0, 255)}
    assert [one.size for one in server.files.values()] == [(1, 1)] * 2


def test_a_brushed_part_alone_is_painted_again(connect):
    server, mask = connect("--send-pictures"), Image.new("L", (200, 200))
    mask.paste(255, (100, 0, 200, 200))
    picture = painter().inpaint(Image.new("RGB", (200, 200), "white"), mask, REQUEST, Progress())
    assert picture.crop((0, 0, 100, 200)).getcolors() == [(20_000, (255, 255, 255))]
    assert picture.getpixel((150, 100)) == (7, 99, 99)
    [graph] = server.asked
    [sampler] = nodes(graph, "KSampler").values()
    assert sampler["latent_image"][0] in nodes(graph, "SetLatentNoiseMask")
    assert (sampler["denoise"], [one.size for one in server.loaded]) == (0.9, [(64, 64)] * 2)


def test_every_picture_is_screened_here(connect, monkeypatch):
    server = connect()
    monkeypatch.setattr(SafetyChecker, "passes", lambda *_: False)
    with pytest.raises(UnfitPicture):
        painter().paint(REQUEST, Progress())
    assert len({graph["5"]["inputs"]["seed"] for graph in server.asked}) == 3


def test_steps_are_shown_and_stop_ends_only_this_job(connect):
    class StopsAtFirstStep(Progress):
        def step(self, label, fraction=None):
            super().step(label, fraction)
            if fraction == 0.25:
                self.stop.set()

    (server := connect()).fault = "slow"
    with pytest.raises(Stopped):
        painter().paint(REQUEST, StopsAtFirstStep())
    assert server.told == [
        ("/queue", {"delete": ["job"]}),
        ("/interrupt", {"prompt_id": "job"}),
        ("/history", {"delete": ["job"]}),
    ]
    assert not server.deleted_early


def test_a_photo_that_is_on_its_way_at_stop_is_blanked_after_it_arrives(connect, monkeypatch):
    server, progress, keep, sizes = connect(), Progress(), ComfyUI.keep_upload, []

    def keep_the_first_slowly(handler):
        if not progress.stop.is_set():
            progress.stop.set()
            time.sleep(0.5)
        sizes.append(len(handler.body))
        keep(handler)

    monkeypatch.setattr(ComfyUI, "keep_upload", keep_the_first_slowly)
    client = Client(Catalogue.load().choose("painter").server, 5)
    with pytest.raises(Stopped), client.uploaded(Image.new("RGB", (99, 99), "red"), progress):
        pass
    assert (len(sizes), [one.size for one in server.files.values()]) == (2, [(1, 1)])


def test_references_need_both_a_place_in_the_workflow_and_permission(connect, tmp_path):
    def takes_references(*options):
        connect(*options)
        return can(Catalogue.load().choose("painter"), "references")

    (own := tmp_path / "own.json").write_text(json.dumps(OWN))
    assert not takes_references("--workflow", own)
    assert not takes_references("--send-pictures")
    assert takes_references("--workflow", own, "--send-pictures")


def test_each_fault_is_explained_and_a_websocket_is_not_needed(connect):
    server, comfy = connect(), painter()
    for server.fault, message in [
        ("invalid", "failed validation Value not in list scheduler"),
        ("cancelled there", "gave no picture"),
        ("restarted", "gave no picture"),
        ("damaged", "damaged picture"),
        ("a web page", "does not answer as ComfyUI does"),
    ]:
        with pytest.raises(FairyCraftError, match=message):
            comfy.paint(REQUEST, Progress())
    assert "/interrupt" not in dict(server.told)
    server.fault = "no websocket"
    assert comfy.paint(REQUEST, Progress()).getpixel((0, 0)) == (7, 99, 99)


def test_a_missing_model_or_node_is_named_on_connecting_and_on_painting(connect, tmp_path):
    lacking = {"8": node("NotInstalled", model=["1", 0])}
    lacking["1"] = node("CheckpointLoaderSimple", ckpt_name="mine.ckpt")
    (own := tmp_path / "own.json").write_text(json.dumps(OWN | lacking))
    with pytest.raises(SystemExit, match=r"lacks “mine\.ckpt”, the node “NotInstalled”\."):
        connect("--workflow", own)
    assert not connecting.connected("painter")
    connect().checkpoints = []
    with pytest.raises(FairyCraftError, match=r"lacks “fairy\.safetensors”\."):
        painter().paint(REQUEST, Progress())


def test_brackets_in_a_prompt_are_no_weights():
    (workflow := Workflow.bundled("any", 64)).fill("a hen (aged: 3)", (64, 64))
    assert workflow.as_json()["2"]["inputs"]["text"] == r"a hen \(aged: 3\)"


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ({"nodes": [], "links": []}, r"Export \(API\)"),
        (OWN | {"6": node("VAEEncode", pixels=["14", 0])}, "no workflow to run"),
        (OWN | {"14": node("VAEDecode", samples=["99", 0])}, "no workflow to run"),
        (OWN | {"10": node("VAEEncode", pixels=["4", 0])}, "no empty latent"),
        (OWN | {"14": node("FaceSwap", samples=["13", 0], face=["4", 0])}, "without a reference"),
    ],
)
def test_a_workflow_that_cannot_be_filled_is_refused_at_once(graph, message):
    with pytest.raises(FairyCraftError, match=message):
        Workflow.exported(json.dumps(graph))
