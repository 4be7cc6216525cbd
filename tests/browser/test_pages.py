import re

import pytest
from playwright.sync_api import expect

from rigwatch.core.simulation import DeadSensor

from driving import click_glyph, drawn, heading
from support import csv_rows, rigwatch, serving, small_rig, write_cycles

ODD = "<b>x</b> ![](u) :red[y]"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    rig = small_rig(DeadSensor("P_oil", 25))
    write_cycles(
        folder / "files",
        rig,
        range(1, 31),
        change=lambda table: table.rename_columns({"T_oil [°C]": f"{ODD} [°C]"}),
    )
    with serving(folder / "home") as site:
        site.home = folder / "home"
        rigwatch(site.home, "import", "Rig 1", folder / "files")
        rigwatch(site.home, "analyse", "Rig 1")
        yield site


@pytest.fixture
def cycles(page, site):
    page.goto(f"{site.url}/cycles?test=1")
    expect(drawn(page, "P_oil in cycle 30")).to_be_visible()
    return page


def test_the_grid_answers_to_hover_keys_and_the_back_button(cycles):
    click_glyph(cycles, 11)
    expect(cycles.locator(".rw-tip").first).to_contain_text("Cycle 12")
    expect(heading(cycles, "Cycle 12 is")).to_be_visible()
    cycles.keyboard.press("Home")
    expect(heading(cycles, "Cycle 1 is part of the reference")).to_be_visible()
    cycles.go_back()
    expect(heading(cycles, "Cycle 12 is")).to_be_visible()
    expect(cycles.get_by_role("button", name="Use cycle 12 as reference")).to_be_visible()


def test_a_link_carries_the_view(page, site):
    page.goto(f"{site.url}/cycles?test=1&first=11&every=2&threshold=150")
    canvas = page.locator("canvas[data-across]")
    expect(canvas).to_have_attribute("data-count", "10")
    expect(page.get_by_role("alert")).to_have_text(
        "Showing 10 of 30 cycles, at 150% of the threshold."
    )
    page.get_by_text("View: threshold").click()
    page.get_by_text("Merge similar").click()
    expect(page).to_have_url(re.compile("merge=True"))
    expect(canvas).not_to_have_attribute("data-count", "10")

    page.get_by_role("link", name="Home").click()
    page.locator("a.card", has_text="Rig 1").click()
    expect(canvas).to_have_attribute("data-count", "30")
    page.go_back()
    expect(page.locator("a.card", has_text="Rig 1")).to_be_visible()


def test_an_open_grid_takes_in_new_cycles(page, site, tmp_path):
    rigwatch(site.home, "import", "Growing", *write_cycles(tmp_path, small_rig(), range(1, 4)))
    page.goto(site.url)
    page.locator("a.card", has_text="Growing").click()
    for last in (4, 5):
        rigwatch(site.home, "import", "Growing", *write_cycles(tmp_path, small_rig(), [last]))
        expect(page.locator("canvas[data-across]")).to_have_attribute("data-count", str(last))


def test_a_matrix_cell_plots_its_pair_and_another_cycle_can_be_overlaid(cycles):
    canvas = cycles.locator("canvas[data-cell]")
    margin, cell = (float(canvas.get_attribute(f"data-{name}")) for name in ("margin", "cell"))
    canvas.click(position={"x": margin + 3.5 * cell, "y": 0.5 * cell})
    expect(drawn(cycles, "P_oil and ")).to_be_visible()
    cycles.get_by_placeholder("Overlay cycle no.").fill("20")
    cycles.keyboard.press("Enter")
    expect(cycles.locator(".legend", has_text="Overlay: cycle 20")).to_be_visible()


def test_zooming_fetches_the_stretch(cycles):
    box = cycles.locator(".rw-chart .nsewdrag").first.bounding_box()
    cycles.mouse.move(box["x"] + 100, box["y"] + 50)
    cycles.mouse.down()
    cycles.mouse.move(box["x"] + 160, box["y"] + 50, steps=4)
    cycles.mouse.up()
    expect(cycles).to_have_url(re.compile("window_s="))
    cycles.wait_for_function("document.querySelector('.rw-chart')._fullData[0].x.length < 60")


def test_one_click_in_the_list_tags_and_the_tag_can_be_withdrawn(cycles, site):
    cycles.get_by_role("button", name="Tag P_oil as relevant").click()
    expect(cycles.get_by_text("Relevant in cycle 30")).to_be_visible()
    cycles.get_by_role("button", name="Undo").click()
    expect(cycles.get_by_text("Relevant in cycle 30")).to_have_count(0)
    [tag] = csv_rows(rigwatch(site.home, "export", "Rig 1", "tags").stdout)
    assert (tag["cycle"], tag["channel"], bool(tag["withdrawn"])) == ("30", "P_oil", True)


def test_odd_names_stay_text(cycles):
    cycles.get_by_role("searchbox", name="Search channels").fill("<b>")
    cycles.get_by_role("button", name=ODD, exact=True).click()
    expect(heading(cycles, ODD)).to_be_visible()
    expect(cycles.locator(".rw-chart .annotation").first).to_have_text(f"{ODD} [°C]")


def test_a_click_on_a_trend_opens_that_cycle(cycles):
    cycles.get_by_role("link", name="Trend", exact=False).last.click()
    expect(heading(cycles, "P_oil averaged 0 bar in cycle 30")).to_be_visible()
    cycles.get_by_role("radio", name="Hours").click()
    expect(cycles.locator(".rw-chart").get_by_text("Hours run")).to_be_visible()
    cycles.locator(".rw-chart .point").nth(19).click(force=True)
    expect(drawn(cycles, "P_oil in cycle 20")).to_be_visible()


def test_a_stale_or_mangled_link_still_opens(page, site):
    page.goto(f"{site.url}/cycles?test=99&cycle_id=x&channel_id=12345&window_s=nan_1&every=-4")
    expect(page.get_by_role("alert")).to_contain_text("no longer exists")
    expect(page.locator(".rw-chart[data-drawn]")).to_be_visible()


def test_home_fits_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(site.url)
    card = page.locator("a.card", has_text="Rig 1")
    expect(card).to_contain_text("P_oil")
    box = card.bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= 360


def test_upload_with_a_bad_file_then_set_the_reference_from_the_grid(page, site, tmp_path):
    paths = write_cycles(tmp_path, small_rig(seed=5), range(1, 9), "csv")
    (tmp_path / "bad.csv").write_text("time,x\n0,1\n1,oops\n2,3\n")
    page.goto(f"{site.url}/data")
    page.locator("input[type=file]").set_input_files([*paths, tmp_path / "bad.csv"])
    page.get_by_role("textbox", name="Name of the new test").fill(ODD)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("bad.csv was refused: row 3")

    page.get_by_role("link", name="Jobs").click()
    expect(page.get_by_text(f"Import of {ODD}. 8 cycles added, 1 file refused.")).to_be_visible()
    page.get_by_role("link", name="Home").click()
    page.locator("a.card.grey", has_text=ODD).click()
    expect(heading(page, "Still learning")).to_be_visible()
    click_glyph(page, 1)
    expect(heading(page, "Cycle 2 has no score")).to_be_visible()
    click_glyph(page, 5, modifiers=["Shift"])
    page.get_by_role("button", name="Use cycles 2–6 as reference").click()
    page.get_by_role("button", name="Set reference").click()
    expect(page.locator(".rw-light.green")).to_be_visible()
    scores = csv_rows(rigwatch(site.home, "export", ODD, "scores").stdout)
    assert [row["cycle"] for row in scores if row["reference"] == "true"] == list("23456")
