/* Preloaded into mrac, to make its writing go wrong as these variables ask.
 *
 * FAULT_AT        The number of the pwrite that goes wrong. By default it and every later one find
 *                 the disk full; with FAULT_ONCE, it alone does.
 * FAULT_SIGNAL    Instead, half of it is written and this signal is raised.
 * FAULT_STALL     Instead, its thread waits for as long as a file of this name exists.
 * FAULT_ON_FSYNC  A signal to raise in fsync.
 * FAULT_NFS       flock takes a byte-range lock on the whole file, as Linux's NFS client does.
 * FAULT_LOG       A file that gets a line for each pwrite, sync and rename. */
#undef _FILE_OFFSET_BITS /* so that pwrite and pwrite64 are two names; HDF5 may use either */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

static void record(const char *call, long offset) {
    const char *path = getenv("FAULT_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%s %ld\n", call, offset);
        fclose(log);
    }
}

ssize_t pwrite(int file, const void *data, size_t size, off_t offset) {
    static _Atomic long writes;
    long number = ++writes, at = setting("FAULT_AT"), signal_number = setting("FAULT_SIGNAL");
    const char *stall = getenv("FAULT_STALL");
    record("write", offset);
    if (number == at && stall) {
        while (access(stall, F_OK) == 0)
            usleep(10000);
    } else if (number == at && signal_number) {
        syscall(SYS_pwrite64, file, data, size / 2, offset);
        raise((int)signal_number);
    } else if (number == at ||
               (at && number > at && !stall && !signal_number && !setting("FAULT_ONCE"))) {
        errno = ENOSPC;
        return -1;
    }
    return syscall(SYS_pwrite64, file, data, size, offset);
}

ssize_t pwrite64(int, const void *, size_t, off64_t) __attribute__((alias("pwrite")));

int fdatasync(int file) {
    struct stat status;
    record(fstat(file, &status) == 0 && S_ISDIR(status.st_mode) ? "sync_folder" : "sync", 0);
    return (int)syscall(SYS_fsync, file);
}

int fsync(int file) {
    if (setting("FAULT_ON_FSYNC"))
        raise((int)setting("FAULT_ON_FSYNC"));
    return fdatasync(file);
}

int rename(const char *from, const char *to) {
    record("rename", 0);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int flock(int file, int operation) {
    if (!setting("FAULT_NFS"))
        return (int)syscall(SYS_flock, file, operation);
    struct flock lock = {.l_type = operation & LOCK_UN   ? F_UNLCK
                                   : operation & LOCK_EX ? F_WRLCK
                                                         : F_RDLCK};
    return fcntl(file, F_OFD_SETLK, &lock);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
