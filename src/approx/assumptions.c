/* What the bound on the tracking error assumes. */
#include "approx/tracking.h"

#include "approx/layer.h"

void mrac_assume(mrac_tracking *tracking, bool holds, const char *otherwise) {
    if (!holds && tracking->broken_count < MRAC_MAX_BROKEN_ASSUMPTIONS)
        tracking->broken[tracking->broken_count++] = otherwise;
}

static void check_law(const mrac_loop_design *design, mrac_tracking *t) {
    const mrac_standard_settings *law = design->law.settings;
    if (design->law.type != &mrac_standard_law) {
        mrac_assume(t, false, "the bound does not cover adaptation.law");
        return;
    }
    mrac_assume(t, law->e_modification == 0, "the bound does not cover adaptation.e_modification");
    mrac_assume(t, law->dead_zone == 0, "the bound does not cover adaptation.dead_zone");
    mrac_assume(t, !law->hedge, "the bound does not cover adaptation.hedge");
    mrac_assume(t, design->adaptation.spec.freeze_at >= design->clock.duration,
                "the bound does not cover adaptation.freeze_at");
    mrac_assume(t, law->composite.gain == 0, "the bound does not cover adaptation.composite");
    mrac_assume(t, law->concurrent.gain == 0, "the bound does not cover adaptation.concurrent");
}

/* Whether own + B gain = wanted in every row, to rounding. `own` may have no rows. */
static bool is_matched(mrac_matrix own, mrac_matrix B, mrac_matrix gain, mrac_matrix wanted) {
    for (size_t i = 0; i < wanted.rows; i++) {
        double miss = 0, size = 0;
        for (size_t j = 0; j < wanted.columns; j++) {
            double start = own.rows ? MRAC_AT(own, i, j) : 0, reached = start;
            for (size_t k = 0; k < B.columns; k++)
                reached += MRAC_AT(B, i, k) * MRAC_AT(gain, k, j);
            miss += fabs(reached - MRAC_AT(wanted, i, j));
            size += fabs(start) + fabs(MRAC_AT(wanted, i, j));
        }
        if (miss > 1e-9 * size + 1e-13 * mrac_matrix_norm(wanted))
            return false;
    }
    return true;
}

/* The largest command of the run, as a multiple of what the limiter can follow. It is measured as
 * in models/controller/model_hedge.yaml. */
static double largest_demand(const mrac_loop_design *design, const mrac_record *run) {
    const double *r = mrac_record_values(run, "signals/r");
    const double *largest = design->limiter.largest_command;
    double most = 0;
    for (size_t k = 0; largest && k < design->clock.count; k++) {
        double demand = 0;
        for (size_t j = 0; j < design->nominal.commands; j++)
            demand += fmax(fabs(*r++) / largest[j], 0);
        most = fmax(most, demand);
    }
    return most;
}

static void check_run(const mrac_loop_design *design, const mrac_record *run, mrac_tracking *t) {
    mrac_assume(t, design->domain.extent, "there is no domain to take the sup error on; add one");
    mrac_assume(t, run->status != MRAC_DIVERGED, "the simulation diverged");
    mrac_assume(t, run->status != MRAC_FAILED, "the simulation failed; `mrac run` says why");
    const double *mu = mrac_record_values(run, "signals/mu");
    bool limited = *mrac_record_values(run, "metrics/limiter_time") > 0;
    mrac_assume(t,
                !(mrac_absolute_sum(mu, design->clock.count) > 0) &&
                    (!limited || design->limiter.limits_reference),
                "the state limiter acts in the simulation");
    mrac_assume(t, !(limited && design->limiter.restarts && largest_demand(design, run) > 10),
                "the command is so large that the limiter draws the model to the state; "
                "set limiter.anti_windup to false");
    mrac_assume(t, !(limited && design->reference.L.rows),
                "the limiter acts on a model that reference.feedback also moves");
    mrac_assume(t, !(*mrac_record_values(run, "metrics/max_radius") > 1),
                "the state leaves the domain in the simulation");
}

void mrac_check_assumptions(mrac_scope *scope, const mrac_loop_design *design,
                            const mrac_environment *environment, const mrac_gains *ideal,
                            const mrac_record *run, mrac_tracking *t) {
    const mrac_plant *plant = &environment->plant;
    check_law(design, t);
    for (const mrac_reason *broken = mrac_broken_assumptions(scope, environment); *broken; broken++)
        mrac_assume(t, false, mrac_reason_text(*broken));
    mrac_assume(t, !plant->effectiveness.uses, "plant.effectiveness changes in time");
    mrac_assume(t, mrac_matrix_norm(mrac_sum(scope, 1, plant->B, -1, design->nominal.B)) == 0,
                "this seed's B is not the nominal B that the adaptive law uses");
    mrac_assume(t, is_matched(plant->A, plant->B, ideal->Kx, design->nominal.Ar),
                "an unmatched residual is left: no K* gives A + B K* = Ar exactly");
    mrac_assume(t, is_matched(plant->Bc, plant->B, ideal->Kr, design->nominal.Br),
                "an unmatched residual is left: no Kr* gives Bc + B Kr* = Br exactly");
    check_run(design, run, t);
}
