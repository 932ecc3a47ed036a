/* The one program of a group of runs, and the links between its numbers and those that each run's
 * own simulation keeps. */
#pragma once

#include "equations/algebra.h"
#include "equations/group.h"
#include "loop/run/simulate.h"

/* One run of a group, with what its simulation does not keep as a double. */
typedef struct {
    mrac_simulation *run;
    double t, until; /* now, and its next event */
    double edge;     /* a step that would reach this time is left to the simulation */
    double bound;    /* and so is one that takes |x|^2 above this */
    double look_at;  /* a step that ends after this time is shown to the samples and reductions */
    double cut, longest; /* limits on its next step, and on every step */
    double steps, attempts, review_at;
    double in_tail, frozen, fitting, energy, projecting;
    double joined_at, reviewed_at;
    double detour; /* the extra time for which it last stayed alone */
    bool going;    /* nothing has ended the run early */
} mrac_member;

/* The commands are followed by the disturbances. */
static inline mrac_signal *mrac_signal_at(const mrac_environment *environment, size_t index) {
    size_t commands = environment->command.count;
    return index < commands ? &environment->command.items[index]
                            : &environment->disturbance.items[index - commands];
}

/* NULL if the actuator is no more than a delay. */
const mrac_diagram_run *mrac_actuator_diagram_of(const mrac_loop *loop);

/* Where a run keeps an array. An expression may use `member`, its `run`, `loop`, `environment` and
 * `controller`, and the `place` with its `item` and `part`. */
#define MRAC_PLACES(X)                                                                             \
    X(MEMBER, member)                                                                              \
    X(STATE, run->integrator->state)                                                               \
    X(SIZES, run->integrator->tolerance.size)                                                      \
    X(PEAKS, run->integrator->tolerance.peak)                                                      \
    X(TOLERANCE, &run->integrator->tolerance.relative)                                             \
    X(STEPPER, run->integrator->runge_kutta)                                                       \
    X(START, run->integrator->runge_kutta->start)                                                  \
    X(START_SLOPE, run->integrator->runge_kutta->start_slope)                                      \
    X(END_SLOPE, run->integrator->runge_kutta->slope)                                              \
    X(QUARTIC, run->integrator->runge_kutta->quartic)                                              \
    X(METRICS, &run->metrics)                                                                      \
    X(STATE_ERROR, run->metrics.state_error)                                                       \
    X(CONTROL_TRACE, &run->metrics.controls[item])                                                 \
    X(PLANT_A, environment->plant.A.values)                                                        \
    X(PLANT_B, environment->plant.B.values)                                                        \
    X(PLANT_BC, environment->plant.Bc.values)                                                      \
    X(IDEAL_KX, loop->draw->ideal.Kx.values)                                                       \
    X(IDEAL_KU, loop->draw->ideal.Ku.values)                                                       \
    X(IDEAL_KR, loop->draw->ideal.Kr.values)                                                       \
    X(PLANT_LAMBDA, environment->plant.effectiveness.constants)                                    \
    X(PLANT_F, environment->plant.f.expressions.constants)                                         \
    X(PLANT_D, environment->plant.d.expressions.constants)                                         \
    X(SIGNAL, mrac_signal_at(environment, item))                                                   \
    X(PARAMETER, &loop->draw->symbols->parameters[item].value)                                     \
    X(KICK, environment->kick)                                                                     \
    X(WORKSPACE,                                                                                   \
      (*((mrac_workspace *const **)loop->declared.workspaces.items)[item])->values[part])          \
    X(LAYER, ((const mrac_network *)controller->feature_blocks.states[item])->ridges.rows + part)  \
    X(HELD_INPUT, held_input(loop))                                                                \
    X(U, loop->wires.u)                                                                            \
    X(R_FED, loop->wires.r_fed)                                                                    \
    X(CONTROLLER, mrac_diagram_array(controller->diagram.self, place.name))                        \
    X(CONTROLLER_STATE, loop->digital->z)

#define MRAC_PLACE_NAME(name, address) MRAC_IN_##name,

typedef struct {
    enum { MRAC_PLACES(MRAC_PLACE_NAME) } kind;
    size_t first; /* entry */
    size_t item, part;
    const char *name;
} mrac_place;

#define MRAC_PLACE(kind, ...) ((mrac_place){MRAC_IN_##kind, __VA_ARGS__})
#define MRAC_FIELD(kind, type, field, ...)                                                         \
    MRAC_PLACE(kind, offsetof(type, field) / sizeof(double), __VA_ARGS__)
#define MRAC_MEMBER(field) MRAC_FIELD(MEMBER, mrac_member, field, 0)
#define MRAC_SIGNAL(signal) MRAC_PLACE(CONTROLLER, .name = (signal))

/* Links that are copied together: "in" from a run's simulation to the group, or "out" again. */
typedef enum {
    MRAC_ON_JOINING,     /* in: everything, when a run joins the group */
    MRAC_ON_LEAVING,     /* out: all that the steps change */
    MRAC_ON_REVIEW,      /* in */
    MRAC_LAST_STEP,      /* out: the latest attempt, for dense output */
    MRAC_LAST_WIDE_STEP, /* out: the same for the wide variables */
    MRAC_NEXT_LOOK,      /* in */
    MRAC_MOTION,         /* out, and in after a tick that a run takes itself: t and the states */
    MRAC_MEASURED,       /* in: from the sensor */
    MRAC_TO_FEATURES,    /* out */
    MRAC_FROM_FEATURES,  /* in */
    MRAC_TO_WEIGHTS,     /* out */
    MRAC_FROM_WEIGHTS,   /* in */
    MRAC_LAST_TICK,      /* out: the controller's states and inputs */
    MRAC_ADVANCED,       /* in: its states, after a run's own Euler step */
    MRAC_OUTPUT,         /* out: its outputs */
    MRAC_CONTROL,        /* in: from a controller that takes its own ticks */
    MRAC_DELAYED_INPUTS, /* in: from the delays, with the time of the next event */
    MRAC_LINK_SETS
} mrac_link_set;

/* Assignments of results to the program's variables that are made together. */
typedef enum {
    MRAC_ATTEMPT_RESULTS,
    MRAC_STEP_RESULTS,
    MRAC_EULER_RESULTS, /* these may be written in every lane, as soon as they are computed */
    MRAC_TICK_INPUTS,
    MRAC_TICK_RESULTS,
    MRAC_ASSIGNMENT_SETS
} mrac_assignment_set;

/* The program's stages. The first three are for a step and its dense output, and the others for a
 * tick, which has variables of its own so that it shares no result with them. The last is run just
 * before the next tick, so that until then the controller's states are those of this one. */
enum {
    MRAC_STEP_STAGE,
    MRAC_DENSE_STAGE,
    MRAC_WIDE_DENSE_STAGE,
    MRAC_SENSING_STAGE,
    MRAC_CONTROL_STAGE,
    MRAC_EULER_STAGE
};

typedef struct {
    mrac_graph *graph;
    const mrac_loop *loop; /* any run's, for its layout */
    const mrac_loop_design *design;
    size_t stage; /* of the results that are linked next */
    mrac_list outputs, links[MRAC_LINK_SETS], assignments[MRAC_ASSIGNMENT_SETS];
    mrac_group_workspace *work;
    mrac_list copied_rows[MRAC_ASSIGNMENT_SETS];
} mrac_links;

/* ---- While the graph is built ---- */

/* Short forms for a function that has a `graph`. */
#define NUMBER(a) mrac_eq_number(graph, a)
#define PLUS(a, b) mrac_eq_add(graph, a, b)
#define MINUS(a, b) mrac_eq_subtract(graph, a, b)
#define TIMES(a, b) mrac_eq_times(graph, a, b)
#define LARGER(a, b) mrac_eq_binary(graph, MRAC_OP_MAX, a, b)
#define SMALLER(a, b) mrac_eq_binary(graph, MRAC_OP_MIN, a, b)
#define FORMULA(...) MRAC_FORMULA(graph, __VA_ARGS__)

/* A column of new variables, which are in MRAC_ON_JOINING and in the sets that have their bit in
 * `sets`. With MRAC_FIXED in its place, they do not change within a run. */
mrac_value mrac_variable(mrac_links *self, mrac_place place, size_t count, unsigned sets);
#define MRAC_FIXED (1U << MRAC_LINK_SETS)
#define MRAC_SET(name) (1U << MRAC_##name)

/* A variable that stays one array, unless it is small. */
mrac_value mrac_array_variable(mrac_links *self, mrac_place place, size_t rows, size_t columns,
                               unsigned sets);

void mrac_link(mrac_links *self, mrac_value value, mrac_place place, unsigned sets);

/* The two must have the same size. */
void mrac_assign(mrac_links *self, mrac_assignment_set set, mrac_value variable, mrac_value value);

/* Reads models/solver/NAME.yaml. DEFINED gives a result of one that is called `block`. */
const mrac_equations *mrac_solver_block(mrac_links *self, const char *name,
                                        const mrac_binding *given);
#define DEFINED(name) mrac_equations_definition(block, name).value

/* Returns the number that mrac_group_row and mrac_where_positive take for a scalar. */
size_t mrac_links_output(mrac_links *self, mrac_value value);

static inline _Noreturn void mrac_refuse_abreast(const mrac_links *self) {
    mrac_fail(self->graph->scope, MRAC_BAD_INPUT, "this part cannot run abreast");
}

/* Completes the program, and gives it room for this many runs. */
void mrac_links_compile(mrac_links *self, size_t runs);

/* ---- While it runs ---- */

/* Gives a member the place k in the group. Its run must have started. */
void mrac_links_locate(const mrac_links *self, mrac_member *member, size_t k);

void mrac_links_run(const mrac_links *self, size_t stage, mrac_run_set runs);
void mrac_links_load(const mrac_links *self, mrac_link_set set, mrac_run_set runs);
void mrac_links_store(const mrac_links *self, mrac_link_set set, mrac_run_set runs);
void mrac_links_assign(const mrac_links *self, mrac_assignment_set set, mrac_run_set runs);
