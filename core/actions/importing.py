"""Bringing data in. Each action queues a job and returns its id."""

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import IO

from pydantic import TypeAdapter

from rigwatch.core.actions.lookup import find_or_create_dataset, named
from rigwatch.core.actions.site import Actor
from rigwatch.core.errors import InputError
from rigwatch.core.ingest.formats import READERS, is_readable
from rigwatch.core.ingest.reader import ReadOptions
from rigwatch.core.ingest.staging import column_names, likely_cycle_column
from rigwatch.core.jobs.importing import ImportRequest
from rigwatch.core.jobs.intake import natural_order
from rigwatch.core.jobs.kinds import Kind
from rigwatch.core.simulation.demo import DEMO_RIGS, DEMO_TARGET_HOURS
from rigwatch.core.words import OnClash
from rigwatch.db import jobs

Upload = tuple[str, IO[bytes]]
"""A file's name and content."""

FILE_ENDINGS = tuple(READERS)


def import_files(
    actor: Actor,
    name: str,
    paths: list[Path],
    options: ReadOptions | None = None,
    inputs: tuple[str, ...] = (),
    on_clash: OnClash | None = None,
) -> int:
    """Import files, or the files in folders, that lie on the site's own machine."""
    files = {str(path): shown for path, shown in _expand(paths).items()}
    return _queue(actor, name, ImportRequest(files, options or ReadOptions(), inputs, on_clash))


def import_uploads(
    actor: Actor,
    name: str,
    uploads: Sequence[Upload],
    options: ReadOptions | None = None,
    on_clash: OnClash | None = None,
) -> int:
    repeated = [own for own, count in Counter(own for own, _ in uploads).items() if count > 1]
    if repeated:
        raise InputError(f"Two of the files are called {repeated[0]}; rename or remove one.")
    with _saved(actor, uploads) as (folder, files):
        request = ImportRequest(files, options or ReadOptions(), on_clash=on_clash)
        return _queue(actor, name, replace(request, upload_folder=folder.name))


def preview_columns(actor: Actor, upload: Upload) -> tuple[list[str], str | None]:
    """A file's column names, and the one that seems to number cycles. Stores nothing."""
    with _saved(actor, [upload]) as (folder, files):
        names = column_names(Path(next(iter(files))))
        shutil.rmtree(folder, ignore_errors=True)
    return names, likely_cycle_column(names)


def build_demo(actor: Actor) -> list[int]:
    """Add the simulated rigs, or finish those that are there."""
    queued = []
    with actor.site.database.write() as session:
        for name in DEMO_RIGS:
            dataset = named(session, actor, name)
            if dataset is None:
                dataset = find_or_create_dataset(session, actor, name)
                dataset.simulated, dataset.target_hours = True, DEMO_TARGET_HOURS
            if dataset.simulated:
                queued.append(jobs.enqueue(session, Kind.SIMULATE, dataset, actor.name, {}).id)
    actor.site.scheduler.wake()
    return queued


def _queue(actor: Actor, name: str, request: ImportRequest) -> int:
    if not request.files:
        raise InputError("There are no files to import.")
    ordered = dict(sorted(request.files.items(), key=lambda item: natural_order(item[1])))
    arguments = TypeAdapter(ImportRequest).dump_python(replace(request, files=ordered), mode="json")
    with actor.site.database.write() as session:
        dataset = find_or_create_dataset(session, actor, name)
        if dataset.simulated:
            raise InputError(f"{dataset.name} is simulated; give your own data another name.")
        job = jobs.enqueue(session, Kind.IMPORT, dataset, actor.name, arguments)
    actor.site.scheduler.wake()
    return job.id


def _expand(paths: Sequence[Path]) -> dict[Path, str]:
    """Each file, with a name that tells it from the others."""
    files: dict[Path, str] = {}
    for path in (Path(given).absolute() for given in paths):
        if path.is_dir():
            found = {file: file.relative_to(path) for file in path.rglob("*") if is_readable(file)}
            found = {file: own for file, own in found.items() if file.is_file() and _is_data(own)}
            if not found:
                raise InputError(f"{path} holds no {', '.join(READERS)} files.")
            files |= {
                file.parent.resolve() / file.name: own.as_posix() for file, own in found.items()
            }
        elif path.exists():
            files[path.parent.resolve() / path.name] = path.name
        else:
            raise InputError(f"{path} does not exist.")
    if len(set(files.values())) < len(files):
        common = os.path.commonpath(list(files))
        return {file: file.relative_to(common).as_posix() for file in files}
    return files


def _is_data(relative: Path) -> bool:
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in relative.parts)
    return not hidden and not relative.name.lower().startswith("readme")


@contextmanager
def _saved(actor: Actor, uploads: Sequence[Upload]) -> Iterator[tuple[Path, dict[str, str]]]:
    """The uploads on disk, removed again on an error. Their names never become paths."""
    actor.site.home.uploads.mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=actor.site.home.uploads))
    try:
        files = {}
        for at, (name, content) in enumerate(uploads):
            ending = next((end for end in READERS if name.lower().endswith(end)), "")
            content.seek(0)
            with (folder / f"{at}{ending}").open("wb") as file:
                shutil.copyfileobj(content, file)
            files[file.name] = PureWindowsPath(name).name
        yield folder, files
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
