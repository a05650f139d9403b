"""From manuscript to storyboard: page breaks, cast and plans, and pictures out of place."""

import json

from fairycraft.studio.environment import settle_environment

settle_environment()

import consistency
import page_breaks
import plans
from tables import print_table


def main() -> None:
    breaks, scenes, pictures = page_breaks.measure(), plans.measure(), consistency.measure()
    page_breaks.print_figures(breaks)
    print_table("Plans", scenes)
    print_table(
        "Hits on mixed sets",
        {
            trial: {measure: rates["hits"] for measure, rates in row.items()}
            for trial, row in pictures["flagging"].items()
        },
    )
    print(json.dumps({"page_breaks": breaks, "plans": scenes, "consistency": pictures}))


if __name__ == "__main__":
    main()
