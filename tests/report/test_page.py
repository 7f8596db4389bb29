"""hbsm4 report, in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from hbsm4.cli import main
from hbsm4.report import tradeoffs
from hbsm4.report.charts import Point, pareto_front

pytestmark = pytest.mark.once

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
ODD_NAME = "</script><img src=x onerror=alert(1)> $a_b^$ & {0} \u6f22"

# The page allows no script but its own, so a second page drives it through a frame.
DRIVER = """<iframe src="report.html"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, all = (query) => [...page.querySelectorAll(query)];
  const shown = () => all("#all-results tbody tr").filter((row) => row.offsetParent);
  const column = (place) => shown().map((row) => row.cells[place].textContent);
  const sorted = (place) => (all("#all-results th button")[place].click(), column(place));
  const seen = {
    names: column(0), up: sorted(3), down: sorted(3), stacks: [sorted(7), sorted(7)],
    points: all("#time-against-size g.point title").map((title) => title.textContent),
    front: all("#pareto-front tbody tr").map((row) => row.cells[0].textContent),
    heights: all("figure svg").map((svg) => svg.getBoundingClientRect().height),
    outside: all("img, link, iframe, [src]").length,
  };
  const filter = page.querySelector("#filter");
  filter.value = " LMS-sha256  verify";
  filter.dispatchEvent(new Event("input"));
  seen.filtered = column(0).sort();
  seen.lit = all("#time-against-size g.point:not(.dim)").length;
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>"""


def test_the_front_has_no_beaten_point():
    places = [(1, 9), (1, 8), (2, 8), (3, 5), (4, 6), (5, 1), (5, 1)]
    front = pareto_front([Point("", "", x, y) for x, y in places])
    assert [(point.x, point.y) for point in front] == [(1, 8), (3, 5), (5, 1)]


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_sorts_filters_and_keeps_names_as_text(row, saved, tmp_path):
    rows = [
        row("lms-sha256-h10-w4", "verify", cycles_mean=900_000, stack_bytes=1000),
        row("lms-sha256-h10-w4", "keygen", cycles_mean=1_600_000_000, stack_bytes=None),
        row("lms-sha256-h10-w8", "verify", cycles_mean=7_000_000, stack_bytes=990),
        row("xmss-sha256-h10", "verify", cycles_mean=30_000_000, stack_bytes=1500),
        row("ecdsa-p256", "verify", cycles_mean=1_000_000, stack_bytes=2000),
        row("xmss-sha256-h20", "verify", cycles_mean=80_000, stack_bytes=70, scheme=ODD_NAME),
    ]
    saved(rows)
    assert main(["report", "--out", str(tmp_path)]) == 0
    assert (tmp_path / "time-against-size.pdf").read_bytes().startswith(b"%PDF")
    assert ODD_NAME in ElementTree.parse(tmp_path / "time-against-size.svg").getroot().itertext()

    alone = tmp_path / "alone"
    alone.mkdir()
    shutil.copy(tmp_path / "report.html", alone)
    (alone / "driver.html").write_text(DRIVER)
    own = [f"--user-data-dir={tmp_path / 'profile'}", "--allow-file-access-from-files"]
    run = subprocess.run(
        [CHROMIUM, *FLAGS, *own, "--dump-dom", (alone / "driver.html").as_uri()],
        capture_output=True,
        encoding="utf-8",
        check=True,
        timeout=300,
    )
    seen = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", run.stdout)[1]))

    assert seen["names"] == [each.scheme for each in rows]
    assert seen["up"] == [f"{cycles:,}" for cycles in sorted(each.cycles_mean for each in rows)]
    assert seen["down"] == seen["up"][::-1]
    stacks = ["70", "990", "1,000", "1,500", "2,000"]
    assert seen["stacks"] == [[*stacks, ""], [*stacks[::-1], ""]]
    assert seen["filtered"] == ["lms-sha256-h10-w4", "lms-sha256-h10-w8"]
    assert (len(seen["points"]), seen["lit"]) == (5, 2)
    assert any(title.startswith(ODD_NAME) for title in seen["points"])
    assert seen["front"] == ["lms-sha256-h10-w8", "lms-sha256-h10-w4", ODD_NAME]
    assert seen["heights"] and min(seen["heights"]) > 50
    assert seen["outside"] == 0


def test_results_with_no_verification_or_no_cycles(row, saved, tmp_path):
    counted = {
        "platform": "mps2-an386",
        "source": "instructions",
        "mhz": None,
        "milliseconds": None,
    }
    for operation, words in (("sign", "No verification"), ("verify", "millions of instructions")):
        path = saved([row("sphincs256", operation, **counted)])
        assert main(["report", "--results", path, "--out", str(tmp_path / "mine.html")]) == 0
        assert words in (tmp_path / "mine.html").read_text(encoding="utf-8")


def test_a_user_s_own_implementation_is_plotted_with_ours(row):
    ours, theirs = (row("lms-sha256-h10-w4", "verify", implementation=i) for i in ("m4", "ref"))
    points = tradeoffs.section([ours, theirs]).charts["time-against-size"].points
    assert [point[:2] for point in points] == [
        (ours.scheme, "LMS"),
        (f"{ours.scheme}/ref", "other"),
    ]
