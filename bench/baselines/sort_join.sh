# Sum hourly files with `sort` and `join`: in the C locale, on all cores, and joining pairs of files in rounds,
# which copies far less than adding one file after another.
#
#     bash sort_join.sh FILES_DIR OUT.txt
set -euo pipefail
export LC_ALL=C work=$2.parts
mkdir "$work"
printf '%s\0' "$1"/*.gz | xargs -0 -n 1 -P "$(nproc)" sh -c '
    zcat "$0" | grep -a "^en " | cut -d " " -f 2,3 | sort -k 1,1 -S 500M > "$work/${0##*/}"'
while parts=("$work"/*); ((${#parts[@]} > 1)); do
    printf '%s\0' "${parts[@]:0:${#parts[@]} / 2 * 2}" | xargs -0 -n 2 -P "$(nproc)" sh -c '
        join -a 1 -a 2 "$0" "$1" > "$0+" && rm "$0" "$1"'
done
mawk '{ total = 0; for (field = 2; field <= NF; field++) total += $field; printf "%s %d\n", $1, total }' "$parts" > "$2"
rm -r "$work"
