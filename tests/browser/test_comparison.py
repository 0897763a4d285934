from pathlib import Path

from playwright.sync_api import expect

from tests.support.files import ANKI
from tests.support.histories import simulated_history, write_log
from tests.support.site import children_of, wait_for


def test_a_learner_and_then_an_admin_compare_the_models(visit, running_site, tmp_path):
    visitor = visit(logged_in=False)
    page = visitor.page
    visitor.log_in_as_new("head", "--admin")
    page.goto("/dashboard/models/")
    visitor.look("compare-empty")
    visitor.button("Compare the models").click()
    expect(page.get_by_text("too few past answers")).to_be_visible()

    running_site.json("importfile", "head", write_log(tmp_path / "log.csv", simulated_history()))
    visitor.button("Compare the models").click()
    expect(page.get_by_role("heading", name="predicts best")).to_be_visible(timeout=600_000)
    expect(page.locator(".chart .main-svg").first).to_be_visible()
    page.get_by_label("Model", exact=True).select_option("HLR")
    expect(page.locator(".chart .legend", has_text="HLR")).to_have_count(2)
    expect(page.get_by_role("rowheader", name="RWKV-P †")).to_be_visible()
    expect(page.get_by_text("their published scores do not apply to these")).to_contain_text(
        "five public logs"
    )
    assert "jaxlib" not in Path(f"/proc/{running_site.process.pid}/maps").read_text()
    assert any("jaxlib" in Path(f"/proc/{pid}/maps").read_text() for pid in children_of(running_site.process))
    visitor.look("compare")

    running_site.json("adduser", "newcomer")
    page.get_by_role("link", name="Manage").click()
    page.get_by_role("link", name="Models").click()
    visitor.button("Compare on 2 learners").click()
    expect(page.get_by_text("1 learner left out")).to_be_visible(timeout=240_000)
    visitor.look("manage-models")


def test_the_report_is_one_file_that_makes_no_requests(visit, running_site, tmp_path):
    logs = [write_log(tmp_path / f"{seed}.csv", simulated_history(seed=seed)) for seed in range(3)]
    models = "avg,moving-avg,hlr,dash,fsrs-6-default"
    running_site.json(
        "benchmark", *logs, "--no-outlier-filter", "--models", models, "--report", tmp_path / "r.html"
    )
    visitor, requests = visit(logged_in=False, color_scheme="dark"), []
    visitor.page.on("request", lambda request: requests.append(request.url))

    visitor.page.goto(url := (tmp_path / "r.html").as_uri())

    expect(visitor.page.locator(".chart.js-plotly-plot")).to_have_count(4)
    assert [each for each in requests if not each.startswith("data:")] == [url]
    visitor.look("report")


def test_a_learner_reads_a_fit_pins_a_model_reschedules_and_goes_back(visit, running_site):
    visitor = visit()
    page = visitor.page
    page.goto("/dashboard/model/")
    visitor.look("model-empty")
    running_site.json("importfile", visitor.name, ANKI / "current.apkg")
    advanced = page.locator("summary", has_text="Advanced")
    advanced.click()
    page.get_by_label("Memory model").select_option("Context")
    visitor.button("Save", exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    advanced.click()
    page.get_by_label("Cards that match this search").fill("typed during the fit")
    expect(page.get_by_role("heading", name="Your schedule is tuned to you")).to_be_visible(timeout=240_000)
    expect(page.get_by_label("Cards that match this search")).to_have_value("typed during the fit")
    expect(page.get_by_role("row", name="Good each time")).to_contain_text("→")
    expect(page.get_by_label("Memory model")).to_have_value("context")
    expect(page.get_by_label("Tune again at night")).to_be_checked()
    expect(page.get_by_text("Yours is Context.")).to_be_visible()
    visitor.look("model")

    page.get_by_role("link", name="Update due dates now").click()
    visitor.look("reschedule")
    visitor.button("Move these cards").click()
    expect(page.get_by_role("heading", name=" moved")).to_be_visible()
    page.goto("/study/")
    expect(visitor.card).not_to_be_empty()
    page.keyboard.type(" 3")
    wait_for(lambda: visitor.api("cards/?q=rated:1")["count"])
    page.goto("/practice/")
    visitor.look("practice")
    visitor.button("Study them").click()
    expect(visitor.card).not_to_be_empty()

    page.goto("/dashboard/model/")
    advanced.click()
    visitor.button("Use these").click()
    expect(page.get_by_role("heading", name="Your schedule uses the starting settings")).to_be_visible()
    expect(page.get_by_role("heading", name="Better settings are ready")).to_be_visible(timeout=240_000)
    visitor.look("model-by-hand")
    visitor.button("Use tuned settings from now on").click()
    expect(page.get_by_role("heading", name="Your schedule is tuned to you")).to_be_visible()
    expect(page.locator("details.advanced")).to_contain_text("Yours is Context.")
    visitor.expect_errors("404")  # The fixture deliberately refers to one missing picture.
