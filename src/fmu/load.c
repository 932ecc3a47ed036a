/* Unpacks an FMU's binaries and resources into a temporary folder, and loads it from there. */
#include "fmu/fmu.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libxml/globals.h>
#include <libxml/uri.h>
#include <limits.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_UNPACKED_BYTES = 1 << 30 };

/* A process that is killed, or that crashes in the FMU, cannot clean up. So a shell waits for the
 * end of a pipe from this process, and then removes the folder. */
typedef struct {
    int pipe[2];
    pid_t shell;
} remover;

static void remove_folder(void *context) {
    const remover *self = context;
    close(self->pipe[1]);
    waitpid(self->shell, NULL, 0);
}

static int start_remover(remover *self, char *folder) {
    char *words[] = {"sh", "-c", "trap '' HUP INT TERM; read line; command -p rm -rf -- \"$0\"",
                     folder, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, self->pipe[0], STDIN_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP); /* beyond the reach of Ctrl-C */
    int code = posix_spawn(&self->shell, "/bin/sh", &actions, &attributes, words, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    close(self->pipe[0]);
    return code;
}

static const char *make_folder(mrac_scope *scope) {
    const char *wanted = getenv("TMPDIR");
    wanted = wanted && *wanted ? wanted : "/tmp";
    char *parent = realpath(wanted, MRAC_NEW(scope, char, PATH_MAX));
    char *folder = parent ? mkdtemp(mrac_format(scope, "%s/mrac-fmu-XXXXXX", parent)) : NULL;
    remover *self = MRAC_NEW(scope, remover, 1);
    if (folder && pipe2(self->pipe, O_CLOEXEC) == 0 && (errno = start_remover(self, folder)) == 0) {
        mrac_own(scope, self, remove_folder);
        return folder;
    }
    const char *cause = strerror(errno);
    rmdir(folder ? folder : "");
    mrac_fail(scope, MRAC_FAILURE, "cannot unpack it in %s: %s. TMPDIR may name another folder",
              wanted, cause);
}

/* Writes a new file that may be run. */
static void write_file(mrac_scope *scope, const char *path, const char *bytes, size_t length) {
    FILE *file = fopen(path, "wbxe");
    bool written = file && fwrite(bytes, 1, length, file) == length;
    if ((file && fclose(file) != 0) || !written || chmod(path, S_IRWXU) != 0)
        mrac_fail(scope, MRAC_FAILURE, "cannot write %.300s: %s", path, strerror(errno));
}

/* Every entry becomes a new, plain file, so there is no link that could lead out of the folder. */
static void unpack(mrac_scope *scope, mrac_zip *zip, const char *entry, const char *folder) {
    size_t length;
    const char *bytes = mrac_zip_read(scope, zip, entry, &length);
    char *path = mrac_format(scope, "%s/%s", folder, entry);
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
    if (path[strlen(path) - 1] != '/')
        write_file(scope, path, bytes, length);
}

/* The folder of this machine's binaries, and the FMU's own binary in it. */
static const char *find_binary(mrac_scope *scope, const mrac_fmu *fmu, mrac_texts entries) {
    struct utsname machine;
    uname(&machine);
    const char *binary =
        mrac_format(scope, "binaries/%s/%s.so",
                    fmu->version == 2 ? "linux64" : mrac_format(scope, "%s-linux", machine.machine),
                    fmu->identifier);
    if (mrac_has_text(entries, binary))
        return binary;
    const char *others = "";
    for (size_t i = 0; i < entries.count; i++)
        if (mrac_after("binaries/", entries.items[i]) && strstr(entries.items[i], fmu->identifier))
            others = mrac_join(scope, others, ", ", entries.items[i]);
    mrac_fail(scope, MRAC_BAD_INPUT,
              "it has no binary for this platform, which would be %.200s. Export it again on "
              "Linux%s%.300s",
              binary, *others ? ". It has " : "", others);
}

/* ---- Each thread's instance has a copy of the binary to itself ----
 * Instances in one binary may share its globals whatever the FMU declares: OpenModelica's share a
 * pool of memory, and crash. */

MRAC_RELEASER(close_library, dlclose)

void *mrac_open_library(mrac_scope *scope, const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        mrac_fail(scope, MRAC_BAD_INPUT, "%s", dlerror());
    return mrac_own(scope, library, close_library);
}

static void *find_function(mrac_fmu *fmu, void *library, const char *verb, const char *rest) {
    const char *name = mrac_format(&fmu->scope, "fmi%d%s%s", fmu->version, verb, rest);
    void *function = dlsym(library, name);
    if (!function)
        mrac_fail(&fmu->scope, MRAC_BAD_INPUT, "its binary has no function %s", name);
    return function;
}

#define FIND(name) find_function(fmu, library, name, "")

static mrac_fmu_functions find_functions(mrac_fmu *fmu, void *library) {
    bool old = fmu->version == 2;
    size_t count = fmu->hybrid.variable_count;
    mrac_fmu_functions found = {
        .instantiate = FIND(old ? "Instantiate" : "InstantiateModelExchange"),
        .update_discrete_states = FIND(old ? "NewDiscreteStates" : "UpdateDiscreteStates"),
        .get_slope = fmu->hybrid.slope ? FIND("GetDirectionalDerivative") : NULL,
        .set_logging = fmu->logs_errors ? FIND("SetDebugLogging") : NULL,
        .set_up_experiment = old ? FIND("SetupExperiment") : NULL,
        .enter_initialization = FIND("EnterInitializationMode"),
        .completed_step = FIND("CompletedIntegratorStep"),
        .get_reals = FIND(old ? "GetReal" : "GetFloat64"),
        .set_reals = FIND(old ? "SetReal" : "SetFloat64"),
        .get = MRAC_NEW(&fmu->scope, mrac_fmu_transfer *, count),
        .set = MRAC_NEW(&fmu->scope, mrac_fmu_transfer *, count),
        .free_instance = FIND("FreeInstance"),
        .reset = FIND("Reset"),
        .exit_initialization = FIND("ExitInitializationMode"),
        .enter_event_mode = FIND("EnterEventMode"),
        .enter_continuous_mode = FIND("EnterContinuousTimeMode"),
        .set_time = FIND("SetTime"),
        .set_states = FIND("SetContinuousStates"),
        .get_states = FIND("GetContinuousStates"),
        .get_rates = FIND(old ? "GetDerivatives" : "GetContinuousStateDerivatives"),
        .get_indicators = FIND("GetEventIndicators")};
    for (size_t i = 0; i < count; i++) {
        found.get[i] = find_function(fmu, library, "Get", fmu->variables[i].accessor);
        found.set[i] = find_function(fmu, library, "Set", fmu->variables[i].accessor);
    }
    return found;
}

static void free_component(void *instance) {
    const mrac_fmu_instance *self = instance;
    if (self->component)
        self->call.free_instance(self->component);
}

/* An instance outlives its thread, and serves a later one. */
static void release(void *instance) {
    ((mrac_fmu_instance *)instance)->is_taken = false;
}

static void take_instance(mrac_fmu *fmu) {
    mrac_scope *scope = &fmu->scope;
    mrac_fmu_instance *self = fmu->instances;
    while (self && self->is_taken)
        self = self->older;
    if (!self && fmu->instances && fmu->hybrid.one_thread)
        mrac_fail(scope, MRAC_BAD_INPUT, "it can exist only once in a process, so use one thread");
    if (!self) {
        const char *path = mrac_format(scope, "%s.%zu", fmu->path, ++fmu->copies);
        write_file(scope, path, fmu->binary, fmu->binary_length);
        self = MRAC_NEW(scope, mrac_fmu_instance, 1);
        *self = (mrac_fmu_instance){fmu, find_functions(fmu, mrac_open_library(scope, path)),
                                    MRAC_NEW(scope, double, fmu->input_entries),
                                    MRAC_NEW(scope, double, fmu->largest), fmu->instances};
        fmu->instances = mrac_own(scope, self, free_component);
    }
    self->is_taken = true;
    pthread_setspecific(fmu->instance, self);
}

mrac_fmu_instance *mrac_fmu_own_instance(mrac_fmu *fmu, mrac_error *error) {
    if (!pthread_getspecific(fmu->instance)) {
        pthread_mutex_lock(&fmu->lock);
        MRAC_TRY(&fmu->scope, error, take_instance(fmu));
        pthread_mutex_unlock(&fmu->lock);
    }
    return pthread_getspecific(fmu->instance);
}

static void unload(void *any) {
    mrac_fmu *fmu = any;
    pthread_key_delete(fmu->instance);
    mrac_scope_clear(&fmu->scope);
}

const mrac_plant_type *mrac_fmu_load(mrac_scope *scope, const char *path) {
    mrac_zip zip = mrac_zip_open(scope, path, MOST_UNPACKED_BYTES);
    for (size_t i = 0; i < zip.names.count; i++)
        if (*zip.names.items[i] == '/' ||
            strstr(mrac_format(scope, "/%s/", zip.names.items[i]), "/../"))
            mrac_fail(scope, MRAC_BAD_INPUT, "its entry %.200s would lie outside its own folder",
                      zip.names.items[i]);
    mrac_fmu *fmu = MRAC_NEW(scope, mrac_fmu, 1);
    size_t length;
    const char *xml = mrac_zip_read(scope, &zip, "modelDescription.xml", &length);
    mrac_fmu_describe(scope, fmu, xml, length);
    const char *binary = find_binary(scope, fmu, zip.names), *folder = make_folder(scope);
    const char *platform = mrac_copy_text(scope, binary, (size_t)(strrchr(binary, '/') - binary));
    for (const char **entry = zip.names.items; entry < zip.names.items + zip.names.count; entry++)
        if (mrac_after(platform, *entry) || mrac_after("resources/", *entry))
            MRAC_WITH_SCRATCH(scratch, scope, unpack(scratch, &zip, *entry, folder));
    fmu->binary = mrac_zip_read(scope, &zip, binary, &fmu->binary_length);
    const char *escaped = mrac_own(scope, xmlURIEscapeStr(BAD_CAST folder, BAD_CAST "/"), xmlFree);
    fmu->resources = fmu->version == 2 ? mrac_format(scope, "file://%s/resources", escaped)
                                       : mrac_format(scope, "%s/resources/", folder);
    fmu->path = mrac_format(scope, "%s/%s", folder, binary);
    pthread_mutex_init(&fmu->lock, NULL);
    mrac_own(scope, pthread_key_create(&fmu->instance, release) ? NULL : fmu, unload);
    if (!mrac_fmu_own_instance(fmu, scope->error))
        mrac_rethrow(scope);
    return &fmu->type;
}
