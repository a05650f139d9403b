"""The zip file that holds a Word, OpenDocument or EPUB file's parts."""

import re
from html.entities import name2codepoint
from posixpath import dirname, join, normpath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from fairycraft.manuscript.readers import limits

_TEXT_PART = re.compile(r"(ml|\.rels|\.opf|\.css|\.svg)$|\.x?htm", re.IGNORECASE)
# Editors declare single letters, such as &nbsp;. Any other entity could swell, or name a file.
_ENTITY = re.compile(rb"""<!ENTITY(?!\s+\w+\s+["']&#\w+;["'])""")


class Package:
    def __init__(self, archive: ZipFile, name: str) -> None:
        self._archive, self._name = archive, name
        members = [one for one in archive.infolist() if _TEXT_PART.search(one.filename)]
        limits.check_parts(name, members)
        self.texts = {member.filename: self._unpacked(member.filename) for member in members}
        limits.check_xml(name, self.texts.values())
        self._pictures: dict[str, bytes] = {}
        self._picture_bytes = 0

    def xml(self, part: str) -> Element:
        content = self.texts[part]
        if _ENTITY.search(content.replace(b"\0", b"")):  # UTF-16 too
            raise ValueError("It declares an XML entity")
        return ElementTree.fromstring(re.sub(rb"&(\w+);", _numbered, content))

    def optional_xml(self, part: str) -> Element:
        return self.xml(part) if part in self.texts else Element("absent")

    def picture(self, part: str) -> bytes:
        """Empty if the package has no such part."""
        if part not in self._pictures and part in self._archive.NameToInfo:
            self._picture_bytes += self._archive.getinfo(part).file_size
            limits.check_pictures(self._name, self._picture_bytes)
            self._pictures[part] = self._unpacked(part)
        return self._pictures.get(part, b"")

    def _unpacked(self, part: str) -> bytes:
        member = self._archive.getinfo(part)
        with self._archive.open(member) as file:
            # Without a size, all is inflated, whatever it claims.
            return file.read(member.file_size)


def linked(part: str, address: str) -> str:
    """The name of the part that `address`, written in `part`, leads to."""
    return normpath(join(dirname(part), unquote(address))).lstrip("/")


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attributes(element: Element | None) -> dict[str, str]:
    """Without their namespaces, which differ between versions of a format."""
    found = {} if element is None else element.attrib
    return {name.rpartition("}")[2]: value for name, value in found.items()}


def _numbered(entity: re.Match[bytes]) -> bytes:
    code = name2codepoint.get(entity[1].decode())
    return b"&#%d;" % code if code else entity[0]
