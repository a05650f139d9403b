"""Places whatever is on, in, under or at something, so that the lot can be moved as one."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, sqrt

from fairycraft.painting.collage.sprites import Sprite
from fairycraft.painting.composition.actors import TOY_HEIGHT, Actor
from fairycraft.painting.composition.placed import Placed, middle

_USUAL_SITTER, _CHILD = 135, 110  # centimetres, for whom furniture is drawn


@dataclass(frozen=True)
class Grouping:
    actors: list[Actor]
    sprite_of: Callable[[Actor], Sprite]

    def group(self, actor: Actor, way: int, scale: float = 1) -> list[Placed]:
        """The actor at the origin and all that is attached to it, from back to front."""
        base = Placed(actor, self.sprite_of(actor), scale * self._size(actor), way)
        behind: list[Placed] = []
        before: list[Placed] = []
        for relation in ("at", "behind", "under", "on", "in", "held", "from", "over", "mark"):
            others = self._attached(actor, relation)
            if actor.role == "vehicle" and relation == "in":  # the first is at the wheel
                others.sort(key=lambda one: (not one.does("drives"), not one.figure, one.is_child))
            # What someone holds must not be hidden by the next on the seat.
            for n, other in sorted(enumerate(others), key=lambda one: one[1].is_holding):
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
        if actor.role == "landmark" and (near := self._attached(actor, "under", "behind")):
            return min(1, max(2.3 * near[0].height, 170) / actor.height)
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
            most = inf if any(one.figure for one in users) else 1.4
            return min(max(1, 0.9 * widths / sprite.width), most)
        if any(one.figure and not one.species for one in self.actors) and actor.role == "furniture":
            tallest = max(tallest, _CHILD)  # a cat is on the family's sofa, not on its own
        crowding = 0.62 * widths / (art.room or sprite.width)
        return min(max(tallest / _USUAL_SITTER, crowding, 0.55), 1.45)

    def _way(self, actor: Actor, base: Placed, n: int, count: int) -> int:
        relation, art = actor.relation, base.actor.art
        if relation == "mark":  # writing is never mirrored
            return -1 if actor.what in ("snores", "question", "notes") else base.way
        is_turned = {
            "at": n % 2 == 1,
            "held": actor.has_hands and not actor.is_toy,
            "on": (actor.ascends or actor.pose == "climb") and art and art.pose == "stand",
        }.get(relation)
        is_beside = relation in ("on", "in") and actor.target and actor.target.to is actor.to
        is_first = n == 0 and count > 1 and base.actor.role == "furniture" and not actor.is_holding
        return -base.way if is_turned or (is_beside and is_first) else base.way

    def _scale(self, actor: Actor, base: Placed, count: int) -> float:
        sprite, role = self.sprite_of(actor), base.actor.role
        if role == "mark":
            return 0.55 * base.height / max(sprite.height, sprite.width * 0.8) / self._size(actor)
        if role == "held" and actor.relation in ("on", "in") and not actor.figure:
            return min(1, 0.9 * base.width / count / sprite.width)
        if actor.relation == "held":
            bulk = actor.height if actor.figure and not actor.body_role else 0
            bulk = bulk or sqrt(actor.height * sprite.width)
            return min(1, 0.62 * base.actor.height / bulk)
        if actor.relation == "mark":
            return _mark_scale(actor, base)
        if role == "furniture" and actor.role == "held":
            return min(base.scale, 1) * min(1, 3.6 / count)
        return 1

    def _place(self, actor: Actor, base: Placed, n: int, count: int) -> list[Placed]:
        way, scale = self._way(actor, base, n, count), self._scale(actor, base, count)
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
                arch = own.height * 0.6 * (1 - abs(spread)) * (count > 1)
                own.pin(foot, (base.x + spread * own.width * 1.15, top - 6 - arch))
            case "from":
                x, y = base.at(base.sprite.hand)
                own.pin(foot, (x + base.way * (8 + n * own.width), y * 0.3))
            case "held" if own.actor.art and own.actor.art.trails:
                own.pin(own.sprite.origin, base.at(base.sprite.hand))
            case "held" if own.way != base.way:
                own.pin(own.sprite.seat, base.at(base.sprite.hand))
                own.move(base.way * own.width * 0.5 * n, own.height * 0.08)
            case "held":
                own.pin(middle(own.sprite.box), base.at(base.sprite.hand))
                own.move(base.way * own.width * (0.12 + 0.5 * n), -own.height * 0.12)
            case "mark":
                _mark(own, base)
            case _:
                self._seat(own, base, spread, count)

    def _seat(self, own: Placed, base: Placed, spread: float, count: int) -> None:
        art, figure = base.actor.art, own.actor.figure
        foot = (middle(own.sprite.box)[0], own.sprite.box[3])
        if not art:
            is_perched = not figure or own.actor.on_head or own.height < 0.4 * base.height
            face = base.face or base.box
            on_head = own.actor.on_head or (is_perched and base.actor.has_hands)
            spot = (middle(face)[0], face[1]) if on_head else base.at(base.sprite.back)
            own.pin(foot if is_perched else own.sprite.seat, spot)
            own.move(base.way * spread * own.width * 0.5, 0)
            if own.face and not is_perched and not base.actor.species:  # on the shoulders
                x, y = middle(own.face)[0], own.face[3]
                is_piggyback = own.actor.height > 0.75 * base.actor.height
                back, down = ((face[2] - face[0]) * 0.85, 24) if is_piggyback else (9, -4)
                own.move(middle(face)[0] - base.way * back - x, face[1] + down - y)
            return
        point = (
            (0, art.top)
            if art.top and not ((figure and art.seat) or own.actor.relation == "in")
            else art.seat
        )
        x, y = base.art_point(point) if point else (base.x, base.box[1] + base.height * 0.15)
        room = art.room * base.scale or base.width * 0.8
        touchers = [one for one in self.actors if one.touches and one.target is own.actor]
        if art.role == "furniture" and art.top and len(touchers) == 1 and not figure:
            x += base.way * max(base.width * 0.42 - own.width / 2, 0)  # within reach
        else:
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
        if own.actor.pose in ("lie", "sleep") and count > 1 and not art.pillow:
            y -= (spread + (count - 1) / 2) * own.height * 0.7  # one beyond another
        if own.actor.pose == "hang" and own.actor.has_hands:
            own.pin(own.sprite.hand, (x, y))
            return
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


def _mark_scale(mark: Actor, base: Placed) -> float:
    """A mark on the body is drawn for a figure 72 tall, and one on the face for a face of 36."""
    face, spot = base.face or base.box, mark.art and mark.art.spot
    if spot in ("body", "face"):
        return (face[3] - face[1]) / 36 if spot == "face" else max(base.height, base.width) / 84
    return min(max(base.actor.height / 125, 0.5), 1.2) * (1.3 if mark.what == "thought" else 1)


def _mark(own: Placed, base: Placed) -> None:
    face, spot = base.face or base.box, own.actor.art.spot if own.actor.art else "brow"
    x, foot = middle(face)[0], (0, 0)
    ahead = x + base.way * ((face[2] - face[0]) / 2 + own.width * 0.5)
    behind = middle(base.box)[0] - base.way * (base.width * 0.4 + own.width * 0.5)
    own.pin(
        own.sprite.origin if spot in ("body", "face", "feet", "hand") else foot,
        {
            "brow": (ahead, face[1]),
            "mouth": (ahead, face[3] - 4),
            "face": (x, face[3]),
            "crown": (x, base.box[1] - 2),
            "back": (behind, middle(base.box)[1] + own.height * 0.5),
            "hand": base.at(base.sprite.hand),
        }.get(spot, (base.x, base.box[3])),
    )
