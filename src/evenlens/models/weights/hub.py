"""Models on the Hugging Face Hub. One that is already on this machine is used as it is, with no request made."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from tqdm import tqdm

from evenlens.errors import InputError
from evenlens.models.quiet import quiet
from evenlens.progress import progress

_SETTINGS = (".json", ".txt", ".model", ".jinja")  # configuration, vocabularies and chat templates; never code
_FOLDER_HINT = "or give --model the folder that holds the model"


def local_snapshot(repo: str, revision: str | None) -> Path | None:
    """The folder of whatever part of this revision was downloaded before. Its name is the commit."""
    home = _cache_folder(repo)
    pointer = home / "refs" / (revision or "main")
    commit = pointer.read_text().strip() if pointer.is_file() else revision
    return home / "snapshots" / commit if commit and (home / "snapshots" / commit).is_dir() else None


def download_settings(repo: str, revision: str | None, subfolder: str = "") -> Path:
    """The small files alone, so that a model of the wrong kind is refused before its weights are fetched."""
    with _explained(repo):
        from huggingface_hub import model_info

        # Not snapshot_download: it also asks for the repository's tree, which some mirrors of the hub don't serve.
        commit = revision or "main"
        for sibling in model_info(repo, revision=revision).siblings or []:
            file = PurePosixPath(sibling.rfilename)
            if file.suffix in _SETTINGS and file.parent == PurePosixPath(subfolder):
                saved = _download(repo, str(file), commit)
                commit = saved.parts[-len(file.parts) - 1]  # the rest come from this commit, even if the branch moves
    return _cache_folder(repo) / "snapshots" / commit


def download_first(repo: str, commit: str, choices: Sequence[Sequence[str]]) -> None:
    """Fetch the first of these sets of files that the repository has."""
    with _explained(repo):
        from huggingface_hub.errors import RemoteEntryNotFoundError

        for files in choices:
            try:
                for file in files:
                    _download(repo, file, commit)
            except RemoteEntryNotFoundError:
                continue
            return


def _download(repo: str, file: str, revision: str) -> Path:
    from huggingface_hub import hf_hub_download

    with progress(f"Downloading {file}", unit="bytes") as step:

        class Relay(tqdm):
            """Draws nothing, and passes its count on. The hub may make two for one file."""

            def __init__(self, *arguments: Any, **options: Any) -> None:
                super().__init__(*arguments, **options | {"disable": True})

            def update(self, n: float | None = 1) -> None:
                self.n: int = self.n + int(n or 0)
                step.done, step.total = max(step.done, self.n), step.total or self.total

        return Path(hf_hub_download(repo, file, revision=revision, tqdm_class=Relay))


def _cache_folder(repo: str) -> Path:
    with quiet():
        from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE, "--".join(["models", *repo.split("/")]))


@contextmanager
def _explained(repo: str) -> Iterator[None]:
    with progress(f"Asking the Hugging Face Hub for {repo}"), quiet():
        from huggingface_hub import errors

        try:
            yield
        except errors.GatedRepoError as error:
            raise InputError(f"The model {repo} is gated. Accept its terms on the hub and set HF_TOKEN.") from error
        except errors.RevisionNotFoundError as error:
            raise InputError(f"The model {repo} has no such revision. Check what follows the @.") from error
        except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
            raise InputError(
                f"Can't load the model {repo}: there is no such folder, and no such model on the Hugging Face Hub. "
                "Check the name, and set HF_TOKEN if the model is private."
            ) from error
        except Exception as error:  # the HTTP client's own errors share no base class with the hub's
            reason = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
            raise InputError(
                f"Can't load the model {repo}: there is no such folder, and downloading it failed ({reason}). "
                f"Check the name and the network, {_FOLDER_HINT}."
            ) from error
