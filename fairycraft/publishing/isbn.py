"""An ISBN and its barcode."""

import re
from itertools import groupby

from barcode.ean import EuropeanArticleNumber13

from fairycraft.publishing.document import Box, Rectangle


def digits_of(isbn: str) -> str | None:
    """The thirteen digits, or None if the check digit is wrong. An older ten are converted."""
    typed = re.sub(r"^ISBN(-1[03])?:?|[\s\u2010-\u2015-]", "", isbn.strip().upper())
    if re.fullmatch(r"[0-9]{9}[0-9X]", typed):
        total = sum(place * "0123456789X".index(one) for place, one in enumerate(typed, 1))
        return None if total % 11 else _ean(f"978{typed[:9]}").ean
    is_whole = re.fullmatch(r"97[89][0-9]{10}", typed) and _ean(typed[:12]).ean == typed
    return typed if is_whole else None


def labelled(isbn: str) -> str:
    isbn = " ".join(isbn.split())
    return isbn if not isbn or isbn.upper().startswith("ISBN") else f"ISBN {isbn}"


def bars(digits: str, box: Box) -> list[Rectangle]:
    modules = _ean(digits[:12]).build()[0]
    step, found, at = box.width / len(modules), [], 0
    for module, run in groupby(modules):
        count = len(list(run))
        if module != "0":
            found.append(
                Rectangle(box._replace(x=box.x + at * step, width=count * step), "#000000")
            )
        at += count
    return found


def _ean(twelve: str) -> EuropeanArticleNumber13:
    return EuropeanArticleNumber13(twelve)
