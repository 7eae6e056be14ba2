# Counts the words, and prints how many there are of each length.
{
    for (i = 1; i <= NF; i++)
        counts[$i]++
}

END {
    for (word in counts)
        by_length[length(word)] += counts[word]
    for (size = 2; size <= 10; size++)
        print size, by_length[size]
}
