"""The licence of everything in an export that is not the game's."""

import re
import shutil
import subprocess
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution
from pathlib import Path

FOLDER = "third-party-licences"
_NOTICE = re.compile(r"(licen[cs]e|copying|notice|copyright|ofl)", re.IGNORECASE)


def write_licences(folder: Path, distributions: Iterable[str], system: Iterable[Path]) -> list[str]:
    """Returns the names of those for which no text was found."""
    python = Path(sysconfig.get_path("stdlib"), "LICENSE.txt")
    entries = [(f"python-{sysconfig.get_python_version()}", "PSF-2.0", [python])]
    loader, _, texts = _of_distribution(distribution("pyinstaller"))
    entries.append((loader, "its loader: GPL-2.0-or-later, with an exception for any use", texts))
    entries += map(_of_distribution, map(distribution, sorted({*distributions} - {"pyinstaller"})))
    entries += _of_system(sorted(system))
    lines, lacking = [], []
    for name, terms, files in entries:
        (folder / name).mkdir(parents=True)
        for file in (found := [file for file in files if file.is_file()]):
            is_taken = (folder / name / file.name).exists()
            shutil.copyfile(file, folder / name / "-".join(file.parts[-5 if is_taken else -1 :]))
        if not found:
            (folder / name).rmdir()
            lacking.append(name)
        lines.append(
            f"{name}: {terms or 'see its folder'}" if found else f"{name}: {terms} (no text)"
        )
    (folder / "index.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return lacking


def _of_distribution(found: Distribution) -> tuple[str, str, list[Path]]:
    about = found.metadata
    kinds = (each for each in about.get_all("Classifier", []) if each.startswith("License ::"))
    stated = about.get_all("License-Expression") or [each.split(":: ")[-1] for each in kinds]
    terms = ", ".join(stated or about.get_all("License", [])).partition("\n")[0]
    files = [
        Path(str(file.locate()))
        for file in found.files or ()
        if any(map(_NOTICE.match, file.parts)) and file.suffix not in (".py", ".pyc")
    ]
    return f"{found.name}-{found.version}", terms, files


def _of_system(libraries: list[Path]) -> Iterator[tuple[str, str, list[Path]]]:
    """Only Debian's family says where these are. It reads every package's list for each call."""
    said = ""
    if libraries and shutil.which("dpkg-query"):
        patterns = [f"*/{library.parent.name}/{library.name}" for library in libraries]
        asked = ["dpkg-query", "--search", *patterns]
        said = subprocess.run(asked, capture_output=True, text=True).stdout
    owners = {Path(line).name: line.partition(":")[0] for line in said.splitlines()}
    for library in libraries:
        yield library.name, "", [Path("/usr/share/doc", owners.get(library.name, ""), "copyright")]
