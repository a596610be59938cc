"""Updates an install file by file, where packing it again would change nothing else."""

import csv
import filecmp
import io
import shutil
from pathlib import Path

from tvmwheel.build.job import Job
from tvmwheel.build.pack import metadata
from tvmwheel.system import files

MARK = "tvmwheel-outline"
"""A file in the install's metadata, with the outline that it was packed from."""


def outline(job: Job) -> str:
    """A hash of all that packing reads, but for the contents of the files in site-packages."""
    root, staged = job.workspace.root, job.workspace.staged
    modes = sorted((name, status.st_mode) for name, status in files.walk(staged))
    read = [
        *metadata.project_files(job.workspace),
        *(staged / name for name, _ in modes if not name.startswith("platlib/")),
    ]
    return files.sha256_text(root, modes, *read, *map(files.sha256_file, read))


def in_place(job: Job, site: Path, wanted: str) -> bool:
    """Returns whether `site` has a whole install with that outline, which is now up to date."""
    marks = (each for each in site.glob(f"*.dist-info/{MARK}") if each.read_text() == wanted)
    if not (mark := next(marks, None)) or not (record := mark.with_name("RECORD")).is_file():
        return False
    rows = list(csv.reader(io.StringIO(record.read_text("utf-8"))))
    if not all((site / name).is_file() for name, *_ in rows):
        return False
    staged = job.workspace.staged / "platlib"
    packed = {name for name, *_ in rows} & {name for name, _ in files.walk(staged)}
    changed = {name for name in packed if not filecmp.cmp(staged / name, site / name, False)}
    text = io.StringIO()
    csv.writer(text).writerows([row[0], "", ""] if row[0] in changed else row for row in rows)
    files.write(record, text.getvalue())  # a row may go without its hash and size
    for name in changed:
        files.remove(site / name)  # a running process keeps the library that it has mapped
        shutil.move(staged / name, site / name)
    return True
