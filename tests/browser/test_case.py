"""The Case page in Chromium."""

from playwright.sync_api import expect

from sdx_core.assessment.assess import assess
from sdx_core.readers import read_paths
from sdx_core.simulate.examples import example_template
from tests.browser.driver import choose, settle, upload
from tests.shared_data import cohort_file, shared

FIRST_SCREEN = (".sdx-heading", ".sdx-outcome", ".st-key-card-score", ".st-key-card-baseline", ".sdx-facts")


def expect_one_screen(page):
    settle(page)
    for part in (*FIRST_SCREEN, ".sdx-research"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def saved(page, kind):
    with page.expect_download() as download:
        page.locator(".st-key-card-baseline").get_by_role("button", name=kind).click()
    assert download.value.suggested_filename == f"simulated-baseline-marker.{kind.lower()}"
    return download.value.path().read_bytes()


def test_an_example_fits_one_screen_and_its_downloads_are_marked(server, page):
    page.goto(server.url)
    page.locator(".st-key-example-unfamiliar-tumour button").click()  # far down the page
    expect_one_screen(page)
    assert b"SIMULATED DATA" in saved(page, "SVG")
    assert saved(page, "PNG").startswith(b"\x89PNG")
    assert b"simulated data" in saved(page, "CSV")


def test_the_mouse_finds_the_case_where_it_is_drawn(server, page):
    """Plotly is spared a second drawing, after which its idea of the axes must still be the one on screen."""
    page.goto(server.url)
    page.locator(".st-key-example-usual-fibroid button").click()
    for view, figure in (("Markers", "markers"), ("PCA", "pca"), ("PCA", "baseline-marker")):
        page.get_by_role("tab", name=view, exact=True).click()
        plot = page.locator(f".st-key-figure-{figure}")
        star = plot.locator(".trace:has(.textpoint) .point").first
        star.scroll_into_view_if_needed()
        settle(page)
        star.hover(force=True)
        expect(plot.locator(".hovertext")).to_contain_text("This case")


def test_the_longest_track_record_fits_one_screen(server, page):
    page.goto(server.url)
    page.locator(".st-key-example-usual-fibroid button").click()
    expect_one_screen(page)


def test_real_tumours_show_what_the_command_line_gives(server, page):
    file = cohort_file("rms-nci")
    page.goto(server.url)
    upload(page, file, shared("formats", "fusion_arriba", "arriba.tsv"))
    choose(page, "Question", "Rhabdomyosarcoma")
    by_call = {result.call: result for result in assess(read_paths([file]), "rms")}
    for result in (by_call["fusion-positive"], by_call["fusion-negative"]):
        choose(page, "Sample", result.sample)
        expect(page.locator(".sdx-outcome h2")).to_have_text(result.sentence)
        expect(page.locator(".st-key-card-baseline")).to_contain_text(f"{result.baseline.value:.2f}")
        expect(page.locator(".sdx-outcome")).not_to_contain_text("Fusions")
        choose(page, "Its fusion calls", "arriba.tsv")
        expect(page.locator(".sdx-outcome")).to_contain_text("Fusions")
    choose(page, "Question", "Uterine")  # the longest of the explanations
    expect_one_screen(page)


def test_markup_in_a_name_stays_text_and_no_other_user_sees_it(server, new_page, tmp_path):
    name = "<b>Müller</b> ![x](x.png) :red[y]"
    template, data = example_template("paratesticular")
    (tmp_path / template).write_bytes(data.replace(b"SIM-paratesticular", name.encode()))
    page, other = new_page(), new_page()
    page.goto(server.url)
    upload(page, tmp_path / template)
    choose(page, "Question", "Rhabdomyosarcoma")
    expect(page.locator(".sdx-heading h1")).to_have_text(name)

    gene = page.get_by_placeholder("Name")
    gene.fill(name)
    gene.press("Enter")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text(name)

    other.goto(server.url)
    expect(other.get_by_text("Or open an example")).to_be_visible()
    assert "Müller" not in other.content() + server.log.read_text(encoding="utf-8")
