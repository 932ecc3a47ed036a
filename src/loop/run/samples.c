#include "loop/run/samples.h"

static void read_array(const mrac_stored_entry *item, const double *z, size_t count, double *out) {
    if (item->z)
        z = item->z;
    if (item->stored.read)
        item->stored.read(item->owner->self, z, out);
    else if (!item->offset)
        memcpy(out, item->stored.values, count * sizeof *out);
    else if (item->column_major)
        for (size_t k = 0, width = item->stored.axes[1].length; k < count; k++)
            out[k] = z[*item->offset + k / width + k % width * (count / width)];
    else
        memcpy(out, z + *item->offset, count * sizeof *out); /* NOLINT: a state is read with z */
}

static void lay_out_array(mrac_scope *scope, mrac_model_info *info, size_t sample_count,
                          const mrac_stored_entry *item) {
    const mrac_stored *stored = &item->stored;
    mrac_axis axes[MRAC_MAX_RANK + 1] = {{0}};
    size_t rank = 0, count = 1;
    if (stored->when == MRAC_EACH_SAMPLE)
        axes[rank++] = (mrac_axis){"time", sample_count};
    for (size_t k = 0; k < MRAC_LENGTH(stored->axes) && stored->axes[k].name; k++) {
        axes[rank++] =
            (mrac_axis){mrac_format(scope, "%s", stored->axes[k].name), stored->axes[k].length};
        count *= stored->axes[k].length;
    }
    double *values = stored->when == MRAC_ONCE && count ? MRAC_NEW(scope, double, count) : NULL;
    if (values)
        read_array(item, NULL, count, values);
    mrac_record_add(scope, values ? &info->constants : &info->layout,
                    mrac_format(scope, "%s", stored->path), axes, values);
}

void mrac_samples_lay_out(mrac_scope *scope, mrac_model_info *info, const mrac_loop *loop,
                          mrac_save save) {
    MRAC_EACH_ITEM (const mrac_stored_entry, item, loop->declared.stored)
        if (item->stored.save <= save)
            lay_out_array(scope, info, loop->design->clock.count, item);
}

/* x and the error x - xr follow from the small states, so they need no evaluation of the loop. */
mrac_samples mrac_samples_new(mrac_scope *scope, const mrac_loop *loop, const mrac_record *record,
                              mrac_save save) {
    const mrac_criteria *criteria = loop->design->criteria;
    mrac_samples samples = {loop,
                            save,
                            {0},
                            save > MRAC_SAVE_ERROR || (criteria && criteria->outputs.count) ||
                                loop->has_own_error};
    MRAC_EACH_ITEM (const mrac_stored_entry, item, loop->declared.stored) {
        const mrac_array *array = mrac_record_find(record, item->stored.path);
        bool sampled = item->stored.when == MRAC_EACH_SAMPLE;
        if (array)
            MRAC_LIST_ADD(scope, samples.kept, mrac_kept_array, item, array->values,
                          mrac_array_size(array) / (sampled ? array->shape[0] : 1));
    }
    return samples;
}

void mrac_store_only_x_and_e(mrac_samples *samples) {
    size_t count = 0;
    MRAC_EACH_ITEM (const mrac_kept_array, own, samples->kept)
        if (mrac_is_among(own->item->stored.path, "signals/x signals/e"))
            ((mrac_kept_array *)samples->kept.items)[count++] = *own;
    samples->kept.count = count;
    samples->evaluates = samples->loop->has_own_error;
    samples->assessment = NULL;
}

void mrac_store_arrays(const mrac_samples *samples, mrac_stored_when when, const double *z) {
    size_t row = when == MRAC_EACH_SAMPLE ? samples->next : 0;
    MRAC_EACH_ITEM (const mrac_kept_array, own, samples->kept)
        if (own->item->stored.when == when)
            read_array(own->item, z, own->count, own->values + row * own->count);
}

void mrac_samples_store(mrac_samples *samples, mrac_integrator *integrator, double until) {
    for (double t; (t = mrac_next_sample(samples)) <= until; samples->next++) {
        const double *z = samples->evaluates ? mrac_integrator_observe(integrator, t)
                                             : mrac_integrator_small_at(integrator, t);
        mrac_store_arrays(samples, MRAC_EACH_SAMPLE, z);
        if (samples->assessment)
            mrac_assessment_sample(samples->assessment, samples->next, z);
    }
}
