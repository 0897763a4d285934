import re

import pytest
from django.core.management import call_command

from analytics.comparison import jobs
from analytics.evaluation.catalogue import MODELS
from core.accounts import links
from core.jobs.running import run_job
from core.models import Import, Job
from tests.support.figures import figures_of
from tests.support.histories import FORGETFUL, give_history, simulated_history, write_log


@pytest.fixture(autouse=True)
def few_models(monkeypatch):
    monkeypatch.setattr(
        jobs,
        "installed_models",
        lambda: {name: MODELS[name] for name in ("avg", "moving-avg", "sm2", "fsrs-6")},
    )


def page(client, learner, path):
    client.post(links.login_url(learner.user))
    return client.get(path)


@pytest.mark.parametrize(
    ("cards", "filtered", "words"), [(60, False, "filter is off"), (600, True, "filter leaves out")]
)
def test_the_outlier_filter_is_off_when_it_would_remove_most_reviews(alice, client, cards, filtered, words):
    give_history(alice, simulated_history(cards=cards))
    alice.run("compare")
    found, response = alice.get("stats/models/"), page(client, alice, "/dashboard/models/")
    assert found["outlier_filter"] == filtered
    assert found["models"]["fsrs-6"]["log_loss"] < found["models"]["sm2"]["log_loss"]
    assert words in response.text
    assert "neural networks were not tested" in response.text
    assert len(figures_of(response)) == 4


def test_an_admin_queues_one_job_for_each_learner_and_sees_who_was_skipped(alice, bob, admin, client):
    give_history(alice, simulated_history(seed=1))
    give_history(bob, simulated_history(seed=2))
    for _ in range(2):
        admin.post("admin/models/", status=202)
    assert admin.get("admin/models/")["waiting"] == Job.objects.count() == 3

    for job in Job.objects.all():
        run_job(job.pk)

    found, response = admin.get("admin/models/"), page(client, admin, "/manage/models/")
    own = [each.get("stats/models/")["models"]["avg"]["log_loss"] for each in (alice, bob)]
    assert (found["learners"], found["waiting"], list(found["skipped"])) == (2, 0, ["admin"])
    assert found["models"]["avg"]["log_loss"] == pytest.approx(sum(own) / 2)
    assert "admin: It takes 120 reviews" in response.text
    assert len(figures_of(response)) == 4


def test_a_comparison_is_not_shown_after_its_import_was_undone(alice, admin, client, tmp_path):
    alice.import_file(write_log(tmp_path / "log.csv", simulated_history()))
    alice.run("compare")
    alice.answer(alice.new_card())
    alice.post("model/reset/", status=204)
    assert "predicts best" in page(client, alice, "/dashboard/models/").text

    alice.run("undo_import", import_id=Import.objects.get().pk)

    text = page(client, alice, "/dashboard/models/").text
    assert "predicts best" not in text
    assert "Compare the models" in text
    assert "Your past answers have changed" in text
    assert (alice.get("stats/models/")["models"], admin.get("admin/models/")["learners"]) == ({}, 0)
    assert "leaves out 1 learner" in page(client, admin, "/manage/models/").text


def test_a_comparison_is_not_shown_if_the_history_changed_while_it_ran(alice, monkeypatch):
    give_history(alice, simulated_history())

    def models_after_more_history():
        give_history(alice, [(1000, 0, 3)])
        return {"avg": MODELS["avg"]}

    monkeypatch.setattr(jobs, "installed_models", models_after_more_history)
    assert alice.run("compare")["models"] == 1
    assert alice.get("stats/models/")["models"] == {}


def test_the_model_in_use_is_marked_and_the_headline_says_what_it_covers(alice, admin, client, monkeypatch):
    def marked(learner, path):
        text = page(client, learner, path).text
        assert "predicts best, of the models that can set a due date</h2>" in text
        return re.findall(r'<th scope="row">([^<]*)<p class="help current">([^<]*)', text)

    names = ("moving-avg", "fsrs-6-default", "fsrs-6-recency")
    monkeypatch.setattr(jobs, "installed_models", lambda: {name: MODELS[name] for name in names})
    give_history(alice, simulated_history())
    alice.run("compare")
    assert marked(alice, "/dashboard/models/") == [("FSRS-6 default", "In use")]

    alice.post("parameter-sets/", {"weights": FORGETFUL.w}, status=201)
    assert marked(alice, "/dashboard/models/") == [("FSRS-6 recency", "In use")]
    assert marked(admin, "/manage/models/") == [("FSRS-6 recency", "In use by 1 learner")]
    assert alice.get("stats/models/")["in_use"] == "fsrs-6-recency"


def test_only_admins_see_or_start_the_sites_comparison(alice, client):
    alice.get("admin/models/", status=403)
    alice.post("admin/models/", status=403)
    assert (
        page(client, alice, "/manage/models/").status_code
        == client.post("/manage/models/").status_code
        == 403
    )


@pytest.mark.slow
def test_a_sites_own_weights_score_only_learners_that_they_were_not_trained_on(
    alice, bob, client, settings, tmp_path, monkeypatch
):
    settings.DATA_DIR = tmp_path
    monkeypatch.setattr(jobs, "installed_models", lambda: {"gru": MODELS["gru"]})
    give_history(alice, history := simulated_history(seed=1))
    give_history(bob, simulated_history(seed=2))
    log = write_log(tmp_path / "alice.csv", history)
    call_command("pretrain", "gru", log, "--steps", 1, "--out", tmp_path / "weights")

    for each in (alice, bob):
        each.run("compare")

    found = [each.get("stats/models/")["models"]["gru"]["weights"] for each in (alice, bob)]
    assert found == [{"shipped": 1}, {"site": 1}]
    assert "GRU: this site’s own weights." in page(client, bob, "/dashboard/models/").text
