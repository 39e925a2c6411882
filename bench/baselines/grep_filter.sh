# `zcat | grep -F` on each file, one pipeline for each core.
#
#     bash grep_filter.sh SPELLINGS.txt FILES_DIR SAVE_DIR
set -euo pipefail
export LC_ALL=C out=$3
mkdir "$out"
sed 's/.*/en & /' "$1" > "$out/patterns"
printf '%s\0' "$2"/*.gz | xargs -0 -n 1 -P "$(nproc)" sh -c '
    zcat "$0" | grep -a -F -f "$out/patterns" | grep -a "^en " | cut -d " " -f 2,3 | gzip > "$out/${0##*/}"'
rm "$out/patterns"
