/* Scenario keys as data. One table drives parsing, checks, help, the manual and the JSON Schema.
 * Plants and feature blocks, built in or plugged in, describe their own parameters the same way. */
#ifndef MRAC_KEYS_H
#define MRAC_KEYS_H

#include <mrac/common.h>

/* A matrix as it was typed, row-major. An absent one has no rows. */
typedef struct {
    size_t rows, columns;
    double *values;
} mrac_matrix;

/* A list of names or expressions. An absent one is empty. */
typedef struct {
    size_t count;
    const char **items;
} mrac_texts;

/* The items of a MRAC_KEY_LIST: `count` structs of the key's `size`. */
typedef struct {
    size_t count;
    void *items;
} mrac_list;

/* Each comment gives the C type of the field that receives the value. */
typedef enum {
    MRAC_KEY_NUMBER,      /* double; NaN when absent */
    MRAC_KEY_COUNT,       /* size_t; 0 when absent */
    MRAC_KEY_SEED,        /* uint64_t */
    MRAC_KEY_FLAG,        /* bool */
    MRAC_KEY_TEXT,        /* const char *; NULL when absent */
    MRAC_KEY_CHOICE,      /* int, an index into `choices` */
    MRAC_KEY_MATRIX,      /* mrac_matrix */
    MRAC_KEY_NAMES,       /* mrac_texts */
    MRAC_KEY_EXPRESSIONS, /* mrac_texts */
    MRAC_KEY_SECTION,     /* a nested struct, described by `children` */
    MRAC_KEY_LIST,        /* mrac_list of structs described by `children` */
    MRAC_KEY_OPEN         /* no field: a map whose keys depend on the scenario or the catalog */
} mrac_key_type;

/* The values that a number, a count or each entry of a matrix may take. */
typedef enum { MRAC_ANY, MRAC_POSITIVE, MRAC_NON_NEGATIVE } mrac_key_sign;

/* A table of keys ends with an entry whose name is NULL. */
typedef struct mrac_key {
    const char *name;
    mrac_key_type type;
    size_t offset;        /* of the field, from offsetof */
    const char *fallback; /* the default, as it would be typed; NULL for none */
    const char *help;     /* one sentence, with the unit */
    bool required;
    mrac_key_sign sign;
    double most;                     /* the largest value allowed; 0 for no limit */
    const char *const *choices;      /* MRAC_KEY_CHOICE: the names, ending with NULL */
    const struct mrac_key *children; /* MRAC_KEY_SECTION and MRAC_KEY_LIST */
    size_t size;                     /* MRAC_KEY_LIST: bytes per item */
    const char *variants; /* the values of the sibling key `type` that this key belongs to,
                             separated by spaces; NULL for all */
} mrac_key;

/* Starts the entry for `field` of struct `type`; the key has the field's name. */
#define MRAC_KEY(owner, field, kind)                                                               \
    .name = #field, .type = (kind), .offset = offsetof(owner, field)

/* A numeric parameter of a plant or a feature block, with its default. */
#define MRAC_PARAMETER(owner, field, value, text)                                                  \
    { MRAC_KEY(owner, field, MRAC_KEY_NUMBER), .fallback = #value, .help = (text) }

/* The top-level keys of a scenario file. */
MRAC_API const mrac_key *mrac_scenario_keys(void);

/* The keys that every feature block takes beside its own. */
MRAC_API const mrac_key *mrac_feature_common_keys(void);

#endif
