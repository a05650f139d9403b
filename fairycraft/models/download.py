"""Installing and removing models. A model's folder appears only when it is complete.

The Hub's own client lists the files, and retries that by itself, but does not fetch them: it
discards an interrupted download and leaves checksums unchecked.
"""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import httpx2
from filelock import AcquireReturnProxy, FileLock, Timeout
from huggingface_hub import HfApi, RepoFile, constants, get_session, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from fairycraft.errors import FairyCraftError
from fairycraft.models.catalogue import Model
from fairycraft.models.waiting import stoppable
from fairycraft.paths import rename
from fairycraft.progress import Progress

_CURES = {
    401: "Check its name in models.toml. If its maker asks you to sign in, run `hf auth login`.",
    404: "Check its name in models.toml.",
}
_BUSY = {408, 429, 500, 502, 503, 504}
_PAUSES = (1, 2, 4, 8, 16, 30)  # seconds before each further try that has brought nothing
_LONGEST_PAUSE = 300
_FIRST_CONTACT_SECONDS = 5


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
            rename(converted, model.location)
            shutil.rmtree(staging)
        else:
            rename(staging, model.location)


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
                rename(model.location, staging)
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
    _require_known_proxy()
    try:
        _require_network(model, progress)
        files = _list_files(model, progress)
        total = sum(file.size or 0 for file in files) or model.size_gb * 1e9 or 1
        _require_room(model, total, staging)
        received: dict[str, int] = {}

        def report(name: str, size: int) -> None:
            received[name] = size
            progress.step(label, min(1, sum(received.values()) / total))

        for file in files:
            _fetch_with_retries(file, staging / file.name, report, progress)
        for file in files:
            progress.step(f"Checking {model.name}")
            if not _is_whole(file, staging / file.name, progress):
                (staging / file.name).unlink()
                raise FairyCraftError(f"{file.name} arrived damaged and was discarded. Try again.")
    except (httpx2.HTTPStatusError, HfHubHTTPError) as error:
        raise FairyCraftError(_refusal(model, error.response)) from error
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


def _refusal(model: Model, response: httpx2.Response) -> str:
    status = response.status_code
    if response.headers.get("X-Error-Code") == "GatedRepo":
        return (
            f"The maker of {model.name} asks you to agree to its terms first. Do so at "
            f"https://huggingface.co/{model.repo}, run `hf auth login`, then try again."
        )
    if status in _BUSY:
        return (
            f"The host of {model.name} is too busy (HTTP {status}). "
            "Try again in a few minutes; the download resumes where it stopped."
        )
    cure = _CURES.get(status, "Try another network, or point models.toml at your own copy.")
    return f"The download of {model.name} was refused (HTTP {status}). {cure}"


def _require_known_proxy() -> None:
    try:
        get_session()
    except (ValueError, httpx2.InvalidURL):  # its message may hold the proxy's password
        raise FairyCraftError(
            "This computer's proxy setting cannot be used. In ALL_PROXY, HTTPS_PROXY and "
            "HTTP_PROXY, give an address that starts with http://, https:// or socks5://."
        ) from None


def _require_network(model: Model, progress: Progress) -> None:
    """An unknown name or a refused connection fails now, not after the retries for a busy host."""

    def answer() -> Iterator[httpx2.Response]:
        url = constants.ENDPOINT if model.repo else str(model.url)
        yield get_session().head(url, follow_redirects=False, timeout=_FIRST_CONTACT_SECONDS)

    try:
        list(stoppable(answer(), progress))
    except httpx2.TransportError as error:
        if isinstance(error, httpx2.ConnectError):
            raise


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
    revision, listed = _listing(model, model.repo, progress)
    for pattern in model.files:
        if not any(fnmatchcase(entry.path, pattern) for entry in listed):
            raise FairyCraftError(
                f"{model.repo} has no file {pattern}. Correct [{model.id}] in models.toml."
            )
    return [
        _RemoteFile(
            entry.path,
            hf_hub_url(model.repo, entry.path, revision=revision),
            entry.size,
            entry.lfs.sha256 if entry.lfs else None,
            build_hf_headers(),
        )
        for entry in listed
    ]


def _listing(model: Model, repo: str, progress: Progress) -> tuple[str, list[RepoFile]]:
    """The pinned revision's files. A mirror may have only main, which must have those weights."""

    def files_at(revision: str) -> list[RepoFile]:
        entries = HfApi().list_repo_tree(repo, recursive=True, revision=revision)
        return [entry for entry in stoppable(entries, progress) if isinstance(entry, RepoFile)]

    try:
        listed = files_at(revision := model.revision)
    except HfHubHTTPError as error:
        if error.response.status_code not in (403, 404) or not model.sha256:
            raise
        listed = files_at(revision := "main")
    wanted = [one for one in listed if any(fnmatchcase(one.path, name) for name in model.files)]
    if model.sha256 and all(not one.lfs or one.lfs.sha256 != model.sha256 for one in wanted):
        raise FairyCraftError(
            f"The weights in {repo} are not those that [{model.id}] in models.toml expects, so "
            "they were not fetched. Update FairyCraft, or correct that entry's `sha256`."
        )
    return revision, wanted


def _fetch_with_retries(
    file: _RemoteFile, target: Path, report: Callable[[str, int], None], progress: Progress
) -> None:
    """Goes on for as long as the tries bring the file further."""
    pauses, furthest = iter(_PAUSES), 0
    while True:
        try:
            return _fetch(file, target, report, progress)
        except (httpx2.TransportError, httpx2.HTTPStatusError) as error:
            if (size := target.stat().st_size) > furthest:
                pauses, furthest = iter(_PAUSES), size
            if (pause := _pause_after(error, next(pauses, None))) is None:
                raise
        progress.step(f"The download was interrupted. Trying again in {pause} s", progress.fraction)
        progress.stop.wait(pause)


def _pause_after(error: httpx2.HTTPError, usual: int | None) -> int | None:
    """None if another try is of no use."""
    if usual is None or isinstance(error, httpx2.UnsupportedProtocol):
        return None
    if not isinstance(error, httpx2.HTTPStatusError):
        return usual
    asked = error.response.headers.get("Retry-After", "")
    pause = max(usual, int(asked) if asked.isdecimal() else 0)
    return pause if error.response.status_code in _BUSY and pause <= _LONGEST_PAUSE else None


def _fetch(
    file: _RemoteFile, target: Path, report: Callable[[str, int], None], progress: Progress
) -> None:
    """Bring `target` up to full length."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("ab") as out:
        if out.tell() != file.size:
            for offset, chunk in stoppable(_chunks(file, out.tell()), progress):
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


def _is_whole(file: _RemoteFile, target: Path, progress: Progress) -> bool:
    if file.sha256 is None:
        return file.size in (None, target.stat().st_size)
    digest = hashlib.sha256()
    with target.open("rb") as stored:
        while chunk := stored.read(2**24):
            progress.check()
            digest.update(chunk)
    return digest.hexdigest() == file.sha256
