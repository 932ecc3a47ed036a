/* Files made at build time from the tables of commands and keys. Each is printed on stdout. */
#ifndef GENERATE_H
#define GENERATE_H

#include "json.h"

void generate_manual(void);
void generate_completion(void);
void generate_schema(void);
void generate_keys(void);

#endif
