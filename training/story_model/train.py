"""Trains the story model's adapter. See README.md beside this file."""

import argparse
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from threading import Lock
from time import monotonic

import torch
from examples import packs
from network import Network
from packing import Tree

from fairycraft.llm.llamacpp.context import Weights
from fairycraft.llm.llamacpp.tokenizer import Tokenizer

_WARM_UP, _COOL_DOWN = 0.03, 0.7  # shares of the run


def in_training_order(trees: list[Tree], random: Random) -> list[Tree]:
    """Shuffled, with each task spread evenly over the run."""
    by_task = defaultdict(list)
    for tree in random.sample(trees, len(trees)):
        by_task[tree.task].append(tree)
    spread = [((n + 0.5) / len(own), one) for own in by_task.values() for n, one in enumerate(own)]
    return [tree for _, tree in sorted(spread, key=lambda pair: pair[0])]


def train(
    network: Network, trees: list[Tree], output: Path, workers: int, peak_rate: float
) -> None:
    """One step a tree. Each core works on its own tree, which beats sharing every product."""
    live = list(network.parameters())
    optimizer = torch.optim.AdamW(live, peak_rate, betas=(0.9, 0.98), weight_decay=0)
    turn, started = Lock(), monotonic()

    def step(number: int, tree: Tree) -> None:
        torch.set_num_threads(1)
        logits = network(tree.tokens, tree.ancestry(), tree.sources)
        losses = torch.nn.functional.cross_entropy(logits, tree.targets, reduction="none")
        loss = losses @ tree.weights / tree.weights.sum()
        gradients = torch.autograd.grad(loss, live)
        done = number / len(trees)
        with turn:
            for weight, gradient in zip(live, gradients, strict=True):
                weight.grad = gradient
            torch.nn.utils.clip_grad_norm_(live, 1)
            rate = min(done / _WARM_UP, 1, (1.02 - done) / _COOL_DOWN)
            optimizer.param_groups[0]["lr"] = peak_rate * rate
            optimizer.step()
            print(f"{number}/{len(trees)} {monotonic() - started:.0f}s {tree.task} {loss:.3f}")
            if number % 10 == 0:
                network.save_adapter(output)

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(step, range(1, len(trees) + 1), trees))
    network.save_adapter(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path, help="SmolLM2 1.7B's model.gguf, as FairyCraft made it")
    parser.add_argument("published", type=Path, help="the folder that holds picture-books/")
    parser.add_argument("output", type=Path)
    parser.add_argument("--resume", type=Path, help="an adapter to go on from")
    parser.add_argument("--new", nargs="+", default=(), help="the data files that it has not seen")
    parser.add_argument("--replay", type=float, default=0.08, help="the share of the other files")
    parser.add_argument("--whole-plans", action="store_true", help="learn every page's action")
    parser.add_argument("--rate", type=float, default=4e-4)
    parser.add_argument("--seed", type=int, default=0, help="chooses what is replayed")
    parser.add_argument("--workers", type=int, default=2, help="each takes a core and 5 GB")
    given = parser.parse_args()
    random, tokenizer = Random(given.seed), Tokenizer(Weights(given.base))
    torch.manual_seed(given.seed)
    data = packs(given.published, random, given.new, given.replay, given.whole_plans)
    trees = [Tree.of(pack, tokenizer, given.whole_plans) for pack in data]
    print(sum(len(tree.tokens) for tree in trees), "tokens")
    network = Network(given.base)
    if given.resume:
        network.load_adapter(given.resume)
    train(network, in_training_order(trees, random), given.output, given.workers, given.rate)


if __name__ == "__main__":
    main()
