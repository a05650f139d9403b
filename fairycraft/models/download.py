"""Installing and removing models. A model's folder appears only when it is complete.

The Hub's own client lists the files but does not fetch them: it discards an interrupted download
and leaves checksums unchecked.
"""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from queue import Empty, Queue
from threading import Event, Thread
from typing import TypeVar
from urllib.parse import urlsplit

import httpx2
from filelock import AcquireReturnProxy, FileLock, Timeout
from huggingface_hub import HfApi, RepoFile, get_session, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Model
from fairycraft.progress import Progress

Item = TypeVar("Item")

_CURES = {
    401: "Check its name in models.toml. If its maker asks you to sign in, run `hf auth login`.",
    404: "Check its name in models.toml.",
}


@dataclass(frozen=True)
class _RemoteFile:
    name: str
    url: str
    size: int | None
    sha256: str | None
    headers: dict[str, str]


def install(model: Model, progress: Progress) -> None:
    if model.path and not model.present:
        raise FairyCraftError(
            f"The model {model.id} is not at {model.path}. Correct its path in models.toml."
        )
    if model.present:
        return
    staging = _staging(model)
    with _await_turn(model, progress):
        if model.present:  # another process fetched it while this one waited
            return
        _download(model, staging, progress)
        if model.convert:
            from fairycraft.models.convert import convert_to_gguf

            progress.step(f"Preparing {model.name}")
            converted = staging / "converted"
            converted.mkdir(exist_ok=True)
            convert_to_gguf(staging, converted / "model.gguf")
            converted.rename(model.location)
            shutil.rmtree(staging)
        else:
            staging.rename(model.location)


def remove(model: Model) -> None:
    if model.path:
        raise FairyCraftError(
            f"{model.id} is your own copy at {model.path}, which FairyCraft never deletes. "
            "Remove its entry from your models.toml instead."
        )
    staging = _staging(model)
    if not (model.downloaded or staging.exists()):
        raise FairyCraftError(f"Nothing was downloaded for {model.id}. See `fairycraft models`.")
    try:
        with _lock(model).acquire(timeout=0):
            if model.downloaded:
                # Moved aside first, so that an interrupted removal leaves no half of a model.
                shutil.rmtree(staging, ignore_errors=True)
                model.location.rename(staging)
            shutil.rmtree(staging)
    except Timeout as error:
        raise FairyCraftError(f"{model.name} is being downloaded. Stop that first.") from error


def _staging(model: Model) -> Path:
    return model.location.parent / ".unfinished" / model.id


def _lock(model: Model) -> FileLock:
    return FileLock(f"{_staging(model)}.lock")


def _await_turn(model: Model, progress: Progress) -> AcquireReturnProxy[FileLock]:
    while True:
        with suppress(Timeout):
            return _lock(model).acquire(timeout=0.1)
        progress.step(f"Waiting for another download of {model.name}")


def _download(model: Model, staging: Path, progress: Progress) -> None:
    label = f"Downloading {model.name}"
    progress.step(label)
    try:
        files = _list_files(model, progress)
        total = sum(file.size or 0 for file in files) or model.size_gb * 1e9 or 1
        _require_room(model, total, staging)
        received: dict[str, int] = {}

        def report(name: str, size: int) -> None:
            received[name] = size
            progress.step(label, min(1, sum(received.values()) / total))

        for file in files:
            _fetch(file, staging / file.name, report, progress)
        for file in files:
            progress.step(f"Checking {model.name}")
            if not _is_whole(file, staging / file.name, progress):
                (staging / file.name).unlink()
                raise FairyCraftError(f"{file.name} arrived damaged and was discarded. Try again.")
    except (httpx2.HTTPStatusError, HfHubHTTPError) as error:
        status = error.response.status_code
        cure = _CURES.get(status, "Try another network, or point models.toml at your own copy.")
        raise FairyCraftError(
            f"The download of {model.name} was refused (HTTP {status}). {cure}"
        ) from error
    except (HFValidationError, httpx2.InvalidURL, httpx2.UnsupportedProtocol) as error:
        raise FairyCraftError(
            f"{model.repo or model.url} cannot be fetched. In models.toml, give [{model.id}] "
            'a `repo` such as "maker/name", or a `url` that starts with https://.'
        ) from error
    except (httpx2.HTTPError, OfflineModeIsEnabled) as error:
        raise FairyCraftError(
            f"The download of {model.name} could not finish: the connection failed. "
            "Try again when online; it resumes where it stopped."
        ) from error


def _require_room(model: Model, size: float, staging: Path) -> None:
    fetched = sum(file.stat().st_size for file in staging.rglob("*") if file.is_file())
    short = size - fetched - shutil.disk_usage(staging.parent).free
    if short > 0:
        raise FairyCraftError(
            f"There is no room for {model.name} in {model.location.parent}. "
            f"Free {short / 1e9 + 0.1:.1f} GB there, then try again."
        )


def _list_files(model: Model, progress: Progress) -> list[_RemoteFile]:
    if model.repo is None:
        url = str(model.url)
        return [_RemoteFile(PurePosixPath(urlsplit(url).path).name, url, None, model.sha256, {})]
    listed = [
        entry
        for entry in _stoppable(HfApi().list_repo_tree(model.repo, recursive=True), progress)
        if isinstance(entry, RepoFile)
    ]
    for pattern in model.files:
        if not any(fnmatchcase(entry.path, pattern) for entry in listed):
            raise FairyCraftError(
                f"{model.repo} has no file {pattern}. Correct [{model.id}] in models.toml."
            )
    return [
        _RemoteFile(
            entry.path,
            hf_hub_url(model.repo, entry.path),
            entry.size,
            entry.lfs.sha256 if entry.lfs else None,
            build_hf_headers(),
        )
        for entry in listed
        if any(fnmatchcase(entry.path, pattern) for pattern in model.files)
    ]


def _fetch(
    file: _RemoteFile, target: Path, report: Callable[[str, int], None], progress: Progress
) -> None:
    """Bring `target` up to full length."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("ab") as out:
        if out.tell() != file.size:
            for offset, chunk in _stoppable(_chunks(file, out.tell()), progress):
                if offset != out.tell():
                    out.seek(out.truncate(offset))
                out.write(chunk)
                report(file.name, out.tell())
        report(file.name, out.tell())


def _chunks(file: _RemoteFile, offset: int) -> Iterator[tuple[int, bytes]]:
    """Each with its place in the file. A server that cannot resume starts again from 0."""
    headers = file.headers | {"Range": f"bytes={offset}-", "Accept-Encoding": "identity"}
    request = get_session().stream(
        "GET", file.url, headers=headers, follow_redirects=True, timeout=60
    )
    with request as response:
        if response.status_code == httpx2.codes.RANGE_NOT_SATISFIABLE:
            return
        response.raise_for_status()
        if response.status_code != httpx2.codes.PARTIAL_CONTENT:
            offset = 0
        for chunk in response.iter_bytes():
            yield offset, chunk
            offset += len(chunk)


def _stoppable(items: Iterable[Item], progress: Progress) -> Iterator[Item]:
    """Read `items` in a thread, so that Stop need not wait for a server that has gone quiet."""
    arrived: Queue[Item | Exception | None] = Queue(16)
    abandoned = Event()

    def read() -> None:
        try:
            for item in items:
                arrived.put(item)
                if abandoned.is_set():
                    return
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    Thread(target=read, daemon=True).start()
    try:
        while (item := _next_from(arrived, progress)) is not None:
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        abandoned.set()
        while not arrived.empty():  # the reader may be waiting for room
            arrived.get()


def _next_from(queue: Queue[Item], progress: Progress) -> Item:
    while True:
        progress.check()
        with suppress(Empty):
            return queue.get(timeout=0.1)


def _is_whole(file: _RemoteFile, target: Path, progress: Progress) -> bool:
    if file.sha256 is None:
        return file.size in (None, target.stat().st_size)
    digest = hashlib.sha256()
    with target.open("rb") as stored:
        while chunk := stored.read(2**24):
            progress.check()
            digest.update(chunk)
    return digest.hexdigest() == file.sha256
