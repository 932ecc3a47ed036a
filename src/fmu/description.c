/* Reads modelDescription.xml into the tables of a plant. */
#include "fmu/fmu.h"
#include "scenario/catalog.h"
#include "scenario/maxima.h"

#include <ctype.h>
#include <libxml/hash.h>
#include <libxml/parser.h>

#define EACH(child, parent)                                                                        \
    for (xmlNode *child = xmlFirstElementChild(parent); child; child = xmlNextElementSibling(child))

/* FMI 2 puts a variable's type, start and derivative in a child. FMI 3 has one element for all. */
typedef struct {
    xmlNode *element, *typed;
    size_t id; /* by which others refer to it: its place from 1 in FMI 2, its reference in FMI 3 */
    mrac_fmu_variable variable;
    bool ignores_inputs;
} declaration;

typedef struct {
    mrac_scope *scope;
    mrac_fmu *fmu;
    declaration *declared;
    size_t count;
    xmlHashTable *names; /* that are taken */
    mrac_texts states;
    size_t knowns;
    bool old; /* it is for FMI 2 */
} reader;

static const char *attribute(const xmlNode *element, const char *name) {
    const xmlAttr *found = element ? xmlHasProp(element, BAD_CAST name) : NULL;
    bool plain = found && found->type == XML_ATTRIBUTE_NODE && found->children;
    return plain && found->children->content ? (const char *)found->children->content : "";
}

static bool says(const xmlNode *element, const char *name, const char *value) {
    return strcmp(attribute(element, name), value) == 0;
}

static size_t number(const xmlNode *element, const char *name) {
    return strtoul(attribute(element, name), NULL, 10);
}

static bool is(const xmlNode *element, const char *tag) {
    return element && xmlStrEqual(element->name, BAD_CAST tag);
}

static xmlNode *child_named(xmlNode *parent, const char *tag) {
    EACH (child, parent)
        if (is(child, tag))
            return child;
    return NULL;
}

static declaration *find(const reader *in, size_t id) {
    for (size_t i = 0; i < in->count; i++)
        if (in->declared[i].id == id)
            return &in->declared[i];
    mrac_fail(in->scope, MRAC_BAD_INPUT, "modelDescription.xml refers to a missing variable, %zu",
              id);
}

/* body.v[1] becomes body_v_1. A name that is taken, or that means x2 or u2, gets a _ at its end. */
static const char *plain_name(const reader *in, const char *name) {
    char *plain = mrac_format(in->scope, "_%s", name), *end = plain;
    for (const char *c = name; *c; c++)
        if (isalnum((unsigned char)*c) || *c == '_') {
            if (end == plain ? isdigit((unsigned char)*c)
                             : !isalnum((unsigned char)c[-1]) && c[-1] != '_')
                *end++ = '_';
            *end++ = *c;
        }
    *end = '\0';
    bool numbered =
        end > plain + 1 && strchr("xu", *plain) && !plain[1 + strspn(plain + 1, "0123456789")];
    while (numbered || !*plain || xmlHashLookup(in->names, BAD_CAST plain)) {
        plain = mrac_format(in->scope, "%s_", plain);
        numbered = false;
    }
    xmlHashAddEntry(in->names, BAD_CAST plain, plain);
    return plain;
}

static bool is_continuous(const declaration *own) {
    return (is(own->typed, "Real") || is(own->typed, "Float64")) &&
           (says(own->element, "variability", "") ||
            says(own->element, "variability", "continuous"));
}

/* Strings, binaries and clocks get no accessor. FMI 3 has the bits in a type's name. */
static void read_type(const reader *in, declaration *own) {
    const char *name = own->typed ? (const char *)own->typed->name : "";
    if (is(own->typed, "Enumeration"))
        name = in->old ? "Integer" : "Int64";
    mrac_number_type type = {(char)tolower(*name),
                             strtoul(name + strcspn(name, "123456789"), NULL, 10) / 8};
    if (is(own->typed, "Real"))
        type = (mrac_number_type){'f', 8};
    else if (mrac_is_among(name, "Integer Boolean"))
        type.size = in->old ? 4 : 1;
    own->variable.accessor = type.size - 1 < sizeof(double) ? name : NULL;
    own->variable.type = type;
    own->variable.has_slope = is_continuous(own) && says(own->element, "causality", "output");
}

static void read_size(const reader *in, declaration *own) {
    size_t axes = 0;
    EACH (axis, own->element) {
        if (!is(axis, "Dimension"))
            continue;
        size_t length = number(
            *attribute(axis, "start") ? axis : find(in, number(axis, "valueReference"))->typed,
            "start");
        own->variable.columns = ++axes == 2 ? length : 0;
        if (length > MRAC_MAX_MATRIX_ENTRIES ||
            (own->variable.size *= length) > MRAC_MAX_MATRIX_ENTRIES)
            mrac_fail(in->scope, MRAC_BAD_INPUT, "its variable %.100s has more than %d entries",
                      own->variable.name, MRAC_MAX_MATRIX_ENTRIES);
    }
    in->fmu->largest =
        own->variable.size > in->fmu->largest ? own->variable.size : in->fmu->largest;
}

static void read_declarations(reader *in, xmlNode *list) {
    EACH (element, list) {
        uint32_t reference = (uint32_t)number(element, "valueReference");
        MRAC_APPEND(in->scope, in->declared, in->count,
                    (declaration){element,
                                  in->old ? xmlFirstElementChild(element) : element,
                                  in->old ? in->count + 1 : reference,
                                  {plain_name(in, attribute(element, "name")), reference, 1,
                                   .is_input = says(element, "causality", "input")}});
    }
    for (size_t i = 0; i < in->count; i++) {
        read_type(in, &in->declared[i]);
        read_size(in, &in->declared[i]);
    }
}

/* Adds the name of each of a variable's entries. */
static void name_entries(const reader *in, const mrac_fmu_variable *of, mrac_texts *names) {
    for (size_t i = 0; i < of->size && names->count <= MRAC_MAX_STATES; i++)
        MRAC_APPEND(in->scope, names->items, names->count,
                    of->size == 1
                        ? of->name
                        : plain_name(in, mrac_format(in->scope, "%s[%zu]", of->name, i + 1)));
}

/* An output without the list of what it depends on depends on everything. */
static bool ignores_inputs(const reader *in, const xmlNode *output) {
    char *end;
    for (const char *next = attribute(output, "dependencies");; next = end) {
        size_t id = strtoul(next, &end, 10);
        if (end == next || find(in, id)->variable.is_input)
            return end == next && xmlHasProp(output, BAD_CAST "dependencies");
    }
}

/* An element of ModelStructure. FMI 2 has a list for each kind, and FMI 3 a tag. */
static void read_unknown(reader *in, const xmlNode *kind, const xmlNode *unknown) {
    mrac_fmu *fmu = in->fmu;
    size_t id = number(unknown, in->old ? "index" : "valueReference");
    if (is(kind, "Outputs") || is(kind, "Output"))
        find(in, id)->ignores_inputs = ignores_inputs(in, unknown);
    if (is(kind, "EventIndicator"))
        fmu->hybrid.indicators += find(in, id)->variable.size;
    if (is(kind, "Derivatives") || is(kind, "ContinuousStateDerivative")) {
        const declaration *rate = find(in, id);
        const mrac_fmu_variable *state = &find(in, number(rate->typed, "derivative"))->variable;
        name_entries(in, state, &in->states);
        MRAC_APPEND(in->scope, fmu->knowns, in->knowns, state->reference);
        MRAC_APPEND(in->scope, fmu->rates, fmu->state_count, rate->variable.reference);
    }
}

static void read_structure(reader *in, xmlNode *structure) {
    EACH (part, structure) {
        if (!in->old)
            read_unknown(in, part, part);
        EACH (unknown, in->old ? part : NULL)
            read_unknown(in, part, unknown);
    }
    if (!in->states.count)
        mrac_fail(in->scope, MRAC_BAD_INPUT, "it has no continuous states, so it is not a plant");
    in->fmu->type.states = in->states.count;
    in->fmu->type.state_names = in->states.items;
}

/* One with no input gets an idle one, since a loop needs that. */
static void read_inputs(reader *in) {
    mrac_fmu *fmu = in->fmu;
    mrac_texts inputs = {0};
    for (const declaration *own = in->declared; own < in->declared + in->count; own++)
        if (own->variable.is_input && is_continuous(own)) {
            name_entries(in, &own->variable, &inputs);
            MRAC_APPEND(in->scope, fmu->knowns, in->knowns, own->variable.reference);
        }
    fmu->input_count = in->knowns - fmu->state_count;
    if (!(fmu->input_entries = inputs.count))
        mrac_append_text(in->scope, &inputs, "u1");
    fmu->type.inputs = inputs.count;
    fmu->type.input_names = inputs.items;
}

static mrac_key key_of(const reader *in, const declaration *own) {
    const char *help = attribute(own->element, "description");
    return (mrac_key){own->variable.name, MRAC_KEY_MATRIX,
                      in->fmu->hybrid.variable_count * sizeof(mrac_matrix),
                      .help = mrac_format(in->scope, "%s%s(%.100s)", help, *help ? " " : "",
                                          attribute(own->typed, "start"))};
}

/* A run may set what has a start value and is no constant. */
static void read_variables(const reader *in) {
    mrac_fmu *fmu = in->fmu;
    mrac_key *keys = MRAC_NEW(in->scope, mrac_key, in->count + 1);
    fmu->type.keys = keys;
    mrac_plant_variable *variables = MRAC_NEW(in->scope, mrac_plant_variable, in->count);
    for (const declaration *own = in->declared; own < in->declared + in->count; own++) {
        if (!own->variable.accessor || !own->variable.size ||
            says(own->element, "causality", "structuralParameter"))
            continue;
        if (*attribute(own->typed, "start") && !says(own->element, "variability", "constant"))
            *keys++ = key_of(in, own);
        variables[fmu->hybrid.variable_count] = (mrac_plant_variable){
            own->variable.name, own->variable.size, own->ignores_inputs || !fmu->input_count};
        MRAC_APPEND(in->scope, fmu->variables, fmu->hybrid.variable_count, own->variable);
    }
    fmu->hybrid.variables = variables;
    fmu->type.settings_size = in->count * sizeof(mrac_matrix);
}

static void read_header(const reader *in, xmlNode *root) {
    mrac_fmu *fmu = in->fmu;
    xmlNode *exchange = child_named(root, "ModelExchange");
    if (fmu->version != 2 && fmu->version != 3)
        mrac_fail(in->scope, MRAC_BAD_INPUT, "it is for FMI '%.20s'; export it for FMI 2 or 3",
                  attribute(root, "fmiVersion"));
    if (!exchange)
        mrac_fail(
            in->scope, MRAC_BAD_INPUT,
            "it is not for model exchange. Under co-simulation its own solver takes the steps, "
            "whose error mrac cannot control; export it for model exchange");
    fmu->identifier = attribute(exchange, "modelIdentifier");
    fmu->token = attribute(root, in->old ? "guid" : "instantiationToken");
    fmu->hybrid = mrac_fmu_plant;
    fmu->hybrid.indicators = in->old ? number(root, "numberOfEventIndicators") : 0;
    if (in->old ? says(exchange, "completedIntegratorStepNotNeeded", "true")
                : !says(exchange, "needsCompletedIntegratorStep", "true"))
        fmu->hybrid.step = NULL;
    /* OpenModelica's abort the process where a derivative is not finite. */
    const char *gives_slopes =
        in->old ? "providesDirectionalDerivative" : "providesDirectionalDerivatives";
    if (!says(exchange, gives_slopes, "true") ||
        strstr(attribute(root, "generationTool"), "OpenModelica"))
        fmu->hybrid.slope = NULL;
    EACH (category, child_named(root, "LogCategories"))
        fmu->logs_errors |= says(category, "name", "logStatusError");
    fmu->hybrid.one_thread = says(exchange, "canBeInstantiatedOnlyOncePerProcess", "true");
    fmu->type = (mrac_plant_type){plain_name(in, attribute(root, "modelName")),
                                  attribute(root, "description"), .time_varying = true,
                                  .hybrid = &fmu->hybrid};
    xmlHashRemoveEntry(in->names, BAD_CAST fmu->type.name, NULL);
    if (mrac_has_text_in_any_case(mrac_shipped_names(in->scope, "plants"), fmu->type.name))
        fmu->type.name = mrac_format(in->scope, "%s_fmu", fmu->type.name);
}

MRAC_RELEASER(free_document, xmlFreeDoc)

static void free_names(void *names) {
    xmlHashFree(names, NULL);
}

/* The document stays, since the tables point into it. */
void mrac_fmu_describe(mrac_scope *scope, mrac_fmu *fmu, const char *xml, size_t length) {
    xmlDoc *document = xmlReadMemory(xml, (int)length, NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    if (!document)
        mrac_fail(scope, MRAC_BAD_INPUT, "its modelDescription.xml is damaged at line %d",
                  xmlGetLastError() ? xmlGetLastError()->line : 1);
    xmlNode *root = xmlDocGetRootElement(mrac_own(scope, document, free_document));
    fmu->version = (int)number(root, "fmiVersion");
    reader in = {scope, fmu, .names = mrac_own(scope, xmlHashCreate(0), free_names),
                 .old = fmu->version == 2};
    read_header(&in, root);
    for (const char *const *taken = (const char *[]){"t", "pi", "deg", "xr", NULL}; *taken; taken++)
        plain_name(&in, *taken);
    read_declarations(&in, child_named(root, "ModelVariables"));
    read_structure(&in, child_named(root, "ModelStructure"));
    read_inputs(&in);
    read_variables(&in);
}
