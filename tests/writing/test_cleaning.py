import pytest

from fairycraft.llm.protocol import Completion
from fairycraft.writing import cleaning


@pytest.mark.parametrize(
    ("before", "raw", "clean"),
    [
        ("Mia ran.", "\n\nThe fox ran too. Then", " The fox ran too."),
        ("Mia ran. ", " The fox ran too. Then", "The fox ran too."),
        ("", " The fox ran too. Then", "The fox ran too."),
        ("Mia met a wol", "f in the wood. It", "f in the wood."),
        ("Mia met ", " a big wolf. It", "a big wolf."),
        ("Mia ran.", ' "Stop! Come back!" he cried. Then', ' "Stop! Come back!" he cried.'),
        ('Mia said, "I', ' want to go home." Then', ' want to go home."'),
        ("Mia ran.", " Mr. Fox ran too. Then", " Mr. Fox ran too."),
        ("The cat\nsat down.", "\nThe dog\nleft town. Then", "\nThe dog\nleft town."),
        ("Mia ran.", " It was *very* far. Then", " It was very far."),
        ("Mia ran.", " She won in the end. Then", " She won in the end."),
        ("Mia ran.", " “I hope you win,” said Bear. Then", " “I hope you win,” said Bear."),
        ("Mia ran.", " They crept down the passage. Then", " They crept down the passage."),
        ("Mia ran.", " Of course, the fox was hungry. Then", " Of course, the fox was hungry."),
        ("Mia ran.", " This book was her best one. Then", " This book was her best one."),
        ("", "أين القطة؟ هي", "أين القطة؟"),
        ("", "बिल्ली सो गई। फिर", "बिल्ली सो गई।"),
        ("", "« Viens ici ! » Le", "« Viens ici ! »"),
        ("Mia ran.", " The End. Then", None),
        ("Mia ran.", " The fox ran and ran and", None),
        ("Mia ran.", ' "Wait for me. I am', None),
        ("Mia ran.", "\n\nChapter 2\n\nThe fox ran too. Then", None),
        ("Mia ran.", " **The fox** ran too. Then", None),
        ("Mia ran.", " <think>The user wants a fox. So", None),
        ("Mia ran.", " I hope you enjoyed it! Let", None),
        ("", "Sure, here is a short story for you. Once", None),
    ],
)
def test_raw_text_becomes_whole_sentences_of_story_or_nothing(before, raw, clean):
    assert cleaning.continuation(before, Completion(raw, ended=False), least_words=2) == clean
