import pytest
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from fairycraft.errors import FairyCraftError
from fairycraft.llm.llamacpp.chat_template import SLOT, chat_frame

EACH = "{% for m in messages CONDITION %}<{{ m.role }}>{{ m.content | trim }}{% endfor %}"
# Gemma 2's template begins with such a check.
REFUSAL = "{% if messages[0].role == 'system' %}{{ raise_exception('No system') }}{% endif %}"


def frame(template, condition=""):
    formatter = Jinja2ChatFormatter(template.replace("CONDITION", condition), "", "")
    return SLOT.sub(r"\1", chat_frame(formatter, turns=3))


def test_the_system_has_a_turn_of_its_own_or_else_opens_the_first():
    assert frame(EACH) == "<system>0<user>1<assistant>2<user>3"
    joined = "<user>0\n\n1<assistant>2<user>3"
    assert frame(REFUSAL + EACH) == frame(EACH, "if m.role != 'system'") == joined


def test_a_template_that_takes_no_conversation_is_explained():
    with pytest.raises(FairyCraftError, match="chat template"):
        frame("{{ raise_exception('Never') }}")
