"""What is in each figure's hands, where the action does not say."""

from fairycraft.painting.composition.actors import Actor
from fairycraft.painting.composition.casting import Casting
from fairycraft.painting.composition.relations import follow_suit, hold
from fairycraft.painting.composition.vocabulary import listed, meaning

_HANDLING = (
    "hold", "carry", "give", "eat", "read", "work", "throw", "pull", "reach", "show", "pour",
    "drink", "blow", "dig", "write", "juggle",
)  # fmt: skip
_FREE_HANDED = ("stand", "walk", "run", "jump", "dance", "talk", "sit", "tiptoe", "cheer", "beam")


def equip(casting: Casting) -> None:
    """Those who need a tool choose first, and then those whose hands are at work."""
    doers = [one for one in casting.figures if one.has_verb and not one.is_toy]
    for actor in sorted(doers, key=lambda one: (not _tool(one), one.pose not in _HANDLING)):
        if not actor.is_holding and (thing := _chosen(actor, casting)):
            hold(actor, thing, casting)
        _play(actor, casting)
        if actor.pose == "give" and actor.target and actor.is_holding:
            follow_suit(actor.target, "hold")


def _tool(actor: Actor) -> str:
    return next(filter(None, (meaning("tools", verb) for verb in actor.verbs)), "")


def _chosen(actor: Actor, casting: Casting) -> Actor | None:
    """A listed thing that serves the verb; or else its usual tool; or else what is to hand."""
    spare, tool = casting.spare("held"), _tool(actor)
    serving = [tool, *actor.verbs, *listed("words", "lights") * actor.has_hands]
    serving += listed("words", "vessels") if actor.pose in ("pour", "drink") else []
    serving += listed("words", "implements") if tool or actor.touches else []
    if served := [one for one in spare if one.what in serving or actor.pose == "juggle"]:
        return min(served, key=lambda one: one.what != tool)
    if tool:
        return None if actor.species and actor.species.pet else casting.add_prop(tool)
    if actor.pose == "eat":
        spare = [one for one in spare if one.what not in listed("words", "dishes")]
    return spare[0] if spare and _is_free_for(actor, spare[0], casting) else None


def _is_free_for(actor: Actor, thing: Actor, casting: Casting) -> bool:
    target = actor.target
    if any(one.relation == "held" for one in casting.attached(actor)):
        return False
    if target and {"lift", "carry", "raise", "reach"} & set(actor.verbs):
        return False
    if actor.touches and actor.pose != "give":
        return "pack" in actor.verbs
    is_idle = actor.pose in _FREE_HANDED and actor.has_hands and not (target and target.prop)
    return actor.pose in _HANDLING or (is_idle and casting.is_key(thing))


def _play(actor: Actor, casting: Casting) -> None:
    held = actor.figure and actor.figure.held
    played = held.art if held else actor.target and actor.target.what
    if "play" in actor.verbs and played in listed("words", "instruments"):
        actor.change(pose="blow" if played in listed("words", "winds") else actor.pose)
        actor.verbs.insert(0, "strum")
    if held and "juggle" in actor.verbs:
        casting.drop([one for one in casting.actors if one.what == held.art])
        actor.change(held=None)
        for ball in (casting.add_prop(held.art) for _ in range(3)):
            ball.prop = held.but(count=1)
            ball.attach("over", actor)
