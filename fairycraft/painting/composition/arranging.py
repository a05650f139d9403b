"""Lines up the groups of a picture, so that each faces and reaches what it acts on."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, product
from math import hypot

from fairycraft.book.schema import Edges
from fairycraft.painting.collage.art import Place
from fairycraft.painting.collage.sprites import Sprite
from fairycraft.painting.composition.actors import MOVING, Actor
from fairycraft.painting.composition.grouping import Grouping
from fairycraft.painting.composition.placed import Placed, shared_area, union

_SILL, _BACK_ROW = 84, 20  # centimetres


@dataclass(eq=False)
class Group:
    root: Actor
    members: list[Placed]
    is_scenery: bool  # it stands behind, and may be overlapped or cropped
    is_touched: bool  # so it must stay within reach

    @property
    def base(self) -> Placed:
        return next(one for one in self.members if one.actor is self.root)

    @property
    def box(self) -> Edges:
        return union(
            [one.box for one in self.members if one.actor.role != "mark"] or [self.base.box]
        )

    def move(self, across: float, down: float) -> None:
        for one in self.members:
            one.move(across, down)

    def shrink(self, share: float) -> None:
        """Towards the ground under it."""
        x = self.base.x
        for one in self.members:
            one.x, one.y, one.scale = x + (one.x - x) * share, one.y * share, one.scale * share


def arrange(
    actors: list[Actor], place: Place, sprite_of: Callable[[Actor], Sprite], way: int, aspect: float
) -> list[Group]:
    """From back to front. The action runs to the right if `way` is 1, and fits that `aspect`."""
    order = _order(actors)[::way]
    grouping = Grouping(actors, sprite_of)
    groups = []
    for root in order:
        is_alone = not any(one.root is root and one.figure for one in actors)
        is_scenery = (
            is_alone and root.role != "held" and (root.height > 85 or root.role in ("sky", "hung"))
        )
        members = grouping.group(root, _way(root, order, actors, way))
        is_scenery &= any(one.figure for one in actors)
        is_touched = any(one.touches and one.target and one.target.root is root for one in actors)
        groups.append(Group(root, members, is_scenery, is_touched))
    tallest = max((one.height for one in actors if one.figure), default=110)
    for n, group in enumerate(groups):
        if group.is_scenery and group.root.role == "landmark":  # it must not dwarf the figures
            group.shrink(min(1, max(1.6 * tallest, 150) / group.base.height))
        elif group.is_scenery and group.root.art and group.root.art.outside:
            group.shrink(min(1, 1.5 * tallest / group.base.width))
        _raise(group, place, n, tallest)
    for squeeze in (1, 0.82, 0.66, 0.52):
        _line_up(groups, actors, squeeze)
        left, top, right, bottom = union([group.box for group in groups])
        if right - left <= 1.35 * aspect * max(bottom - top, 90):
            break
    figures = [group for group in groups if group.root.figure and not group.root.touches]
    for group in figures[1::2] if squeeze < 0.8 and len(figures) > 2 else ():
        group.move(0, -_BACK_ROW * (1 if group.root.has_hands else 1.5))
    members = [one for group in groups for one in group.members]
    for mark in (one for one in members if one.actor.role == "mark"):
        if mark.actor.art and mark.actor.art.spot in ("brow", "mouth"):
            _move_off_faces(mark, members)
    return sorted(groups, key=_depth)


def _target(root: Actor, actors: list[Actor]) -> Actor | None:
    """The first figure in a group that faces something outside it."""
    members = (one for one in actors if one.root is root and one.target in actors)
    return next((one for one in members if one.target and one.target.root is not root), None)


def _order(actors: list[Actor]) -> list[Actor]:
    """The main figure's companions, the main figure, what it acts on, and then the rest."""
    roots = list(dict.fromkeys(actor.root for actor in actors))
    lead = next((one for one in actors if one.has_verb), actors[0])
    order = [lead.root]
    if (facing := _target(lead.root, actors)) and facing.target:
        order.insert(0 if facing.flees else 1, facing.target.root)
        goal = facing.target.target if facing.target.prop else None
        order += [goal.root] if goal in actors and goal and goal.root not in order else []
    for root in roots:
        if root in order:
            continue
        other = _target(root, actors)
        is_peer = (
            root.figure and root.verbs == lead.verbs and (len(order) > 1 or lead.pose in MOVING)
        )
        twin = next((one for one in reversed(order) if one.what == root.what), None)
        is_helper = is_peer and root.touches and root.pose not in ("pull", "push", *MOVING)
        if is_helper and len(order) == 2 and not order[1].figure:  # on the far side of their work
            order.append(root)
        elif is_peer and not lead.flees:
            order.insert(0, root)
        elif twin:
            order.insert(order.index(twin) + 1, root)
        elif other and other.target and other.target.root is order[0] and len(order) > 1:
            order.insert(0, root)
        elif root.role == "held" and root.is_named and order[-1].figure and not lead.touches:
            order.insert(order.index(lead.root) + 1, root)
        elif root.figure or len(order) % 2:
            order.append(root)
        else:
            order.insert(0, root)
    return order


def _way(root: Actor, order: list[Actor], actors: list[Actor], way: int) -> int:
    at = order.index(root)
    if (facing := _target(root, actors)) and facing.target:
        towards = 1 if order.index(facing.target.root) > at else -1
        return -towards if facing.flees else towards
    figures = [one for one in actors if one.figure and one.root is root]
    users = [one.root for one in actors if one.target and one.target.to is root]
    if not figures and users and root.art and root.art.top:  # its front end is nearest to them
        return 1 if order.index(users[0]) > at else -1
    if not figures:
        return way if root.role == "vehicle" else -1
    if figures[0].pose in MOVING or root.role in ("vehicle", "afloat"):
        return way
    if len(kinds := [one.what for one in actors if one.figure]) > 2 and len(set(kinds)) == 1:
        return way  # a herd that faced inwards would hide its own faces
    watchers = [one.root for one in actors if one.target in figures and one.root is not root]
    others = watchers or [one.root for one in actors if one.figure and one.root is not root]
    others = others or [one for one in order if one is not root]
    return (1 if order.index(others[0]) > at else -1) if others else way


def _raise(group: Group, place: Place, n: int, tallest: float) -> None:
    """Up into the air or the sky, back behind the figures, or down into the water."""
    root, base = group.root, group.base
    if root.in_water:
        share = {"afloat": 0.06, "landmark": 0}.get(root.body_role or root.role, 0.36)
        depth = share * base.height
        depth = (
            min(depth, base.box[3] - base.face[3])
            if base.face and base.face[3] < base.box[3]
            else depth
        )
        group.move(0, depth - base.box[3] - 6)
        base.level = -6 if share else None
    elif root.role == "sky" or root.body_role == "sky":
        beneath = max((one.box[3] for one in group.members), default=0)
        is_ridden = any(one.actor.figure and one.actor is not root for one in group.members)
        group.move(
            0, -beneath if beneath > 0 else -30 if is_ridden else -tallest * (1.0 + 0.14 * (n % 3))
        )
    elif root.role == "hung":
        group.move(0, -min(_SILL, tallest * 0.7))
    elif root.pose == "fly" or (root.pose == "swim" and place.water == "under") or place.groundless:
        group.move(0, -tallest * (0.3 + 0.22 * (n % 2)) - (tallest - base.height) * 0.3)
    elif root.art and root.art.aloft:
        group.move(0, -tallest * 0.8)
    else:
        base.grounded = root.pose not in ("jump", "fall") and not (
            root.art and root.art.name in ("puddle", "mud", "rug", "hole")
        )
        group.move(
            0,
            -_BACK_ROW * 0.6 if group.is_scenery else 5 * (1 + n % 2) if root.role == "held" else 0,
        )


def _line_up(groups: list[Group], actors: list[Actor], squeeze: float) -> None:
    groups[0].move(-groups[0].box[0], 0)
    for before, group in pairwise(groups):
        group.move(before.box[2] + _gap(before, group, actors, squeeze) - group.box[0], 0)
        group.move(-_shortfall(before, group), 0)
        group.move(_clearance(before, group), 0)


def _shortfall(before: Group, group: Group) -> float:
    """How much nearer two groups must be for a hand to reach what it touches."""
    for own, other in ((before, group), (group, before)):
        for one, target in product(own.members, other.members):
            actor = one.actor
            if actor.target is target.actor and actor.touches and not actor.flees:
                is_long = actor.pose in ("dig", "pour", "hug", "hold hands", "kick")
                edge = target.box[0] if one.way > 0 else target.box[2]
                gap = one.way * (edge - one.at(one.sprite.hand)[0]) + min(target.width / 6, 8)
                return 0 if is_long else min(max(gap, 0), 0.45 * one.width)
    return 0


def _clearance(before: Group, group: Group) -> float:
    """How much further apart two groups must be for no head or loose prop to cover a face."""

    def boxes(one: Group) -> list[Edges]:
        heads = [member.head for member in one.members if member.head]
        props = [member.box for member in one.members if member.actor.role != "mark"]
        return heads or ([] if one.is_scenery else props)

    if not any(one.head for one in (*before.members, *group.members)):
        return 0
    pairs = product(boxes(before), boxes(group))
    return max([0, *(a[2] - b[0] for a, b in pairs if a[1] < b[3] and b[1] < a[3])])


def _move_off_faces(mark: Placed, members: list[Placed]) -> None:
    """To the nearest spot, no lower, where it covers none."""
    contents = [one for one in members if one is mark or one.actor.to is mark.actor]
    heads = [one.head for one in members if one.head and one not in contents]
    left, top, right, bottom = mark.box

    def cost(shift: tuple[float, float]) -> float:
        x, y = shift
        box = (left + x, top + y, right + x, bottom + y)
        return sum(shared_area(box, head) for head in heads) + hypot(x, 1.5 * y)

    across, up = ([n * mark.height / 4 for n in steps] for steps in (range(-10, 11), range(-8, 1)))
    shift = min(product(across, up), key=cost)
    for one in contents:
        one.move(*shift)


def _gap(before: Group, group: Group, actors: list[Actor], squeeze: float) -> float:
    """Negative where the two overlap."""
    narrower, wider = sorted(one.box[2] - one.box[0] for one in (before, group))
    pair = {before.root, group.root}
    arts = [root.art for root in pair if root.art]
    acting = [
        one for one in actors if one.figure and one.target and {one.root, one.target.root} == pair
    ]
    if poses := {one.pose for one in acting} & {"hug", "hold hands"}:
        return max(-0.3 * (narrower + wider) if "hug" in poses else -9, -0.8 * narrower)
    if any(one.actor.art and one.actor.art.trails for one in (*before.members, *group.members)):
        return -0.6 * narrower if any(one.flees for one in acting) else -12  # to the rope's end
    if acting and any(art.pillow for art in arts):  # at the bedside
        return -0.9 * narrower
    if before.is_scenery != group.is_scenery and any("door" in art.stands_for for art in arts):
        return -0.36 * wider  # in front of a house, beside its door
    if any(one.touches for one in acting):
        return -0.16 * narrower
    if any(one.flees for one in acting):
        return 22 * squeeze
    if before.is_scenery or group.is_scenery:
        return -narrower * min(1, (0.1 if acting else 0.5) + 1.5 * (1 - squeeze))
    if before.root.what == group.root.what and not group.root.figure:
        return narrower * (0.35 if group.root.role == "sky" else -0.1)
    if len(arts) == 1:  # a prop must not hide a face
        return 10 - narrower * min(1 - squeeze, 0.2)
    return 12 * squeeze**3 if acting and not arts else 10 - narrower * (1 - squeeze)


def _depth(group: Group) -> tuple[bool, float, float]:
    """Scenery first; then by where each stands, and the smaller in front of the larger."""
    return (
        not group.is_scenery,
        round(group.base.y / 4) * bool(group.base.grounded),
        -group.base.height,
    )
