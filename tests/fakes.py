"""Stand-ins for a language model, for tests of the code around it."""

import json
import re
from itertools import cycle

from fairycraft.llm.protocol import Completion

LOOKS = {
    "Mia": ("a girl", "person"),
    "Shepherd Boy": ("a boy", "person"),
    "Fox": ("a fox", "animal"),
    "Hen": ("a hen", "animal"),
}
PLACES = ("river", "forest", "barn", "meadow", "beach", "home")


class Scripted:
    """Gives its replies in turn, again and again, and keeps what it was asked."""

    def __init__(self, *replies):
        self.replies, self.prompts, self.constraints = cycle(replies), [], []

    def generate(self, prompts, sampling, progress, stream=None):
        self.prompts += prompts
        self.constraints.append(sampling.pattern)
        written = [Completion(next(self.replies), ended=True) for _ in prompts]
        if stream:
            stream(written)
        progress.check()
        return written

    def generate_json(self, prompts, schema, max_tokens, progress):
        self.prompts += prompts
        self.constraints.append(schema)
        return [next(self.replies) for _ in prompts]

    def head(self, text, tokens):
        return text[: tokens * 4]

    def tail(self, text, tokens):
        return text[-tokens * 4 :]

    def count_tokens(self, text):
        return len(text) // 4


def plan_by_keywords(llm, prompts, schema, max_tokens, progress):
    """A `generate_json` that knows the few characters and places of the tests' stories."""
    progress.check()

    def named(names, prompt):
        return [name for name in names if re.search(rf"\b{name}\b", prompt.turns[-1], re.I)]

    def member(name):
        look, kind = LOOKS.get(name, ("a child", "person"))
        return {"name": name, "look": look, "kind": kind}

    if schema["type"] == "array":
        known = [
            one.get("const") or member(one["properties"]["name"]["const"])
            for one in schema["prefixItems"]
        ]
        return [(known + list(map(member, named(LOOKS, prompts[0]))))[: schema["maxItems"]]]
    cast = [one["name"] for one in json.loads(prompts[0].turns[1])]
    return [
        {"characters": named(cast, one), "place": "".join(named(PLACES, one)[:1])}
        for one in prompts
    ]


def write_three_pages(llm, prompts, sampling, progress, stream=None):
    """A `generate` that outlines one story, and writes the page that it is asked for."""
    progress.check()
    pages = [" A gust took the hen's hat.", " She ran after it.", " At last it came down."]
    outline = "".join(f"\n{n}.{page}" for n, page in enumerate(pages, 1))
    asked = prompts[0].turns[-1]
    page = next((page for page in pages if page in asked), pages[0])
    text = f"Problem: A hat is lost.\nSolution: It is found.{outline}" if "plan" in asked else page
    return [Completion(text, ended=True) for _ in prompts]
