"""Tells when nothing in the room has changed, so that the draft need not run. That is most of a battery's day."""

import numpy as np

from sylcap.features import BANDS, Floats

_GROUPS, _ROWS = 8, 8  # sound is averaged over this many groups of bands, and this many log-mel rows
_RISE = 0.35  # bels over the room's usual sound. Steady noise seldom strays so far, and speech as loud as it does.
_FOLLOWING = 0.1  # how much of each chunk goes into that usual sound
_PATIENCE = 6  # chunks with neither speech nor a rise, before any is skipped


class Quiet:
    def __init__(self) -> None:
        self._room: Floats | None = None
        self._calm = 0

    def wake(self) -> None:
        self._calm = 0

    def goes_on(self, mel: Floats) -> bool:
        """Takes each chunk in turn."""
        if not len(mel) or len(mel) % _ROWS:
            return False
        sound = mel.reshape(-1, _ROWS, _GROUPS, BANDS // _GROUPS).mean(axis=(1, 3))
        mean = sound.mean(axis=0)
        room = mean if self._room is None else self._room
        self._calm = 0 if (sound - room).max() > _RISE else self._calm + 1
        # It falls at once, so that a quiet voice just after a loud noise is still a rise.
        self._room = np.minimum(room + _FOLLOWING * (mean - room), mean + _RISE / 4)
        return self._calm > _PATIENCE
