# Marks runs of vowels in the lines that match a pattern.
/ [a-d][a-z]*[x-z] / {
    marks = gsub(/[aeiou]+/, "<&>")
    printf "%6d %2d %s\n", NR, marks, toupper($0)
}
