"""Stand-ins for a person reading aloud."""

import numpy as np
import soundfile

RATE = 44100


def reading(*seconds):
    """Tones and pauses in turn, over a little noise."""
    parts = [
        np.sin(np.arange(round(length * RATE)) * 0.04) * 0.3 * (index % 2 == 0)
        for index, length in enumerate(seconds)
    ]
    tones = np.concatenate(parts)
    return (tones + np.random.default_rng(0).normal(0, 0.002, len(tones))).astype("float32")


def write_reading(file, *seconds):
    soundfile.write(file, reading(*seconds), RATE)
    return file
