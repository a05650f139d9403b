"""Objects that need no place of their own: an absence, water, a floor, a thought, clothes."""

from fairycraft.painting.composition.parsing import Noun
from fairycraft.painting.composition.references import References
from fairycraft.painting.composition.relations import follow_suit, wear
from fairycraft.painting.composition.vocabulary import listed, meaning

_NESTING = ("sit", "sleep", "lie", "hide")


def is_settled(word: str, noun: Noun, nouns: References) -> bool:
    """Deals with such an object, which follows the preposition `word`."""
    if word == "without" or noun.name:
        return word == "without"
    clause, casting = nouns.clause, nouns.casting
    art = casting.matcher.art.named(noun.words)
    is_sought = clause.does("seeks") and word in ("for", "about") and art
    is_imagined = clause.does("imagines") and word in ("of", "about", "for", "")
    is_pictured = not art or art.role in ("landmark", "sky", "vehicle")
    is_imagined |= clause.does("depicts") and not word and noun.words[:1] == ["a"] and is_pictured
    if noun.is_one_of("waters") and (word or casting.place.water):
        _enter_water(word, nouns)
    elif noun.is_one_of("floors") and word:
        _keep_on_floor(word, nouns)
    elif (is_sought or is_imagined) and nouns.subjects:
        _imagine(noun, nouns)
    elif not (_is_worn(word, noun, nouns) and wear(nouns.subjects, noun.words, casting)):
        is_bare = word == "in" and len(noun.words) == 1 and not casting.lists(noun.words)
        return is_bare and bool(art and art.role == "held")  # "in alarm"
    return True


def _enter_water(word: str, nouns: References) -> None:
    clause = nouns.clause
    is_wet = word in ("in", "into", "through", "across", "under") or clause.does("mounts")
    if is_wet and not clause.does("regards") and not meaning("seats", clause.verb):
        for actor in nouns.subjects:
            actor.in_water = actor.pose not in ("fly", "give", "throw", "work")


def _keep_on_floor(word: str, nouns: References) -> None:
    others = [one for _, noun in nouns.clause.objects for one in nouns.casting.named(noun.name)]
    for actor in others:
        follow_suit(actor, "sit" if word == "on" else "stand")
    for actor in (*others, *nouns.subjects):
        actor.on_floor = True


def _imagine(noun: Noun, nouns: References) -> None:
    if thought := nouns.actors(noun):
        bubble = nouns.casting.add_prop("thought")
        bubble.attach("mark", nouns.subjects[0])
        thought[0].attach("in", bubble)
        nouns.casting.drop(thought[1:])


def _is_worn(word: str, noun: Noun, nouns: References) -> bool:
    """Someone "in" a hat or a boot wears it, but a thing or a small animal is inside it."""
    clause, art = nouns.clause, nouns.casting.matcher.art.named(noun.words)
    if word != "in":
        puts_on = word == "on" and clause.verb in ("put", "pull", "try", "tie")
        return puts_on or clause.does("wears")
    is_nested = any(one.species and one.pose in _NESTING for one in nouns.subjects)
    is_filled = nouns.casting.lists(noun.words) and (is_nested or clause.is_later(noun))
    is_container = art and art.name in listed("words", "containers") and is_filled
    return not (is_container or (art and art.name == "backpack"))
