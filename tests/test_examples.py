import re
import runpy
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("name", "needs"), [("pytorch_encoder", "torch"), ("pytorch_geometric", "torch_geometric")]
)
def test_an_example_beats_its_control(name, needs, capsys):
    pytest.importorskip(needs)
    runpy.run_path(str(Path(__file__).parents[1] / "examples" / f"{name}.py"))
    control, learned = map(float, re.findall(r"NMI ([\d.]+)", capsys.readouterr().out))
    assert learned > control + 0.3
