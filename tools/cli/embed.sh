#!/bin/sh
# Prints the C table of examples.h for the files given.
set -eu
echo '#include "examples.h"'
echo 'const cli_example cli_examples[] = {'
for file in "$@"; do
    printf '{"%s",\n' "${file##*/}"
    od -An -v -to1 "$file" | sed 's/  */\\/g; s/\\$//; s/.*/"&"/'
    echo '""},'
done
echo '{0}};'
