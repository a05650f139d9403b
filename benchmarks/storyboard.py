"""From manuscript to storyboard: page breaks, cast and plans, and pictures out of place."""

import json

from fairycraft.studio.environment import settle_environment

settle_environment()

import cast
import consistency
import page_breaks
from tables import print_table


def main() -> None:
    breaks, people, pictures = page_breaks.measure(), cast.measure(), consistency.measure()
    page_breaks.print_figures(breaks)
    cast.print_figures(people)
    print_table(
        "Hits on mixed sets",
        {
            trial: {measure: rates["hits"] for measure, rates in row.items()}
            for trial, row in pictures["flagging"].items()
        },
    )
    print(json.dumps({"page_breaks": breaks, "cast": people, "consistency": pictures}))


if __name__ == "__main__":
    main()
