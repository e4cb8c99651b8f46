import pytest
from filelock import FileLock

from tests.harness.shared_cache import shared_folder
from tests.repositories import Repo


@pytest.fixture
def built_once(request):
    """A repository that a module's tests take turns with, so that its copies are built once."""
    folder = shared_folder() / "projects" / request.module.__name__.rpartition(".")[2]
    folder.parent.mkdir(exist_ok=True)
    with FileLock(f"{folder}.lock"):

        def project(files, *, is_ported=False):
            if folder.exists():
                return Repo(folder)
            repo = Repo.create(folder, files)
            if is_ported:
                repo.accept_all()
            return repo

        yield project
