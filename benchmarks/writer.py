"""Ten continuations of 40 tokens: FairyCraft beside llama-cpp-python's `Llama` and llama-server.

All have the same weights and threads, and have read the story already. Only FairyCraft runs the
adapter, which costs it a little. llama-server is measured if it is on the PATH; build it for this
processor, as llama-cpp-python is.
"""

import argparse
import json
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

from fairycraft.studio.environment import settle_environment

settle_environment()

import writer_peers as peers
from tables import print_table

from fairycraft.book.model import Book
from fairycraft.llm.llamacpp.context import Tokens, Weights
from fairycraft.llm.llamacpp.tokenizer import Tokenizer
from fairycraft.llm.protocol import Prompt, Sampling
from fairycraft.progress import Progress
from fairycraft.studio.cowriting import CoWriting
from fairycraft.studio.toolbox import Toolbox
from fairycraft.writing.cowriter import CoWriter, Task
from fairycraft.writing.requests import BEST
from fairycraft.writing.surroundings import Surroundings

TALES = Path(__file__).parents[2] / "shared/data/tales/potter"

Work = Callable[[], object]


def compare(
    cowriter: CoWriter,
    story: str,
    tokens: Tokens,
    rivals: Mapping[str, Mapping[str, peers.Peer]],
    runs: int,
) -> dict[str, float]:
    # What Suggest asks for, but on the peers' prompt, and with a pattern that cannot end.
    sampling = Sampling(peers.TOKENS, temperature=0.7, pattern=r"(?s:.*)\x00")
    task = Task(Prompt(prefill=story), sampling, lambda raw: raw.text, Surroundings(story, age=6))
    works: dict[str, Work] = {
        "generate": lambda: [cowriter.sample(task, size) for size in BEST.batches],
        "ranked": lambda: cowriter.write(task, BEST),
    }
    works["ranked"]()  # reads the story
    for name, settings in rivals.items():
        if settings:
            best = min(settings, key=lambda key: _trial(settings[key], tokens))
            print(f"{name} at {len(tokens)} tokens is quickest with {best}", flush=True)
            works[name] = partial(settings[best], tokens, peers.TOKENS)
    # In turns, so that a busy moment falls on all alike.
    rounds = [{name: _seconds(work) for name, work in works.items()} for _ in range(runs)]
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writer", default="auto")
    parser.add_argument("--tokens", type=int, nargs="+", default=[550], help="story lengths")
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    tools = Toolbox(writer=given.writer)
    tales = "\n\n".join(path.read_text(encoding="utf-8") for path in sorted(TALES.glob("*.txt")))
    with ExitStack() as running:
        cowriter = running.enter_context(CoWriting(tools, Progress(), seed=0).cowriter(Book(), ""))
        file = tools.model("writer").weights("*.gguf")
        tokenizer = Tokenizer(Weights(file))
        rivals = {"llama": dict(peers.llamas(file)), "server": dict(peers.servers(file, running))}
        table = {}
        for length in given.tokens:
            story = tokenizer.head(tales, length)
            tokens = tokenizer.encode_prompt(Prompt(prefill=story))
            table[str(length)] = compare(cowriter, story, tokens, rivals, given.runs)
    print_table("Story tokens", table)
    print(json.dumps(table[str(given.tokens[0])] | {"by_story_tokens": table}))


if __name__ == "__main__":
    main()
