#include "diagram/component.h"

#include "features/blocks.h"

/* Plug-ins call this, so running out of memory is deferred. A list is full at each power of two. */
static void append(mrac_scope *scope, mrac_list *list, const void *item, size_t size) {
    if ((list->count & (list->count - 1)) == 0) {
        void *larger = mrac_allocate(scope, 2 * list->count + 1, size);
        if (!larger)
            return;
        if (list->count)
            memcpy(larger, list->items, list->count * size);
        list->items = larger;
    }
    memcpy((char *)list->items + size * list->count++, item, size);
}

#define DECLARE(list, type, ...)                                                                   \
    append(setup->scope, &setup->declarations->list, &(type){__VA_ARGS__}, sizeof(type))

void mrac_declare_scaled_state(const mrac_setup *setup, mrac_state state, mrac_matrix scale,
                               size_t *offset) {
    DECLARE(states, mrac_state_entry, setup->declarations->declaring, state, offset, scale);
}

void mrac_declare_state(const mrac_setup *setup, mrac_state state, size_t *offset) {
    mrac_declare_scaled_state(setup, state, (mrac_matrix){0}, offset);
}

void mrac_declare_stored(const mrac_setup *setup, mrac_stored stored) {
    DECLARE(stored, mrac_stored_entry, setup->declarations->declaring, stored);
}

void mrac_declare_arrays(const mrac_setup *setup, const void *context, const mrac_stored *arrays,
                         size_t count) {
    const mrac_component *owner = MRAC_KEEP(setup->scope, mrac_component, .self = (void *)context);
    for (size_t i = 0; i < count; i++)
        if (arrays[i].path)
            DECLARE(stored, mrac_stored_entry, owner, arrays[i]);
    mrac_rethrow_deferred(setup->scope);
}

void mrac_declare_threshold(const mrac_setup *setup, mrac_threshold corner) {
    append(setup->scope, &setup->declarations->corners, &corner, sizeof corner);
}

void mrac_declare_ticks(const mrac_setup *setup, double period, bool while_learning,
                        const char *key) {
    DECLARE(ticks, mrac_ticks_entry, setup->declarations->declaring, period, while_learning, key,
            setup->path);
}

/* A component's ticks are declared together, and it is updated once if any of them is due. */
bool mrac_update_due(const mrac_declarations *declared, const mrac_wires *wires, double *z) {
    const mrac_component *updated = NULL;
    bool jumped = false;
    MRAC_EACH_ITEM (const mrac_ticks_entry, ticks, declared->ticks)
        if (ticks->owner != updated && (!ticks->while_learning || wires->learning) &&
            mrac_is_due(ticks->period, wires->t, declared->resolution)) {
            updated = ticks->owner;
            jumped |= updated->type->update(updated->self, z, wires);
        }
    return jumped;
}

void mrac_declare_tick_hooks(const mrac_setup *setup, mrac_tick_hooks hooks) {
    append(setup->scope, &setup->declarations->tick_hooks, &hooks, sizeof hooks);
}

void mrac_begin_tick(const mrac_declarations *declared, double *z) {
    MRAC_EACH_ITEM (const mrac_tick_hooks, hooks, declared->tick_hooks)
        hooks->begin(hooks->self, z);
}

void mrac_finish_tick(const mrac_declarations *declared, const double *z) {
    MRAC_EACH_ITEM (const mrac_tick_hooks, hooks, declared->tick_hooks)
        hooks->finish(hooks->self, z);
}

void mrac_declare_delay_line(const mrac_setup *setup, mrac_delay_line *line) {
    append(setup->scope, &setup->declarations->delay_lines, &line, sizeof(mrac_delay_line *));
}

void mrac_declare_workspace(const mrac_setup *setup, mrac_workspace *const *work) {
    append(setup->scope, &setup->declarations->workspaces, &work, sizeof work);
}

void mrac_adopt_stored(mrac_scope *scope, mrac_declarations *to, const mrac_declarations *from,
                       const double *z) {
    MRAC_EACH_ITEM (const mrac_stored_entry, item, from->stored) {
        mrac_stored_entry adopted = *item;
        adopted.z = z;
        append(scope, &to->stored, &adopted, sizeof adopted);
    }
    mrac_rethrow_deferred(scope);
}

const char *mrac_ticks_path(mrac_scope *scope, const mrac_ticks_entry *ticks) {
    return ticks->key ? mrac_path(scope, ticks->path, ticks->key) : ticks->path;
}

/* Times that differ by rounding are one, and a run has too few ticks for that to reach this. */
static const double tick_slack = 1e-6;

bool mrac_is_tick(double t, double period) {
    double ticks = t / period;
    return ticks > 0.5 && fabs(ticks - round(ticks)) < tick_slack;
}

void mrac_component_refusal(const mrac_setup *setup, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    mrac_defer_refusal(setup->scope, setup->path, key, format, arguments);
    va_end(arguments);
}

mrac_stored mrac_state_array(mrac_scope *scope, const mrac_state *state) {
    mrac_stored last = {mrac_format(scope, "states/%s", state->name), MRAC_AT_RUN_END,
                        MRAC_SAVE_ALL};
    if (state->rows * state->columns > 1) {
        last.axes[0].name = mrac_format(scope, "%s_row", state->name);
        last.axes[0].length = state->rows;
    }
    if (state->columns > 1) {
        last.axes[1].name = mrac_format(scope, "%s_column", state->name);
        last.axes[1].length = state->columns;
    }
    return last;
}

static void append_with_history(const mrac_setup *setup, mrac_stored_entry item) {
    append(setup->scope, &setup->declarations->stored, &item, sizeof item);
    item.stored.path = mrac_format(setup->scope, "signals/%s", item.stored.path);
    item.stored.when = MRAC_EACH_SAMPLE;
    item.stored.save = MRAC_SAVE_WEIGHTS;
    append(setup->scope, &setup->declarations->stored, &item, sizeof item);
}

void mrac_declare_with_history(const mrac_setup *setup, mrac_stored last) {
    append_with_history(setup, (mrac_stored_entry){setup->declarations->declaring, last});
}

void mrac_component_create(mrac_component *component, mrac_part part, mrac_setup setup) {
    component->type = part.type;
    setup.settings = part.settings;
    setup.path = part.path;
    setup.declarations->declaring = component;
    component->self = part.type->create(&setup);
    MRAC_EACH_ITEM (const mrac_state_entry, item, setup.declarations->states)
        if (item->owner == component && !item->state.internal &&
            item->state.rows * item->state.columns > 0)
            append_with_history(
                &setup, (mrac_stored_entry){
                            component, mrac_state_array(setup.scope, &item->state), item->offset,
                            .column_major = item->state.column_major && item->state.columns > 1});
    mrac_rethrow_deferred(setup.scope);
}

void mrac_read_section(mrac_scope *scope, mrac_symbols *symbols, const char *name,
                       const mrac_key *keys, void *out) {
    mrac_read_map(scope, symbols, mrac_given(scope, name), name, keys, out);
}

bool mrac_all_finite(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

mrac_matrix mrac_input_scale(mrac_scope *scope, const mrac_design *design, double rate) {
    mrac_matrix scale = mrac_zeros(scope, design->inputs, design->states + 1);
    for (size_t i = 0; i < design->inputs; i++) {
        for (size_t j = 0; j < design->states; j++)
            MRAC_AT(scale, i, j) = fabs(MRAC_AT(design->B_pinv, i, j)) * rate;
        bool reaches_nothing = mrac_length(&MRAC_AT(scale, i, 0), design->states) == 0;
        MRAC_AT(scale, i, design->states) = reaches_nothing;
    }
    return scale;
}
