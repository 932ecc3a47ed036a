#!/bin/sh
# Prints the C source of mrac_shipped_files() for the files given.
set -eu
echo '#include <mrac/shipped.h>'
echo 'static const mrac_shipped_file files[] = {'
for file in "$@"; do
    folder=${file%/*}
    printf '{"%s", "%s",\n' "${folder##*/}" "${file##*/}"
    od -An -v -to1 "$file" | sed 's/  */\\/g; s/\\$//; s/.*/"&"/'
    echo '""},'
done
echo '{0}};'
echo 'const mrac_shipped_file *mrac_shipped_files(void) { return files; }'
