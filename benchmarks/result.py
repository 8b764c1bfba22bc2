"""One row of --json."""

from dataclasses import dataclass

NAME_WIDTH = 30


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
