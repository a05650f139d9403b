"""Who feels and does what. A scene's feeling is its first character's own."""

import re
from dataclasses import replace

from fairycraft.book.scene import Scene
from fairycraft.painting.collage.figures import Figure, Pose

_FLYING = re.compile(r"\b(fl(y|ies|ew)|soar|swoop|flutter|hover)", re.I)
_SWIMMING = re.compile(r"\b(sw[iau]m|paddl|float|bath[ie]|div[ei])", re.I)
_MOVING = re.compile(r"\b(run|ran\b|rac|chas|walk|flee|hurr|rush|jump|leap|danc|escap)", re.I)
_SLEEPING = re.compile(r"\b(a?sleep|slept|dream|nap|snor|bed\b|flop|lying down)", re.I)
_ATTACKING = re.compile(r"\b(spring|pounc|attack|chas|hunt|seiz|snap|fall\w* upon)", re.I)
_JOINING = (
    r"(?:\bwith|\balongside|\band|\bafter|\bchas\w+) {}(?!\w)"  # "running a race with Tortoise"
)


def pose_of(figure: Figure, lead: Figure, scene: Scene) -> Pose:
    leads = _deed(lead.name, scene) if lead.name in scene.action else scene.action
    is_attack = lead.is_fierce and bool(_ATTACKING.search(leads))
    if figure is lead and is_attack:
        return Pose("angry", moving=True)
    if figure is not lead and is_attack and not figure.is_fierce:
        return Pose("afraid", moving=True)
    if figure is lead or re.search(_JOINING.format(re.escape(figure.name)), scene.action):
        return _doing(Pose(scene.feeling), leads)
    if scene.feeling == "afraid" and figure.is_fierce:  # the wolf is why
        return Pose("angry")
    pose = Pose("grave" if scene.feeling in ("sad", "afraid", "angry") else "calm")
    return _doing(pose, _deed(figure.name, scene)) if lead.name in scene.action else pose


def _deed(name: str, scene: Scene) -> str:
    """What follows the name, up to the next one: in "Dad tucks Mia into bed", Dad only tucks."""
    anyone = "|".join(map(re.escape, scene.characters or [name]))
    company = rf"(?:(?:,| and|, and) (?:{anyone}))*"
    deed = re.search(rf"{re.escape(name)}{company}(.*?)(?:{anyone}|\bwhile\b|$)", scene.action)
    return deed[1] if deed else ""


def _doing(pose: Pose, deed: str) -> Pose:
    return replace(
        pose,
        moving=bool(_MOVING.search(deed)),
        flying=bool(_FLYING.search(deed)),
        swimming=bool(_SWIMMING.search(deed)),
        lying=bool(_SLEEPING.search(deed)),
    )
