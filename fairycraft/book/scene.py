"""A page's plan: what its picture should show."""

from typing import Literal

from fairycraft.book.schema import Frozen

Feeling = Literal["calm", "happy", "sad", "afraid", "angry", "surprised", "sleepy"]
TimeOfDay = Literal["day", "sunrise", "sunset", "night"]
Weather = Literal["clear", "cloudy", "rain", "storm", "snow", "wind"]


class Scene(Frozen):
    """What one picture shows."""

    characters: tuple[str, ...] = ()  # names from the cast, the main one first
    action: str = ""  # a sentence that calls the characters by name: "Mia waves to Fox"
    feeling: Feeling = "calm"
    place: str = ""
    time: TimeOfDay = "day"
    weather: Weather = "clear"
    things: tuple[str, ...] = ()
