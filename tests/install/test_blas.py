"""A threaded BLAS behind GSL must not make the bits depend on the number of CPUs."""

import os

import numpy as np
from install.staging import call, compiler, stage, with_pkg_config

# A program's own symbols come first, so this one stands in for OpenBLAS on any system.
HOST = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mrac/mrac.h>
#include <stdio.h>

static int threads = 4, serial_products, threaded_products;

int openblas_get_num_threads(void) { return threads; }
void openblas_set_num_threads(int count) { threads = count; }

void cblas_dgemm(int order, int ta, int tb, int m, int n, int k, double alpha, const double *a,
                 int lda, const double *b, int ldb, double beta, double *c, int ldc) {
    __typeof__(cblas_dgemm) *real = dlsym(RTLD_NEXT, "cblas_dgemm");
    ++*(threads == 1 ? &serial_products : &threaded_products);
    real(order, ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

int main(int count, char **words) {
    mrac_error error;
    mrac_scenario *scenario = mrac_scenario_load(words[count - 1], NULL, &error);
    mrac_model *model = mrac_model_new(scenario, MRAC_SAVE_ALL, &error);
    mrac_runner *runner = mrac_runner_new(model, &error);
    int failed = !mrac_run(runner, 0, &error), after_run = threads;
    threads = 3;
    failed |= mrac_scenario_load("absent.yaml", NULL, &error) != NULL;
    printf("%d %d %d %d", serial_products, threaded_products, after_run, threads);
    mrac_runner_free(runner);
    mrac_model_free(model);
    mrac_scenario_free(scenario);
    return failed;
}
"""


def test_openblas_has_one_thread_inside_the_library_and_its_own_outside(build, root, tmp_path):
    prefix = stage(build, tmp_path / "staged")
    (tmp_path / "host.c").write_text(HOST)
    call("sh", "-c", f"{compiler(build)} -rdynamic host.c $(pkg-config --cflags --libs mrac) -ldl",
         cwd=tmp_path, env=with_pkg_config(prefix))
    counts = call(tmp_path / "a.out", root / "scenarios/wing_rock.yaml", cwd=tmp_path)
    serial, threaded, after_run, after_failure = map(int, counts.split())
    assert serial > 0 and threaded == 0
    assert (after_run, after_failure) == (4, 3)


def test_a_large_plant_gives_the_same_bits_with_any_number_of_blas_threads(mrac):
    """This needs two CPUs and a GSL that calls OpenBLAS, as conda's does, to be able to fail."""
    size = 100
    matrix = np.random.default_rng(0).normal(size=(size, size)) / 20 - np.eye(size)
    system = {"A": matrix, "B": np.ones((size, 1))}
    scenario = {"plant": {**system, "f": "x1"}, "reference": system,
                "command": {"type": "step"}, "features": {"bias": {"gain": 1}},
                "simulation": {"duration": 0.5, "sample": 0.25}}
    one, two = (mrac.results("run", scenario, env={**os.environ, "OPENBLAS_NUM_THREADS": count})[0]
                for count in "12")
    assert one.bits() == two.bits()
