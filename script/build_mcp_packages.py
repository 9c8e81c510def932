"""Usage: python script/build_mcp_packages.py SOURCE TARGET

Installs the stdio MCP packages that SOURCE/packages.toml approves into TARGET, for the Python that runs this, and
records the digest of every file. bridge/src/mcp/stdio/packages.ts reads the result.
"""

import compileall
import hashlib
import importlib.metadata
import json
import os
import py_compile
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

PYTHON = Path(sys.base_prefix, "bin", "python3.14").resolve()
HOME = Path(sys.base_prefix).resolve()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def install(lock: Path, folder: Path) -> None:
    """Takes only wheels that the lock names by digest, so none of a package's code runs here."""
    if shutil.which("uv"):
        pip = ["uv", "pip", "install", "--link-mode=copy", f"--python={PYTHON}"]
    else:
        pip = [sys.executable, "-m", "pip", "install", "--no-compile", "--no-cache-dir"]
    exact = ["--only-binary=:all:", "--require-hashes", "--no-deps"]
    subprocess.run([*pip, "--quiet", *exact, f"--target={folder}", "-r", str(lock)], check=True)
    shutil.rmtree(folder / "bin", ignore_errors=True)
    (folder / ".lock").unlink(missing_ok=True)


def seal(folder: Path) -> bytes:
    """Lists every file as sha256sum does."""
    lines = []
    for path in sorted(folder.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
        if path.is_file():
            lines.append(f"{digest(path.read_bytes())}  {path.relative_to(folder)}\n")
    return "".join(lines).encode()


def build_revision(name: str, package: dict[str, Any], lock: Path, target: Path) -> dict[str, Any]:
    module, arguments = package["module"], package.get("arguments", [])
    # The same on every processor and in every build, so that an App update or a restore keeps what was approved.
    revision = digest(json.dumps([name, module, arguments, lock.read_text().split()]).encode())[:16]
    folder = target / revision
    install(lock, folder)
    installed = importlib.metadata.distributions(path=[str(folder)])
    versions = {each.name.lower().replace("_", "-"): each.version for each in installed}
    if name not in versions:
        sys.exit(f"{lock.name} does not hold a package called {name}.")
    (folder / "__main__.py").write_text(f"import runpy\n\nrunpy.run_module({module!r}, run_name='__main__')\n")
    # A worker cannot write bytecode, and would otherwise compile everything at each start.
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    compileall.compile_dir(folder, ddir="/package", quiet=2, invalidation_mode=unchecked)
    files = seal(folder)
    (target / f"{revision}.sha256").write_bytes(files)
    return {
        "revision": revision,
        "name": name,
        "version": versions.pop(name),
        "title": package["title"],
        "description": package["description"],
        "source": "PyPI",
        "homepage": package["homepage"],
        "module": module,
        "arguments": arguments,
        "dependencies": [f"{each} {version}" for each, version in sorted(versions.items())],
        "files_digest": digest(files),
    }


def main(source: Path, target: Path) -> None:
    if target.exists() and any(target.iterdir()) and not (target / "manifest.json").exists():
        sys.exit(f"{target} holds something else. Name another folder.")
    os.umask(0o022)
    draft = target.with_name(f"{target.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    packages = tomllib.loads((source / "packages.toml").read_text())
    revisions = [
        build_revision(name, package, source / lock, draft)
        for name, package in packages.items()
        for lock in package["locks"]
    ]
    python = {"home": str(HOME), "program": str(PYTHON.relative_to(HOME))}
    (draft / "manifest.json").write_text(json.dumps({"version": 1, "python": python, "revisions": revisions}, indent=2))
    shutil.rmtree(target, ignore_errors=True)
    shutil.move(draft, target)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
