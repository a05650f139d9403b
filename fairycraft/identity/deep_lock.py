"""The deep lock: a token from textual inversion, kept in the book's folder."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save

from fairycraft.book.character import Character
from fairycraft.book.folder import BookFolder
from fairycraft.book.images import read_image
from fairycraft.errors import FairyCraftError
from fairycraft.painting.latents import LatentPainter, Token
from fairycraft.progress import Progress


def learn(
    character: Character, painter: LatentPainter, folder: BookFolder, seed: int, progress: Progress
) -> Character:
    """`character` with a token for this painter. Nothing is saved unless learning ends."""
    if not (lock := character.lock):
        raise FairyCraftError(f"{character.name} has no photos yet. Lock the character first.")
    portraits = [read_image(folder.portrait(name)) for name in lock.portraits]
    token = painter.learn_token(character, portraits, seed, progress)
    progress.check()
    file = folder.add_token(save({f"encoder_{n}": part for n, part in enumerate(token)}))
    return character.but(lock=lock.but(learned=lock.learned | {painter.id: file}))


def read_token(file: Path) -> Token:
    try:
        stored = load(file.read_bytes())
        return [stored[f"encoder_{number}"] for number in range(max(1, len(stored)))]
    except (OSError, SafetensorError, KeyError) as error:
        raise FairyCraftError(
            f"The learned likeness {file} is missing or damaged. Lock the character deeply again."
        ) from error
