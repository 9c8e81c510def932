"""Archive folders as the Supervisor does, and print the names in the archive."""

import io
import json
import sys
import tarfile
from pathlib import Path, PurePath

from securetar import atomic_contents_add

job = json.loads(sys.argv[1])


def is_excluded(item: PurePath) -> bool:
    """Match each pattern against the end of the full path."""
    path = PurePath("/data", job["slug"], item)
    return any(path.match(pattern) for pattern in job["excludes"])


for _ in range(job["times"]):
    with tarfile.open(fileobj=io.BytesIO(), mode="w") as archive:
        for name, folder in job["folders"]:
            atomic_contents_add(archive, Path(folder), is_excluded, name)
        names = archive.getnames()
json.dump(names, sys.stdout)
