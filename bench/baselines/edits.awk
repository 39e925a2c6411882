# SNAP's records to 18 fields, checking nothing: mawk -f edits.awk FILE
# Taking a whole record at a time is quicker than taking lines.
BEGIN { RS = "\n\n"; FS = "\n"; OFS = "\t" }
{
    split($1, revision, " ")
    print revision[2], revision[3], revision[4], revision[5], revision[6], revision[7],
        substr($2, 10), substr($3, 7), substr($4, 6), substr($5, 6), substr($6, 6), substr($7, 11), substr($8, 7),
        substr($9, 10), substr($10, 10), substr($11, 9), substr($12, 7), substr($13, 10)
}
