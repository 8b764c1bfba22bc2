"""One row of --json, and how it is judged."""

from dataclasses import dataclass
from math import inf

NAME_WIDTH = 34
ODD_SHARE = 0.7
AT_THE_LIMIT = 0.95
FILE_TARGETS = {"vips": 1.0, "ImageMagick": 2.0}
WITH_ALPHA = 1.5  # times the time of the same picture without

# Times the peer's speed, and the share of the limit's.
Targets = tuple[float, float]


class WrongResultError(Exception):
    pass


@dataclass(frozen=True)
class Result:
    name: str
    device: str
    hardware: str
    ms: float
    peer: str | None
    peer_ms: float | None
    limit_ms: float

    @property
    def share(self) -> float:
        return self.limit_ms / self.ms

    @property
    def ratio(self) -> float:
        return inf if self.peer_ms is None else self.peer_ms / self.ms

    def scaled(self, targets: Targets) -> Targets:
        if self.name.endswith(".1t"):
            return min(targets[0], 1), 0
        scale = ODD_SHARE if self.name.endswith(".odd") else 1
        return scale * targets[0], scale * targets[1]

    def meets(self, targets: Targets | None) -> bool | None:
        """Nothing where no target applies."""
        if not targets or (targets[0] and not self.peer):
            return None
        ratio, share = self.scaled(targets)
        if not ratio and not share:
            return None
        return self.share >= AT_THE_LIMIT or (self.ratio >= ratio and self.share >= share)
