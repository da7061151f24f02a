from dataclasses import replace

import numpy as np
import pytest
from helpers import MODELS, SMALL, blobs
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import svmopt
from svmopt.svm.sampling import fold_numbers

NUS = [0.3, 3, 30]


def accuracies(result):
    return [trial["validation_accuracy"] for trial in result["trials"]]


def test_folds_are_stratified():
    y = np.where(np.arange(103) % 5, -1, 1)
    counts = np.array([np.bincount(fold_numbers(y, 5, 0)[y == label]) for label in (-1, 1)])
    assert np.ptp(counts, axis=1).max() <= 1


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_accuracies_are_scikit_learns_on_the_same_folds(kernel, scale):
    raw, data = svmopt.load(SMALL), svmopt.load(SMALL, scale=scale)
    result = svmopt.sweep(data, NUS, kernel, [0.5, 2] if kernel == "rbf" else None)
    folds = PredefinedSplit(fold_numbers(data.y, 5, 0))
    for trial in result.trials:
        model = SVC(kernel=kernel, C=trial.nu, gamma=0.5 / trial.kernel.sigma**2, tol=1e-9)
        model = make_pipeline(StandardScaler(), model) if scale else model
        assert trial.accuracy == pytest.approx(cross_val_score(model, raw.A, raw.y, cv=folds).mean(), abs=0.0101)
    assert result.best.accuracy == max(trial.accuracy for trial in result.trials)
    assert (result.fit.data.nu, result.fit.data.m) == (result.best.nu, 100)


def test_the_test_set_has_no_say():
    data = svmopt.load(SMALL)
    honest, flipped = (svmopt.sweep(one, NUS) for one in (data, replace(data, y_test=-data.y_test)))
    assert honest.to_frame().equals(flipped.to_frame())


@pytest.mark.parametrize("model", ["primal.py", "dual.mod"])
def test_a_model_file_can_be_swept(cli_json, model):
    grid = ("sweep", SMALL, "--nu", "3,30,300")
    assert accuracies(cli_json(*grid, "--model", MODELS / model)) == accuracies(cli_json(*grid))


def test_it_is_the_edited_model_that_is_swept(cli_json):
    found = cli_json("sweep", SMALL, "--nu", "1,2", "--model", MODELS / "hard_margin.py", status=1)
    assert found["fit"]["status"] == "infeasible"


def test_processes_give_the_same_result():
    assert svmopt.sweep(blobs(), NUS, jobs=2).to_frame().equals(svmopt.sweep(blobs(), NUS, jobs=1).to_frame())


def test_a_dask_cluster_does_the_work(cli_json):
    from distributed import Client, LocalCluster

    grid = ("sweep", SMALL, "--kernel", "rbf", "--nu", "0.1:10:3", "--sigma", "1,2")
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert accuracies(cli_json(*grid, "--dask", cluster.scheduler_address)) == accuracies(cli_json(*grid))
        with Client(cluster) as client:
            assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0


@pytest.mark.parametrize(
    ("options", "cause"), [("--nu 1:10", "LOW:HIGH:COUNT"), ("--nu 0,1", "positive"), ("--folds 90", "smaller class")]
)
def test_bad_grids(refusal, options, cause):
    assert cause in refusal("sweep", SMALL, *options.split())
