#include "loop/system/error_sizes.h"

#include "simd/kernels.h"

/* Until a state has moved, it is measured against this share of its expected size. */
static const double share_of_expected = 1e-6;
/* A state that stays tiny may hold only the rounding errors of the others, which are about
 * `rounding` of the largest. */
static const double share_of_largest = 1e-5, rounding = 1e-14;
/* The floor of a state whose size is known only from its response to x, as a share of that
 * response. */
static const double share_of_response = 1e-4;
/* The square of a size must not underflow. */
static const double least_size = 1e-140;

/* A floor is too high if it is this many times what the state needs. It is then lowered to this
 * share of the state's peak, which was found only roughly. */
static const double too_high = 3, share_of_peak = 1e-3;
/* A rate's rounding noise is measured by perturbing its arguments by this share, a few eps. */
static const double jitter = 1e-15;
/* The noise is probed in this last share of the run, since the signals are set for that piece. */
static const double last_share = 1e-6;
enum { NOISE_PROBES = 8 };

/* Each probe follows the effect of x one state further down a chain of states. A state that is
 * still not reached after MOST_PROBES gets the response 1. */
enum { MOST_PROBES = 6, SHIFTS = 8 };

static bool needs_probing(const mrac_state_entry *item) {
    return !item->state.like_x && !item->state.size && !item->scale.rows &&
           mrac_state_count(&item->state);
}

mrac_error_sizes mrac_error_sizes_new(mrac_scope *scope, const mrac_draw *draw,
                                      const mrac_declarations *declared,
                                      const mrac_system *system) {
    mrac_error_sizes sizes = {draw, declared, system};
    MRAC_EACH_ITEM (const mrac_state_entry, item, declared->states)
        if (needs_probing(item) && !sizes.response)
            sizes.response = MRAC_NEW(scope, double, system->small_padded + system->wide_count);
    MRAC_NEW_ARRAYS(scope, system->small_count, &sizes.lowered, &sizes.noise);
    MRAC_NEW_ARRAYS(scope, system->length, &sizes.probe, &sizes.rate, &sizes.other_rate);
    mrac_reset_floors(&sizes);
    return sizes;
}

/* Moves every state by about `share` times its response so far, in no special direction. */
static void shift(const mrac_error_sizes *sizes, const double *z, double share) {
    const mrac_system *system = sizes->system;
    memcpy(sizes->probe, z, system->length * sizeof *z);
    for (size_t k = 0; k < system->small_count; k++)
        sizes->probe[k] += share * sizes->response[k] * (0.5 + 0.5 * mrac_uniform(1, k));
    MRAC_EACH_ITEM (const mrac_state_entry, item, sizes->declared->states) {
        size_t count = item->state.one_norm ? mrac_state_count(&item->state) : 0;
        for (size_t j = 0; j < count; j++)
            sizes->probe[*item->offset + j] +=
                share * sizes->response[item->slot] / sqrt((double)count) * mrac_uniform(2, j);
    }
}

/* Records the response of each state that moves for the first time. Returns whether any did. */
static bool note_responses(const mrac_error_sizes *sizes) {
    const mrac_system *system = sizes->system;
    double time_scale = 1 / sizes->draw->design->nominal.reference_rate;
    bool found = false;
    for (size_t k = 0; k < system->small_padded + system->wide_count; k++) {
        const mrac_wide_variable *wide =
            k < system->small_padded ? NULL : &system->wide[k - system->small_padded];
        double speed = wide ? sqrt(mrac_simd_kernels()->weighted_square(
                                  sizes->rate + wide->offset, wide->weights, wide->length))
                            : fabs(sizes->rate[k]);
        if (sizes->response[k] == 0 && isnormal(speed)) {
            sizes->response[k] = speed * time_scale;
            found = true;
        }
    }
    return found;
}

/* Takes each rate's largest size over ever smaller shifts. A large one may pass a barrier or the
 * edge of a function's domain, or saturate a neuron so that its weights seem not to move. */
static bool probe(const mrac_error_sizes *sizes, const double *z) {
    const mrac_system *system = sizes->system;
    double share = 1;
    memset(sizes->rate, 0, system->length * sizeof *sizes->rate);
    for (int attempt = 0; attempt < SHIFTS; attempt++, share /= 8) {
        shift(sizes, z, share);
        bool finite = system->rate(system->context, 0, sizes->probe, sizes->other_rate);
        for (size_t k = 0; finite && k < system->length; k++)
            sizes->rate[k] = mrac_larger(sizes->rate[k], fabs(sizes->other_rate[k]));
    }
    return note_responses(sizes);
}

/* A rate that is high only at the start, as that of a covariance is, suggests far too large a size.
 * So a state that starts away from zero is measured against no more than its first value. */
static void limit_responses(const mrac_error_sizes *sizes, const double *z) {
    MRAC_EACH_ITEM (const mrac_state_entry, item, sizes->declared->states) {
        double most =
            mrac_length(z + *item->offset, mrac_state_count(&item->state)) / share_of_response;
        for (size_t k = item->slot; most > 0 && k < item->slot + item->slots; k++)
            sizes->response[k] = fmin(sizes->response[k], most);
    }
}

void mrac_error_sizes_start(mrac_error_sizes *sizes, const double *z) {
    const mrac_loop_design *design = sizes->draw->design;
    size_t count = sizes->system->small_padded + sizes->system->wide_count;
    if (!sizes->response)
        return;
    memset(sizes->response, 0, count * sizeof(double));
    MRAC_EACH_ITEM (const mrac_state_entry, item, sizes->declared->states)
        for (size_t i = 0; item->state.like_x && i < design->nominal.states; i++)
            sizes->response[*item->offset + i] = sizes->draw->guess.low * design->domain.scale[i];
    for (int round = 0; round < MOST_PROBES && probe(sizes, z); round++)
        continue;
    for (size_t k = 0; k < count; k++)
        if (sizes->response[k] == 0)
            sizes->response[k] = 1;
    limit_responses(sizes, z);
}

/* ---- Floors for states far smaller than the others ---- */

void mrac_reset_floors(mrac_error_sizes *sizes) {
    for (size_t k = 0; k < sizes->system->small_count; k++)
        sizes->lowered[k] = INFINITY;
}

static double either_way(uint64_t stream, size_t k) {
    return 2 * mrac_uniform(stream, k) - 1;
}

/* Measures the rates' rounding noise as their change under a perturbation of a few eps, at a random
 * point within the peaks. Terms that cancel in a rate show in that change. */
static void probe_noise(const mrac_error_sizes *sizes, const double *z, const double *peak,
                        uint64_t stream) {
    const mrac_system *system = sizes->system;
    double t = sizes->draw->design->clock.duration * (1 - last_share * mrac_uniform(0, stream));
    for (size_t k = 0; k < system->length; k++)
        sizes->probe[k] = k < system->small_count ? peak[k] * either_way(stream, k) : z[k];
    bool finite = system->rate(system->context, t, sizes->probe, sizes->rate);
    for (size_t k = 0; k < system->length; k++)
        sizes->probe[k] *= 1 + jitter * either_way(~stream, k);
    finite &= system->rate(system->context, t * (1 - jitter), sizes->probe, sizes->other_rate);
    for (size_t k = 0; finite && k < system->small_count; k++)
        sizes->noise[k] = fmax(sizes->noise[k], fabs(sizes->other_rate[k] - sizes->rate[k]) +
                                                    jitter * fabs(sizes->rate[k]));
}

static bool is_below_floor(double need, double peak, double size) {
    return peak > 0 && too_high * need < size;
}

bool mrac_lower_floors(mrac_error_sizes *sizes, const double *z, const double *peak,
                       const double *size) {
    const mrac_design *nominal = &sizes->draw->design->nominal;
    bool suspected = false, again = false;
    for (size_t i = 0; i < nominal->states; i++)
        suspected |= is_below_floor(peak[i], peak[i], size[i]);
    if (!suspected)
        return false;
    memset(sizes->noise, 0, sizes->system->small_count * sizeof(double));
    /* A probe moves only the deviations, so it misses the rounding of the trim's true values. */
    for (size_t i = 0; i < nominal->states; i++)
        sizes->noise[i] = jitter * nominal->reference_rate * sizes->draw->guess.trim[i];
    for (uint64_t stream = 0; stream < NOISE_PROBES; stream++)
        probe_noise(sizes, z, peak, stream);
    for (size_t k = 0; k < sizes->system->small_count; k++) {
        double quiet = share_of_largest * sizes->noise[k] / (jitter * nominal->reference_rate);
        if (!is_below_floor(fmax(fmax(peak[k], quiet), least_size), peak[k], size[k]))
            continue;
        sizes->lowered[k] = fmax(fmax(share_of_peak * peak[k], quiet), least_size);
        again |= k < nominal->states;
    }
    return again;
}

/* ---- The sizes ---- */

/* Sizes a vector with x's units by its own peak, since the limiter can hold x far below the
 * reference. No such vector gets a smaller size than x. */
static void size_like_x(const mrac_error_sizes *sizes, double tolerance, const double *peak,
                        const double *x_size, double *size) {
    const mrac_loop_design *design = sizes->draw->design;
    const double *scale = design->domain.scale;
    bool is_x = size == x_size;
    double expected = sizes->draw->guess.low, share = fmax(share_of_largest, rounding / tolerance);
    double least = share_of_expected * (is_x ? fmin(expected, design->domain.radius) : expected);
    least = fmax(least, least_size);
    for (size_t i = 0; i < design->nominal.states; i++)
        least = fmax(least, share * peak[i] / scale[i]);
    for (size_t i = 0; i < design->nominal.states; i++) {
        double floor = is_x ? rounding / tolerance * sizes->draw->guess.trim[i] : x_size[i];
        size[i] = fmax(fmax(peak[i], least * scale[i]), floor);
    }
}

static double size_of_entry(const mrac_error_sizes *sizes, const mrac_state_entry *item,
                            size_t slot, double peak, const double *x_size) {
    size_t n = sizes->draw->design->nominal.states, entry = slot - item->slot;
    if (item->state.size)
        return item->state.size(item->owner->self, entry, peak, x_size);
    if (item->scale.rows)
        return fmax(peak, mrac_dot(&MRAC_AT(item->scale, entry, 0), x_size, n) +
                              MRAC_AT(item->scale, entry, n));
    return fmax(peak, sizes->response ? share_of_response * sizes->response[slot] : 0);
}

/* An entry far below the others may hold only rounding errors, as the weight of a saturated unit
 * does. */
static void raise_tiny_entries(double *size, size_t count, double tolerance) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = mrac_larger(size[i], largest);
    for (size_t i = 0; i < count; i++)
        size[i] = mrac_larger(size[i], rounding / tolerance * largest);
}

/* x is the first state of z. */
void mrac_measure_sizes(const mrac_error_sizes *sizes, double tolerance, const double *peak,
                        double *size) {
    MRAC_EACH_ITEM (const mrac_state_entry, item, sizes->declared->states) {
        const mrac_state *state = &item->state;
        size_t first = item->slot, count = item->slots;
        if (state->like_x)
            size_like_x(sizes, tolerance, peak + first, size, size + first);
        for (size_t k = first; !state->like_x && k < first + count; k++)
            size[k] = fmax(least_size, size_of_entry(sizes, item, k, peak[k], size));
        if (count > 1 && needs_probing(item))
            raise_tiny_entries(size + first, count, tolerance);
        for (size_t k = first; !state->one_norm && k < first + count; k++)
            if (size[k] > sizes->lowered[k])
                size[k] = fmax(peak[k], sizes->lowered[k]);
    }
}
