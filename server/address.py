"""How a command finds the site that is running on its home."""

import json
import os
from dataclasses import asdict, dataclass

from rigwatch.core.home import Home


@dataclass(frozen=True)
class Address:
    url: str
    token: str

    def publish(self, home: Home) -> None:
        unfinished = home.address.with_suffix(".part")
        unfinished.unlink(missing_ok=True)
        with open(unfinished, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            json.dump(asdict(self), file)
        unfinished.replace(home.address)

    @classmethod
    def read(cls, home: Home) -> "Address | None":
        try:
            return cls(**json.loads(home.address.read_text()))
        except FileNotFoundError:
            return None
