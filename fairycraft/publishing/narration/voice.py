"""A Piper voice. Piper is under the GPL, so it is an extra and is imported only here."""

import json
from collections.abc import Sequence
from hashlib import sha256
from importlib.util import find_spec
from itertools import accumulate, pairwise
from pathlib import Path
from textwrap import wrap

import numpy as np
import soundfile

from fairycraft.book.contents import SPOKEN
from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Model
from fairycraft.progress import Progress
from fairycraft.publishing.narration.audio import Samples, Sound, silence, to_mp3

_BEFORE, _AFTER = 0.1, 0.35  # seconds of silence around a sentence
_LENGTH_SCALE = 1.25  # slower than the voices' own pace, for a child
_MOST_LETTERS = 400  # at once; memory grows with the square of the length


def require_engine() -> None:
    if not find_spec("piper"):
        raise FairyCraftError(
            'The computer\'s voices need an extra package. Run pip install -e ".[voice]" '
            "in FairyCraft's folder, or record the pages in the app."
        )


class Voice:
    def __init__(self, model: Model) -> None:
        import onnxruntime
        from piper import PiperConfig, PiperVoice, SynthesisConfig

        onnxruntime.disable_telemetry_events()  # for Windows builds that ignore the environment
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        weights = model.weights("*.onnx")
        try:
            config = PiperConfig.from_dict(json.loads(Path(f"{weights}.json").read_bytes()))
            session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise FairyCraftError(
                f"{weights} is no Piper voice, or its .onnx.json is not beside it. "
                f"Correct [{model.id}] in models.toml, or remove it and fetch it again."
            ) from error
        if config.phoneme_type not in ("espeak", "text"):  # others fetch files of their own
            raise FairyCraftError(f"{model.name} does not use eSpeak. Choose a voice that does.")
        self._piper = PiperVoice(session, config)
        self._settings = SynthesisConfig(
            length_scale=float(model.settings.get("length_scale", _LENGTH_SCALE))
        )

    def speak(self, sentences: Sequence[str], progress: Progress) -> bytes:
        """An MP3 whose comment holds the sentences' times."""
        rate = self._piper.config.sample_rate
        spoken = [self._sentence(sentence, rate, progress) for sentence in sentences]
        times = [round(at / rate, 3) for at in accumulate(map(len, spoken), initial=0)]
        return to_mp3([Sound(np.concatenate(spoken), rate).levelled()], rate, json.dumps(times))

    def _sentence(self, sentence: str, rate: int, progress: Progress) -> Samples:
        parts = [silence(_BEFORE, rate)]
        for text in wrap(sentence, _MOST_LETTERS):
            for chunk in self._piper.synthesize(text, self._settings):
                progress.check()
                parts += [chunk.audio_float_array, silence(_BEFORE, rate)]
        return np.concatenate([*parts, silence(_AFTER - _BEFORE, rate)])


def speech_name(model: Model, sentences: Sequence[str]) -> str:
    """A file name that changes with anything that would change the sound."""
    made_from = json.dumps([model.id, model.sha256, model.settings, sentences])
    return f"{SPOKEN}{sha256(made_from.encode()).hexdigest()[:16]}.mp3"


def times_in(speech: Path, sentences: int) -> list[float] | None:
    """None if the file is missing or damaged."""
    try:
        with speech.open("rb") as content, soundfile.SoundFile(content) as sound:
            times = list(map(float, json.loads(sound.comment)))
            seconds = sound.frames / sound.samplerate
    except (OSError, soundfile.SoundFileError, ValueError, TypeError):
        return None
    is_in_order = all(one < other for one, other in pairwise([-0.001, *times, seconds + 0.01]))
    return times if is_in_order and len(times) == sentences + 1 else None
