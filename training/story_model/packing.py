"""Examples as one tree of tokens, so that a story is read once for all of its pages."""

from dataclasses import dataclass

import torch
from examples import Pack

from fairycraft.llm.llamacpp.tokenizer import Tokenizer

_END_OF_TURN = "<|im_end|>"


@dataclass(frozen=True)
class Tree:
    task: str
    tokens: torch.Tensor  # each after its ancestors
    parents: list[int]  # -1 for a root
    sources: torch.Tensor  # the nodes whose predictions are learned
    targets: torch.Tensor  # and the token that each should predict

    @classmethod
    def of(cls, pack: Pack, tokenizer: Tokenizer) -> "Tree":
        nodes: dict[tuple[int, int], int] = {}  # by parent and token
        learned = []
        for example in pack.examples:
            prompt = tokenizer.encode_prompt(example.prompt)
            reply = tokenizer.encode(example.reply)
            reply += tokenizer.encode(_END_OF_TURN, markers=True) if example.closed else []
            tokens, node = prompt + reply, -1
            for position, token in enumerate(tokens[:-1]):
                node = nodes.setdefault((node, token), len(nodes))
                if position + 1 >= len(prompt):
                    learned.append((node, tokens[position + 1]))
        parents, tokens = zip(*nodes, strict=True)
        return cls(pack.task, torch.tensor(tokens), list(parents), *torch.tensor(learned).T)

    def ancestry(self) -> torch.Tensor:
        """The attention mask: each node sees itself and its ancestors."""
        sees = torch.eye(len(self.parents), dtype=torch.bool)
        for node, parent in enumerate(self.parents):
            if parent >= 0:
                sees[node] |= sees[parent]
        return sees
