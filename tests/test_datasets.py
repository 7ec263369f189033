import pandas as pd
import pytest

from support import codec, datasets, live


@pytest.mark.live
@pytest.mark.parametrize(("name", "package"), datasets.PACKAGES.items())
def test_stored_data_set_is_rs(name, package, request):
    theirs = live.run_r(datasets.EXPORT, name, package)
    if request.config.getoption("--record"):
        codec.write(datasets.path_of(name), codec.encode(theirs))

    pd.testing.assert_frame_equal(datasets.dataset(name), theirs, check_exact=True)
