"""The page in headless Chromium."""

import os
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from agent import builtin
from earwitness import Audio
from earwitness.report import report_page
from soundscene.descriptions import Description
from tests.tracks import scene, track

CHROMIUM = os.environ.get("EARWITNESS_TEST_CHROMIUM") or shutil.which("chromium")
PAIR = scene(track("male speech", 40, (4, 1), azimuth_noise_deg=3), track("dog", (-20, -70), None, span=(2, 5)))
NOISE = Audio(np.random.default_rng(0).normal(0, 0.1, (2, 80_000)).astype("f"), "stereo")

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH, and no EARWITNESS_TEST_CHROMIUM")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, tmp_path):
    """No page may log an error or ask for anything but itself."""
    problems = []

    def open_page(html, **settings):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page = browser.new_page(offline=True, **settings)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.goto((tmp_path / "page.html").as_uri())
        page.on("request", lambda request: request.url.startswith(("blob:", "data:")) or problems.append(request.url))
        return page

    yield open_page
    assert problems == []


def playhead_s(page):
    return float(page.get_by_role("slider", name="Playhead").get_attribute("aria-valuenow"))


def test_a_click_seeks_and_the_sources_move(show):
    page = show(report_page("walk.wav", PAIR, NOISE))
    dot, chart = page.locator("[data-track='0'] .dot"), page.locator(".chart svg").first
    before = float(dot.get_attribute("cx"))
    chart.click(position={"x": chart.bounding_box()["width"] * 0.8, "y": 10})
    assert playhead_s(page) == page.evaluate("Math.round(player.currentTime * 10) / 10") == 4
    assert before < float(dot.get_attribute("cx")) < 0
    expect(page.locator("#now")).to_contain_text("male speech, 40° left, 1.6 m; dog, 5")


def test_the_keyboard_seeks_and_plays(show):
    page = show(report_page("walk.wav", PAIR, NOISE))
    slider = page.get_by_role("slider", name="Playhead")
    for key in ("ArrowRight", "ArrowRight"):
        slider.press(key)
    assert playhead_s(page) == 0.5
    page.get_by_role("button", name="dog").press("Enter")
    assert playhead_s(page) == 2
    slider.press("Space")
    expect(page.locator("#clock")).to_contain_text("3.")
    assert page.evaluate("player.duration") == pytest.approx(5, abs=0.2)


def test_evidence_is_highlighted(show):
    question = "does the dog move right?"
    page = show(report_page("walk.wav", PAIR, asked=(question, builtin.answer(PAIR, question))))
    expect(page.locator("#answer")).to_contain_text("Yes")
    expect(page.locator("#sources .cited")).to_contain_text(["dog"])
    assert (page.locator(".span").first.get_attribute("x"), playhead_s(page)) == ("2", 2)


def test_texts_stay_text(show):
    text = '</script><img src=x onerror="document.title=1"><!-- $data &amp;'
    heard = scene(track(text), warnings=[text])
    page = show(report_page(text, heard, description=Description(text=text, sources=[])))
    for place in ("h1", "#sources", "#description", "#warnings"):
        expect(page.locator(place)).to_contain_text(text)
    assert page.locator("img").count() == 0


def test_ten_minutes_on_a_dark_phone(show):
    tracks = [track("dog" * 40, (-170, 170), (1, 6), span=(start, start + 9)) for start in range(0, 591, 3)]
    html = report_page("long " * 30, scene(*tracks, duration_s=600, layout="foa"))
    page = show(html, viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 29)"
    page.get_by_role("slider", name="Playhead").press("End")
    expect(page.locator("#times span")).to_have_text(["9:30.0", "9:37.5", "9:45.0", "9:52.5", "10:00.0"])
    assert page.locator("#markers g").count() < 5


@pytest.mark.parametrize("heard", [scene(), scene(track(azimuth=None, distance=None), layout="mono")])
def test_without_places_there_is_no_map(show, heard):
    expect(show(report_page("clip", heard)).locator("#map")).to_be_hidden()
