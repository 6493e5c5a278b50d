"""The page in headless Chromium."""

import os
import re
import shutil
from contextlib import closing
from itertools import combinations

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from agent import builtin
from earwitness import Audio
from earwitness.report import report_page
from soundscene.answers import Answer
from soundscene.descriptions import Description, Room, Source
from soundscene.transcripts import Transcript, Turn, Word
from tests.tracks import bouts, scene, track

CHROMIUM = os.environ.get("EARWITNESS_TEST_CHROMIUM") or shutil.which("chromium")
PAIR = scene(track("male speech", 40, (4, 1), azimuth_noise_deg=3), track("dog", (-20, -70), None, span=(2, 5)))
NOISE = Audio(np.random.default_rng(0).normal(0, 0.1, (2, 80_000)).astype("f"), "stereo")

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH, and no EARWITNESS_TEST_CHROMIUM")


@pytest.fixture(scope="module")
def tab():
    """One for all tests, since opening it costs more than any of them."""
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=CHROMIUM)) as chromium:
        yield chromium.new_page(offline=True)


@pytest.fixture
def show(tab, tmp_path):
    """No page may log an error or ask for anything but itself."""
    file, problems = tmp_path / "page.html", []
    listeners = {
        "pageerror": lambda error: problems.append(error),
        "console": lambda message: problems.append(message.text),
        "request": lambda sent: sent.url.startswith(("blob:", "data:", file.as_uri())) or problems.append(sent.url),
    }

    def open_page(html, width=1280, color_scheme="light"):
        file.write_text(html, encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 720})
        tab.emulate_media(color_scheme=color_scheme)
        tab.goto(file.as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert problems == []


def playhead_s(page):
    return float(page.get_by_role("slider", name="Playhead").get_attribute("aria-valuenow"))


def turn(track_id, onset_s, *texts):
    """Each word lasts half a second, and "maybe" is doubtful."""
    words = [
        Word(
            text=text, onset_s=onset_s + n / 2, offset_s=onset_s + n / 2 + 0.5, probability=1, doubtful=text == "maybe"
        )
        for n, text in enumerate(texts)
    ]
    times = {"onset_s": onset_s, "offset_s": words[-1].offset_s}
    return Turn(track=track_id, label="speech", azimuth_deg=40, text=" ".join(texts), words=words, **times)


def test_a_click_seeks_and_the_sources_move(show):
    page = show(report_page("walk.wav", PAIR, NOISE))
    dot, chart = page.locator("[data-track='0'] .dot"), page.locator(".chart svg").first
    before = float(dot.get_attribute("cx"))
    chart.click(position={"x": chart.bounding_box()["width"] * 0.8, "y": 10})
    assert playhead_s(page) == page.evaluate("Math.round(player.currentTime * 10) / 10") == 4
    assert before < float(dot.get_attribute("cx")) < 0
    expect(page.locator("#now")).to_contain_text("male speech, 40° left, 1.6 m; #1 dog, 5")


def test_the_keyboard_seeks_and_plays(show):
    page = show(report_page("walk.wav", PAIR, NOISE))
    slider = page.get_by_role("slider", name="Playhead")
    for key in ("ArrowRight", "ArrowRight"):
        slider.press(key)
    assert playhead_s(page) == 0.5
    page.locator("#sources").get_by_role("button", name="dog").press("Enter")
    assert playhead_s(page) == 2
    slider.press("Space")
    page.wait_for_function("() => player.currentTime > 2.2")
    expect(page.locator("#clock")).not_to_contain_text("2.0 s")
    assert page.evaluate("player.duration") == pytest.approx(5, abs=0.2)


def test_the_space_bar_plays_outside_controls(show):
    page = show(report_page("walk.wav", PAIR, NOISE))
    page.evaluate("player.loop = true")
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Pause")
    page.locator("#events button").last.click()
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Play")
    page.get_by_role("searchbox").press_sequentially("n p")
    page.locator("#sources button").first.press("Space")
    assert (page.evaluate("player.paused"), playhead_s(page), page.locator("#filter").input_value()) == (True, 0, "n p")


def test_only_the_deciding_moments_are_highlighted(show):
    heard, question = scene(track("male speech"), track("dog", (-20, -20, -70, -70))), "does the dog move right?"
    page = show(report_page("walk.wav", heard, asked=(question, builtin.answer(heard, question))))
    expect(page.locator("#answer")).to_contain_text("Yes")
    expect(page.locator("#sources .cited")).to_contain_text(["dog"])
    expect(page.locator("#evidence button")).to_have_text(["#1 dog, 1.6 s to 3.3 s"])
    box = page.locator(".chart .deciding").first.evaluate("path => [path.getBBox().x, path.getBBox().width]")
    assert [*box, playhead_s(page)] == pytest.approx([1.6, 1.7, 1.6])


def test_every_occurrence_can_be_reached(show):
    heard = scene(
        bouts("male speech", (1, 2), (6, 7), azimuth=40),
        bouts("female speech", (1, 3), azimuth=-40),
        bouts("dog", (4, 5), (8, 9), azimuth=40),
        duration_s=10,
    )
    page = show(report_page("yard", heard))
    rows = page.locator("#events li:visible")

    def times_after(keys):
        return [page.keyboard.press(key) or playhead_s(page) for key in keys]

    assert times_after("nnnnnnpp") == [1, 1, 4, 6, 8, 8, 6, 4]
    expect(page.locator("#events .sounding")).to_have_text(["4.0 s to 5.0 s #2 dog 40° left, 2.0 m"])
    for text, count in [("right", 1), ("#2", 2), ("DOG left", 2), ("cat", 0), ("male", 2)]:
        page.get_by_role("searchbox").fill(text)
        expect(rows).to_have_count(count)
    expect(page.locator("#event-count")).to_have_text("2 of 5")
    page.get_by_role("button", name="Next").click()
    assert playhead_s(page) == 6
    page.get_by_role("button", name="Previous").press("Enter")
    assert times_after(["Tab", "Tab", "End", "Enter", "Tab", "End", "Enter", "Enter"]) == [1, 1, 1, 6, 6, 6, 4, 8]


def test_the_transcript_keeps_step(show):
    transcript = Transcript(turns=[turn(0, 1, "come", "here", "maybe"), turn(1, 2, "woof", "woof")])
    page = show(report_page("walk.wav", PAIR, NOISE, transcript=transcript))
    current = page.locator("#transcript [aria-current]")
    expect(current).to_have_count(0)
    page.get_by_text("here", exact=True).click()
    expect(current).to_have_text(["here"])
    page.get_by_role("slider", name="Position").fill("2.2")
    expect(current).to_have_text(["maybe(?)", "woof"])
    page.keyboard.press("Space")
    expect(current).to_have_count(0)


def test_a_crowd_stays_legible(show):
    crowd = [track("male speech", 170 + 3 * n, 2 + n / 20) for n in range(12)]
    page = show(report_page("crowd", scene(*crowd, track("bell", 90, None), layout="foa")))
    boxes = page.locator("#map text").evaluate_all("all => all.map(text => text.getBoundingClientRect().toJSON())")
    assert page.locator("#map .name").count() == 13
    for a, b in combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    colours = page.locator("#markers g").evaluate_all("all => all.map(group => getComputedStyle(group).color)")
    assert len(set(colours)) == 13
    assert [page.locator(f"[data-track='12'] {mark}").count() for mark in (".dot", ".ray")] == [0, 1]
    for place in ("#map", "#now", "#events", "#sources"):
        expect(page.locator(place)).to_contain_text("behind")


def test_the_description_is_of_the_same_scene(show):
    stray = track("dog", span=(0, 0.3), azimuth_noise_deg=3)
    heard = scene(track("male speech", 40, 2), track("dog", -40, 3), stray)
    sources = [
        Source(label=label, onset_s=0, offset_s=5, distance_m=7.7, loudness_db=level_db, track_id=track_id)
        for track_id, label, level_db in [(1, "dog", -20), (0, "male speech", -30)]
    ]
    description = Description(text="There are 2 sources, 7.7 m away.", room=Room(rt60_s=0.4), sources=sources)
    page = show(report_page("clip", heard, description=description))
    expect(page.locator("#description")).to_contain_text("0.4 s. There are 3 sources. The loudest is #1 dog.")
    expect(page.locator("#sources li")).to_contain_text(["2.0 m away; -30 dB", "3.0 m away; -20 dB", "#2 dog"])
    expect(page.locator("main")).not_to_contain_text("7.7")


def test_a_long_recording_has_one_time_format(show):
    heard = scene(track("dog", span=(61, 65)), duration_s=90, warnings=["It is clipped from 70 s."])
    told = 'It said "meet at 1.5 s" at 62.0 s, for 4.0 s.'
    page = show(report_page("clip", heard, asked=("what?", Answer(answer="Yes", explanation=told, reasoner="paper"))))
    expect(page.locator("#answer")).to_have_text('Yes. It said "meet at 1.5 s" at 1:02.0, for 4.0 s.')
    expect(page.locator("#sources")).to_contain_text("between 1:01.0 and 1:05.0")
    assert re.findall(r"[\d.]+ s\b", page.locator("body").inner_text()) == ["1.5 s", "4.0 s", "30 s", "10 s"]


def test_texts_stay_text(show):
    text = '</script><img src=x onerror="document.title=1"><!-- $data &amp;'
    heard = scene(track(text), warnings=[text])
    description = Description(text=text, sources=[Source(label=text, onset_s=0, offset_s=1)])
    asked = text, Answer(answer="Yes", explanation=text, query="anything", reasoner="builtin")
    page = show(report_page(text, heard, None, description, asked, Transcript(turns=[turn(0, 0, text)])))
    shown = "h1 #question #answer #evidence #now #events #transcript>li>p #sources #description #warnings"
    for place in shown.split():
        expect(page.locator(place)).to_contain_text(text)
    assert page.locator("img").count() == 0


def test_an_hour_on_a_dark_phone(show):
    tracks = [track("dog" * 40, (-170, 170), (1, 6), span=(start, start + 3)) for start in range(0, 3600, 9)]
    html = report_page("long " * 30, scene(*tracks, duration_s=3600, layout="foa"))
    page = show(html, width=360, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 29)"
    page.locator("#charts").press("End")
    expect(page.locator("#times span")).to_have_text(["59:30.0", "59:37.5", "59:45.0", "59:52.5", "60:00.0"])
    assert page.locator(".chart .course").count() == 3 * 3
    page.keyboard.press("p")
    expect(page.locator("#now")).to_contain_text("#399")
    assert page.locator("[tabindex='0']").count() == 3


def test_without_places_there_is_no_map(show):
    page = show(report_page("clip", scene(track(azimuth=None, distance=None), layout="mono")))
    expect(page.locator("#map")).to_be_hidden()
    expect(page.locator("#events li")).to_have_text(["0.0 s to 5.0 s #0 male speech"])


@pytest.mark.parametrize(
    ("gain", "reason"), [(0, "holds no signal"), (1e-4, "dB below full scale"), (1, "not silent"), (None, "no tracks")]
)
def test_an_empty_page_says_why(show, gain, reason):
    page = show(report_page("clip", scene(), None if gain is None else Audio(NOISE.samples * gain, "stereo")))
    expect(page.locator("#empty")).to_contain_text(reason)
    expect(page.locator("h2:visible")).to_have_text(["No sound was heard"])
