"""Playing the machine's samples as they come."""

import numpy as np
import pygame
from numpy.typing import NDArray

from gbaemu._base.timing import SAMPLE_RATE

# In samples. The head start rides out a late frame; a backlog past the limit is dropped, since
# the sound card's clock and the host's drift apart.
_HEAD_START = SAMPLE_RATE // 20
_BACKLOG_LIMIT = SAMPLE_RATE // 8


class Speaker:
    """Streams through a mixer channel, which holds one sound that plays and one that waits.

    Raises `pygame.error` if there is no sound device.
    """

    def __init__(self) -> None:
        pygame.mixer.init(SAMPLE_RATE, -16, 2, buffer=512, allowedchanges=0)
        self._channel = pygame.mixer.Channel(0)
        self._backlog = np.empty((0, 2), np.int16)

    def play(self, samples: NDArray[np.int16]) -> None:
        """Queue stereo samples behind those given before."""
        self._backlog = np.concatenate([self._backlog, samples])[-_BACKLOG_LIMIT:]
        if not self._channel.get_busy():
            if len(self._backlog) >= _HEAD_START:
                self._channel.play(self._take())
        elif self._channel.get_queue() is None and len(self._backlog):
            self._channel.queue(self._take())

    def _take(self) -> pygame.mixer.Sound:
        sound = pygame.mixer.Sound(buffer=self._backlog.tobytes())
        self._backlog = self._backlog[:0]
        return sound
