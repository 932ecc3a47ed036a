/* Marks finished runs in a results file, in batches. A batch syncs the rows, then writes their
 * statuses and syncs again, so that a power cut cannot leave a status without its row. */
#ifndef MRAC_RESULTS_CHECKPOINT_H
#define MRAC_RESULTS_CHECKPOINT_H

#include "results/writer.h"

typedef struct mrac_checkpoint mrac_checkpoint;

/* Starts a thread that saves every few seconds. Clearing the scope saves once more. */
mrac_checkpoint *mrac_checkpoint_new(mrac_scope *scope, const mrac_writer *writer);

/* Any thread may call the rest, with a scope of its own. Once a save has failed they fail too,
 * because a later sync could report success for rows that the failed one lost. */

/* Adds a run whose arrays have all been written. A draft is published with its first run. */
void mrac_checkpoint_add(mrac_scope *scope, mrac_checkpoint *checkpoint, size_t case_index,
                         size_t row, uint8_t status);

/* Returns once every run added so far is marked on the disk. */
mrac_code mrac_checkpoint_save(mrac_checkpoint *checkpoint, mrac_error *error);

/* The runs that are marked on the disk, with those of a resumed file. */
size_t mrac_checkpoint_saved(const mrac_checkpoint *checkpoint);

#endif
