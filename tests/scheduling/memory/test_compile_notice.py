from numba import njit

from core.jobs.queueing import create_job
from core.jobs.running import run_job
from core.models import Job
from scheduling.memory.compile_notice import NOTICE
from scheduling.memory.context import kernel  # noqa: F401  (Importing it turns the notice on.)


def compiling_job(run):
    run.report(0.5, "Tuning")
    function = njit(lambda number: number + 1)
    return {"sum": function(1) + function(2), "stage": Job.objects.get(pk=run.job.pk).stage}


def test_a_job_says_why_it_waits_while_numba_compiles(alice, settings):
    settings.JOB_KINDS = settings.JOB_KINDS | {"compiling": {"run": f"{__name__}.compiling_job", "lane": "a"}}
    job, stages = create_job(alice.user, "compiling"), []
    run_job(job.pk, lambda progress, stage: stages.append(stage))
    job.refresh_from_db()
    assert (stages, job.result) == (["Tuning", NOTICE, "Tuning"], {"sum": 5, "stage": "Tuning"})
