/* Preloaded into mrac, to make write number FAULT_AT go wrong. With FAULT_SIGNAL, half of it is
 * written and that signal is raised. Without, it and every later write find the disk full. */
#undef _FILE_OFFSET_BITS /* so that pwrite and pwrite64 are two names; HDF5 may use either */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
ssize_t pwrite(int file, const void *data, size_t size, off_t offset) {
    static _Atomic long writes;
    long number = ++writes, at = setting("FAULT_AT"), signal_number = setting("FAULT_SIGNAL");
    if (number >= at && !signal_number) {
        errno = ENOSPC;
        return -1;
    }
    if (number == at) {
        syscall(SYS_pwrite64, file, data, size / 2, offset);
        raise((int)signal_number);
    }
    return syscall(SYS_pwrite64, file, data, size, offset);
}

ssize_t pwrite64(int, const void *, size_t, off64_t) __attribute__((alias("pwrite")));
