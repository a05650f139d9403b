"""The figures and props of one picture, while it is being staged."""

from dataclasses import dataclass, field
from typing import Literal

from fairycraft.book.composition import Figure, Prop
from fairycraft.painting.collage.art import Art, gallery
from fairycraft.painting.collage.rig.model import plan_of
from fairycraft.painting.collage.sprites import figure_sprite, prop_sprite
from fairycraft.painting.collage.states import states
from fairycraft.painting.composition.vocabulary import listed
from fairycraft.painting.species import Species, species_of

TOY_HEIGHT = 34  # centimetres
MOVING = ("walk", "run", "tiptoe", "swim", "fly", "carry", "crawl", "ride")
SITTING = ("sit", "sit on seat")

Relation = Literal["", "on", "in", "under", "behind", "over", "at", "held", "from", "mark"]


@dataclass(eq=False)
class Actor:
    id: str
    what: str
    figure: Figure | None = None
    prop: Prop | None = None
    size: float = 1
    relation: Relation = ""
    to: "Actor | None" = None
    target: "Actor | None" = None  # what it faces
    holder: "Actor | None" = None  # of whose figure it has become a part
    touches: bool = False  # its target
    flees: bool = False  # it has its back to its target
    ascends: bool = False  # the stairs that it is on
    on_head: bool = False  # of the figure that it is on
    in_water: bool = False
    on_floor: bool = False  # it is to be given no seat
    is_toy: bool = False
    is_named: bool = False  # by the action, rather than just listed or implied
    is_counted: bool = False  # the plan says how many there are
    has_verb: bool = False
    condition: str = ""  # the mark that shows it to be wet, muddy or ill
    verbs: list[str] = field(default_factory=list)

    @property
    def art(self) -> Art | None:
        return gallery()[self.prop.art] if self.prop else None

    @property
    def role(self) -> str:
        return "held" if self.is_toy else self.art.role if self.art else "figure"

    @property
    def body_role(self) -> str:
        """For a thing that is a character."""
        return gallery()[self.figure.body.art].role if self.figure and self.figure.body else ""

    @property
    def species(self) -> Species | None:
        look = self.figure and not self.figure.body and self.figure.appearance
        return species_of(look)[0] if look and look.species else None

    @property
    def has_hands(self) -> bool:
        if not self.figure or self.figure.body or self.figure.as_itself:
            return False
        return plan_of(self.figure.appearance, self.species).rig == "upright"

    @property
    def pose(self) -> str:
        return self.figure.pose if self.figure else ""

    @property
    def is_sitting(self) -> bool:
        return bool(self.figure and {self.figure.pose, self.figure.legs} & set(SITTING))

    @property
    def is_holding(self) -> bool:
        return bool(self.figure and self.figure.held)

    @property
    def is_child(self) -> bool:
        return bool(self.figure and self.figure.appearance.age in ("baby", "child"))

    @property
    def height(self) -> float:
        """When standing, in centimetres."""
        if self.is_toy:
            return TOY_HEIGHT
        if self.figure:
            standing = Figure(appearance=self.figure.appearance, body=self.figure.body)
            return figure_sprite(standing, 0).height * self.size
        sprite = self.prop and prop_sprite(self.prop, 0)
        return sprite.height * self.size if sprite else 0

    @property
    def root(self) -> "Actor":
        """What it is finally borne by or placed against, or else itself."""
        return self.to.root if self.to else self

    def does(self, kind: str) -> bool:
        """Whether one of its verbs is in that list of words."""
        return not set(self.verbs).isdisjoint(listed("words", kind))

    def change(self, **traits: object) -> None:
        if self.figure:
            self.figure = self.figure.but(**traits)

    def put_in_state(self, state: str) -> None:
        """With art of its own, if there is any. The first state that it is given holds."""
        if not self.prop or self.prop.state or not state:
            return
        if (name := f"{state} {self.prop.art}") in gallery():
            self.prop, self.what = self.prop.but(art=name), name
        elif states()[state].is_general and self.height < states()[state].largest:
            self.prop = self.prop.but(state=state)

    def attach(self, relation: Relation, other: "Actor") -> bool:
        """The first thing said of it holds, and nothing can bear what bears it."""
        if self.to or other.root is self:
            return False
        self.relation, self.to = relation, other
        return True
