import pytest

import charlm
from tests.support import build_flow


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A briefly trained LSTM of German cities, as a published run."""
    return build_flow("train_names", out=tmp_path_factory.mktemp("lstm"), epochs=12)


@pytest.fixture(scope="session")
def model(trained):
    return charlm.load_name_model(trained.path)


@pytest.fixture(scope="session")
def style(model):
    (only,) = model.styles.values()
    return only


@pytest.fixture(scope="session")
def known(style):
    return {name.lower() for name in style.names}
