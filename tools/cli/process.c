/* The life of the process: what it owns, how it ends, and the signals that end it. */
#include "cli.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct possession {
    struct possession *older;
    void *object;
    void (*release)(void *);
} possession;

static possession *possessions;
static atomic_bool deferred, signalled;

void *cli_own(void *object, void (*release)(void *), const mrac_error *error) {
    if (!object && error)
        cli_fail(error->code, "%s", error->message);
    possession *newest = object ? malloc(sizeof *newest) : NULL;
    if (!newest) {
        fputs("mrac: out of memory\n", stderr);
        cli_exit(MRAC_FAILURE);
    }
    *newest = (possession){possessions, object, release};
    possessions = newest;
    return object;
}

void *cli_allocate(size_t count, size_t size) {
    return cli_own(calloc(count ? count : 1, size), free, NULL);
}

void cli_exit(int status) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "mrac: cannot write to standard output: %s\n", strerror(errno));
        status = MRAC_FAILURE;
    }
    while (possessions) {
        possession *newest = possessions;
        possessions = newest->older;
        newest->release(newest->object);
        free(newest);
    }
    exit(status);
}

void cli_check(mrac_code code, const mrac_error *error) {
    if (code != MRAC_OK)
        cli_fail(code, "%s", error->message);
}

static void on_signal(int number) {
    (void)number;
    if (!deferred)
        _exit(MRAC_INTERRUPTED);
    signalled = true;
}

void cli_take_signals(void) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGXFSZ, SIG_IGN); /* a write past `ulimit -f` then fails as on a full disk */
}

void cli_defer_signals(bool defer) {
    deferred = defer;
}

bool cli_cancelled(void *unused) {
    (void)unused;
    return signalled;
}
