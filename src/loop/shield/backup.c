#include "loop/shield/backup.h"

enum { MOST_STRIDES = 50 };

/* In the backup's cost, an actuator counts as no stronger than this multiple of what the loop
 * needs, and no faster than this multiple of the loop's own rate. That covers absent limits too. */
static const double most_strength = 3, most_speed = 10;

/* An output is capped where it would move the state by largest_push radii in a tick, since the
 * model's delay is only right to half a tick. The cap is at least least_cap times the need. */
static const double largest_push = 0.25, least_cap = 1.5;

static void weigh_actuators(mrac_scope *scope, mrac_backup_plant *self, mrac_matrix Kx) {
    const mrac_design *nominal = &self->design->nominal;
    double pace = fmax(fmax(nominal->reference_rate, mrac_eigenvalue_bounds(scope, self->A).radius),
                       1 / self->design->clock.duration);
    double speed = fmin(most_speed * pace, 1 / ((self->delay + 1) * nominal->period));
    mrac_matrix columns = mrac_transpose(scope, self->B);
    for (size_t i = 0; i < nominal->inputs; i++) {
        mrac_servo *servo = &self->servos[i];
        double effect = mrac_length(&MRAC_AT(columns, i, 0), nominal->states);
        double needed =
            fmax(mrac_length(&MRAC_AT(Kx, i, 0), nominal->states), effect > 0 ? pace / effect : 1);
        double cap = fmax(least_cap * needed, largest_push / (effect * nominal->period));
        *servo = self->design->environment.actuator.servos[i];
        self->cap[i] = cap < fmax(-servo->low, servo->high) ? cap : INFINITY;
        servo->low = fmax(servo->low, -cap);
        servo->high = fmin(servo->high, cap);
        self->size[i] = fmin((servo->high - servo->low) / 2, most_strength * needed);
        self->rate[i] = fmin(servo->rate, speed * self->size[i]);
    }
}

mrac_backup_plant mrac_backup_plant_new(mrac_scope *scope, const mrac_loop_design *design) {
    size_t n = design->nominal.states, l = design->nominal.inputs;
    mrac_matrix extent = mrac_diagonal(scope, design->domain.extent, n);
    mrac_matrix to_radii = mrac_inverse(scope, extent, NULL);
    mrac_matrix A = mrac_product(scope, mrac_product(scope, to_radii, design->nominal.A), extent);
    mrac_backup_plant self = {design, A, mrac_product(scope, to_radii, design->nominal.B),
                              .servos = MRAC_NEW(scope, mrac_servo, l)};
    MRAC_NEW_ARRAYS(scope, l, &self.size, &self.rate, &self.cap);
    double delays = 0;
    for (size_t i = 0; i < l; i++) {
        const mrac_transfer_function *transfer = &design->environment.actuator.servos[i].transfer;
        delays += mrac_loop_delay(&design->environment, i) + transfer->slow_delay;
        for (size_t j = 0; j < n; j++)
            MRAC_AT(self.B, j, i) *= transfer->static_gain;
    }
    self.delay = round(delays / (double)l / design->controller.period);
    weigh_actuators(scope, &self, mrac_product(scope, design->nominal.Kx, extent));
    return self;
}

void mrac_servo_row(const mrac_servo *servo, double period, double ticks, double margin,
                    double *row) {
    double pace = servo->bandwidth > 0 ? servo->bandwidth * period : INFINITY;
    double share = -expm1(-pace), mean = isfinite(servo->rate) ? 0.5 : 1 / share - 1 / pace;
    row[MRAC_STEP_LOWEST] = margin * servo->low;
    row[MRAC_STEP_HIGHEST] = margin * servo->high;
    row[MRAC_STEP_SETTLING] = -expm1(-pace * ticks);
    row[MRAC_STEP_PURSUIT] = ticks * share;
    row[MRAC_STEP_REACH] = margin * servo->rate * period * ticks;
    row[MRAC_STEP_MEAN] = ((ticks - 1) / 2 + mean) / ticks;
}

/* The zero-order hold: exp([0 0; B A] h) has [B_h A_h] as its lower rows. */
static void set_step(mrac_scope *scope, const mrac_backup_plant *plant, double ticks, double margin,
                     size_t which, mrac_shield_model *model) {
    size_t n = model->states, l = model->inputs;
    double period = plant->design->controller.period;
    mrac_matrix joined = mrac_zeros(scope, l + n, l + n);
    mrac_matrix servos = mrac_zeros(scope, l, MRAC_STEP_COLUMNS);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < l + n; j++)
            MRAC_AT(joined, l + i, j) =
                ticks * period * (j < l ? MRAC_AT(plant->B, i, j) : MRAC_AT(plant->A, i, j - l));
    for (size_t i = 0; i < l; i++)
        mrac_servo_row(&plant->servos[i], period, ticks, margin, &MRAC_AT(servos, i, 0));
    model->plant[which] = mrac_exponential(scope, joined).values + l * (l + n);
    model->servo[which] = servos.values;
}

/* One tick of [x; delta] in the middle of Lambda's range. */
typedef struct {
    mrac_matrix A;
    mrac_matrix by_move;   /* the effect of the actuators' moves */
    mrac_matrix by_queued; /* that of a mean position in the queue */
    mrac_matrix waiting;   /* A, for a tick of the queue: delta lies beyond it, and has no effect */
} linear_tick;

static linear_tick linearise_tick(mrac_scope *scope, const mrac_shield_model *model) {
    size_t n = model->states, l = model->inputs;
    linear_tick tick = {mrac_diagonal(scope, NULL, n + l), mrac_zeros(scope, n + l, l),
                        mrac_zeros(scope, n + l, l), mrac_diagonal(scope, NULL, n + l)};
    for (size_t i = 0; i < n; i++) {
        const double *row = model->plant[0] + i * (l + n);
        for (size_t j = 0; j < n; j++)
            MRAC_AT(tick.A, i, j) = MRAC_AT(tick.waiting, i, j) = row[l + j];
        for (size_t j = 0; j < l; j++) {
            double effect = row[j] * (model->Lambda[2 * j] + model->Lambda[2 * j + 1]) / 2;
            MRAC_AT(tick.A, i, n + j) = MRAC_AT(tick.by_queued, i, j) = effect;
            MRAC_AT(tick.by_move, i, j) =
                effect * model->servo[0][j * MRAC_STEP_COLUMNS + MRAC_STEP_MEAN];
            MRAC_AT(tick.by_move, n + j, j) = 1;
        }
    }
    return tick;
}

/* The gain from [x; delta] to minus the moves. It has no rows if there is none. */
static mrac_matrix optimal_moves(mrac_scope *scope, const mrac_backup_plant *plant,
                                 const linear_tick *tick, double weight) {
    size_t n = plant->B.rows, l = plant->B.columns;
    mrac_matrix Q = mrac_diagonal(scope, NULL, n + l), R = mrac_zeros(scope, l, l);
    for (size_t i = 0; i < l; i++) {
        MRAC_AT(Q, n + i, n + i) = weight / pow(plant->size[i], 2);
        MRAC_AT(R, i, i) = weight / pow(plant->rate[i] * plant->design->controller.period, 2);
    }
    return mrac_discrete_lqr(scope, tick->A, tick->by_move, Q, R);
}

/* K times the prediction of [x; delta] through the queue. */
static mrac_matrix predicting_gain(mrac_scope *scope, const linear_tick *tick, mrac_matrix K,
                                   size_t delay) {
    size_t l = K.rows;
    mrac_matrix gain = mrac_zeros(scope, l, K.columns + l * delay);
    for (size_t k = delay; k-- > 0; K = mrac_product(scope, K, tick->waiting)) {
        mrac_matrix own = mrac_product(scope, K, tick->by_queued);
        for (size_t i = 0; i < l; i++)
            memcpy(&MRAC_AT(gain, i, K.columns + k * l), &MRAC_AT(own, i, 0), l * sizeof(double));
    }
    for (size_t i = 0; i < l; i++)
        memcpy(&MRAC_AT(gain, i, 0), &MRAC_AT(K, i, 0), K.columns * sizeof(double));
    return gain;
}

bool mrac_build_backup(mrac_scope *scope, const mrac_backup_plant *plant, mrac_backup_choice choice,
                       mrac_shield *shield) {
    size_t n = plant->B.rows, l = plant->B.columns;
    double *Lambda = MRAC_NEW(scope, double, 2 * l);
    for (size_t i = 0; i < l; i++) {
        Lambda[2 * i] = shield->effectiveness[i].low;
        Lambda[2 * i + 1] = shield->effectiveness[i].high;
    }
    mrac_shield_model *model = &shield->model;
    *model = (mrac_shield_model){n, l, (size_t)plant->delay, .Lambda = Lambda};
    shield->cap = plant->cap;
    set_step(scope, plant, 1, 1, 0, model);
    linear_tick tick = linearise_tick(scope, model);
    mrac_matrix K = optimal_moves(scope, plant, &tick, choice.weight);
    if (!K.rows)
        return false;

    /* The closed loop's poles, per tick, set the length of a stride and their number. */
    mrac_matrix closed = mrac_sum(scope, 1, tick.A, -1, mrac_product(scope, tick.by_move, K));
    mrac_spectrum_bounds poles = mrac_eigenvalue_bounds(
        scope, mrac_sum(scope, 1, closed, -1, mrac_diagonal(scope, NULL, n + l)));
    double stride = fmax(1, floor(0.5 / poles.radius));
    shield->horizon = ceil(-3 / poles.abscissa);
    model->strides = (size_t)fmin(MOST_STRIDES, ceil(shield->horizon / stride));
    set_step(scope, plant, stride, choice.margin, 1, model);

    /* The command that makes that move is v = delta + move/settling. */
    for (size_t i = 0; i < l; i++)
        for (size_t j = 0; j < n + l; j++)
            MRAC_AT(K, i, j) =
                (j == n + i) -
                MRAC_AT(K, i, j) / model->servo[0][i * MRAC_STEP_COLUMNS + MRAC_STEP_SETTLING];
    model->K = K.values;
    shield->backup = predicting_gain(scope, &tick, K, model->delay);
    return true;
}
