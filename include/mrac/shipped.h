/* The plants and laws that come with mrac as YAML files. They are built into the library. */
#ifndef MRAC_SHIPPED_H
#define MRAC_SHIPPED_H

#include <mrac/plugin.h>

typedef struct {
    const char *folder; /* "plants" or "laws" */
    const char *file;   /* such as "cart_pole.yaml" */
    const char *text;
} mrac_shipped_file;

/* The list ends with an entry whose `file` is NULL. */
MRAC_API const mrac_shipped_file *mrac_shipped_files(void);

/* The name, help, sizes and parameters of each shipped plant, in tables that have no functions.
 * The list ends with NULL, and lasts as long as `owner`, which must not be NULL. */
MRAC_API const mrac_plant_type *const *mrac_shipped_plants(mrac_catalog *owner, mrac_error *error);

typedef struct {
    const char *name, *help, *equations;
    double gain;          /* its default for adaptation.gain; NaN if it has none */
    const mrac_key *keys; /* its parameters */
} mrac_shipped_law;

/* The same for the shipped laws. The list ends with an entry whose `name` is NULL. */
MRAC_API const mrac_shipped_law *mrac_shipped_laws(mrac_catalog *owner, mrac_error *error);

#endif
