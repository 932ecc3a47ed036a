/* Every key of a scenario, once. */
#include "scenario/maxima.h"
#include "scenario/spec.h"

#include <mrac/keys.h>

#define NUMBER(field) MRAC_KEY(OWNER, field, MRAC_KEY_NUMBER)
#define POSITIVE(field) NUMBER(field), .sign = MRAC_POSITIVE
#define NON_NEGATIVE(field) NUMBER(field), .sign = MRAC_NON_NEGATIVE
#define COUNT(field) MRAC_KEY(OWNER, field, MRAC_KEY_COUNT), .sign = MRAC_POSITIVE
#define MATRIX(field) MRAC_KEY(OWNER, field, MRAC_KEY_MATRIX)
#define EXPRESSIONS(field) MRAC_KEY(OWNER, field, MRAC_KEY_EXPRESSIONS)
#define TEXT(field) MRAC_KEY(OWNER, field, MRAC_KEY_TEXT)
#define FLAG(field) MRAC_KEY(OWNER, field, MRAC_KEY_FLAG), .fallback = "false"
#define CHOICE(field, names) MRAC_KEY(OWNER, field, MRAC_KEY_CHOICE), .choices = (names)
#define SECTION(field) MRAC_KEY(OWNER, field, MRAC_KEY_SECTION), .children = field##_keys
#define SIGNALS(field)                                                                             \
    MRAC_KEY(OWNER, field, MRAC_KEY_LIST), .children = field##_keys,                               \
                                           .size = sizeof(mrac_signal_spec)

#define OWNER mrac_plant_spec
static const mrac_key plant_keys[] = {
    {TEXT(model), .help = "A built-in or plugged-in plant; the other keys override its values."},
    {.name = "parameters", .type = MRAC_KEY_OPEN, .help = "The model's own parameters."},
    {MATRIX(A), .help = "The state matrix, n by n."},
    {MATRIX(B), .help = "The input matrix, n by l."},
    {MATRIX(Bc), .help = "Feeds the commands to integrator states, n by m (0)."},
    {EXPRESSIONS(effectiveness),
     .help =
         "The diagonal of Lambda, positive and unknown to the controller; may depend on t (1)."},
    {EXPRESSIONS(f), .help = "The matched uncertainty: an expression in x and t per input (0)."},
    {EXPRESSIONS(d), .help = "The unmatched term: an expression in x and t per state (0)."},
    {MATRIX(x0), .help = "The initial state (0)."},
    {MRAC_KEY(OWNER, states, MRAC_KEY_NAMES), .help = "Names for the states, beside x1 to xn."},
    {0}};
#undef OWNER

#define OWNER mrac_lqr_spec
static const mrac_key lqr_keys[] = {
    {MATRIX(Q), .required = true, .help = "The weight on the state, positive semidefinite."},
    {MATRIX(R), .fallback = "1", .help = "The weight on the input, positive definite."},
    {0}};
#undef OWNER

#define OWNER mrac_reference_spec
static const mrac_key reference_keys[] = {
    {MATRIX(A), .help = "The reference model's state matrix Ar, which must be Hurwitz."},
    {SECTION(lqr), .help = "In place of A: the plant under its optimal state feedback."},
    {MATRIX(B), .help = "The reference model's input matrix Br, n by m (the plant's Bc)."},
    {MATRIX(x0), .help = "The reference model's initial state (the plant's)."},
    {MATRIX(feedback), .fallback = "0",
     .help = "The gain L from the error into a closed-loop reference model, in 1/s."},
    {0}};
#undef OWNER

#define OWNER mrac_controller_spec
static const mrac_key controller_keys[] = {
    {MATRIX(Kx), .help = "The feedback gain, l by n (from the matching condition)."},
    {MATRIX(Kr), .help = "The feedforward gain, l by m (from the matching condition)."},
    {MATRIX(effectiveness), .fallback = "1", .sign = MRAC_POSITIVE,
     .help = "The diagonal of the Lambda that the controller assumes."},
    {0}};
#undef OWNER

static const char *const signal_types[] = {"constant", "step",  "pulse", "square",     "sine",
                                           "chirp",    "noise", "table", "expression", NULL};

#define OWNER mrac_signal_spec
// clang-format off
#define SIGNAL_KEYS                                                                                \
    {CHOICE(type, signal_types), .required = true, .help = "The kind of signal."},                 \
    {NUMBER(amplitude), .fallback = "1",                                                           \
     .help = "The signal's size: for noise its rms value, and for a table a factor.",              \
     .variants = "constant step pulse square sine chirp noise table"},                             \
    {NUMBER(start), .fallback = "0", .variants = "step pulse chirp",                               \
     .help = "When the signal comes on, in s."},                                                   \
    {NUMBER(end), .required = true, .variants = "pulse chirp",                                     \
     .help = "When the signal goes off, in s."},                                                   \
    {POSITIVE(period), .required = true, .variants = "square",                                     \
     .help = "The period in s, whose first half is positive."},                                    \
    {NUMBER(omega), .required = true, .variants = "sine chirp",                                    \
     .help = "The frequency in rad/s; for a chirp, at its start."},                                \
    {NUMBER(omega_end), .required = true, .variants = "chirp",                                     \
     .help = "The frequency at the end of the linear sweep, in rad/s."},                           \
    {NUMBER(phase), .fallback = "0", .variants = "sine chirp", .help = "The phase, in rad."},      \
    {POSITIVE(bandwidth), .required = true, .variants = "noise",                                   \
     .help = "The highest frequency, in rad/s."},                                                  \
    {TEXT(file), .variants = "table", .help = "A CSV file of time and value, beside the scenario."}, \
    {MATRIX(points), .variants = "table", .help = "In place of file: rows of time and value."},    \
    {TEXT(column), .variants = "table",                                                            \
     .help = "The file's column of values, by name or by number from 1 (the one beside time)."},   \
    {TEXT(time_column), .variants = "table",                                                       \
     .help = "The file's column of times, by name or by number from 1 (found from the header)."},  \
    {POSITIVE(time_scale), .variants = "table",                                                    \
     .help = "The seconds in one unit of the table's times (the header's unit, or 1)."},           \
    {NUMBER(time_offset), .fallback = "0", .variants = "table",                                    \
     .help = "Added to each time once it is scaled, in s."},                                       \
    {FLAG(hold), .variants = "table",                                                              \
     .help = "Hold each value until the next row, where a straight line would join them."},        \
    {TEXT(value), .required = true, .variants = "expression", .help = "An expression in t."}
// clang-format on

static const mrac_key command_keys[] = {
    SIGNAL_KEYS,
    {COUNT(channel), .fallback = "1", .help = "The command that it adds to, counted from 1."},
    {0}};

static const mrac_key disturbance_keys[] = {
    SIGNAL_KEYS,
    {COUNT(input), .help = "Adds to f of this input, counted from 1."},
    {COUNT(state), .help = "Adds to d of this state, counted from 1."},
    {0}};
#undef OWNER

#define OWNER mrac_domain_spec
static const mrac_key domain_keys[] = {
    {POSITIVE(radius), .required = true, .help = "The domain is the ball |x/scale| <= radius."},
    {MATRIX(scale), .fallback = "1", .sign = MRAC_POSITIVE,
     .help = "The unit of each state, for states of unlike size."},
    {0}};
#undef OWNER

static const char *const limiter_types[] = {"invariant", "radial", "none", NULL};

#define OWNER mrac_limiter_spec
static const mrac_key limiter_keys[] = {
    {CHOICE(type, limiter_types),
     .help = "Where the limiter acts: on an invariant ellipsoid (the default with a domain), at "
             "the ball's edge, or nowhere."},
    {POSITIVE(band), .fallback = "0.1", .most = 1,
     .help = "The outer share of the ellipsoid over which mu rises from 0 to 1."},
    {EXPRESSIONS(bound), .fallback = "auto",
     .help = "The bound rho on the uncertainty: auto, or an expression in x per input."},
    {MATRIX(effectiveness), .sign = MRAC_POSITIVE,
     .help = "The range [low, high] of Lambda to design for (the plant's own)."},
    {0}};
#undef OWNER

#define OWNER mrac_projection_spec
static const mrac_key projection_keys[] = {
    {POSITIVE(bound), .help = "The largest norm of each input's weights (no projection)."},
    {POSITIVE(margin), .fallback = "0.1", .help = "The relative depth epsilon of the soft edge."},
    {0}};
#undef OWNER

#define OWNER mrac_composite_spec
static const mrac_key composite_keys[] = {
    {NON_NEGATIVE(gain), .required = true, .help = "The weight of the prediction error."}, {0}};
#undef OWNER

#define OWNER mrac_concurrent_spec
static const mrac_key concurrent_keys[] = {
    {NON_NEGATIVE(gain), .required = true,
     .help = "The weight of each stored sample's prediction error."},
    {COUNT(size), .fallback = "60", .most = MRAC_MAX_HISTORY, .help = "The most samples stored."},
    {POSITIVE(period), .fallback = "0.1", .help = "The time between candidate samples, in s."},
    {NON_NEGATIVE(novelty), .fallback = "0.02", .most = 1,
     .help = "How far a candidate's features must be from each stored sample's, relative to "
             "their norm."},
    {0}};
#undef OWNER

#define OWNER mrac_adaptation_spec
static const mrac_key adaptation_keys[] = {
    {NON_NEGATIVE(gain), .help = "The gain Gamma of each feature block that has none of its own."},
    {MATRIX(Q), .fallback = "1", .help = "The positive definite Q of the Lyapunov equation."},
    {SECTION(projection), .help = "Keeps the weights in a ball."},
    {NON_NEGATIVE(sigma), .fallback = "0", .help = "The leak of sigma-modification."},
    {NON_NEGATIVE(e_modification), .fallback = "0", .help = "The leak nu of e-modification."},
    {NON_NEGATIVE(dead_zone), .fallback = "0",
     .help = "The error below which adaptation fades; it stops at half of this."},
    {FLAG(hedge), .help = "Leave the action of the limiter and of saturation out of the error."},
    {NON_NEGATIVE(freeze_at), .help = "When adaptation stops, in s (never)."},
    {SECTION(composite), .help = "Also learn from the present prediction error."},
    {SECTION(concurrent), .help = "Also learn from the prediction errors of stored samples."},
    {POSITIVE(filter), .fallback = "10",
     .help = "The bandwidth of the filter behind prediction errors, in rad/s."},
    {MATRIX(initial),
     .help = "The initial weights: N by l, a results file, or {file, case, seed} (0)."},
    {0}};
#undef OWNER

#define OWNER mrac_actuator_spec
static const mrac_key actuator_keys[] = {
    {MATRIX(limit), .sign = MRAC_POSITIVE, .help = "The largest size of each input (no limit)."},
    {MATRIX(numerator), .help = "The transfer function's numerator, highest power first."},
    {MATRIX(denominator), .help = "Its denominator, of at least the numerator's degree."},
    {0}};
#undef OWNER

static const char *const methods[] = {"auto", "adams", "bdf", NULL};

#define OWNER mrac_simulation_spec
static const mrac_key simulation_keys[] = {
    {POSITIVE(duration), .required = true, .help = "The length of a run, in s."},
    {POSITIVE(sample), .help = "The time between stored samples, in s (duration/1000)."},
    {POSITIVE(tolerance), .fallback = "1e-8", .most = 1e-2,
     .help = "The solver's error per step, relative to each state's size; at least 1e-13."},
    {CHOICE(method, methods), .fallback = "auto",
     .help =
         "The solver's formulas; auto moves between Adams and BDF as stiffness comes and goes."},
    {POSITIVE(escape), .most = 1e100,
     .help = "The norm of x at which a run has diverged (a million times the states' scale)."},
    {COUNT(max_steps), .fallback = "1e7", .help = "The solver steps after which a run fails."},
    {MRAC_KEY(OWNER, subspace, MRAC_KEY_FLAG), .fallback = "true",
     .help = "Solve a wide, smooth network in the small subspace that it spans, where that is as "
             "accurate."},
    {0}};
#undef OWNER

#define OWNER mrac_spec
static const mrac_key scenario_keys[] = {
    {TEXT(name), .help = "A title for summaries and plots (the file's name)."},
    {MRAC_KEY(OWNER, seed, MRAC_KEY_SEED), .fallback = "0",
     .help = "Fixes everything random in a run."},
    {.name = "parameters",
     .type = MRAC_KEY_OPEN,
     .help = "Named constants for expressions, or distributions drawn once per seed."},
    {SECTION(plant), .required = true,
     .help = "The system under control. A scenario with only a target is for mrac approx."},
    {SECTION(reference), .required = true, .help = "The model that the plant should follow."},
    {SECTION(controller), .help = "The fixed part of the control law."},
    {SIGNALS(command), .help = "Signals that add up to the command r."},
    {SIGNALS(disturbance), .help = "Signals that add to f or d."},
    {SECTION(domain), .help = "The ball that the features cover and the limiter keeps x in."},
    {SECTION(limiter), .help = "Keeps the state in the domain."},
    {.name = "features",
     .type = MRAC_KEY_OPEN,
     .help = "The blocks of Phi, by name; with none, nothing adapts."},
    {SECTION(adaptation), .help = "The adaptive law."},
    {SECTION(actuator), .help = "Limits and dynamics between u and the plant."},
    {SECTION(simulation), .required = true, .help = "The run and the solver."},
    {.name = "target",
     .type = MRAC_KEY_OPEN,
     .help = "For mrac approx, in place of plant.f: an expression in x, or a list of cosine terms "
             "{amplitude, omega, phase}."},
    {COUNT(dimension), .most = MRAC_MAX_STATES,
     .help = "For mrac approx without a plant: the number of the target's arguments."},
    {MRAC_KEY(OWNER, approx, MRAC_KEY_SECTION), .children = mrac_approx_keys,
     .help = "The settings of mrac approx; a closed loop ignores them."},
    {0}};
#undef OWNER

#define OWNER mrac_block_spec
static const mrac_key block_keys[] = {
    {NON_NEGATIVE(gain), .help = "This block's adaptation gain (adaptation.gain)."},
    {MRAC_KEY(OWNER, seed, MRAC_KEY_SEED),
     .help = "Draws this block with this seed in every run (the run's seed)."},
    {0}};
#undef OWNER

const mrac_key *mrac_scenario_keys(void) {
    return scenario_keys;
}

const mrac_key *mrac_feature_common_keys(void) {
    return block_keys;
}
