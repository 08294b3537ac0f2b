import html
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from sklearn.metrics import silhouette_score

import robustge
from robustge.datasets import add_false_edges, planted_partition
from robustge.report import write_report
from robustge.report.layout import LANDMARKS, layout

MARKUP = "</script><!--<img src=x onerror=\"document.title='ran'\">$title"

# Acts as a reader would, and leaves what it saw in the page.
VISIT = """
const seen = { errors };
const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
function paintedPixels() {
  map.draw();
  const { data } = map.canvas.getContext("2d").getImageData(0, 0, map.canvas.width, map.canvas.height);
  return data.filter((value, k) => k % 4 === 3 && value).length;
}
function pointAt(vertex) {
  const [[x, y], box] = [map.position(vertex), map.canvas.getBoundingClientRect()];
  return { clientX: box.left + x, clientY: box.top + y };
}
seen.painted = paintedPixels();
document.querySelector("#legend button").click();
seen.paintedAlone = paintedPixels();
byId("search").value = "IMG SRC";
byId("search").dispatchEvent(new Event("input"));
seen.matches = texts("#matches button");
byId("search").dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
map.canvas.dispatchEvent(new WheelEvent("wheel", { ...pointAt(0), deltaY: -400 }));
map.canvas.dispatchEvent(new PointerEvent("pointermove", pointAt(0)));
Object.assign(seen, {
  zoom: map.zoom, tooltip: texts("#tooltip *"), figures: texts("dd"), legend: texts("#legend button"),
  suspects: texts("td"), note: texts("#suspects-note")[0], title: document.title,
  images: document.images.length,
  curves: [...document.querySelectorAll("polyline")].map((line) => line.points.length),
  fetched: performance.getEntriesByType("resource").length,
});
document.body.replaceChildren(element("output", {}, JSON.stringify(seen)));
"""


@pytest.fixture
def visit(tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("Chromium is not installed")

    def run(model, **options):
        path = tmp_path / "report.html"
        write_report(path, model, **options)
        watch = "<script>const errors = []; onerror = (message) => errors.push(message)</script>"
        page = path.read_text("utf-8").replace("<body>", f"<body>{watch}")
        path.write_text(page.replace("</body>", f"<script>{VISIT}</script></body>"), "utf-8")
        flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--window-size=1400,900"]
        command = [browser, *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", path.as_uri()]
        dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
        seen = json.loads(html.unescape(re.search("<output>(.*)</output>", dom)[1]))
        assert (seen["errors"], seen["images"], seen["fetched"]) == ([], 0, 0)
        return seen

    return run


def test_a_reader_can_explore_and_markup_stays_text(visit):
    X, W, labels = planted_partition(180, n_clusters=6, noise=0.5)
    W, _ = add_false_edges(W, 0.3)
    ids = np.array([MARKUP, *(f"<i>{k}" for k in range(1, 180))])
    model = robustge.fit(robustge.Graph(X, W, ids))
    names = np.array(["<b>a", *"bcdef"])[labels]
    seen = visit(model, clusters=labels, labels=names, title=MARKUP)
    assert seen["title"] == MARKUP
    width = model.embedding_.shape[1]
    assert seen["figures"] == ["180", f"{W.nnz // 2:,}", str(width), f"{model.contamination_:.1%}"]
    assert seen["legend"] == [f"{name}(30)" for name in np.unique(names)]
    assert 0 < seen["paintedAlone"] < seen["painted"] / 2
    assert seen["matches"] == [MARKUP]
    assert seen["zoom"] > 4
    assert seen["tooltip"] == [MARKUP, f"cluster: {labels[0]}", f"label: {names[0]}"]
    i, j = (list(ids).index(name) for name in seen["suspects"][:2])
    assert model.edge_trust_[i, j] == model.edge_trust_.data.min()
    assert seen["curves"] == [len(model.history_["step"])] * 2


def test_two_vertices_with_no_ids_training_or_estimate(visit):
    seen = visit(robustge.fit(np.eye(2), 1 - np.eye(2), max_steps=0))
    assert seen["figures"][-1] == "can't tell"
    assert "trusts them all" in seen["note"]
    assert seen["painted"] > 0


def test_the_map_keeps_clusters_apart_beyond_its_sample():
    X, _, labels = planted_partition(5 * LANDMARKS, noise=1)
    positions = layout(X)
    assert 0 <= positions.min() < positions.max() <= 1
    assert silhouette_score(positions, labels, sample_size=1000, random_state=0) > 0.7
