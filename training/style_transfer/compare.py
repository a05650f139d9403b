"""Shows pictures as they are, through the watercolour filter, and in each illustrator's style."""

import argparse
from pathlib import Path
from typing import get_args

from PIL import Image, ImageDraw, ImageOps

from fairycraft.painting.finish import finish
from fairycraft.painting.style_transfer import Illustrator
from fairycraft.painting.styles import style_of

SIDE, HEADING = 256, 26


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("pictures", type=Path, nargs="+")
    options = parser.parse_args()
    styles = [style_of(name) for name in ("watercolour", *get_args(Illustrator))]
    size = SIDE * (1 + len(styles)), HEADING + SIDE * len(options.pictures)
    sheet = Image.new("RGB", size, "white")
    for column, name in enumerate(["Original", *(style.name for style in styles)]):
        ImageDraw.Draw(sheet).text((column * SIDE + 6, 4), name, "black", font_size=16)
    for row, file in enumerate(options.pictures):
        picture = ImageOps.fit(Image.open(file).convert("RGB"), (4 * SIDE, 4 * SIDE))
        for column, one in enumerate([picture, *(finish(picture, style, 1) for style in styles)]):
            sheet.paste(one.reduce(4), (column * SIDE, HEADING + row * SIDE))
    sheet.save(options.output, quality=85)


if __name__ == "__main__":
    main()
