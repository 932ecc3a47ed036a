/* The plants and laws that come with mrac as YAML files. They are built into the library. */
#ifndef MRAC_SHIPPED_H
#define MRAC_SHIPPED_H

#include <mrac/common.h>

typedef struct {
    const char *folder; /* "plants" or "laws" */
    const char *file;   /* such as "cart_pole.yaml" */
    const char *text;
} mrac_shipped_file;

/* The list ends with an entry whose `file` is NULL. */
MRAC_API const mrac_shipped_file *mrac_shipped_files(void);

#endif
