import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image, ImageChops
from pypdf import PdfReader

from fairycraft.book.folder import BookFolder
from fairycraft.book.model import Book, Page
from fairycraft.studio import own_pictures

STORY = """Mia and the Fox

A girl called Mia sat by the river.
##
A red fox came out of the forest.
##
At night Mia and the fox went home.
"""


@pytest.fixture
def story(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("story.txt").write_text(STORY, encoding="utf-8")
    return "story.txt"


def text_of(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(pdf).pages).split())


def show(fairycraft, book="book"):
    return json.loads(fairycraft("show", book))


def test_make_gives_an_illustrated_book_with_no_network(
    starters, fairycraft, story, photo, monkeypatch
):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("went online"))
    fairycraft("make", story, "-o", "out.pdf", "--book", "book", "--character", f"Mia={photo}")
    assert "starter writer and the collage painter" in fairycraft.notices
    pdf = PdfReader("out.pdf")
    assert [len(page.images) for page in pdf.pages] == [1, 1, 1, 1, 1, 0]
    assert pdf.pages[2].images[0].image.width > 2000
    for words in ("Mia and the Fox", "A red fox came out of the forest.", "Collage", "CC BY 4.0"):
        assert words in text_of("out.pdf")
    book = show(fairycraft)
    assert {one["name"]: one["locked"] for one in book["cast"]} == {"Mia": True, "Fox": False}
    assert [set(page["characters"]) for page in book["pages"]][::2] == [{"Mia"}, {"Mia", "Fox"}]
    assert all(Path(page["picture"]).is_absolute() for page in book["pages"])


def test_make_passes_through_the_diffusion_painter_and_injects_the_face(
    starters, tiny, fairycraft, story, photo
):
    options = ["-o", "out.pdf", "--force", "--painter", "tiny", "--seed", 1]
    fairycraft("make", story, *options, "--book", "plain")
    fairycraft("make", story, *options, "--book", "locked", "--character", f"Mia={photo}")
    assert "without the likeness" not in fairycraft.notices
    plain, locked = (show(fairycraft, book)["pages"][0] for book in ("plain", "locked"))
    assert plain["prompt"] == locked["prompt"]
    assert ImageChops.difference(
        Image.open(plain["picture"]), Image.open(locked["picture"])
    ).getbbox()
    assert "Collage" not in text_of("out.pdf")


def test_the_shepherd_boy(starters, no_encoder, fairycraft, data, tmp_path):
    tale = data / "tales/aesop/the-shepherd-boy-and-the-wolf.txt"
    boy = f"Shepherd Boy={data / 'photos/person_c'}"
    fairycraft(
        "make",
        tale,
        "-o",
        tmp_path / "wolf.pdf",
        "--book",
        tmp_path / "wolf",
        "--character",
        boy,
        "--pages",
        3,
    )
    book = show(fairycraft, tmp_path / "wolf")
    assert (len(book["pages"]), book["pages"][0]["characters"]) == (3, ["Shepherd Boy"])
    assert "Liars are not believed even when they speak the truth." in text_of(
        tmp_path / "wolf.pdf"
    )


def test_repainting_keeps_the_earlier_picture_and_touches_no_other_page(
    starters, fairycraft, story
):
    fairycraft("import", story, "--book", "book")
    assert all(page["prompt"] and not page["picture"] for page in show(fairycraft)["pages"])
    assert len(fairycraft("paint", "book").splitlines()) == 3
    before = show(fairycraft)["pages"]
    assert fairycraft("paint", "book") == ""
    fairycraft("paint", "book", "--page", 2)
    after = show(fairycraft)["pages"]
    assert after[::2] == before[::2]
    assert after[1]["alternatives"] == [before[1]["picture"]]
    assert Path(after[1]["picture"]).read_bytes() != Path(before[1]["picture"]).read_bytes()


def test_a_seed_repeats_a_picture_wherever_the_option_stands(starters, fairycraft, story):
    fairycraft("import", story, "--book", "book", "--no-cast")
    first = fairycraft("paint", "book", "--page", 1, "--seed", 7)
    second = fairycraft("--seed", 7, "paint", "book", "--page", 1)
    assert Path(first.strip()).read_bytes() == Path(second.strip()).read_bytes()


def test_suggest_gives_three_ranked_continuations(starters, fairycraft, story):
    found = json.loads(fairycraft("suggest", story, "--seed", 1))
    assert len(found) == 3
    assert [one["score"] for one in found] == sorted((one["score"] for one in found), reverse=True)
    assert {"readability", "diversity", "coherence"} <= set(found[0]["features"])


@pytest.mark.parametrize(("typed", "gap"), [("A hen sat.\n", " "), ("A hen sat. ", "")])
def test_a_suggestion_says_exactly_what_to_insert(starters, fairycraft, tmp_path, typed, gap):
    (file := tmp_path / "hen.txt").write_text(f"It was a hot day on the farm. {typed}")
    found = json.loads(fairycraft("suggest", file, "--seed", 1))
    assert [one["insert"] for one in found] == [gap + one["text"] for one in found] != []


def test_rewrite_does_as_told_and_keeps_the_lines(starters, story_model, fairycraft, tmp_path):
    (file := tmp_path / "page.txt").write_text("The cat sat down.\n\nThe cat had a nap.\n")
    best, *_ = json.loads(fairycraft("rewrite", file, "--how", "make the cat a bear", "--seed", 1))
    assert [("bear" in part, "cat" in part) for part in best["text"].split("\n\n")] == [
        (True, False)
    ] * 2


def test_rank_orders_every_candidate(starters, fairycraft, tmp_path):
    context = "The fox was very hungry. He saw some grapes on a high vine."
    candidates = [
        "The fox was very hungry.",
        "",
        "Taxes rose in the third quarter.",
        "He jumped, but he could not reach them.",
    ]
    cases = [{"context": context, "candidates": candidates}, {"context": "", "candidates": []}]
    (file := tmp_path / "cases.jsonl").write_text("\n\n".join(map(json.dumps, cases)))
    assert [json.loads(line)["order"] for line in fairycraft("rank", file).splitlines()] == [
        [3, 2, 0, 1],
        [],
    ]


def test_write_fills_exactly_the_pages_asked_for(three_pages, fairycraft, tmp_path):
    fairycraft(
        "write", "The Hen's Hat", "--book", tmp_path / "hen", "--pages", 3, "--age", 4, "--seed", 1
    )
    book = BookFolder(tmp_path / "hen").load()
    assert [[run.machine for run in page.runs] for page in book.pages] == [[True]] * 3
    assert len(list(filter(None, book.beats))) == 3


def test_story_text_stays_text_in_the_pdf(fairycraft, tmp_path):
    odd = r'#panic() $x^2$ <script> ${1+1} C:\new *bold* _it_ @ref // "Zoë" --- ~'
    BookFolder.create(tmp_path / "book", Book(title=odd, pages=[Page.of(odd)]))
    fairycraft("export", tmp_path / "book", tmp_path / "out.pdf")
    assert text_of(tmp_path / "out.pdf").replace(" ", "").count(odd.replace(" ", "")) == 3
    assert "no picture yet on page 1" in fairycraft.notices


def test_a_long_page_flows_on_and_loses_no_word(fairycraft, tmp_path):
    words = [f"word{n}" for n in range(900)]
    BookFolder.create(tmp_path / "book", Book(pages=[Page.of(" ".join(words))]))
    fairycraft("export", tmp_path / "book", tmp_path / "out.pdf")
    assert [word for word in text_of(tmp_path / "out.pdf").split() if "word" in word] == words


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("make empty.txt -o out.pdf", "empty.txt"),
        ("make nowhere.txt -o out.pdf", "nowhere.txt"),
        ("make story.txt -o story.txt", "manuscript itself"),
        ("export book mine.md", "add --force"),
        ("lock book story.txt story.txt", "name before the photos"),
        ("make story.txt -o out.doc", "PDF"),
        ("make story.txt -o nowhere/out.pdf", "no folder"),
        ("make story.txt -o out.pdf --character Mia", "NAME=PHOTO"),
        ("make story.txt -o out.pdf --character Mia=story.txt --book new", "not locked"),
        ("make story.txt -o out.pdf --painter sd15", "models get sd15"),
        ("make story.txt -o out.pdf --writer collage", "not a writer"),
        ("import story.txt --book book", "already in use"),
        ("lock book Mia story.txt", "story.txt"),
        ("paint book --page 9", "from 1 to 3"),
        ("paint book --page 0", "from 1 to 3"),
        ("paint nowhere", "no book"),
        ("rank story.txt", "Line 1"),
        ("models get nothing", "no model called"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(
    starters, fairycraft, story, command, message
):
    Path("empty.txt").touch()
    Path("mine.md").write_text("My story.")
    fairycraft("import", story, "--book", "book", "--no-cast")
    before = show(fairycraft)
    with pytest.raises(SystemExit, match=message):
        fairycraft(*command.split())
    assert show(fairycraft) == before
    assert [path.parent.name for path in Path().rglob("book.json")] == ["book"]


def test_show_loads_no_heavy_library_and_minds_no_locale(tmp_path):
    BookFolder.create(tmp_path / "book", Book(title="Zoë 🦊"))
    command = [
        sys.executable,
        "-X",
        "importtime",
        Path(__file__).parents[2] / "app.py",
        "show",
        tmp_path / "book",
    ]
    ran = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert json.loads(ran.stdout)["title"] == "Zoë 🦊"
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "gradio", "llama_cpp", "numpy"}


@pytest.mark.usefixtures("no_encoder")
def test_a_pet_is_locked_deeply_and_painted_in_variations(starters, tiny, fairycraft, story, home):
    Image.new("RGB", (300, 200), "orange").save("toy.png")
    entries = home / "models.toml"
    entries.write_bytes(entries.read_bytes().replace(b"size = 128", b"size = 64, learn_steps = 2"))
    fairycraft("import", story, "--book", "book")
    fairycraft("lock", "book", "Fox", "toy.png", "--box", 10, 10, 200, 150, "--deep")
    folder = BookFolder(Path("book"))
    assert folder.portrait(folder.load().character("Fox").lock.learned["tiny"]).is_file()
    folder.change(lambda book: book.but(shape="landscape"))
    fairycraft("paint", "book", "--page", 2, "--variations", 2)
    page = show(fairycraft)["pages"][1]
    sizes = [Image.open(file).size for file in (page["picture"], *page["alternatives"])]
    assert [width > height for width, height in sizes] == [True, True]


def test_evaluate_scores_a_steady_character_above_a_changing_one(
    starters, encoders_installed, fairycraft, story, photo
):
    fairycraft("make", story, "-o", "out.pdf", "--book", "book", "--seed", 0)
    steady = json.loads(fairycraft("evaluate", "book"))
    assert (steady["correspondence"], steady["smoothness"]) == (None, None)
    assert "clip-vit-b" in fairycraft.notices
    folder = BookFolder(Path("book"))
    own_pictures.add(folder, folder.load().pages[2].id, photo)
    assert json.loads(fairycraft("evaluate", "book"))["coherence"] < steady["coherence"] - 0.2


def test_doctor_runs_each_model_and_names_the_broken_one(
    starters, add_models, fairycraft, home, capsys
):
    (home / "broken.gguf").write_text("not a model")
    add_models('[broken]\nrole = "writer"\npath = "broken.gguf"')
    with pytest.raises(SystemExit, match="Not working: broken"):
        fairycraft("doctor")
    states = dict(line.split()[:2] for line in capsys.readouterr().out.splitlines()[2:])
    assert states == dict.fromkeys(["smollm2-135m", "minilm", "collage", "cascade"], "ok") | {
        "broken": "FAILED"
    }
