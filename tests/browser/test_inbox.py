import pytest
from playwright.sync_api import expect

from rigwatch.core.simulation import DeadSensor, Rise

from driving import drawn, heading
from support import rigwatch, serving, small_rig, write_cycles


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inbox")
    faults = {
        "Hot": Rise("T_bearing_3", 13, 6, 1),
        "Hot too": Rise("T_bearing_1", 13, 4, 1),
        "Dead": DeadSensor("P_oil", 13),
    }
    with serving(folder / "home") as site:
        for name, fault in faults.items():
            write_cycles(folder / name, small_rig(fault), range(1, 16))
            rigwatch(folder / "home", "import", name, folder / name)
            rigwatch(folder / "home", "analyse", name)
        yield site


def test_a_finding_is_tagged_owned_and_suggests_the_tag_for_its_like(page, site):
    page.goto(f"{site.url}/findings")
    expect(heading(page, "T_bearing_3 now runs")).to_be_visible()
    expect(drawn(page, "Trend of T_bearing_3")).to_be_visible()
    bar = page.locator(".st-key-finding_bar")
    bar.get_by_role("textbox").fill("<i>smells hot</i>")
    bar.get_by_role("button", name="Relevant", exact=True).first.click()
    expect(page.get_by_text("Relevant in cycle 15: <i>smells hot</i>")).to_be_visible()
    page.get_by_role("textbox", name="Owner").fill("night shift")
    page.keyboard.press("Enter")
    expect(page.locator("li.chosen")).to_contain_text("Owner: night shift")

    page.locator("li", has_text="Hot too").get_by_role("button").click()
    expect(heading(page, "Suggested tag: relevant")).to_be_visible()
    page.get_by_role("link", name="Home").click()
    expect(page.locator("a.card.red", has_text="Owner: night shift")).to_be_visible()


def test_bulk_tagging_changes_the_lights_and_is_undone_in_one_click(page, site):
    page.goto(f"{site.url}/findings?show=All")
    lit = page.locator("li .rw-light:not(.grey)")
    expect(lit).to_have_count(3)
    page.get_by_role("checkbox", name="Select all findings").check()
    page.locator(".acts").get_by_role("button", name="Irrelevant").click()
    expect(heading(page, "No finding needs attention")).to_be_visible()
    page.get_by_role("button", name="Undo for 3 findings").click()
    expect(lit).to_have_count(3)


def test_a_defect_sensor_is_listed_beside_the_light_until_it_is_repaired(page, site):
    page.goto(site.url)
    page.locator("a.card.amber").click()
    page.get_by_role("button", name="Tag P_oil as defect sensor").click()
    expect(page.locator(".rw-light.green")).to_be_visible()
    page.get_by_role("link", name="Home").click()
    page.locator("a.card.green", has_text="Defect, left out: P_oil").click()
    page.get_by_role("button", name="Mark repaired").first.click()
    expect(page.get_by_text("is left out of")).to_have_count(0)


def test_the_ranked_list_sorts_by_any_detector_and_plots_show_the_band(page, site):
    page.goto(f"{site.url}/cycles?test=1")
    expect(page.locator(".legend", has_text="Reference band")).to_be_visible()
    first = page.locator("tbody tr").first
    expect(first).to_contain_text("T_bearing_3")
    page.get_by_role("combobox", name="Sort the channels by").select_option("Spread")
    expect(page.get_by_role("columnheader", name="Spread")).to_be_visible()
    scores = [
        float(own.replace("−", "-"))
        for own in page.locator("td.severity").all_inner_texts()
        if own != "–"
    ]
    assert scores == sorted(scores, reverse=True)
    assert scores[0] < 1
