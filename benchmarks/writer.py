"""Ten continuations of 40 tokens, by FairyCraft and by llama-cpp-python's `Llama` ten times over.

Both have the same GGUF and threads, and have read the story already.
"""

import json
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

from fairycraft.studio.environment import settle_environment

settle_environment()

from llama_cpp import Llama
from tables import print_table

from fairycraft.models.hardware import this_computer
from fairycraft.progress import Progress
from fairycraft.studio.chance import dice
from fairycraft.studio.toolbox import Toolbox
from fairycraft.writing.context import Logits, Tokens
from fairycraft.writing.writer import Writer

TALES = Path(__file__).parents[2] / "shared/data/tales/potter"
CANDIDATES, TOKENS, RUNS = 10, 40, 5


def compare(writer: Writer, usual: Llama, story: Tokens) -> dict[str, float]:
    ends = writer.vocabulary.end_tokens

    def never_end(tokens: Tokens, text: str, logits: Logits) -> None:
        logits[ends] = -float("inf")

    def ours() -> None:
        writer.draft(
            story,
            [""] * CANDIDATES,
            dice(0),
            Progress(),
            temperature=0.7,
            most_tokens=TOKENS,
            is_finished=lambda _: False,
            steers=[never_end],
        )

    def theirs() -> None:
        for _ in range(CANDIDATES):
            # `generate` is `Llama`'s quickest way: no text is assembled, and it never stops early.
            tokens = usual.generate(story, temp=0.7, top_k=64, top_p=0.9)
            for _ in range(TOKENS):
                next(tokens)

    seconds = {"fairycraft_s": _time(ours), "llama_s": _time(theirs)}
    return seconds | {"ratio": seconds["llama_s"] / seconds["fairycraft_s"]}


def _time(work: Callable[[], None]) -> float:
    work()  # reads the story
    times = []
    for _ in range(RUNS):
        started = perf_counter()
        work()
        times.append(perf_counter() - started)
    return median(times)


def main() -> None:
    tools, threads = Toolbox(writer="smollm2-135m"), this_computer().cores
    text = "\n\n".join(path.read_text(encoding="utf-8") for path in sorted(TALES.glob("*.txt")))
    with tools.writer(Progress()) as writer:
        weights = str(tools.model("writer").weights("*.gguf"))
        usual = Llama(
            weights,
            n_ctx=4096,
            n_threads=threads,
            n_threads_batch=threads,
            flash_attn=True,
            verbose=False,
        )
        tokens = writer.vocabulary.document(text)
        table = {str(n): compare(writer, usual, tokens[:n]) for n in (100, 550, 3000)}
    print_table("Story tokens", table)
    print(json.dumps({"generate_ratio": table["550"]["ratio"], "by_story_tokens": table}))


if __name__ == "__main__":
    main()
