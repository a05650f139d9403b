"""An arm or a leg: two bones, and the flesh or cloth on them."""

from dataclasses import dataclass
from itertools import pairwise

from fairycraft.painting.collage.rig.geometry import Shape, capsule, towards, unit


@dataclass(frozen=True)
class Limb:
    root: complex
    joint: complex
    end: complex
    radii: tuple[float, float, float]

    @classmethod
    def bent(
        cls,
        root: complex,
        angles: tuple[float, ...],
        length: float,
        radii: tuple[float, float, float],
    ) -> "Limb":
        joint = root + towards(angles[0], length / 2)
        return cls(root, joint, joint + towards(angles[1], length / 2), radii)

    @classmethod
    def reaching(
        cls,
        root: complex,
        end: complex,
        side: int,
        length: float,
        radii: tuple[float, float, float],
    ) -> "Limb":
        """With its elbow hanging. The upper arm points at the viewer, so it looks shorter."""
        drop = max(length * 0.56 - (root.imag - end.imag), -length * 0.1)
        out = side * max(length * 0.3 - drop, length * 0.06)
        return cls(root, complex((root.real + end.real) / 2 + out, root.imag + drop), end, radii)

    def moved(self, by: complex) -> "Limb":
        return Limb(self.root + by, self.joint + by, self.end + by, self.radii)

    @property
    def way(self) -> complex:
        """Of the lower bone."""
        return unit(self.end - self.joint)

    @property
    def lowest(self) -> float:
        return max(self.joint.imag + self.radii[1], self.end.imag + self.radii[2])

    def at(self, share: float) -> tuple[complex, float]:
        """The point that far along, and the radius there."""
        bone = int(share > 0.5)
        points, part = (self.root, self.joint, self.end), 2 * share - bone
        return (
            points[bone] + (points[bone + 1] - points[bone]) * part,
            self.radii[bone] + (self.radii[bone + 1] - self.radii[bone]) * part,
        )

    def shape(self, start: float = 0, stop: float = 1, ease: float = 0) -> Shape:
        """The stretch between two shares of its length, `ease` wider all round."""
        shares = [start, 0.5, stop] if start < 0.5 < stop else [start, stop]
        spots = list(map(self.at, shares))
        return [
            capsule(first, one + ease, last, other + ease)
            for (first, one), (last, other) in pairwise(spots)
        ]

    def sleeve(self, start: float, stop: float, ease: float) -> Shape:
        """As `shape`, but cut square at the hem."""
        *upper, last = self.shape(start, stop, ease)
        return [*upper, [*last[:4], last[3], last[9], *last[9:]]]
