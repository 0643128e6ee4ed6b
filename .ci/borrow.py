"""Link into a folder the installed packages that a wheel asks for, and no others: borrow.py WHEEL FOLDER [EXTRA…]

It saves downloading a gigabyte again, and still shows a dependency that the wheel fails to declare.
"""

import sys
import zipfile
from importlib.metadata import PathDistribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

wheel, folder, *extras = sys.argv[1:]
(info,) = (entry for entry in zipfile.Path(wheel).iterdir() if entry.name.endswith(".dist-info"))
waiting, seen = [(PathDistribution(info), extra) for extra in ("", *extras)], set()
Path(folder).mkdir()
while waiting:
    asking, extra = waiting.pop()
    for wanted in map(Requirement, asking.requires or []):
        if wanted.marker and not wanted.marker.evaluate({"extra": extra}):
            continue
        found = distribution(wanted.name)
        if not wanted.specifier.contains(found.version, prereleases=True):
            sys.exit(f"{asking.name} asks for {wanted}, but {found.version} is installed.")
        new = {(found.name, each) for each in ("", *wanted.extras)} - seen
        seen |= new
        waiting += [(found, each) for _, each in new]
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"} if new else ():
            if not (link := Path(folder) / top).is_symlink():
                link.symlink_to(found.locate_file(top))
