"""The benchmark's page, as a visitor uses it."""

import json

import pytest
from playwright.sync_api import expect
from visiting import PHONE, cut_off

from pyweb_scatter.benchmark import reports
from pyweb_scatter.benchmark.captions import caption


def run(page, pattern):
    page.get_by_label("names that contain").fill(pattern)
    page.get_by_role("button", name="Run").click()


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download JSON").click()
    return json.loads(download.value.path().read_text())


def card(page, name):
    return page.locator(f"[data-workload='{name}']")


@pytest.mark.slow
def test_running_and_cancelling(new_page, site_url):
    page = new_page(site_url + "benchmark.html")
    step = page.locator("#step")
    expect(card(page, "add_hist256")).to_contain_text(caption("add_hist256")["about"])
    assert page.locator("#names [value=add_hist256]").count() == 1
    run(page, "no such thing")
    expect(step).to_contain_text("No workload")

    page.get_by_label("Size").select_option("tiny")
    page.context.route("**/tf-*.js", lambda route: route.abort())
    run(page, "PUT_TINY")
    expect(step).to_have_text("Done.")
    expect(page.get_by_role("button", name="Run")).to_be_focused()
    report = downloaded(page)
    assert not report["partial"] and report["rates"]["copy"] > 0
    results = report["workloads"][0]["results"]
    assert [results[who]["status"] for who in ("ours", "ort-jsep", "tfjs")] == [
        "ok",
        "ok",
        "failed",
    ]
    expect(card(page, "put_tiny")).to_contain_text("did not load")
    expect(page.locator("#versus-numpy")).to_contain_text("Faster on 0 of")
    assert "H100" not in page.inner_text("main")

    run(page, "large")
    expect(card(page, "gather_embed")).to_contain_text("than NumPy")
    page.get_by_role("button", name="Cancel").click()
    expect(step).to_have_text("Cancelled.")
    expect(page.locator("#versus-numpy")).to_contain_text("Partial")
    assert downloaded(page)["partial"]


def timed(ms, status="ok"):
    return {"status": status, "resident_ms": ms, "round_trip_ms": ms}


def test_a_known_report_on_a_phone(new_page, site_url, plain_browser):
    rows = {
        "put_rows_dup": {
            "ours": timed(95),
            "numpy": timed(1),
            "ort-jsep": timed(19, "wrong") | {"note": "3 differ"},
            "tfjs": {"status": "unsupported", "note": "no such operator"},
        },
        "pagerank": {"ours": timed(1), "numpy": timed(380)},
        "add_points": {"ours": {"status": "failed", "note": "<b>no</b>"}, "numpy": timed(1)},
    }
    workloads = [caption(name) | {"inputs": "", "results": each} for name, each in rows.items()]
    report = {"preset": "full", "partial": False, "planned": list(rows), "workloads": workloads}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reports.targets, "judge", lambda report: [])
        reports.tally(report)
    page = new_page(site_url + "benchmark.html", plain_browser, viewport=PHONE)
    show = "async (r) => (await import('./js/benchmark/report.js')).showReport(r, 'resident_ms')"
    page.evaluate(show, report)

    for text in ("Faster on 1 of 2 workloads", "2× faster overall", "Left out: 1"):  # noqa: RUF001
        expect(page.locator("#versus-numpy")).to_contain_text(text)
    expect(page.locator("#versus-peers")).to_contain_text("result was wrong")
    expect(page.locator("#spread-numpy li .loss")).to_have_text("95× slower")  # noqa: RUF001
    expect(page.locator("#spread-numpy")).to_contain_text("logarithmic scale")
    lost, won = card(page, "put_rows_dup"), card(page, "pagerank")
    for text in ("never promised that the last wins", "unsupported: no such operator"):
        expect(lost).to_contain_text(text)
    expect(card(page, "add_points")).to_contain_text("failed: <b>no</b>")

    ours, numpy, *_ = lost.locator("rect").all()
    widths = [float(bar.get_attribute("width")) - 1 for bar in (ours, numpy)]  # Less the least bar.
    assert widths[0] / widths[1] == pytest.approx(95)
    assert ours.get_attribute("fill") != won.locator("rect").first.get_attribute("fill")
    assert not cut_off(page, ".card")
