"""Ten continuations of 40 tokens: FairyCraft beside llama-cpp-python's `Llama` and llama-server.

All have the same model and threads, and have read the story already. llama-server is measured if
it is on the PATH; build it for this processor, as llama-cpp-python is.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from fairycraft.studio.environment import settle_environment

settle_environment()

import writer_peers as peers
from tables import print_table

from fairycraft.book.model import Book
from fairycraft.progress import Progress
from fairycraft.studio.cowriting import CoWriting
from fairycraft.studio.toolbox import Toolbox
from fairycraft.writing.context import Logits, Tokens
from fairycraft.writing.continuing import continuation
from fairycraft.writing.cowriter import Commission, CoWriter
from fairycraft.writing.wishes import BEST, Caret, Wish

TALES = Path(__file__).parents[2] / "shared/data/tales/potter"
LENGTHS, HEADLINE, RUNS = (100, 550, 3000), 550, 5

Work = Callable[[], object]


def commission(cowriter: CoWriter, story: str) -> Commission:
    """What Suggest asks for, with its steering, but on the peers' prompt and never cut short."""
    vocabulary = cowriter.writer.vocabulary

    def never_end(tokens: Tokens, text: str, logits: Logits) -> None:
        logits[vocabulary.end_tokens] = -float("inf")

    usual = continuation(cowriter, Caret(Book(), 0, story), Wish())
    return replace(
        usual,
        prompt=vocabulary.document(story),
        most_tokens=peers.TOKENS,
        is_finished=lambda text: False,
        tidy=lambda draft: draft.text,
        steers=[*usual.steers, never_end],
    )


def compare(
    cowriter: CoWriter, story: str, rivals: Mapping[str, Mapping[str, peers.Peer]]
) -> dict[str, float]:
    tokens = cowriter.writer.vocabulary.document(story)
    works: dict[str, Work] = {
        "generate": lambda: cowriter.sample(commission(cowriter, story), BEST),
        "ranked": lambda: cowriter.write(commission(cowriter, story), BEST),
    }
    for work in works.values():
        work()  # reads the story
    for name, settings in rivals.items():
        if settings:
            best = min(settings, key=lambda key: _trial(settings[key], tokens))
            print(f"{name} at {len(tokens)} tokens is quickest with {best}", flush=True)
            works[name] = partial(settings[best], tokens, peers.TOKENS)
    # In turns, so that a busy moment falls on all alike.
    rounds = [{name: _seconds(work) for name, work in works.items()} for _ in range(RUNS)]
    took = {name: median(one[name] for one in rounds) for name in works}
    ratios = {f"{name}_ratio": took["llama"] / took[name] for name in ("generate", "ranked")}
    if "server" in took:
        ratios["server_ratio"] = took["server"] / took["generate"]
    return {f"{name}_s": seconds for name, seconds in took.items()} | ratios


def _seconds(work: Work) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


def _trial(peer: peers.Peer, story: Tokens) -> float:
    peer(story, 1)  # reads the story
    return _seconds(partial(peer, story, peers.TOKENS // 4))


def main() -> None:
    tools = Toolbox(writer="smollm2-135m")
    tales = "\n\n".join(path.read_text(encoding="utf-8") for path in sorted(TALES.glob("*.txt")))
    with ExitStack() as running:
        cowriter = running.enter_context(CoWriting(tools, Progress(), seed=0).cowriter(Book(), ""))
        own = tools.model("writer").weights("*.gguf")
        scratch = Path(running.enter_context(TemporaryDirectory()))
        files = {"the same GGUF": own, "Q8_0": peers.in_eight_bits(own, scratch)}
        kinds = {"llama": peers.llamas, "server": partial(peers.servers, running=running)}
        rivals = {
            kind: {f"{name}, {how}": peer for name in files for how, peer in make(files[name])}
            for kind, make in kinds.items()
        }
        first = cowriter.writer.vocabulary.first
        table = {str(n): compare(cowriter, first(tales, n), rivals) for n in LENGTHS}
    print_table("Story tokens", table)
    print(json.dumps(table[str(HEADLINE)] | {"by_story_tokens": table}))


if __name__ == "__main__":
    main()
