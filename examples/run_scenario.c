/* Loads a scenario, changes its gain, runs it with seed 7 and reads the arrays. */
#include <mrac/mrac.h>
#include <stdio.h>

static void print(const mrac_record *record) {
    if (record->status != MRAC_DONE) {
        puts(record->cause);
        return;
    }
    const mrac_array *x = mrac_record_find(record, "signals/x"); /* [time, state] */
    printf("rms error %.6g\n", mrac_record_find(record, "metrics/rms_error")->values[0]);
    printf("final x1 %.6g\n", x->values[(x->shape[0] - 1) * x->shape[1]]);
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "scenarios/wing_rock.yaml";
    mrac_error error;
    mrac_scenario *scenario = mrac_scenario_load(path, NULL, &error);
    bool edited = scenario && !mrac_scenario_set(scenario, "adaptation.gain", "100", &error);
    mrac_model *model = edited ? mrac_model_new(scenario, MRAC_SAVE_ALL, &error) : NULL;
    mrac_runner *runner = model ? mrac_runner_new(model, &error) : NULL;
    const mrac_record *record = runner ? mrac_run(runner, 7, &error) : NULL;
    if (record)
        print(record);
    else
        fprintf(stderr, "%s\n", error.message);
    mrac_runner_free(runner);
    mrac_model_free(model);
    mrac_scenario_free(scenario);
    return record ? 0 : (int)error.code;
}
