"""How a character looks, settled from all that is known of them."""

from collections.abc import Sequence
from itertools import takewhile
from random import Random

from fairycraft.book.appearance import Appearance
from fairycraft.book.character import Character
from fairycraft.painting.colours import distance, lightness, mix
from fairycraft.painting.description import Reading, Traits, read, vocabulary
from fairycraft.painting.family import family_of, first_called
from fairycraft.painting.species import UNKNOWN, all_species, species_of, usual_breed

_GREY, _INK = "#d9d6d4", "#33272a"
_DISTINCT = 70  # the least distance between colours that are told apart at a glance
_CLOTHES = ("top_colour", "bottom_colour", "shoe_colour")
_RARE = (
    "freckles", "facial_hair", "glasses", "hearing_aid", "wheelchair", "walking_stick", "wings",
    "fishtail",
)  # fmt: skip
_HAIRCUTS = {
    ("baby", "female"): [("short", "loose")],
    ("baby", "male"): [("short", "loose")],
    ("child", "female"): [
        ("long", "plaits"), ("medium", "bunches"), ("medium", "loose"), ("long", "ponytail"),
    ],
    ("child", "male"): [("short", "loose"), ("short", "loose"), ("short", "spiky")],
    ("adult", "female"): [("long", "bun"), ("long", "loose"), ("medium", "loose")],
    ("adult", "male"): [("short", "loose")],
    ("old", "female"): [("long", "bun"), ("long", "bun"), ("medium", "loose")],
    ("old", "male"): [("short", "balding"), ("short", "loose")],
}  # fmt: skip
_OUTFITS = {
    "female": ("dress", "dress", "skirt", "jumper"),
    "male": ("t-shirt", "jumper", "jumper", "jacket"),
}


def appearance_of(character: Character, cast: Sequence[Character] = ()) -> Appearance:
    """Every trait that a painter needs, each from the first of these that gives it.

    The writer's choice; the description; the photos; what format 1 drew; a relative; what the
    description suggests; and a default picked by the character's id.
    """
    known, suggested = known_appearance(character).over(character.defaults), _suggested(character)
    random = Random(character.id)
    if known.species or suggested.species:
        look = known.over(suggested)
        look = look.over(Appearance(breed=usual_breed(look.species)))
        look = look.over(_usual_animal(look, random))
    else:
        look = known.over(_inherited(character, cast)).over(suggested)
        look = look.over(_usual_person(look, character, cast, random))
    look = look.over(Appearance(top_colour=_own_top_colour(character, cast)))
    return look.over(_usual_clothes(look, Random(f"clothes {character.id}")))


def stated_appearance(character: Character) -> Appearance:
    """Only what the writer chose or the description says."""
    stated = Appearance(**read(character.description, character.kind).stated)
    return _implied(character.appearance).over(_implied(stated))


def known_appearance(character: Character) -> Appearance:
    """What is stated, and what the photos show."""
    seen = character.lock.seen if character.lock else Appearance()
    return stated_appearance(character).over(_implied(seen))


def _suggested(character: Character) -> Appearance:
    noun = first_called(character)
    called = read(noun, character.kind)
    if character.kind == "person" and "species" in called.stated:  # Robin may well be a boy
        called = Reading()
    described = read(character.description, character.kind)
    traits = called.suggested | called.stated | described.suggested
    if character.description:
        traits = {trait: traits[trait] for trait in traits.keys() - {"species", "breed"}}
    elif character.kind != "person" and not noun:
        traits["species"] = UNKNOWN
    if described.stated.get("species") or character.appearance.species:
        traits = described.suggested  # Grandma Bear is not dressed as a grandmother
    return _implied(Appearance(**traits))


def _implied(look: Appearance) -> Appearance:
    """With what goes without saying, so that a weaker source cannot contradict it."""
    traits: Traits = {}
    if look.hair_length:
        traits["hairstyle"] = "loose"
    if look.hairstyle and look.hairstyle != "loose":
        is_short = look.hairstyle in ("spiky", "balding", "cornrows")
        traits["hair_length"] = "short" if is_short else "long"
    if look.beard:
        traits["facial_hair"] = True
    if look.top_colour:
        traits["pattern"] = "plain" if look.outfit != "pyjamas" else None
    if look.breed and (breed := all_species().get(look.breed)):
        traits["species"] = breed.breed_of or None
    return look.over(Appearance(**traits))


def _inherited(character: Character, cast: Sequence[Character]) -> Appearance:
    _, family = family_of(character, cast)
    relatives = [one for one in family if one.id != character.id]
    if not relatives:
        return Appearance()
    is_old = known_appearance(character).over(_suggested(character)).age == "old"
    look = Appearance()
    for source in (known_appearance, _suggested):
        for one in family if source is _suggested else relatives:
            own = source(one)
            is_grey = is_old or own.age == "old" or lightness(own.hair_colour or "#000000") > 0.8
            colour = None if is_grey else own.hair_colour
            look = look.over(
                Appearance(skin=own.skin, hair_texture=own.hair_texture, hair_colour=colour)
            )
    return look


def _usual_skin(family: str, cast: Sequence[Character]) -> str:
    """Within a shade of the first person whose skin is known, so that a book has one community."""
    shades, people = vocabulary().choices["skin"], [one for one in cast if one.kind == "person"]
    known = next(filter(None, (known_appearance(one).skin for one in people)), None)
    first = family_of(people[0], cast)[0] if people else family
    usual = known or Random(f"family {first}").choice(shades)
    if family == first and not known:
        return usual
    nearest = sorted(shades, key=lambda shade: abs(lightness(shade) - lightness(usual)))
    return Random(f"family {family}").choice(nearest[:3])


def _usual_person(
    look: Appearance, character: Character, cast: Sequence[Character], random: Random
) -> Appearance:
    family = family_of(character, cast)[0]
    choices, shared = vocabulary().choices, Random(f"hair {family}")
    skin = _usual_skin(family, cast)
    hair = shared.choice(choices["hair_colour"])
    tone = lightness(look.skin or skin)
    textures = ("coily", "coily", "curly") if tone < 0.45 else ("straight", "wavy", "curly")
    texture = textures[shared.choice((0, 0, 1, 1, 2))]
    sex = random.choice(("female", "male"))
    age, sex = look.age or "child", look.sex or ("male" if look.facial_hair else sex)
    length, style = random.choice(_HAIRCUTS.get((age, sex)) or _HAIRCUTS["adult", sex])
    return Appearance(
        age=age,
        sex=sex,
        skin=skin,
        hair_colour=_GREY if age == "old" else choices["hair_colour"][0] if tone < 0.66 else hair,
        hair_texture=texture,
        hair_length=length,
        hairstyle=style,
        beard="short" if look.facial_hair else None,
        outfit="overalls" if age == "baby" else random.choice(_OUTFITS[sex]),
        shoes="none" if age == "baby" else "shoes",
    )


def _usual_animal(look: Appearance, random: Random) -> Appearance:
    species, _ = species_of(look)
    is_marked = look.markings not in (None, species.markings)
    coat = random.choice(species.coats)
    contrast = (
        "#f7f3ea" if lightness(look.coat or coat) < 0.45 else mix(look.coat or coat, _INK, 0.5)
    )
    is_lost = abs(lightness(look.coat or coat) - lightness(species.marking_colour)) < 0.12
    return Appearance(
        age="adult",
        coat=coat,
        markings=species.markings,
        marking_colour=contrast
        if is_lost or (is_marked and look.markings != "bib")
        else species.marking_colour,
        outfit="none",
        shoes="none",
    )


def _own_top_colour(character: Character, cast: Sequence[Character]) -> str:
    """Unlike any that is given to someone, or picked for someone earlier in the cast."""
    looks = {
        one.id: known_appearance(one).over(one.defaults).over(_suggested(one))
        for one in (*cast, character)
    }
    taken = [look.top_colour for look in looks.values() if look.top_colour]
    colours = vocabulary().choices["top_colour"]

    def pick(id_: str) -> str:
        first = Random(f"clothes {id_}").randrange(len(colours))
        return max(
            (*colours[first:], *colours[:first]),
            key=lambda colour: min([_DISTINCT, *(distance(colour, other) for other in taken)]),
        )

    for id_, look in takewhile(lambda item: item[0] != character.id, looks.items()):
        if not look.top_colour and (look.outfit or not look.species):
            taken.append(pick(id_))
    return pick(character.id)


def _usual_clothes(look: Appearance, random: Random) -> Appearance:
    choices, usual = vocabulary().choices, vocabulary().usual_colours
    picked = {part: random.choice(choices[part]) for part in _CLOTHES}
    top = look.top_colour or picked["top_colour"]
    accent = random.choice(
        [colour for colour in choices["accent"] if distance(colour, top) > _DISTINCT]
    )
    return Appearance(
        **picked,
        **dict.fromkeys(_RARE, False),
        size="usual",
        build="usual",
        pattern="stripes" if look.age == "child" and random.random() < 0.3 else "plain",
        headwear="none",
        headwear_colour=usual.get(look.headwear or "", accent),
        neckwear="none",
        neckwear_colour=accent,
        overwear="none",
        overwear_colour=usual.get(look.overwear or "", accent),
    )
