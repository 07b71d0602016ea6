import pytest
from support import make_folder


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    return make_folder(tmp_path_factory.mktemp("photos"))
