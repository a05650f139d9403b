"""Examples as one tree of tokens, so that a story is read once for all of its pages."""

import re
from dataclasses import dataclass

import torch
from examples import Pack

from fairycraft.llm.llamacpp.tokenizer import Tokenizer

_END_OF_TURN = "<|im_end|>"
# An action's wording and a made-up garment cannot be predicted, so their gradient is mostly noise.
_FREE_WORDING = re.compile(r'(?<="action":")[^"]*| (?:in|with) [^"]*(?=","kind")')
_FREE_WEIGHT = 0.3


@dataclass(frozen=True)
class Tree:
    task: str
    tokens: torch.Tensor  # each after its ancestors
    parents: list[int]  # -1 for a root
    sources: torch.Tensor  # the nodes whose predictions are learned
    targets: torch.Tensor  # and the token that each should predict
    weights: torch.Tensor

    @classmethod
    def of(cls, pack: Pack, tokenizer: Tokenizer, whole_plans: bool) -> "Tree":
        nodes: dict[tuple[int, int], int] = {}  # by parent and token
        learned, weights = [], []
        for example in pack.examples:
            prompt = tokenizer.encode_prompt(example.prompt)
            reply = tokenizer.encode(example.reply)
            reply += tokenizer.encode(_END_OF_TURN, markers=True) if example.closed else []
            weights.append(own := torch.ones(len(reply)))
            for free in _FREE_WORDING.finditer(example.reply):
                start, end = (len(tokenizer.encode(example.reply[:n])) for n in free.span())
                own[start:end] = 1 if whole_plans else _FREE_WEIGHT
            tokens, node = prompt + reply, -1
            for position, token in enumerate(tokens[:-1]):
                node = nodes.setdefault((node, token), len(nodes))
                if position + 1 >= len(prompt):
                    learned.append((node, tokens[position + 1]))
        parents, tokens = zip(*nodes, strict=True)
        sources, targets = torch.tensor(learned).T
        return cls(
            pack.task, torch.tensor(tokens), list(parents), sources, targets, torch.cat(weights)
        )

    def ancestry(self) -> torch.Tensor:
        """The attention mask: each node sees itself and its ancestors."""
        sees = torch.eye(len(self.parents), dtype=torch.bool)
        for node, parent in enumerate(self.parents):
            if parent >= 0:
                sees[node] |= sees[parent]
        return sees
