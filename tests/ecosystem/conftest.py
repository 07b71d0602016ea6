import os

# All the data is made here, so nothing may ask Hugging Face's hub, or a proxy.
os.environ |= {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "no_proxy": "127.0.0.1"}

import example_data
import pytest


@pytest.fixture(scope="session")
def pictures(tmp_path_factory):
    return example_data.made_up_photos(tmp_path_factory.mktemp("photos"), 8, 300)
