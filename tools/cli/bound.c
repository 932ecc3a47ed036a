/* mrac bound: the Lyapunov bound on the tracking error, beside the simulated error. */
#include "json.h"

#include <math.h>
#include <mrac/approx.h>

static const char *const assumptions[] = {
    "the standard law, with at most sigma and projection; ideal hardware; a constant Lambda",
    "no unmatched term: d = 0, the matching conditions hold, and B is the nominal one",
    "the state limiter stays idle and the state stays in the domain, as they do in the simulation",
    "Theta* lies within the projection's inner radius",
    "the sup error is right; it comes from a search, not a proof"};

static void print_json(const mrac_tracking *found) {
    json_object *root = cli_json_new();
    cli_json_number(root, "rms_error", found->rms_error);
    cli_json_number(root, "bound", found->bound);
    cli_json_number(root, "unadapted_error", found->unadapted_error);
    cli_json_flag(root, "above_unadapted", found->bound > found->unadapted_error);
    cli_json_number(root, "sup_error", found->sup_error);
    cli_json_number(root, "a", found->a);
    cli_json_number(root, "radius", found->radius);
    cli_json_number(root, "leak", found->leak);
    cli_json_number(root, "model_gain", found->model_gain);
    cli_json_number(root, "model_gap", found->model_gap);
    cli_json_number(root, "v0", found->v0);
    cli_json_number(root, "weight_norm", found->weight_norm);
    cli_json_number(root, "q", found->q);
    cli_json_number(root, "coupling", found->coupling);
    cli_json_number(root, "duration", found->duration);
    cli_json_texts(root, "broken_assumptions",
                   (mrac_texts){found->broken_count, (const char **)found->broken});
    cli_json_print(root);
}

/* Only the terms that this loop has. */
static const char *formula(const mrac_tracking *found) {
    const char *text =
        found->leak > 0 ? "a + sqrt(a^2 + (V0/T + leak)/q)" : "a + sqrt(a^2 + V0/(q T))";
    if (found->model_gain > 1)
        text = cli_format("%s (%s)", cli_number(found->model_gain), text);
    return found->model_gap > 0 ? cli_format("%s + %s", text, cli_number(found->model_gap)) : text;
}

static void bound_rows(cli_table *table, const mrac_tracking *found) {
    cli_row(table, "with no adaptation\t%s",
            isfinite(found->unadapted_error) ? cli_number(found->unadapted_error)
                                             : "the run diverges or fails");
    cli_row(table, "bound\t%s = %s%s", cli_number(found->bound), formula(found),
            found->rms_error > 0
                ? cli_format(", %.3g times the simulated error", found->bound / found->rms_error)
                : "");
    if (found->bound > found->unadapted_error)
        cli_row(table, "warning\tthe bound is above the error with no adaptation, so it does not "
                       "show that adaptation helps");
    if (found->model_gain > 1)
        cli_row(table,
                "feedback\tthe factor allows for how far reference.feedback moves the model");
    if (found->model_gap > 0)
        cli_row(table,
                "limiter\tthe last term is how far the reference limiter holds the model back");
    cli_row(table,
            "sup error\t%s, the largest |Lambda (f - Theta*' Phi)| found, with |Theta*| = %s",
            cli_number(found->sup_error), cli_number(found->weight_norm));
    cli_row(table, "radius\t%s; V falls while the controller's error is larger",
            cli_number(found->radius));
    cli_row(table, "constants\ta = %s, V0 = %s, %sq = %s, |P B| = %s, T = %s", cli_number(found->a),
            cli_number(found->v0),
            found->leak > 0 ? cli_format("leak = %s, ", cli_number(found->leak)) : "",
            cli_number(found->q), cli_number(found->coupling), cli_number(found->duration));
    for (size_t i = 0; i < CLI_LENGTH(assumptions); i++)
        cli_row(table, "%s\t%s", i ? "" : "assumptions", assumptions[i]);
}

static void print_text(const mrac_tracking *found) {
    cli_table table = {0};
    cli_row(&table, "simulated rms error\t%s", cli_number(found->rms_error));
    if (found->broken_count == 0)
        bound_rows(&table, found);
    for (size_t i = 0; i < found->broken_count; i++)
        cli_row(&table, "%s\t%s", i ? "" : "no bound, because", found->broken[i]);
    cli_print_table(&table);
}

static int bound(const cli_call *call) {
    mrac_error error;
    mrac_tracking found;
    cli_check(mrac_bound(cli_scenario(call), &found, &error), &error);
    if (cli_flag(call, &cli_option_json))
        print_json(&found);
    else if (!cli_flag(call, &cli_option_quiet))
        print_text(&found);
    return 0;
}

const cli_command cli_command_bound = {
    .name = "bound",
    .operands = "SCENARIO",
    .least = 1,
    .most = 1,
    .summary = "Bound the tracking error from the features' sup error",
    .description = "Chooses ideal weights for the seed's features, searches the domain for their "
                   "largest error, and prints the Lyapunov bound on the rms tracking error beside "
                   "the simulated one. If an assumption fails, it is named and no bound is given.",
    .example = "mrac bound wing_rock.yaml --seed 3",
    .options = CLI_OPTIONS(&cli_option_seed, &cli_option_set, &cli_option_case, &cli_option_plugin,
                           &cli_option_json, &cli_option_quiet),
    .run = bound};
