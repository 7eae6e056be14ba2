/* scripts/fuzz compiles this into the first input of the target `executable`. */

long sum;

long elsewhere(long number);
long add_squares(long count);

static long square(long number)
{
    return number * number;
}

long add_squares(long count)
{
    for (long i = 0; i < count; i++)
        sum += square(elsewhere(i));
    return sum;
}
