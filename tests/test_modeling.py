"""`dot` and `quad_form` as stock Pyomo sees them, and SolverFactory("svmopt")."""

import subprocess
import sys
from pathlib import Path

import cloudpickle
import numpy as np
import pyomo.environ as pyo
import pytest
from helpers import MODELS, SMALL
from pyomo.repn import generate_standard_repn

import svmopt
from svmopt import Gram, InputError, dot, quad_form
from svmopt.modeling.extract import extract
from svmopt.svm.formulations import build_model

ROOT = np.array([[1.0, 2.0], [0.0, -1.0], [3.0, 0.5]])
POINT = np.array([0.5, -2.0, 1.5])


@pytest.fixture
def model():
    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(3), initialize=lambda _, j: POINT[j])
    return model


@pytest.mark.parametrize("Q", [Gram(factor=ROOT), ROOT @ ROOT.T], ids=["factored", "dense"])
def test_forms_have_the_value_of_their_sums(model, Q):
    x, shifted = model.x, POINT + 1
    assert pyo.value(dot([1, 2, 3], x)) == 1.0
    assert pyo.value(quad_form(Q, x)) == pytest.approx(np.sum((POINT @ ROOT) ** 2))
    assert pyo.value(quad_form(Q, [x[j] + 1 for j in x])) == pytest.approx(np.sum((shifted @ ROOT) ** 2))
    assert generate_standard_repn(quad_form(Q, x)).is_quadratic()


def test_forms_check_their_sizes(model):
    with pytest.raises(ValueError, match="3 coefficients"):
        dot([1, 2], model.x)
    with pytest.raises(ValueError, match="3 x 3"):
        quad_form(np.eye(2), model.x)


@pytest.fixture(params=["primal.py", "dual.py", "primal.mod", "dual.mod"])
def svm(request):
    return build_model(MODELS / request.param, svmopt.load(SMALL), svmopt.Kernel())


@pytest.mark.parametrize(
    "copy", [lambda m: m.clone(), lambda m: cloudpickle.loads(cloudpickle.dumps(m))], ids=["clone", "pickle"]
)
def test_a_copy_solves_on_its_own(svm, copy):
    twin, before = copy(svm), [x.value for x in svm.component_data_objects(pyo.Var)]
    results = pyo.SolverFactory("svmopt").solve(twin)
    assert results.problem.upper_bound == pytest.approx(41.8496615)
    assert [x.value for x in svm.component_data_objects(pyo.Var)] == before


def test_pyomos_lp_writer_gives_a_file_that_highs_solves(svm):
    import highspy

    svm.write("model.lp")
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.readModel("model.lp")
    highs.run()
    assert highs.getObjectiveValue() == pytest.approx(41.8496615, rel=1e-5)


@pytest.mark.parametrize("ending", ["nl", "mps", "gms", "bar"])
def test_pyomos_other_writers_accept_the_models(svm, ending):
    svm.write(f"model.{ending}")
    assert Path(f"model.{ending}").stat().st_size > 5000


def test_the_linear_dual_stays_factored():
    for name in ("dual.py", "dual.mod"):
        hessian = extract(build_model(MODELS / name, svmopt.load(SMALL), svmopt.Kernel())).qp.hessian
        assert (hessian.dense, hessian.sparse.values.size, hessian.factor.shape) == (None, 0, (4, 100))


@pytest.mark.parametrize("form", ["primal", "dual"])
def test_the_twins_give_the_same_qp(form):
    def matrices(ending):
        qp = extract(build_model(MODELS / f"{form}.{ending}", svmopt.load(SMALL), svmopt.Kernel())).qp
        hessian = np.column_stack([qp.hessian @ column for column in np.eye(len(qp.cost))])
        return hessian, qp.cost, qp.constant, qp.matrix.dense(), qp.row_lower, qp.row_upper, qp.lower, qp.upper

    for python, ampl in zip(matrices("py"), matrices("mod")):
        np.testing.assert_allclose(python, ampl, rtol=1e-13)


@pytest.mark.parametrize("seed", range(30))
def test_the_extracted_objective_is_pyomos(model, seed):
    random = np.random.default_rng(seed)
    model.scale = pyo.Param(initialize=1.5, mutable=True)
    model.held = pyo.Var(initialize=-0.7)
    model.held.fix()

    def linear():
        one, other = (model.x[j] for j in random.integers(3, size=2))
        spellings = [one, 2 - one, dot(random.random(3), model.x), (one + model.held * other) / model.scale, -(one + 1)]
        return spellings[random.integers(5)]

    def term():
        spellings = [linear(), linear() ** 2, linear() * linear(), quad_form(random.random((3, 3)), model.x)]
        return spellings[random.integers(4)] * random.standard_normal()

    model.goal = pyo.Objective(expr=sum(term() for _ in range(5)))
    assert extract(model).qp.objective(np.append(POINT, -0.7)) == pytest.approx(pyo.value(model.goal))


@pytest.fixture
def bounded():
    model = pyo.ConcreteModel()
    model.x, model.y = pyo.Var(), pyo.Var(bounds=(2, None))
    model.cost = pyo.Objective(expr=model.x**2 + 3 * model.y)
    model.floor = pyo.Constraint(expr=model.x >= 1)
    model.dual, model.rc = pyo.Suffix(direction=pyo.Suffix.IMPORT), pyo.Suffix(direction=pyo.Suffix.IMPORT)
    return model


def test_the_factory_fills_values_and_suffixes(bounded):
    results = pyo.SolverFactory("svmopt").solve(bounded, options={"solver": "clarabel"})
    assert pyo.check_optimal_termination(results) and results.solver.name == "clarabel"
    assert (bounded.x.value, bounded.y.value, bounded.dual[bounded.floor], bounded.rc[bounded.y]) == (1, 2, 2, 3)


def test_the_factory_takes_pyomos_usual_keywords_and_clears_old_duals(bounded):
    solver = pyo.SolverFactory("svmopt")
    solver.solve(bounded, keepfiles=False, symbolic_solver_labels=True, options={"time_limit": None})
    bounded.floor.deactivate()
    solver.solve(bounded)
    assert (bounded.x.value, len(bounded.dual)) == (0, 0)


def test_the_factory_can_leave_loading_for_later(bounded):
    results = pyo.SolverFactory("svmopt").solve(bounded, load_solutions=False)
    assert bounded.x.value is None
    bounded.solutions.load_from(results)
    assert (bounded.x.value, bounded.dual[bounded.floor], bounded.rc[bounded.y]) == (1, 2, 3)


def test_the_factory_reports_a_failure_and_loads_nothing(bounded):
    bounded.ceiling = pyo.Constraint(expr=bounded.x + bounded.y <= 0)
    results = pyo.SolverFactory("svmopt").solve(bounded)
    assert (results.solver.termination_condition, bounded.x.value) == (pyo.TerminationCondition.infeasible, None)


def test_several_objectives_are_an_error(bounded):
    bounded.other = pyo.Objective(expr=bounded.x)
    with pytest.raises(InputError, match="cost, other"):
        pyo.SolverFactory("svmopt").solve(bounded)


@pytest.mark.parametrize("imports", ["svmopt, pyomo.environ", "pyomo.environ, svmopt"])
def test_the_factory_is_registered_in_either_order(imports):
    code = f"import {imports}; print(pyomo.environ.SolverFactory('svmopt').available())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "True\n"
