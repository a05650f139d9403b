"""From a scene plan to a composition: read the action, cast it, stage it and frame it."""

import re
from collections.abc import Mapping, Sequence
from math import isclose
from pathlib import Path
from random import Random
from types import MappingProxyType

from fairycraft.book.character import Character
from fairycraft.book.composition import MOST_ELEMENTS, Composition, Element, Framing
from fairycraft.book.picture import PictureRequest
from fairycraft.book.scene import Scene
from fairycraft.painting.appearance import appearance_of
from fairycraft.painting.collage.art import Place, place_named, places
from fairycraft.painting.collage.sprites import Sprite, figure_sprite, prop_sprite
from fairycraft.painting.composition.actors import Actor
from fairycraft.painting.composition.aiming import aim
from fairycraft.painting.composition.arranging import Group, arrange
from fairycraft.painting.composition.blocking import block
from fairycraft.painting.composition.camera import (
    Projection,
    camera_for,
    choose_shot,
    project,
    set_back,
)
from fairycraft.painting.composition.casting import Casting
from fairycraft.painting.composition.furnishing import add_things, furnish
from fairycraft.painting.composition.matching import GetEmbedder, Matcher
from fairycraft.painting.composition.parsing import parse
from fairycraft.painting.composition.pinning import keeping_pinned
from fairycraft.painting.composition.placed import Placed
from fairycraft.painting.composition.vocabulary import listed
from fairycraft.painting.phrases import words_of
from fairycraft.painting.species import species_of

NO_CUTOUTS: Mapping[str, Path] = MappingProxyType({})


def compose(
    request: PictureRequest,
    embedder: GetEmbedder,
    *,
    cast: Sequence[Character] = (),
    cutouts: Mapping[str, Path] = NO_CUTOUTS,
    scenery_seed: int = 0,
    neighbours: Sequence[Composition] = (),
    earlier: Composition | None = None,
) -> Composition:
    """The same arguments give the same composition.

    Its shot differs from its `neighbours`', of which the page before comes first. It keeps what is
    pinned in the page's `earlier` composition, and stages the rest anew.
    """
    scene, random, matcher = request.scene, Random(request.seed), Matcher(embedder)
    framing, aspect = request.framing or Framing(), request.size[0] / request.size[1]
    if not isclose(framing.aspect, aspect, rel_tol=0.1):  # a size is rounded, but not that far
        framing = framing.but(aspect=aspect)
    settled = earlier.pinned_setting if earlier else {}
    named = place_named(settled["place"]) if "place" in settled else matcher.setting(scene)
    place = _place(named, request.figures, cast, neighbours)
    # The planner may drop a "without", so the writer's own words are read too.
    figures = [one for one in request.figures if not _is_left_out(one, request)]
    casting = _cast(scene, figures, cast or request.figures, place, matcher)
    if scene.place and not named and not matcher.art.named(scene.place.casefold().split()):
        casting.not_drawn.append(scene.place)
    empty = Composition(
        place=place.name,
        time=scene.time,
        weather="snow" if _is_wintry(scene, place, neighbours) else scene.weather,
        shot="wide",
        framing=framing,
        scenery_seed=scenery_seed,
    ).but(**settled)

    def sprite_of(actor: Actor) -> Sprite:
        if actor.figure:
            return figure_sprite(actor.figure, scenery_seed, cutouts.get(actor.what))
        sprite = actor.prop and prop_sprite(actor.prop, scenery_seed)
        assert sprite  # actors are cast from listed art
        return sprite

    way = 1 if random.random() < 0.7 else -1  # mostly the way that the pages turn
    has_two_sides = len({one.root for one in casting.figures}) > 1
    free = framing.aspect * ((0.75 if has_two_sides else 0.5) if framing.gutter else 1)
    groups: list[Group] = []
    if casting.actors:  # the second time, arms reach where they are aimed
        groups = arrange(casting.actors, place, sprite_of, way, free)
        aim([one for group in groups for one in group.members])
        groups = arrange(casting.actors, place, sprite_of, way, free)
    is_new_place = bool(neighbours) and neighbours[0].place != place.name
    shot = choose_shot(scene, groups, is_new_place, [one.shot for one in neighbours], random)
    if groups:
        projection = project(groups, shot, framing, place, random)
    else:
        projection = Projection({"wide": 0.002, "medium": 0.003}.get(shot, 0.004), 0.5, 0.92, 1)
    visits = [one.camera for one in neighbours if one.place == place.name]
    camera = camera_for(projection, framing, place, visits, random)
    set_back(groups, projection, camera, framing)
    members = [one for group in groups for one in group.members][:MOST_ELEMENTS]
    stand_ins = [
        f"{one.actor.figure.appearance.species} (shown as {one.sprite.stand_in})"
        for one in members
        if one.sprite.stand_in and one.actor.figure and not one.actor.figure.as_itself
    ]
    staged = empty.but(
        shot=shot,
        camera=camera,
        water=_water(groups, projection, place),
        elements=[_element(one, projection) for one in members],
        not_drawn=list(dict.fromkeys(casting.not_drawn + stand_ins)),
    )
    return keeping_pinned(staged, earlier, cast) if earlier else staged


def _place(
    named: Place | None,
    figures: Sequence[Character],
    cast: Sequence[Character],
    neighbours: Sequence[Composition],
) -> Place:
    """A story that does not say where it is stays where it was, or else goes home."""
    looks = [appearance_of(one, cast) for one in figures]
    animals = [species_of(look)[0] for look in looks if look.species]
    all_swim = (
        animals and len(animals) == len(looks) and all(one.lives == "water" for one in animals)
    )
    if all_swim and (named is None or (named.water not in (None, "sea") and not named.walls)):
        return places()["underwater"]
    if named or neighbours:
        return named or place_named(neighbours[0].place)
    return place_named(animals[0].home if animals else "garden" if looks else "meadow")


def _is_wintry(scene: Scene, place: Place, neighbours: Sequence[Composition]) -> bool:
    """Snow lies from one page to the next, until it rains or the plan tells of a warmer time."""
    words = set(words_of(" ".join([scene.place, *scene.things])))
    is_thawed = {*words, *words_of(scene.action), place.name} & set(listed("words", "thawing"))
    is_lying = bool(neighbours) and neighbours[0].weather == "snow" and not is_thawed
    is_said = bool(words & set(listed("words", "wintry")))
    return scene.weather in ("clear", "cloudy") and (is_said or is_lying)


def _is_left_out(character: Character, request: PictureRequest) -> bool:
    calls = "|".join(map(re.escape, (character.name, *character.aliases)))
    asked = f"{request.scene.action}. {request.prompt}"
    return bool(re.search(rf"\bwithout (?:the )?(?:{calls})(?![\w'’])", asked, re.IGNORECASE))


def _cast(
    scene: Scene,
    figures: Sequence[Character],
    cast: Sequence[Character],
    place: Place,
    matcher: Matcher,
) -> Casting:
    names = {call: one.name for one in (*cast, *figures) for call in (*one.aliases, one.name)}
    present = {one.name for one in figures}
    # "A cat" is a passer-by if Cat is not on this page; "Cat" is absent.
    names = {call: name for call, name in names.items() if name in present or call in scene.action}
    clauses = parse(scene.action, names, lambda words: bool(matcher.art.exact(words)))
    lacking = [noun for clause in clauses for word, noun in clause.objects if word == "without"]
    casting = Casting(place, scene, matcher)
    for character in figures:
        casting.add_character(character, cast)
    block(clauses, casting)
    things = [thing for thing in scene.things if not _is_cast_member(thing, cast)]
    absent = {word for noun in lacking for word in noun.words[-1:]}
    add_things(scene.but(things=things), casting, absent)
    furnish(scene, casting)
    return casting


def _is_cast_member(thing: str, cast: Sequence[Character]) -> bool:
    """By its capital: "Star" is the pony, and "star" is a star."""
    return any(thing.removeprefix("the ") == one.name for one in cast)


def _element(placed: Placed, projection: Projection) -> Element:
    actor, (_, _, _, bottom) = placed.actor, placed.box
    hidden = 0 if placed.level is None else (bottom - placed.level) / placed.height
    return Element(
        what=actor.what,
        area=projection.area(placed.box),
        face=placed.face and projection.area(placed.face),
        id=actor.id,
        figure=actor.figure,
        prop=actor.prop,
        facing="right" if placed.way > 0 else "left",
        relation=actor.relation,
        to=actor.to.id if actor.to else "",
        sunk=round(min(max(hidden, 0), 0.9), 3),
        grounded=placed.grounded,
    )


def _water(groups: list[Group], projection: Projection, place: Place) -> tuple[float, float] | None:
    wet = [projection.area(group.box) for group in groups if group.root.in_water]
    if not wet or place.water == "open":
        return None
    left, right = min(one.left for one in wet) - 0.03, max(one.right for one in wet) + 0.03
    dry = [projection.area(group.box) for group in groups if group.base.grounded]
    if place.water:  # it runs out of the picture wherever nobody needs a bank
        left = left if any(one.left < left for one in dry) else -0.3
        right = right if any(one.right > right for one in dry) else 1.3
    return round(left, 4), round(right, 4)
