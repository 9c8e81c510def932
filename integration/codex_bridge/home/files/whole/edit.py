"""One file's change. It leaves sealed, so the Bridge can ask for no write but one that was allowed, or its reverse."""

import json
import zlib
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from cryptography.fernet import Fernet, InvalidToken

from ...access import HomeRefusalError
from ...policy.paths import writable
from ..edit import Side, Standing, opposite
from .disk import Version, version_of
from .lines import hunks, lines_of
from .merge import carried_over


@dataclass(frozen=True, slots=True)
class FileEdit:
    """Stored by the Bridge, so a new field needs a default."""

    before: Version
    after: Version
    # As the policy found them when the person was asked.
    domains: list[str] = field(default_factory=list)
    platforms: list[str] = field(default_factory=list)
    addresses: list[str] = field(default_factory=list)
    # Tells it from another with the same content.
    id: str = ""

    @property
    def path(self) -> str:
        return self.before.file

    def side(self, side: Side) -> Version:
        return self.before if side == "before" else self.after

    def sealed(self, seal: Fernet) -> str:
        return seal.encrypt(zlib.compress(json.dumps(asdict(self)).encode())).decode()

    @classmethod
    def opened(cls, seal: Fernet, sealed: str) -> Self:
        try:
            fields: dict[str, Any] = json.loads(zlib.decompress(seal.decrypt(sealed.encode())))
        except InvalidToken:
            raise HomeRefusalError("stale", "This change was not prepared by this Home Assistant.") from None
        return cls(Version(**fields.pop("before")), Version(**fields.pop("after")), **fields)

    def present(self, root: Path) -> Version:
        """This blocks."""
        writable(root, self.path)
        return version_of(root, self.path)

    def standing(self, now: Version, expected: Side) -> tuple[Standing, Version]:
        """Return which side the file is on, and what it would be on the other. Edits elsewhere in it stay."""
        sides = (expected, opposite(expected))
        for side in sides:
            if now.content == self.side(side).content:
                return side, self.side(opposite(side))
        found = []
        for side in sides:
            base, goal = self.side(side).content, self.side(opposite(side)).content
            if base is None or goal is None or now.content is None:
                continue
            if (merged := carried_over(self.path, base, goal, now.content)) is not None:
                distance = len(hunks(lines_of(base), lines_of(now.content)))
                found.append((distance, side, replace(now, content=merged)))
        return min(found, key=lambda each: each[0])[1:] if found else ("changed", now)
