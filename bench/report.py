"""Time the writers and the report on a fitted graph, and the page itself in headless Chromium."""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import robustge
from robustge import writers
from robustge.report import write_report

IN_THE_PAGE = """<script>
const times = [`page: load ${Math.round(performance.now())} ms`];
const actions = { draw: () => map.draw(), hover: () => map.nearest(400, 300), search: () => search("1") };
for (const [name, action] of Object.entries(actions)) {
  const start = performance.now();
  for (let k = 0; k < 5; k++) action();
  times.push(`${name} ${Math.round((performance.now() - start) / 5)} ms`);
}
document.documentElement.replaceChildren(element("output", {}, times.join(", ")));
</script></body>"""


def time_page(path: Path) -> str:
    path.write_text(path.read_text("utf-8").replace("</body>", IN_THE_PAGE), "utf-8")
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--window-size=1400,900"]
    command = ["chromium", *flags, f"--user-data-dir={path.parent / 'profile'}", "--dump-dom", path.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    return re.search("<output>(.*)</output>", dom)[1]


def fitted(vertices: int) -> robustge.RobustGE:
    """Judging the edges is most of a fit's time, and random trust costs as much to sort and write."""
    X, W, _ = robustge.datasets.planted_partition(vertices, degree=20, mixing=0.5)
    model = robustge.fit(X, W, trust=False)
    model.ids_ = np.arange(vertices)
    model.edge_trust_.data[:] = np.random.default_rng(0).random(W.nnz)
    return model


OUTPUTS = {
    "vectors.csv": lambda path, model: writers.write_embedding(path, model.embedding_, model.ids_),
    "vectors.parquet": lambda path, model: writers.write_embedding(path, model.embedding_, model.ids_),
    "trust.csv": lambda path, model: writers.write_edge_trust(path, model.edge_trust_, model.ids_),
    "report.html": write_report,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, default=100_000)
    parser.add_argument("--only", choices=OUTPUTS, action="append")
    args = parser.parse_args()
    model = fitted(args.vertices)
    print(f"{model.embedding_.shape} vectors, {model.edge_trust_.nnz // 2:,} edges")
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only or OUTPUTS:
            path, started = Path(folder, name), time.perf_counter()
            OUTPUTS[name](path, model)
            print(f"{name}: {time.perf_counter() - started:.1f} s, {path.stat().st_size / 1e6:,.1f} MB")
            if path.suffix == ".html":
                print(time_page(path))
