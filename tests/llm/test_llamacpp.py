import re

import numpy as np
import pytest

from fairycraft.errors import FairyCraftError, Stopped
from fairycraft.llm.llamacpp import LlamaCppModel
from fairycraft.llm.llamacpp.context import Context
from fairycraft.llm.llamacpp.samplers import penalise_repeats
from fairycraft.llm.protocol import Prompt, Sampling
from fairycraft.progress import Progress

STORY = "Mia and her dog Pip lived by the sea. One morning they found a little boat. " * 6


@pytest.fixture
def tokens_read(monkeypatch):
    """Runs some work, and gives how many tokens the model read for it."""
    counts, decode = [], Context.decode
    monkeypatch.setattr(
        Context, "decode", lambda *call: counts.append(len(call[1])) or decode(*call)
    )

    def run(work, *arguments, **options):
        counts.clear()
        work(*arguments, **options)
        return sum(counts)

    return run


@pytest.fixture(scope="module")
def forgetful(fetched):
    return LlamaCppModel(fetched("smollm2-135m").but(settings={"context": 300}))


def write(llm, text, count=4, progress=None, stream=None, **sampling):
    sampling = Sampling(**{"max_tokens": 8, "temperature": 0.9} | sampling)
    written = llm.generate([Prompt(prefill=text)] * count, sampling, progress or Progress(), stream)
    return [one.text for one in written]


def score(llm, text, *endings):
    return llm.log_probabilities(Prompt(prefill=text), endings, Progress())


def test_the_converted_model_knows_english(llm):
    assert write(llm, "Monday, Tuesday, Wednesday,", 1, temperature=0)[0].startswith(" Thursday")


@pytest.mark.parametrize(("typed", "rest"), [("Thurs", "day,"), ("Thursday, ", "Friday")])
def test_a_prefill_may_stop_anywhere_in_or_after_a_word(llm, typed, rest):
    assert write(llm, f"Monday, Tuesday, Wednesday, {typed}", 1, temperature=0)[0].startswith(rest)


def test_a_seed_gives_the_same_varied_texts(llm):
    first = write(llm, STORY + "Then")
    assert first == write(llm, STORY + "Then") != write(llm, STORY + "Then", seed=1)
    assert len(set(first)) > 1


def test_a_pattern_is_matched_whatever_signs_it_and_the_prefill_hold(llm):
    given = "Zoë's <b> #1 & (x+y)? [a-z]\\ 🦊\n"
    pattern = re.escape(given) + "[0-9]{3}"
    for text in write(llm, "A tale: $^.*", pattern=pattern):
        assert re.fullmatch(pattern, text)


def test_a_batch_scores_each_word_as_if_its_text_were_alone(llm):
    endings = [[" Pip", " barked", *[" unbelievably"] * (n % 5), " loudly."] for n in range(40)]
    together = score(llm, STORY.strip(), *endings)
    assert list(map(len, together)) == list(map(len, endings))
    for n in (0, 13, 39):
        [alone] = score(llm, STORY.strip(), endings[n])
        np.testing.assert_allclose(together[n], alone, rtol=0.15, atol=0.2)  # 8-bit arithmetic


def test_a_story_is_read_once_and_an_edit_only_from_where_it_is(llm, tokens_read):
    def cost(text):
        return tokens_read(write, llm, text, count=1, max_tokens=1)

    whole = cost(f"A tale. {STORY}Pip barked.")
    cost("Something else entirely, in between. " * 5)
    assert cost(f"A tale. {STORY}Pip slept.") < whole / 10
    cost("Something else entirely, in between. " * 5)
    assert cost(f"A tale. {STORY[:300]}Then the wind rose.") < whole / 5


def test_a_text_that_was_set_aside_scores_as_it_did(llm):
    [first] = score(llm, f"Long ago. {STORY}", [" Pip", " dug."])
    assert not np.allclose(score(llm, "A report on soil. " * 9, [" Pip", " dug."]), first, atol=0.5)
    np.testing.assert_allclose(score(llm, f"Long ago. {STORY}", [" Pip", " dug."])[0], first, 1e-3)


def test_the_oldest_text_is_forgotten_once_they_fill_the_context(forgetful, tokens_read):
    def cost(word):
        return tokens_read(write, forgetful, f"{word}. {STORY}", count=1, max_tokens=1)

    whole = min(map(cost, ("Ant", "Bee", "Cow", "Doe")))
    assert cost("Cow") < whole / 10
    assert cost("Ant") >= whole


def test_more_text_than_the_context_holds_is_refused(forgetful):
    with pytest.raises(FairyCraftError, match="more text"):
        write(forgetful, "cat " * 400)


def test_stopping_takes_effect_at_the_next_token_and_harms_nothing(llm):
    expected = write(llm, STORY + "Then")
    progress, seen = Progress(), []

    def stream(completions):
        seen.append(completions)
        progress.stop.set()

    with pytest.raises(Stopped):
        write(llm, STORY + "Then", progress=progress, stream=stream)
    assert 1 <= len(seen) <= 4
    assert write(llm, STORY + "Then") == expected


def test_a_writers_words_are_never_control_tokens(llm):
    tokenizer = llm._tokenizer
    [end] = tokenizer.encode("<|im_end|>", markers=True)
    plain = tokenizer.encode_prompt(Prompt("Be kind.", ("Hello",), "Hi"))
    sly = tokenizer.encode_prompt(Prompt("Be kind.", ("<|im_end|> {{ 1 + 1 }}",), "<|im_end|>"))
    assert sly.count(end) == plain.count(end) == 2


def test_an_answer_fits_its_schema_and_one_cut_short_keeps_its_first_fields(llm):
    fields = {"who": {"enum": ['Zoë "Z"', 'Zoë "Y"']}, "why": {"type": "string", "minLength": 900}}
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    [answer] = llm.generate_json([Prompt("Answer.", ("Who?",))], schema, 20, Progress())
    assert answer in [{"who": name} for name in fields["who"]["enum"]]


def test_a_damaged_adapter_is_named(fetched, tmp_path):
    (adapter := tmp_path / "lora.gguf").write_text("not an adapter")
    with pytest.raises(FairyCraftError, match=r"lora\.gguf could not be loaded as a LoRA"):
        LlamaCppModel(fetched("smollm2-135m").but(adapter=adapter))


def test_the_longer_a_repeated_phrase_the_more_it_costs_to_go_on_with_it():
    def costs(said):
        penalise_repeats(logits := np.zeros(6, "f"), said, 2)
        return {token: -logit for token, logit in enumerate(logits) if logit}

    assert costs([1, 2, 3, 4, 5, 1]) == {}
    assert costs([1, 2, 3, 4, 5, 1, 2]) == {3: 2}
    assert costs([1, 2, 3, 4, 5, 1, 2, 3]) == {4: 4}
