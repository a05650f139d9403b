import json
import os
import re
import threading

import pytest
from stand_in_servers import KEY, writing_server

from fairycraft.book.folder import BookFolder
from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.llm.protocol import Completion, Prompt, Sampling
from fairycraft.llm.server.prefill import what_follows
from fairycraft.llm.server.schemas import Form, answer_to
from fairycraft.models import servers
from fairycraft.models.catalogue import Catalogue
from fairycraft.progress import Progress
from fairycraft.storyboard.schemas import list_of, object_of, text_of
from fairycraft.studio import connecting
from fairycraft.studio.toolbox import Toolbox

BEATS = ["A gust takes the hen's hat.", "She runs after it.", "It comes down at last."]
PAGES = ["A gust took the hen's hat.", "She ran down the lane.", "At last it fell on a gate."]
ASKED = Prompt("You tell stories.", ("Go on.",), "Pip ran home. He found a ")


@pytest.fixture
def server(fairycraft, monkeypatch):
    monkeypatch.setattr("typer.prompt", lambda *_, **__: KEY)
    with writing_server() as server:
        server.notice = fairycraft("models", "connect", "writer", server.address, "--key")
        yield server


def write(prompt=ASKED, progress=None, **sampling):
    with Toolbox().llm(progress := progress or Progress()) as llm:
        return llm.generate([prompt], Sampling(20, **sampling), progress)[0]


def storyteller(request):
    schema = request.get("response_format", {}).get("json_schema", {}).get("schema", {})
    fields, question = schema.get("properties", {}), request["messages"][-1]["content"]
    if "Problem" in fields:
        plot = ["A hat is lost.", "It is found again.", *BEATS]
        return json.dumps(dict(zip(fields, plot, strict=True)))
    if "place" in fields:
        plan = {"place": "a farm", "characters": ["hen"], "action": "the hen runs", "things": []}
        return json.dumps(plan | {"feeling": "happy"})
    if schema.get("type") == "array":
        return json.dumps([{"name": "hen", "look": "a hen", "kind": "animal"}])
    return next(page for beat, page in zip(BEATS, PAGES, strict=True) if beat in question)


def test_a_server_writes_and_plans_a_book_that_holds_neither_key_nor_address(
    server, use_real, fairycraft, tmp_path, home
):
    assert "is sent your story's words" in server.notice
    use_real("minilm")
    server.say, place = storyteller, tmp_path / "book"
    fairycraft("write", "The Hen's Hat", "--book", place, "--pages", 3)
    fairycraft("paint", place, "--page", 1)
    book = BookFolder(place).load()
    assert (book.beats, [page.text for page in book.pages]) == (BEATS, PAGES)
    assert (book.pages[0].scene.place, book.pages[0].scene.characters) == ("a farm", ("hen",))
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    for private in (KEY, server.address):
        holders = [file for file in files if private.encode() in file.read_bytes()]
        assert holders == [home / "servers.json"]
    assert KEY not in repr(Catalogue.load()) + fairycraft("models")
    assert os.name == "nt" or (home / "servers.json").stat().st_mode & 0o77 == 0

    server.fault = 503
    with pytest.raises(SystemExit, match="busy"):
        fairycraft("paint", place)
    assert BookFolder(place).load() == book
    fairycraft("models", "disconnect", "writer")
    assert Catalogue.load().choose("writer").starter
    assert KEY not in (home / "servers.json").read_text()


def test_no_server_is_listed_until_it_is_connected_with_the_right_key(fairycraft):
    with writing_server() as server, pytest.raises(SystemExit, match="asks for a key"):
        fairycraft("models", "connect", "writer", f"{server.address}/v1/")
    assert "server" not in fairycraft("models")


@pytest.mark.parametrize(
    ("continues", "reply"), [(True, " hat."), (False, "home. He found a hat.")]
)
def test_a_prefill_is_continued_or_else_asked_for_in_words(server, continues, reply):
    server.continues, server.say = continues, lambda _: f"<think>Hm.</think>{reply}"
    assert write() == Completion("hat.", ended=True)
    last = server.asked[0]["messages"][-1]
    assert last["role"] == ("assistant" if continues else "user")
    assert "Pip ran home. He found a" in last["content"]


@pytest.mark.parametrize(
    ("prefill", "reply", "follows"),
    [
        ("Pip ran home. He found a", "Pip ran home. He found a hat.", " hat."),
        ("Pip ran home. He found a rab", "He found a rabbit.", "bit."),
        ("Pip ran home. He found a", "He found a hat.", " hat."),
        ("Pip ran home. He found a", "once there was a fox.", ""),
        ("Pip ran home. He found a", "Pip ran ho", ""),
        ("Pip ran home. He found a", "Here is a story.", ""),
        ("Pip ran home.", "He slept.", " He slept."),
        ("One,\n", "One,\nTwo.", "Two."),
    ],
)
def test_what_a_new_turn_repeats_is_taken_off(prefill, reply, follows):
    assert what_follows(prefill, reply, is_continued=False) == follows


def test_a_pattern_and_a_stop_are_kept_to_here(server):
    server.say = lambda _: " hat. It was red. It was big."
    assert write(stop=lambda text: "." in text) == Completion("hat. ", ended=False)
    assert not write(pattern=r"\w+\.").ended
    server.say = lambda _: '{"2": "2. It\\nflew.", "line 3": "Bye."}'
    lines = write(Prompt("", ("Plan.",)), pattern="1\\. A hat\\.\n2\\. [^\\n]{2,20}\n[^\\n]+")
    assert lines == Completion("1. A hat.\n2. It flew.\nBye.", ended=True)


def test_json_is_held_to_its_schema_though_the_server_enforces_none(server):
    entry = object_of(optional=["age"], name=text_of(4), age={"enum": ["old"]}, look=text_of(9))
    schema = {**list_of(entry, 3), "prefixItems": [{"const": {"name": "Mia"}}]}
    others = [{"name": "Barnaby", "age": 7, "look": "a bear", "x": 1}, {"look": "no name"}, {}]
    answer = json.dumps({"1": {"name": "Mya"}, "others": others})
    server.fault, server.say = "strict", lambda _: f"Sure!\n```json\n{answer}\n```"
    with Toolbox().llm(Progress()) as llm:
        [cast] = llm.generate_json([Prompt("", ("Who?",))], schema, 50, Progress())
        assert cast == [{"name": "Mia"}, {"name": "Barn", "look": "a bear"}]
        server.say = lambda _: "I would rather not."
        with pytest.raises(FairyCraftError, match="did not answer in the form"):
            llm.generate_json([Prompt("", ("Who?",))], schema, 50, Progress())


def test_requests_that_outgrow_a_shared_context_are_made_one_at_a_time(server):
    server.fault, server.say = "one context", lambda _: '{"name": "Mia"}'
    with Toolbox().llm(Progress()) as llm:
        answers = llm.generate_json([ASKED] * 2, object_of(name=text_of(4)), 50, Progress())
    assert (server.have_met, answers) == (True, [{"name": "Mia"}] * 2)
    assert ["response_format" in request for request in server.asked] == [True] * 2


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (401, "does not accept the key"),
        (400, "says: “No good: Bearer …”"),
        (503, "busy or still starting"),
        ("a web page", "does not answer as an OpenAI-compatible server does"),
        ("moved", "does not answer as"),
        ("cut", "broke off"),
        ("thinks", "thinks at length"),
        ("silent", "silent for 0.2 seconds"),
        ("down", "cannot be reached"),
    ],
)
def test_a_failing_server_is_explained_without_its_key(server, add_models, fault, message):
    server.fault, server.say = fault, lambda _: " hat."
    if fault == "silent":
        add_models("[writer-server]\nsettings = { timeout = 0.2 }")
    if fault == "down":
        server.shutdown()
        server.socket.close()
    with pytest.raises(FairyCraftError, match=f"{re.escape(server.address)} .*{message}") as raised:
        write()
    assert KEY not in str(raised.value)


def test_stop_does_not_wait_for_a_silent_server(server):
    server.fault, progress = "silent", Progress()
    threading.Timer(0.2, progress.stop.set).start()
    with pytest.raises(Stopped):
        write(progress=progress)


@pytest.mark.parametrize(
    ("address", "key"),
    [
        ("", ""),
        ("ftp://a", ""),
        ("a:b", ""),
        (f"me:{KEY}@a", ""),
        (f"a?{KEY}", ""),
        ("a", f"é{KEY}"),
    ],
)
def test_a_mistyped_address_or_key_is_refused_and_not_repeated(address, key):
    with pytest.raises(FairyCraftError) as raised:
        servers.as_typed(address, key)
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(
    ("address", "way"),
    [
        ("localhost:1", "is on this computer"),
        ("den.example:1", "leave this computer, unencrypted"),
        ("https://den.example", "leave this computer."),
    ],
)
def test_the_writer_is_told_where_the_words_go(address, way):
    assert way in connecting.disclosure("writer", servers.as_typed(address, ""))


@pytest.mark.parametrize("first", [None, {"look": 7}, {"name": "Leo", "look": "a boy"}])
def test_a_bad_item_does_not_move_the_next_into_its_place(first):
    def entry(name):
        return object_of(name=name, look=text_of(9), kind={"enum": ["person", "animal"]})

    known = [entry({"const": name}) for name in ("Mia", "Rex")]
    schema = {**list_of(entry(text_of(9)), 4), "prefixItems": known}
    rex = {"name": "Rex", "look": "a dog", "kind": "animal"}
    cast = answer_to(schema, {"1": first, "2": rex, "others": [{"kind": "animal"}]})
    assert cast == [{"name": "Mia", "look": "", "kind": "person"}, rex]


def test_a_bad_field_costs_only_itself_and_no_field_is_no_answer():
    schema = object_of(place=text_of(9), action=text_of(9))
    assert answer_to(schema, {"place": None, "action": "Mia runs"}) == {"action": "Mia runs"}
    assert answer_to(schema, {}) is None


def test_a_long_paragraph_is_not_cut():
    long = " ".join(["word"] * 200)
    assert Form.of("[^\\n]+\n[^\\n]+").text({"line 1": long, "line 2": "End."}) == f"{long}\nEnd."
