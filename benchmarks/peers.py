"""Other ways to train an SVM. Each linear one returns (w, gamma); each is run in a process that can be stopped."""

import multiprocessing
import warnings

import numpy as np
from scipy import sparse
from timing import best_time


def _primal_matrices(A, y, nu):
    m, n = A.shape
    hessian = sparse.diags(np.append(np.ones(n), np.zeros(m + 1)), format="csc")
    margins = sparse.hstack([sparse.csc_matrix(A).multiply(y[:, None]), y[:, None], sparse.identity(m)], format="csc")
    return hessian, np.append(np.zeros(n + 1), np.full(m, nu)), margins


def piqp(A, y, nu):
    import piqp

    (m, n), (hessian, cost, margins) = A.shape, _primal_matrices(A, y, nu)
    solver = piqp.SparseSolver()
    solver.setup(hessian, cost, G=margins, h_l=np.ones(m), x_l=np.append(np.full(n + 1, -np.inf), np.zeros(m)))
    solver.solve()
    return solver.result.x[:n].copy(), solver.result.x[n]


def clarabel(A, y, nu):
    import clarabel

    (m, n), (hessian, cost, margins) = A.shape, _primal_matrices(A, y, nu)
    rows = -sparse.vstack([margins, sparse.eye(m, m + n + 1, n + 1)], format="csc")
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    rhs, cones = np.append(-np.ones(m), np.zeros(m)), [clarabel.NonnegativeConeT(2 * m)]
    x = np.array(clarabel.DefaultSolver(hessian, cost, rows, rhs, cones, settings).solve().x)
    return x[:n], x[n]


def svc_class(name):
    if name == "svmopt":
        from svmopt.estimator import SVC
    elif name == "intelex":
        from sklearnex.svm import SVC
    else:
        from sklearn.svm import SVC
    return SVC


def linear_svc(name, tol, A, y, nu):
    model = svc_class(name)(kernel="linear", C=nu, tol=tol).fit(A, y)
    return (model.coef_.toarray() if sparse.issparse(model.coef_) else model.coef_)[0], model.intercept_[0]


def liblinear(A, y, nu):
    from sklearn.svm import LinearSVC

    model = LinearSVC(C=nu, loss="hinge", random_state=0).fit(A, y)
    return model.coef_[0], model.intercept_[0]


def rehline(A, y, nu):
    from rehline import plqERM_Ridge

    with_ones = np.column_stack([A.toarray() if sparse.issparse(A) else A, np.ones(len(y))])
    model = plqERM_Ridge(loss={"name": "svm"}, C=nu).fit(with_ones, y)
    return model.coef_[:-1], model.coef_[-1]


def _work(connection, function, arguments, warm_up):
    warnings.simplefilter("ignore")
    function(*warm_up)
    connection.send("ready")
    connection.send(best_time(lambda: function(*arguments), most=200))


def timed(function, arguments, warm_up, patience):
    """(seconds, result), or (patience, None) if it takes longer. `warm_up` pays for imports and compiling."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    worker = context.Process(target=_work, args=(theirs, function, arguments, warm_up))
    worker.start()
    theirs.close()
    try:
        ours.recv()
        return ours.recv() if ours.poll(patience + 2) else (patience, None)
    finally:
        worker.kill()


def objective(A, y, nu, w, gamma):
    return w @ w / 2 + nu * np.maximum(1 - y * (A @ w + gamma), 0).sum()
