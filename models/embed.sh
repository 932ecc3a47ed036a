#!/bin/sh
# embed.sh FUNCTION FILE... prints the C source of a function like mrac_shipped_files().
set -eu
function=$1
shift
echo '#include <mrac/shipped.h>'
echo 'static const mrac_shipped_file files[] = {'
for file in "$@"; do
    folder=${file%/*}
    printf '{"%s", "%s",\n' "${folder##*/}" "${file##*/}"
    od -An -v -to1 "$file" | sed 's/  */\\/g; s/\\$//; s/.*/"&"/'
    echo '""},'
done
echo '{0}};'
echo "const mrac_shipped_file *$function(void) { return files; }"
