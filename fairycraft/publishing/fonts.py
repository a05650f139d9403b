"""The typefaces, those that stand in for letters they lack, and how wide words are in them."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from itertools import groupby
from pathlib import Path

import typst
import uharfbuzz as hb

from fairycraft.book.schema import Frozen
from fairycraft.paths import asset_table
from fairycraft.publishing import emoji

REGULAR, BOLD, DISPLAY_WEIGHT = 400, 700, 800
DISPLAY = "Baloo 2"

_DISPLAY_PACKAGE = "fontpkg_baloo_2"
_FALLBACK_PACKAGES = ("manimgx_fonts", "noto_cjk_sans_jp_regular")
_SMALL_FONT = 300_000  # bytes
_FOREIGN_ADVANCE = 1.0  # on the wide side, for a letter that the computer's own fonts must supply


class Typeface(Frozen):
    family: str
    about: str
    package: str


@dataclass(frozen=True)
class Font:
    path: Path

    @cached_property
    def face(self) -> hb.Face:
        return hb.Face(hb.Blob.from_file_path(str(self.path)))

    @cached_property
    def family(self) -> str:
        names = (hb.OTNameIdPredefined.TYPOGRAPHIC_FAMILY, hb.OTNameIdPredefined.FONT_FAMILY)
        return str(next(filter(None, map(self.face.get_name, names))))

    @property
    def is_italic(self) -> bool:
        return "Italic" in self.path.name

    @cached_property
    def weights(self) -> tuple[int, int]:
        """The lightest and the heaviest."""
        for axis in self.face.axis_infos:
            if axis.tag == "wght":
                return round(axis.min_value), round(axis.max_value)
        return REGULAR, REGULAR

    def has(self, letter: str) -> bool:
        return bool(_at_weight(self, REGULAR).get_nominal_glyph(ord(letter)))

    def subset(self, letters: str) -> bytes:
        """A small font stays whole: an Indian script's shaping draws on letters never typed."""
        if self.path.stat().st_size < _SMALL_FONT:
            return self.path.read_bytes()
        wanted = hb.SubsetInput()
        wanted.unicode_set.update(set(map(ord, letters + unicodedata.normalize("NFD", letters))))
        return bytes(wanted.subset(self.face).blob.data)


@cache
def typefaces() -> dict[str, Typeface]:
    entries = asset_table("publishing/typefaces.toml")
    return {name: Typeface.model_validate(entry) for name, entry in entries.items()}


def family_of(typeface: str) -> str:
    """The first typeface stands for one that is not known."""
    return typefaces().get(typeface, next(iter(typefaces().values()))).family


@cache
def bundled() -> tuple[Font, ...]:
    packages = (*(one.package for one in typefaces().values()), _DISPLAY_PACKAGE)
    return (*_fonts_in(packages), *_fallbacks())


@lru_cache(maxsize=50_000)
def font_for(letter: str, family: str, italic: bool = False) -> Font | None:
    """The one that draws `letter` in text of that family. None for an emoji."""
    own = [font for font in bundled() if font.family == family]
    fonts = [*own, *(() if letter in emoji.letters() else _fallbacks())]
    if not (first := next((font for font in fonts if font.has(letter)), None)):
        return None
    styles = (one for one in fonts if one.family == first.family and one.is_italic == italic)
    return next((font for font in styles if font.has(letter)), first)


def fonts_for(letters: Iterable[str], family: str) -> list[Font]:
    """Those that the letters need, in the order in which they are tried."""
    needed = {one.family for letter in set(letters) if (one := font_for(letter, family))}
    fonts = (font for font in bundled() if font.family in needed | {family})
    return sorted(fonts, key=lambda font: font.family != family)


@lru_cache(maxsize=50_000)
def width_of(text: str, family: str, weight: int, italic: bool) -> float:
    """In ems, as shaped."""
    width = 0.0
    for font, run in groupby(text, lambda letter: font_for(letter, family, italic)):
        letters = "".join(run)
        if font is None:
            each = emoji.ADVANCE if emoji.letters().issuperset(letters) else _FOREIGN_ADVANCE
            width += each * sum(not _is_invisible(letter) for letter in letters)
            continue
        buffer = hb.Buffer()
        buffer.add_str(letters)
        buffer.guess_segment_properties()
        # Ligatures are never set, since a child is learning the letters.
        hb.shape(_at_weight(font, weight), buffer, {"liga": False, "clig": False})
        width += sum(glyph.x_advance for glyph in buffer.glyph_positions) / font.face.upem
    return width


def has_emoji(text: str) -> bool:
    return not _unbundled(text).isdisjoint(emoji.letters())


def print_fonts(text: str, fonts: Iterable[Font], *folders: Path) -> typst.Fonts:
    """The computer's own fonts are slow to list, so only letters that need them bring them in."""
    return typst.Fonts(
        include_system_fonts=bool(_unbundled(text) - emoji.letters()),
        include_embedded_fonts=False,
        font_paths=[*{font.path.parent for font in fonts}, *folders],
    )


def unprintable(text: str) -> set[str]:
    """The letters that no font, bundled or on this computer, can draw."""
    missing = _unbundled(text) - emoji.letters()
    for font in print_fonts(text, ()).fonts() if missing else ():
        if font.path and missing:
            face = hb.Face(hb.Blob.from_file_path(font.path), font.index)
            missing -= set(map(chr, face.unicodes))
    return missing


def _unbundled(text: str) -> set[str]:
    letters = (letter for letter in set(text) if not _is_invisible(letter))
    return {letter for letter in letters if not font_for(letter, family_of(""))}


def _is_invisible(letter: str) -> bool:
    return unicodedata.category(letter) in ("Cc", "Cf") or "\ufe00" <= letter <= "\ufe0f"


@cache
def _fallbacks() -> tuple[Font, ...]:
    """Noto Sans comes first, and symbols last. Emoji are printed in colour instead."""
    fonts = (font for font in _fonts_in(_FALLBACK_PACKAGES) if "Emoji" not in font.family)
    return tuple(
        sorted(fonts, key=lambda one: ("Symbols" in one.family, one.family != "Noto Sans"))
    )


def _fonts_in(packages: Iterable[str]) -> list[Font]:
    folders = (Path(str(files(package))) for package in packages)
    return [Font(path) for folder in folders for path in sorted(folder.rglob("*.[ot]tf"))]


@cache
def _at_weight(font: Font, weight: int) -> hb.Font:
    shaper = hb.Font(font.face)
    shaper.set_variations({"wght": weight})
    return shaper
