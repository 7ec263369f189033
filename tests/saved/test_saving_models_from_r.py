"""What `readRDS` gives can be saved, and the `predict` command takes R's own files."""

import io
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import pycaretfolds as pcf
from pycaretfolds.cli.main import main
from pycaretfolds.files.opening import reading
from pycaretfolds.files.r_reader import read_r_objects
from pycaretfolds.saved.from_r.parts import Part

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

with reading(Path(__file__).parent / "from_r" / "files" / "current.rds") as data:
    CASES = Part(read_r_objects(data)[""]).items()


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["new"]])
def test_a_model_from_r_survives_saving(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.rds").write_bytes(bytes(CASES[name]["file"].value.content))
    new = CASES[name]["new"].table()
    new.to_csv("new.csv", index=False)
    try:
        model = pcf.readRDS("model.rds")
    except pcf.InputError:
        assert CliRunner().invoke(main, "predict model.rds new.csv").exit_code == 2
        return
    pcf.save_model(model, "model.pcf")

    assert str(pcf.load_model("model.pcf")) == str(model)
    theirs, ours = (
        CliRunner().invoke(main, f"predict model.{ending} new.csv", catch_exceptions=False)
        for ending in ("rds", "pcf")
    )
    assert (theirs.exit_code, theirs.stdout) == (ours.exit_code, ours.stdout)
    if isinstance(model, pcf.PreProcess):
        assert pcf.load_model("model.pcf").predict(new).equals(model.predict(new))
    elif theirs.exit_code:
        with pytest.raises(pcf.InputError):
            pcf.predict(model, new)
    elif isinstance(model, pcf.Train):
        expected = model.predict(new, na_action="na.pass", seed=1).tolist()
        found = pd.read_csv(io.StringIO(ours.stdout))["pred"].tolist()
        assert found == pytest.approx(expected, nan_ok=True)
