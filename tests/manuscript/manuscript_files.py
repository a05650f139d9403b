"""Small manuscripts in each format, and plain views of what is read from them."""

from io import BytesIO
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from PIL import Image

from fairycraft.manuscript import parse_manuscript


class Read(NamedTuple):
    title: str
    author: str
    sections: tuple[str, ...]
    credits: str = ""
    dedication: str = ""

    @classmethod
    def of(cls, manuscript):
        details = {name: manuscript.details.get(name, "") for name in cls._fields}
        return cls(**details | {"sections": tuple(one.text.plain for one in manuscript.sections)})


def pasted(text):
    return Read.of(parse_manuscript(text))


def marked(page):
    """A page's words, with /italics/, *bold* and ^big^."""
    signs = ("/" * run.italic + "*" * run.bold + "^" * run.big for run in page.runs)
    return "".join(
        f"{sign}{run.text}{sign[::-1]}" for run, sign in zip(page.runs, signs, strict=True)
    )


def zipped(members):
    data = BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def docx(body, picture=None, **parts):
    w = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    members = {
        f"word/{name}.xml": f'<{name} xmlns="{w}" xmlns:w="{w}">{content}</{name}>'
        for name, content in {"document": f"<body>{body}</body>", **parts}.items()
    }
    if picture:
        link = '<Relationships><Relationship Id="r1" Target="media/a.png"/></Relationships>'
        members |= {"word/_rels/document.xml.rels": link, "word/media/a.png": picture}
    return zipped(members)


def png(colour="red", side=60):
    Image.new("RGB", (side, side), colour).save(data := BytesIO(), "PNG")
    return data.getvalue()


def r(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def p(text="", properties=""):
    return f"<p><pPr>{properties}</pPr>{text if '<' in text else r(text)}</p>"


def odt(body, styles=""):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{space}:1.0"'
        for name, space in [
            ("office", "office"),
            ("text", "text"),
            ("style", "style"),
            ("table", "table"),
            ("draw", "drawing"),
            ("fo", "xsl-fo-compatible"),
        ]
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "Pictures/a.png": png(),
            "styles.xml": f"<office:document-styles {names}/>",
            "content.xml": f"<office:document-content {names}>"
            f"<office:automatic-styles>{styles}</office:automatic-styles>"
            f"<office:body><office:text>{body}</office:text></office:body>"
            "</office:document-content>",
        }
    )


def epub(*chapters, cover=""):
    numbers = range(len(chapters))
    items = (
        f'<item id="c{n}" href="c%20{n}.xhtml" media-type="application/xhtml+xml"/>'
        for n in reversed(numbers)
    )
    picture = cover and f'<item id="cover" href="{cover}" properties="cover-image"/>'
    spine = (f'<itemref idref="c{n}"/>' for n in numbers)
    page = (
        '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">'
        "<head><title>Unseen</title></head><body>{}</body></html>"
    )
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": "<container "
            'xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
            '<rootfile full-path="book.opf"/></rootfiles></container>',
            "a.png": png(),
            "book.opf": '<package version="3.0" xmlns="http://www.idpf.org/2007/opf" '
            'xmlns:dc="http://purl.org/dc/elements/1.1/">'
            "<metadata><dc:title>The Fox</dc:title><dc:creator>Ada Obi</dc:creator></metadata>"
            f"<manifest>{''.join(items)}{picture}</manifest>"
            f"<spine>{''.join(spine)}</spine></package>",
            **{f"c {n}.xhtml": page.format(chapters[n]) for n in numbers},
        }
    )
