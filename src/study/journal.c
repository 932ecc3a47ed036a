/* A lost entry only has to be computed again, so nothing here fails. */
#include "study/search.h"

#include "base/random.h"
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    uint64_t key;                              /* first, so that a bare key compares with it */
    char score[offsetof(mrac_score, delayed)]; /* its numbers */
    uint64_t checksum;                         /* a power cut can leave any bytes */
} entry;

struct mrac_journal {
    const char *path;
    size_t count;
    entry *entries; /* in the order of their keys */
};

static uint64_t checksum(const entry *of) {
    return mrac_hash(MRAC_HASH_START, of, offsetof(entry, checksum));
}

const mrac_journal *mrac_journal_open(mrac_scope *scope, const mrac_output_file *file) {
    struct stat status;
    bool resumes = file->output.policy == MRAC_OUTPUT_RESUME && lstat(file->journal, &status) == 0;
    size_t room = resumes ? (size_t)status.st_size / sizeof(entry) : 0;
    mrac_journal *self =
        MRAC_KEEP(scope, mrac_journal, file->journal, 0, MRAC_NEW(scope, entry, room + 1));
    int descriptor = open(self->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0)
        return self;
    entry *next = self->entries;
    while (self->count < room && read(descriptor, next, sizeof *next) == sizeof *next &&
           next->checksum == checksum(next))
        next = &self->entries[++self->count];
    (void)!ftruncate(descriptor, (off_t)(self->count * sizeof(entry)));
    close(descriptor);
    qsort(self->entries, self->count, sizeof(entry), mrac_by_leading_key);
    return self;
}

bool mrac_journal_find(const mrac_journal *journal, uint64_t key, mrac_score *score) {
    const entry *found =
        bsearch(&key, journal->entries, journal->count, sizeof(entry), mrac_by_leading_key);
    if (found)
        memcpy(score, found->score, sizeof found->score);
    return found;
}

void mrac_journal_add(const mrac_journal *journal, uint64_t key, mrac_score score) {
    entry added = {key};
    memcpy(added.score, &score, sizeof added.score);
    added.checksum = checksum(&added);
    int descriptor =
        open(journal->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW, DEFFILEMODE);
    if (descriptor >= 0) {
        (void)!write(descriptor, &added, sizeof added);
        close(descriptor);
    }
}
