/* der of a diagram's signals. A block may ask for it before the signal has been given. It then gets
 * a further signal, der_NAME, which is worked out once the diagram is complete. */
#include "diagram/diagram.h"
#include "equations/derivative.h"

static bool follows_control(const mrac_diagram_signal *signal) {
    return signal->stage == MRAC_SECOND_STAGE || signal->stage == MRAC_THIRD_STAGE;
}

static _Noreturn void refuse_unknown(const mrac_graph *graph, const char *name) {
    mrac_eq_refuse(graph,
                   "der needs the rate of %s%s, which a real controller could not know. Estimate "
                   "it with a filter, as in tf([1 0], [0.01 1], z)",
                   strcmp(name, "measurement") == 0 ? "the " : "", name);
}

static mrac_value differentiate(const mrac_diagram *self, mrac_diagram_signal of) {
    if (follows_control(&of))
        refuse_unknown(self->graph, of.name);
    return mrac_eq_der(self->graph, of.value);
}

mrac_value mrac_diagram_signal_rate(mrac_graph *graph, void *diagram, mrac_value input) {
    mrac_diagram *self = diagram;
    for (size_t i = 0; i < self->signal_count; i++)
        if (self->signals[i].rate_of == input)
            return self->signals[i].input;
    const mrac_diagram_signal *of = mrac_diagram_signal_of(self, input);
    if (!of || of->value)
        return of ? differentiate(self, *of) : NULL;
    mrac_value rate = mrac_diagram_declare(self, mrac_format(graph->scope, "der_%s", of->name),
                                           input->rows, input->uses, "a derivative by time");
    self->signals[self->signal_count - 1].rate_of = input;
    self->signals[self->signal_count - 1].asked_at = graph->place;
    return rate;
}

const mrac_diagram_signal *mrac_diagram_origin(const mrac_diagram_signal *signal, size_t *order) {
    *order = 0;
    for (const mrac_diagram_signal *own = signal; signal->rate_of; own--)
        if (own->input == signal->rate_of) {
            signal = own;
            ++*order;
        }
    return signal;
}

/* The last block whose signals a rate reads is the first that can give it. */
static void give_rate(mrac_diagram *self, size_t index, mrac_diagram_signal of) {
    mrac_value value = differentiate(self, of);
    mrac_diagram_signal *rate = &self->signals[index];
    rate->block = of.block;
    mrac_eq_walk(self->graph, &value, 1);
    for (mrac_diagram_signal *own = self->signals; own < self->signals + self->signal_count;
         own++) {
        if (own->input->walk != self->graph->walks || own->block == MRAC_NO_BLOCK)
            continue;
        if (follows_control(own) || !own->value)
            refuse_unknown(self->graph, of.name);
        if (rate->block == MRAC_NO_BLOCK || own->block > rate->block)
            rate->block = own->block;
    }
    rate->value = value;
    rate->stage = of.stage;
}

void mrac_diagram_give_rates(mrac_diagram *self, const char *command) {
    mrac_text_place outer = self->graph->place;
    for (size_t i = 0, order; i < self->signal_count; i++) {
        const mrac_diagram_signal *own = &self->signals[i];
        const char *origin = mrac_diagram_origin(own, &order)->name;
        if (order == 0 || own->value)
            continue;
        const mrac_diagram_signal *of = mrac_diagram_signal_of(self, own->rate_of);
        self->graph->place = own->asked_at;
        if (of->value)
            give_rate(self, i, *of);
        else if (strcmp(origin, command) != 0)
            refuse_unknown(self->graph, origin);
    }
    self->graph->place = outer;
}
