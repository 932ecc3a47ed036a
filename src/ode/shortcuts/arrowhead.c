#include "ode/shortcuts/arrowhead.h"

#include "simd/kernels.h"

#include <math.h>

/* Over all columns, since factoring costs the cube of their number. GMRES makes up for the rest. */
enum { MOST_EXTRA_DIRECTIONS = 200, LEAST_PER_COLUMN = 3 };

typedef struct {
    mrac_jacobian_structure structure;
    const mrac_gradient_system *gradient;
    size_t per_column;
    const double **vectors; /* [most_vectors] scratch */
    double *direction;      /* [length] scratch */
    double *decay;          /* [columns] as it was when the Jacobian was found */
} arrowhead;

static double choose_directions(void *context, mrac_jacobian *jacobian, const double *z) {
    const arrowhead *self = context;
    const mrac_gradient_form *form = self->gradient->form;
    const mrac_gain_block *end = form->blocks + form->block_count;
    double fastest = 0;
    for (size_t i = 0; i < form->columns; i++) {
        size_t count = form->list_vectors(self->gradient->law, i, z, self->vectors);
        for (size_t k = 0; k < count && k < self->per_column; k++) {
            for (const mrac_gain_block *block = form->blocks; block < end; block++)
                mrac_simd_kernels()->scale(block->gain, self->vectors[k] + block->offset,
                                           self->direction + block->offset, block->length);
            mrac_jacobian_add_direction(jacobian, form->offset + i * form->length, self->direction);
        }
        self->decay[i] = form->decay[i];
        for (const mrac_gain_block *block = form->blocks; block < end; block++)
            fastest = fmax(fastest, block->gain * form->decay[i]);
    }
    return fastest;
}

static void solve_diagonal(void *context, double gamma, double *vector) {
    const arrowhead *self = context;
    const mrac_gradient_form *form = self->gradient->form;
    for (size_t i = 0; i < form->columns; i++)
        for (size_t b = 0; b < form->block_count && self->decay[i] > 0; b++) {
            const mrac_gain_block *block = &form->blocks[b];
            double *part = vector + form->offset + i * form->length + block->offset;
            mrac_simd_kernels()->scale(1 / (1 + gamma * block->gain * self->decay[i]), part, part,
                                       block->length);
        }
}

const mrac_jacobian_structure *mrac_arrowhead_new(mrac_scope *scope,
                                                  const mrac_gradient_system *gradient) {
    const mrac_gradient_form *form = gradient->form;
    size_t allowed = LEAST_PER_COLUMN + MOST_EXTRA_DIRECTIONS / form->columns;
    size_t per_column = form->most_vectors < allowed ? form->most_vectors : allowed;
    arrowhead *self = MRAC_NEW(scope, arrowhead, 1);
    *self = (arrowhead){
        {form->columns * per_column, form->length, choose_directions, solve_diagonal, self},
        gradient,
        per_column,
        MRAC_NEW(scope, const double *, form->most_vectors),
        MRAC_NEW(scope, double, form->length),
        MRAC_NEW(scope, double, form->columns),
    };
    return &self->structure;
}
