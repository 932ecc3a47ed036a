/* Chooses the scenario's adaptive law. */
#ifndef MRAC_COMPONENTS_LAW_H
#define MRAC_COMPONENTS_LAW_H

#include "components/adaptation.h"

/* Reads and prepares the law. *setup has the design and the adaptation, and receives what the law
 * says of itself. */
mrac_part mrac_law_read(mrac_symbols *symbols, const mrac_catalog *catalog, mrac_setup *setup);

#endif
