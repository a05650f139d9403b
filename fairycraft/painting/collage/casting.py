"""Decides which figures, props and place show a scene. Better nothing than a wrong object."""

from dataclasses import dataclass

from fairycraft.book.character import Character
from fairycraft.book.scene import Scene
from fairycraft.models.embedder import Embedder
from fairycraft.painting.appearance import colour_in
from fairycraft.painting.collage.art import Art, Named, Place, gallery, places
from fairycraft.painting.collage.figures import Figure
from fairycraft.painting.collage.matching import Index
from fairycraft.painting.collage.wardrobe import (
    animal_traits,
    is_a_person,
    person_traits,
    subject_of,
)
from fairycraft.painting.phrases import phrases_of, words_of

MOST_FIGURES = 8

# The least cosine similarity at which an unlisted word takes its nearest listed one's art.
_SAME_THING, _SAME_ANIMAL, _SAME_PLACE = 0.8, 0.62, 0.62
_WOMAN = Named(name="she", words="a girl's name, a woman")
_MAN = Named(name="he", words="a boy's name, a man")


@dataclass(frozen=True)
class Casting:
    place: Place
    figures: tuple[Figure, ...]
    things: tuple[Art, ...]

    def things_for(self, *roles: str) -> list[Art]:
        return [thing for thing in self.things if thing.role in roles]


class Caster:
    def __init__(self, embed: Embedder) -> None:
        art = gallery().values()
        self._art = Index((one for one in art if one.role != "detail"), embed)
        self._animals = Index((one for one in art if one.role == "creature"), embed)
        self._places = Index(places().values(), embed)
        self._sexes = Index((_WOMAN, _MAN), embed)

    def cast(self, scene: Scene, characters: tuple[Character, ...]) -> Casting:
        figures = list(map(self.figure, characters[:MOST_FIGURES]))
        shown = {figure.art.name for figure in figures if figure.art}
        # "The old well" as a place, or "under the gate" in the action, is also a thing to show.
        spots = (words_of(scene.place), words_of(scene.action.partition(" the ")[2]))
        scenery = filter(None, map(self._art.mentioned, spots))
        found = [art for art in scenery if art.role in ("landmark", "afloat", "furniture")]
        found += filter(None, map(self.thing, scene.things))
        kept = {art.name: art for art in found if art.name not in shown}
        things = list(kept.values())
        extras = [art for art in things if art.role == "creature" and art.name != "creature"]
        figures += [
            Figure(art.name, art, (animal_traits(Character(name=art.name), art),))
            for art in extras[: max(4 - len(figures), 0)]
        ]
        place = self._place(scene, figures)
        if not (place.walls or any(figure.has_hands for figure in figures)):
            names = dict.fromkeys(art.grows_on or art.name for art in things)
            things = [kept.get(name) or gallery()[name] for name in names]
        return Casting(place, tuple(figures), tuple(things))

    def thing(self, text: str) -> Art | None:
        phrases = phrases_of(text)
        if is_a_person(phrases[0]):
            return None
        named = next(filter(None, map(self._art.named, phrases[:2])), None)
        art = named or self._art.synonym(phrases[0], _SAME_THING)
        return art.but(dye=colour_in(phrases[0][:-1])) if art and art.role != "creature" else art

    def figure(self, character: Character) -> Figure:
        members = range(3 if character.group else 1)
        if art := self._art_for(character):
            return Figure(
                character.name, art, tuple(animal_traits(character, art) for _ in members)
            )
        female = self._sexes.nearest(words_of(character.name), at_least=-1) is _WOMAN
        people = tuple(person_traits(character, n, female) for n in members)
        return Figure(character.name, None, people)

    def _art_for(self, character: Character) -> Art | None:
        described = subject_of(character)
        name = phrases_of(character.name)[0]
        if character.kind == "person":
            # "A wolf" is a wolf whatever its kind says, but a Robin may well be a boy.
            is_animal = character.description and not is_a_person(described)
            return self._animals.named(described) if is_animal else None
        if character.kind == "thing":
            art = self._art.named(described) or self.thing(character.name)
            return art or (None if is_a_person(described) else gallery()["creature"])
        animal = self._animals.mentioned(name + described)
        if animal and animal.name == "creature":  # "an animal" says less than the name may
            animal = self._animals.mentioned(name)
        if animal or is_a_person(described):
            return animal
        return self._animals.synonym(described, _SAME_ANIMAL) or gallery()["creature"]

    def _place(self, scene: Scene, figures: list[Figure]) -> Place:
        swimmers = [bool(figure.art and figure.art.lives == "water") for figure in figures]
        place = self._named_place(scene.place)
        if swimmers and all(swimmers) and (place is None or place.water):
            return places()["underwater"]
        place = place or places()[next(filter(None, map(_home_of, figures)), "meadow")]
        if not (place.walls or place.water):
            nearby = filter(None, (self._places.named(words_of(one)) for one in scene.things))
            water = next((other.water for other in nearby if other.water), None)
            place = place.but(water=water or ("river" if any(swimmers) else None))
        return place.but(snowy=place.snowy or scene.weather == "snow")

    def _named_place(self, text: str) -> Place | None:
        words = words_of(text)
        place = next(filter(None, map(self._places.mentioned, phrases_of(text))), None)
        if place and place.water and {"under", "bottom", "deep"} & set(words):
            return places()["underwater"]
        if place and place.walls and {"outside", "near", "behind", "front"} & set(words):
            return places()["garden"]
        if place or self._art.named(words):
            return place
        return self._places.nearest(words, _SAME_PLACE)


def _home_of(figure: Figure) -> str:
    """Where someone is when the story has not said. A garden suits a child indoors or out."""
    if figure.art:
        return figure.art.home
    return "" if figure.members[0]["build"] == "adult" else "garden"
