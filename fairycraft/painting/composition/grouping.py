"""Places whatever is on, in, under or at something, so that the lot can be moved as one."""

from collections.abc import Callable
from dataclasses import dataclass

from fairycraft.book.schema import Edges
from fairycraft.painting.collage.art import Point
from fairycraft.painting.collage.sprites import Sprite
from fairycraft.painting.composition.actors import TOY_HEIGHT, Actor

_USUAL_SITTER, _CHILD = 135, 110  # centimetres, for whom furniture is drawn


@dataclass(eq=False)
class Placed:
    """Lengths are in centimetres from the middle of the stage, with y down."""

    actor: Actor
    sprite: Sprite
    scale: float
    way: int  # 1 if it faces right, else -1
    x: float = 0
    y: float = 0
    level: float | None = None  # below which it is hidden
    grounded: bool = False

    def at(self, spot: Point) -> Point:
        return self.x + self.way * self.scale * spot[0], self.y + self.scale * spot[1]

    def edges(self, own: Edges) -> Edges:
        (one, top), (other, bottom) = self.at(own[:2]), self.at(own[2:])
        return min(one, other), top, max(one, other), bottom

    @property
    def box(self) -> Edges:
        return self.edges(self.sprite.box)

    @property
    def face(self) -> Edges | None:
        return self.sprite.face and self.edges(self.sprite.face)

    @property
    def head(self) -> Edges | None:
        """The face with its hair, or with its snout."""
        if not (face := self.sprite.face):
            return None
        left, top, right, bottom = face
        rim = (right - left) * 0.1
        snout = 0 if self.actor.has_hands else min(self.sprite.box[2] - right, right - left)
        return self.edges((left - rim, top - rim, right + max(rim, snout), bottom))

    @property
    def width(self) -> float:
        return self.sprite.width * self.scale

    @property
    def height(self) -> float:
        return self.sprite.height * self.scale

    def art_point(self, point: Point) -> Point:
        """Where one of its `Art`'s points is."""
        size, (x, y) = self.actor.art.size if self.actor.art else 1, self.sprite.origin
        return self.at((x - point[0] * size, y - point[1] * size))

    def move(self, across: float, down: float) -> None:
        self.x, self.y = self.x + across, self.y + down
        self.level = None if self.level is None else self.level + down

    def pin(self, own: Point, spot: Point) -> None:
        """Move it so that a spot of its own lies on `spot`."""
        x, y = self.at(own)
        self.move(spot[0] - x, spot[1] - y)


def union(boxes: list[Edges]) -> Edges:
    left, top, right, bottom = zip(*boxes, strict=True)
    return min(left), min(top), max(right), max(bottom)


def shared_area(one: Edges, other: Edges) -> float:
    across = min(one[2], other[2]) - max(one[0], other[0])
    return max(across, 0) * max(min(one[3], other[3]) - max(one[1], other[1]), 0)


def middle(box: Edges) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


@dataclass(frozen=True)
class Grouping:
    actors: list[Actor]
    sprite_of: Callable[[Actor], Sprite]

    def group(self, actor: Actor, way: int, scale: float = 1) -> list[Placed]:
        """The actor at the origin and all that is attached to it, from back to front."""
        base = Placed(actor, self.sprite_of(actor), scale * self._size(actor), way)
        behind: list[Placed] = []
        before: list[Placed] = []
        for relation in ("at", "behind", "under", "on", "in", "held", "over", "mark"):
            others = self._attached(actor, relation)
            for n, other in enumerate(others):
                placed = self._place(other, base, n, len(others))
                is_hidden = relation == "behind" or (relation == "at" and n > 1)
                is_hidden |= relation == "in" and actor.role == "held" and not base.sprite.front
                is_hidden |= relation == "on" and bool(actor.figure) and not actor.species
                (behind if is_hidden else before).extend(placed)
        return [*behind, base, *before]

    def _attached(self, actor: Actor, *relations: str) -> list[Actor]:
        return [one for one in self.actors if one.to is actor and one.relation in relations]

    def _size(self, actor: Actor) -> float:
        sprite = self.sprite_of(actor)
        own = TOY_HEIGHT / max(sprite.height, sprite.width * 0.7) if actor.is_toy else actor.size
        return own * self._fitted(actor)

    def _fitted(self, actor: Actor) -> float:
        """How much a seat or a container grows or shrinks to suit those who use it."""
        art, sprite = actor.art, self.sprite_of(actor)
        users = [
            one
            for one in self._attached(actor, "on", "in", "at")
            if one.figure or (actor.role == "held" and art and art.seat)
        ]
        users += [
            one for chair in self._attached(actor, "at") for one in self._attached(chair, "on")
        ]
        if under := [one for one in self._attached(actor, "under") if art and art.top]:
            return min(
                max(1, max(self.sprite_of(one).height for one in under) / (sprite.height * 0.72)),
                1.9,
            )
        if art and actor.role == "held" and (hidden := self._attached(actor, "behind")):
            return max(1, 0.7 * hidden[0].height / sprite.height)
        if actor.role == "mark" or (actor.figure and not users):
            return 1
        if not users:  # among mice, a chair must not fill the picture
            tallest = max((one.height for one in self.actors if one.figure), default=_CHILD)
            is_on_prop = actor.to and actor.to.prop and actor.relation in ("on", "in")
            return 1 if is_on_prop else min(max(tallest / _CHILD, 0.5), 1)
        pushers = [one for one in self.actors if one.pose == "push" and actor.role == "vehicle"]
        tallest = max(one.height for one in users + pushers)
        if not art:
            return min(max(1, 0.8 * tallest / actor.height), 2) if actor.species else 1
        widths = sum(min(self.sprite_of(one).width, one.height) for one in users)
        if art.encloses:
            return max(1.3 * tallest / sprite.height, 1.35 * widths / sprite.width)
        if art.role in ("held", "loose") and not art.room:
            return max(1, 0.9 * widths / sprite.width)
        crowding = 0.62 * widths / art.room if art.room else 0
        return min(max(tallest / _USUAL_SITTER, crowding, 0.55), 1.45)

    def _place(self, actor: Actor, base: Placed, n: int, count: int) -> list[Placed]:
        relation, way = actor.relation, base.way
        if relation == "at":
            way = base.way * (1, -1)[n % 2]
        elif (
            relation in ("on", "in") and count > 1 and actor.target and actor.target.to is actor.to
        ):
            way = base.way * (-1 if n == 0 and base.actor.role == "furniture" else 1)
        scale = 1.0
        if base.actor.role == "mark":
            sprite = self.sprite_of(actor)
            scale = 0.55 * base.height / max(sprite.height, sprite.width * 0.8) / self._size(actor)
        elif base.actor.role == "held" and relation == "on" and not actor.figure:
            scale = min(1, 0.9 * base.width / count / self.sprite_of(actor).width)
        elif relation == "mark":
            scale = min(max(base.actor.height / 125, 0.5), 1.2) * (
                1.3 if actor.what == "thought" else 1
            )
            way = -1 if actor.what in ("snores", "question", "notes") else base.way
        elif base.actor.role == "furniture" and actor.role == "held":
            scale = min(base.scale, 1) * min(1, 3.6 / count)
        group = self.group(actor, way, scale)
        own = next(one for one in group if one.actor is actor)
        x, y = own.x, own.y
        self._position(own, base, n, count)
        for one in group:
            if one is not own:
                one.move(own.x - x, own.y - y)
        return group

    def _position(self, own: Placed, base: Placed, n: int, count: int) -> None:
        top = base.box[1]
        foot = (middle(own.sprite.box)[0], own.sprite.box[3])
        spread = (count - 1) / 2 - n
        match own.actor.relation:
            case "at":
                reach = base.width / 2 + own.width * 0.12 if n < 2 else base.width * 0.2
                own.move(base.x - own.way * reach, 0 if n < 2 else -8)
                own.grounded = n < 2
            case "behind":
                left, _, right, chin = own.sprite.face or own.sprite.box
                is_low = top > chin * own.scale
                peeping = base.width / 2 - (0.8 * left + 0.2 * right) * own.scale
                is_trunk = base.actor.role == "landmark" and base.height > 200
                reach = 0.1 * base.width if is_low else 30 if is_trunk else peeping
                own.move(base.way * (reach + n * own.width * 0.6), -5)
            case "under":
                is_open = base.actor.art and base.actor.art.top
                side = 0 if is_open else base.way * min(base.width * 0.22, 50)
                is_overhead = base.actor.role == "sky"
                own.move(side + spread * own.width * 0.8, own.height + 25 if is_overhead else 8)
                own.grounded = True
            case "over":
                own.pin(foot, (base.x + spread * own.width, top - 6))
            case "held":
                own.pin(middle(own.sprite.box), base.at(base.sprite.hand))
                own.move(base.way * own.width * (0.12 + 0.5 * n), -own.height * 0.12)
            case "mark":
                face = base.face or base.box
                x = middle(face)[0] + base.way * ((face[2] - face[0]) / 2 + own.width * 0.5)
                is_voice = own.actor.what in ("shout", "spray", "smell")
                own.pin(foot, (x, face[3] - 4 if is_voice else face[1]))
            case _:
                self._seat(own, base, spread, count)

    def _seat(self, own: Placed, base: Placed, spread: float, count: int) -> None:
        art, figure = base.actor.art, own.actor.figure
        foot = (middle(own.sprite.box)[0], own.sprite.box[3])
        if not art:
            is_perched = not figure or own.height < 0.4 * base.height
            face = base.face or base.box
            on_head = is_perched and base.actor.has_hands
            spot = (middle(face)[0], face[1]) if on_head else base.at(base.sprite.back)
            own.pin(foot if is_perched else own.sprite.seat, spot)
            own.move(base.way * spread * own.width * 0.5, 0)
            if own.face and not is_perched and not base.actor.species:  # on the shoulders
                x, y = middle(own.face)[0], own.face[3]
                own.move(middle(face)[0] - base.way * 9 - x, face[1] - 4 - y)
            return
        point = (
            (0, art.top)
            if art.top and not ((figure and art.seat) or own.actor.relation == "in")
            else art.seat
        )
        x, y = base.art_point(point) if point else (base.x, base.box[1] + base.height * 0.15)
        room = art.room * base.scale or base.width * 0.8
        x += base.way * spread * min(room / count, own.width * 1.05)
        if (
            figure
            and figure.pose in ("sleep", "lie")
            and art.pillow
            and own.sprite.face
            and own.actor.has_hands
        ):
            x, y = base.art_point(art.pillow)
            sleepers = [one for one in self._attached(base.actor, "in") if one.has_hands]
            further = sleepers.index(own.actor) if own.actor in sleepers else 0
            own.pin(middle(own.sprite.face), (x + base.way * further * 30, y - 4 - 3 * further))
            own.level = base.art_point((0, art.seat[1] - 8 if art.seat else 0))[1]
            return
        if art.pillow and count > 1:  # the first has the head of the bed, and the rest its foot
            is_first = spread == (count - 1) / 2 and own.actor.has_hands
            x = base.art_point((art.pillow[0] - 14 if is_first else -34 + 20 * spread, 0))[0]
        is_seated = figure and {figure.pose, figure.legs} & {"sit on seat", "ride"}
        own.pin(own.sprite.seat if is_seated else (0, 0) if figure else foot, (x, y))
        is_peeping = own.actor.relation == "in" and art.role == "held" and not art.front
        if art.rim is not None or is_peeping:
            rim = base.art_point((0, art.rim))[1] if art.rim else base.box[1] + base.height * 0.15
            chin = own.face[3] if own.face else own.box[1] + own.height * 0.6
            if figure and figure.held and own.actor.has_hands:  # what it holds must show too
                chin = max(chin, own.at(own.sprite.hand)[1])
            is_snug = art.role in ("held", "loose")  # one sinks into a box up to the chest
            own.move(0, rim - chin - own.height * 0.12 if is_snug else min(0, rim - chin - 3))
            own.level = (
                rim + 3 + is_peeping * base.height * 0.3 if is_snug else min(y + 6, base.box[3] - 4)
            )
